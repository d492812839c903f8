"""The screen of one session, and what its keys do."""

import os
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.segment import Segment
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen

from toolrows.browse import background, editor, keys, session_bars
from toolrows.browse.bars import Bar, divider, rule
from toolrows.browse.document import Expansion
from toolrows.browse.help import Help
from toolrows.browse.keys import key
from toolrows.browse.pane import Pane, label
from toolrows.browse.prompt import Prompt, Question
from toolrows.browse.searching import Finder
from toolrows.browse.settings import Settings
from toolrows.browse.snapshots import Opener, Snapshot, snapshots
from toolrows.browse.tabs import Tabs
from toolrows.errors import Error
from toolrows.finding.resuming import resume_command
from toolrows.model.calls import Message
from toolrows.model.session import Row
from toolrows.rows import excerpts
from toolrows.text import escapes, words
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.segments import Line, clip_start


class SessionScreen(Screen[None]):
    AUTO_FOCUS = "Pane"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "choose", "open or close; go to the call"),
        key("r", "raw", "raw input and result"),
        key("m", "more", "all of a long card"),
        key("e", "expand('all')", "expand or collapse all"),
        key("z", "expand('folds')", "all rows, with cards closed"),
        key("n", "next(1)", "next failure, or match"),
        key("N", "next(-1)", "previous failure, or match"),
        key("/", "search", "search, closed cards too"),
        key(":", "ask_number", "go to a call by its number"),
        key("c", "copy_command", "copy the command"),
        key("y", "copy_output", "copy the output or text"),
        key("R", "copy_resume", "copy the command that resumes it"),
        key("o,f", "edit", "open the file in $EDITOR"),
        key("x", "export", "export as HTML, Markdown, JSON"),
        key("tab", "turn_tab(1)", "next tab; or 1, 2, 3"),
        key("shift+tab", "turn_tab(-1)"),
        *(key(str(tab + 1), f"tab({tab})") for tab in range(3)),
        key("escape", "escape", "end the search"),
        key("q", "leave", "back to the list, or quit"),
        key("?", "help"),
    ]

    def __init__(self, open_source: Opener, settings: Settings, *, listed: bool) -> None:
        super().__init__()
        self._open_source = open_source
        self._settings = settings
        self._listed = listed  # it was chosen from the list, which is underneath
        self._problem = ""
        self.tabs = Tabs(settings.painter, mark_failed=settings.mark_failed)
        self.pane = self.tabs.pane
        self.finder = Finder(self.pane)
        self.prompt = Prompt(self._hints, settings.painter)
        self._rule = Bar(self._tab_line, settings.painter)
        self._heading = Bar(lambda width: session_bars.heading(self.tabs.snapshot, width), settings.painter)

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._rule, self.pane, divider(self._settings.painter), self.prompt)

    def on_mount(self) -> None:
        work = partial(snapshots, self._open_source, self._settings.redact)
        self.call_after_refresh(background.start, self, "read", work, each=self._take, failed=self._lost)

    def _take(self, snapshot: Snapshot) -> None:
        self._problem = snapshot.trouble
        self.tabs.take(snapshot)
        self._heading.refresh()
        if snapshot.loss:
            self.prompt.show_message(snapshot.loss, theme.CAUTION)

    def _lost(self, problem: str) -> None:
        if not self.tabs.conversation.outline and not self._listed:
            self.app.exit(problem)
        self._problem = self.tabs.conversation.empty = problem
        self.pane.redraw()

    def _complain(self, problem: str) -> None:
        self.prompt.show_message(words.capitalised(problem), theme.BAD)

    def on_pane_moved(self) -> None:
        self.tabs.review()  # the width may have changed
        self.finder.look_again()  # the outline may have changed
        self._rule.refresh()
        self.prompt.redraw()

    def on_pane_chosen(self, click: Pane.Chosen) -> None:
        entry = self.pane.viewport.entry
        if click.again or not self.tabs.current or (entry and self.pane.viewport.document.opens(entry)):
            self.action_choose()

    def _tab_line(self, width: int) -> Line:
        if self._problem:
            status = [Segment("cannot be read", theme.BAD)]
        else:
            status = session_bars.status(self.tabs, self.finder)
        return rule(self.tabs.line(), status, width)

    def _hints(self, width: int) -> Line:
        last = [("question_mark", "keys"), ("q", "back" if self._listed else "quit")]
        if self._problem and self.tabs.conversation.outline:
            return [Segment(" " + clip_start(label(self._problem).text, width - 2), theme.BAD)]
        return keys.hint_line(session_bars.hints(self.tabs, self.finder), last, width)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While a question is being answered, keys are its own."""
        return self.prompt.question is None or action == "escape"

    @property
    def _row(self) -> Row | None:
        entry = self.pane.viewport.entry
        if not entry:
            return None
        return self.pane.viewport.document.call(entry)

    def action_choose(self) -> None:
        viewport = self.pane.viewport
        if self.tabs.current and self._row:
            self.finder.end()
            self.tabs.go_to(self._row.key)
        elif viewport.entry:
            viewport.set_open(not viewport.document.is_open(viewport.entry))
            self.pane.moved()

    def action_raw(self) -> None:
        if self._row and not self.tabs.current:
            self._switch(self.tabs.conversation.raw)

    def action_more(self) -> None:
        self._switch(self.pane.viewport.document.whole)

    def _switch(self, chosen: set[str]) -> None:
        viewport = self.pane.viewport
        entry = self.pane.viewport.entry
        if entry:
            y = viewport.cursor_line()
            if entry.key in chosen and viewport.document.is_open(entry):
                chosen.remove(entry.key)
            else:
                chosen.add(entry.key)
            viewport.hold(y)
            if not viewport.document.is_open(entry):
                viewport.set_open(True)
            self.pane.moved()

    def action_expand(self, what: Expansion) -> None:
        viewport = self.pane.viewport
        y = max(viewport.cursor_line(), 0)
        viewport.document.expand(what)
        viewport.hold(y)
        self.pane.redraw()

    def action_next(self, direction: int) -> None:
        if self.finder.search:
            self.finder.step(direction)
        elif not self.tabs.go_to_failure(direction):
            self.prompt.show_message("No call failed.")

    def action_search(self) -> None:
        self.finder.begin()
        self.prompt.ask(Question("/", self.finder.look_for, typed=self.finder.look_for, dropped=self.finder.give_up))

    def action_ask_number(self) -> None:
        self.prompt.ask(Question("Go to call: ", self._go_to_number))

    def _go_to_number(self, answer: str) -> None:
        if answer.strip() and not self.tabs.go_to_call(answer.strip()):
            self._complain(f"there is no call {answer}")

    def action_copy_command(self) -> None:
        self._copy("command", excerpts.command(self._row) if self._row else None)

    def action_copy_output(self) -> None:
        entry = self.pane.viewport.entry
        if entry and isinstance(entry.node, Message):
            self._copy("text", "\n\n".join(filter(None, (entry.node.text, entry.node.detail))))
        else:
            self._copy("output", excerpts.output(self._row) if self._row else None)

    def action_copy_resume(self) -> None:
        snapshot = self.tabs.snapshot
        self._copy("command to resume", resume_command(snapshot.session) if snapshot else None)

    def _copy(self, what: str, text: str | None) -> None:
        if not text:
            self.prompt.show_message(f"There is no {what} here.")
            return
        # It may be pasted into a terminal, where an escape could end the paste and run the rest.
        self.app.copy_to_clipboard(escapes.visible(escapes.strip(text)))
        self.prompt.show_message(f"Copied the {what} ({words.count(len(text.splitlines()), 'line')}).", theme.GOOD)

    def action_edit(self) -> None:
        entry = self.pane.viewport.entry
        place = self.pane.viewport.document.place(entry) if entry else None
        if place is None:
            self.prompt.show_message("There is no file here.")
            return
        try:
            command = editor.command(place, self.tabs.writer.workspace)
        except Error as error:
            self._complain(str(error))
            return
        with self.app.suspend():
            try:
                subprocess.run(command, check=False)
            except OSError as error:
                self._complain(f"{command[0]} cannot be run: {error.strerror}")

    def action_export(self) -> None:
        snapshot = self.tabs.snapshot
        if snapshot is None or snapshot.loading:
            self.prompt.show_message("The session is still being read.")
        else:
            self.prompt.ask(Question("Export to (.html, .md or .json): ", self._export), "session.html")

    def _export(self, answer: str) -> None:
        target = Path(os.path.expanduser(answer.strip()))
        snapshot = self.tabs.snapshot
        if snapshot is None or not answer.strip():
            return
        if os.path.lexists(target):
            self._complain(f"there is a file {target} already")
            return

        def work() -> Iterator[str]:
            self._settings.export(snapshot.session, target)
            yield f"Wrote {target.resolve()}"

        self.prompt.show_message(f"Writing {target}…")
        background.start(
            self, "export", work, each=partial(self.prompt.show_message, style=theme.GOOD), failed=self._complain
        )

    def action_tab(self, tab: int) -> None:
        self.finder.end()
        self.tabs.select(tab)

    def action_turn_tab(self, direction: int) -> None:
        self.action_tab(self.tabs.current + direction)

    def action_escape(self) -> None:
        if self.prompt.question:
            self.prompt.drop()
        elif self.finder.search:
            self.finder.end()
        elif self._listed:
            self.action_leave()

    def action_leave(self) -> None:
        if self._listed:
            self.app.pop_screen()
        else:
            self.app.exit()

    def action_help(self) -> None:
        self.app.push_screen(Help(Pane.BINDINGS, self.BINDINGS, self._settings.painter))
