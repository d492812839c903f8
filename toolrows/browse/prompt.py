"""The bottom line of a session: hints, a message, or a question and its answer."""

from collections.abc import Callable

from msgspec import Struct
from rich.segment import Segment
from rich.style import Style
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input

from toolrows.browse.bars import Bar
from toolrows.browse.pane import label
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.cards import Painter
from toolrows.writers.terminal.segments import Line, cells


class Question(Struct, frozen=True):
    label: str
    answered: Callable[[str], None]
    typed: Callable[[str], None] | None = None  # told of each change to the answer
    dropped: Callable[[], None] | None = None


class Prompt(Horizontal):
    DEFAULT_CSS = "Prompt { height: 1; } Prompt Input { display: none; width: 1fr; }"

    def __init__(self, hints: Callable[[int], Line], painter: Painter) -> None:
        super().__init__()
        self.question: Question | None = None
        self._hints = hints
        self._message: Line = []
        self._bar = Bar(self._line, painter)
        self._input = Input(compact=True, select_on_focus=False)
        self._input.cursor_blink = False

    def compose(self) -> ComposeResult:
        yield self._bar
        yield self._input

    def _line(self, width: int) -> Line:
        if self.question:
            return [Segment(f" {self.question.label}", theme.ACCENT + theme.BOLD)]
        return self._message or self._hints(width)

    def show_message(self, text: str, style: Style | None = None) -> None:
        """In place of the hints, until the next key."""
        self._message = [Segment(" "), label(text, style)] if text else []
        self._bar.refresh()

    def redraw(self) -> None:
        self._bar.refresh()

    def ask(self, question: Question, answer: str = "") -> None:
        self.question = question
        with self._input.prevent(Input.Changed):
            self._input.value = answer
        self._input.cursor_position = len(answer)
        self._bar.styles.width = cells(question.label) + 1
        self._input.display = True
        self.screen.set_focus(self._input, scroll_visible=False)

    def drop(self) -> None:
        question = self._close()
        if question and question.dropped:
            question.dropped()

    def _close(self) -> Question | None:
        question = self.question
        self.question = None
        self._bar.styles.width = None
        self._input.display = False
        self.screen.set_focus(self.screen.query_one("Pane"), scroll_visible=False)
        return question

    def on_input_changed(self, event: Input.Changed) -> None:
        if self.question and self.question.typed:
            self.question.typed(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if question := self._close():
            question.answered(event.value)

    def on_descendant_blur(self) -> None:
        if self.question and self.screen.focused not in (self._input, None):  # a click on the pane
            self.drop()
