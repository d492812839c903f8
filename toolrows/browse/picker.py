"""The list of sessions, filtered as one types, with the verdict of the one under the cursor."""

import time
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import ClassVar

from rich.segment import Segment
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Horizontal
from textual.screen import Screen
from textual.widgets import Input

from toolrows import api
from toolrows.browse import background, keys
from toolrows.browse.bars import Bar, divider, rule
from toolrows.browse.document import Document, Drawn, Entry, Outline
from toolrows.browse.keys import key
from toolrows.browse.pane import Pane
from toolrows.browse.session_screen import SessionScreen
from toolrows.browse.settings import Scope, Settings
from toolrows.browse.summary import Summary
from toolrows.browse.viewport import Viewport
from toolrows.finding.catalogue import Found
from toolrows.rows import captions
from toolrows.text import matching, words
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.segments import Line, beside, cells, clip, pad, piece

_SIDE_BY_SIDE_CELLS = 110
_BATCH_SECONDS = 0.05
_RESTING_SECONDS = 0.04  # a session is read only once the cursor has rested on it this long


class _Sessions(Document[Found]):
    def __init__(self) -> None:
        super().__init__()
        self.projects: set[str] = set()
        self.harness_cells = 0

    def look(self, entry: Entry[Found]) -> Hashable:
        return len(self.projects), self.harness_cells

    def draw(self, entry: Entry[Found], width: int) -> Drawn:
        found = entry.node
        facts = []
        if len(self.projects) > 1:
            size = min(max(map(cells, self.projects)), width // 5)
            facts += pad(clip([piece(captions.project(found.workspace), theme.CODE)], size), size + 2)
        age = words.ago(time.time() - found.modified)
        facts.append(piece(f"{found.harness:{self.harness_cells}} {age:>4}", theme.DIM))
        return Drawn([beside([piece(captions.title(found.title))], facts, width)])


class Picker(Screen[None]):
    AUTO_FOCUS = "Input"
    DEFAULT_CSS = """
    Picker #filter { height: 1; }
    Picker #filter Bar { width: 3; }
    Picker #filter Input { width: 1fr; }
    Picker #panes { height: 1fr; }
    Picker #verdict { height: 55%; border-top: solid ansi_bright_black; }
    Picker.wide #panes { layout: horizontal; }
    Picker.wide #panes Pane { width: 1fr; }
    Picker.wide #panes #verdict { height: 1fr; border-top: none; border-left: solid ansi_bright_black; }
    """
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (_SIDE_BY_SIDE_CELLS, "wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        key("down,ctrl+n", "step(1)"),
        key("up,ctrl+p", "step(-1)"),
        key("pagedown", "page(1)"),
        key("pageup", "page(-1)"),
        key("tab", "switch_scope"),
        key("escape", "escape"),
    ]

    def __init__(self, scopes: Sequence[Scope], settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._sessions = _Sessions()
        self._scopes = scopes
        self._scope = 0
        self._unreadable: list[str] = []
        self._listed: list[tuple[str, Entry[Found]]] = []  # each with the text that the filter looks at
        self._listing = True
        self._judged: tuple[Found | None, int, int] = (None, 0, 0)  # the session, and the room for its verdict
        self._filter = Input(placeholder="Type to filter", compact=True, select_on_focus=False)
        self._filter.cursor_blink = False
        self._rule = Bar(self._scope_line, settings.painter)
        self.sessions = Pane(self._sessions, settings.painter)
        self.verdict = Pane(Document(), settings.painter, has_cursor=False)
        self.verdict.id = "verdict"
        self.sessions.can_focus = self.verdict.can_focus = False

    def compose(self) -> ComposeResult:
        with Horizontal(id="filter"):
            yield Bar(lambda _: [Segment(" › ", theme.ACCENT + theme.BOLD)], self._settings.painter)
            yield self._filter
        yield self._rule
        yield Container(self.sessions, self.verdict, id="panes")
        yield divider(self._settings.painter)
        yield Bar(self._hints, self._settings.painter)

    def _scope_line(self, width: int) -> Line:
        shown = len(self._sessions.outline)
        total = words.count(len(self._listed), "session")
        count = f"{shown:,} of {total}" if self._filter.value else total
        tabs = keys.tab_line([(scope.name, "tab") for scope in self._scopes], self._scope)
        return rule(tabs, [Segment(count + "…" * self._listing, theme.DIM)], width)

    def _hints(self, width: int) -> Line:
        hints = [("enter", "open"), ("down", "next"), ("up", "previous")]
        if len(self._scopes) > 1:
            hints.append(("tab", self._scopes[self._next_scope].name.lower()))
        return keys.hint_line(hints, [("escape", "clear" if self._filter.value else "quit")], width)

    @property
    def _next_scope(self) -> int:
        return (self._scope + 1) % len(self._scopes)

    def on_mount(self) -> None:
        self.call_after_refresh(self._list)

    def _list(self) -> None:
        self._listed = []
        self._listing = True
        self._sessions.projects = set()
        self._narrow(from_start=True)
        work = partial(self._batches, self._scopes[self._scope])
        background.start(self, "list", work, each=self._take, failed=partial(self._show_message, self.sessions))

    def _batches(self, scope: Scope) -> Iterator[tuple[list[Found], bool]]:
        """Sessions as they are found, and whether more are to come."""
        batch = []
        due = 0.0
        catalogue = scope.catalogue()
        for found in catalogue.sessions():
            batch.append(found)
            if time.monotonic() > due:
                yield batch, True
                batch = []
                due = time.monotonic() + _BATCH_SECONDS
        self._unreadable = catalogue.unreadable
        yield batch, False

    def _take(self, news: tuple[list[Found], bool]) -> None:
        batch, self._listing = news
        for found in batch:
            project = captions.project(found.workspace)
            self._sessions.projects.add(project)
            self._sessions.harness_cells = max(self._sessions.harness_cells, len(found.harness))
            text = " ".join((found.title, found.harness, project, found.id))
            self._listed.append((matching.folded(text), Entry(f"{found.path} {found.id}", found)))
        self._narrow(from_start=False)

    def _narrow(self, *, from_start: bool) -> None:
        wanted = matching.folded(self._filter.value).split()
        outline = Outline(entry for text, entry in self._listed if all(word in text for word in wanted))
        self.sessions.viewport.replace(outline, keep_open=False)
        if from_start:
            self.sessions.viewport.go_to_start()
        self._sessions.empty = self._nothing()
        self.sessions.redraw()
        for bar in self.query(Bar):
            bar.refresh()

    def _nothing(self) -> str:
        if self._listing:
            return "Looking…"
        if self._listed:
            return "No session matches."
        return next(iter(self._unreadable), "No session was found here.")

    def on_input_changed(self) -> None:
        self._narrow(from_start=True)

    def on_pane_moved(self) -> None:
        entry = self.sessions.viewport.entry
        room = self.verdict.viewport
        found = entry.node if entry else None
        if (found, room.width, room.height) == self._judged or not self.is_current:
            return
        self._judged = found, room.width, room.height
        self._show_message(self.verdict, "Reading…" if found else "")
        work = partial(self._judge, *self._judged)
        background.start(
            self, "verdict", work, each=self._show_verdict, failed=partial(self._show_message, self.verdict)
        )

    def on_screen_suspend(self) -> None:
        """A verdict that is still being worked out would slow the session that was opened."""
        if not self.verdict.viewport.document.outline:
            self.workers.cancel_group(self, "verdict")
            self._judged = None, 0, 0

    def on_screen_resume(self) -> None:
        self.sessions.redraw()

    def _judge(self, found: Found | None, width: int, height: int) -> Iterator[Summary | None]:
        time.sleep(_RESTING_SECONDS)
        yield None
        if found is None:
            return
        source = self._settings.open_source(found.path, found.session)
        while source.pump_slice():
            yield None
        summary = Summary()
        summary.outline = summary.outline_of(api.read_all(source, self._settings.redact), width, height)
        yield summary

    def _show_verdict(self, summary: Summary) -> None:
        self.verdict.show(Viewport(summary))

    def _show_message(self, pane: Pane, text: str) -> None:
        if pane is self.verdict:
            pane.show(Viewport(Document()))
        pane.viewport.document.empty = text
        pane.redraw()

    def on_input_submitted(self) -> None:
        if entry := self.sessions.viewport.entry:
            source = partial(self._settings.open_source, entry.node.path, entry.node.session)
            self.app.push_screen(SessionScreen(source, self._settings, listed=True))

    def on_pane_chosen(self, click: Pane.Chosen) -> None:
        if click.again:
            self.on_input_submitted()

    def action_step(self, direction: int) -> None:
        self.sessions.action_step(direction)

    def action_page(self, pages: int) -> None:
        self.sessions.action_page(pages)

    def action_switch_scope(self) -> None:
        self._scope = self._next_scope
        self._list()

    def action_escape(self) -> None:
        if self._filter.value:
            self._filter.clear()
        else:
            self.app.exit()
