"""The three views of one session, kept up to date as it is read."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from msgspec.structs import replace

from toolrows.browse import background, keys
from toolrows.browse.changes import Changes
from toolrows.browse.conversation import Conversation
from toolrows.browse.document import Outline
from toolrows.browse.pane import Pane
from toolrows.browse.snapshots import Snapshot
from toolrows.browse.summary import Summary
from toolrows.browse.viewport import Viewport
from toolrows.model.session import Row
from toolrows.rows import filters
from toolrows.writers.terminal.cards import Painter
from toolrows.writers.terminal.conversation import Writer
from toolrows.writers.terminal.segments import Line

NAMES = ("Conversation", "Summary", "Changes")


class Tabs:
    def __init__(self, painter: Painter, *, mark_failed: bool) -> None:
        self.writer = Writer(replace(painter, shows_all="m"), mark_failed=mark_failed)
        self.conversation = Conversation(self.writer)
        self.snapshot: Snapshot | None = None
        self.current = 0
        self.pane = Pane(self.conversation, painter)
        self._reviews: dict[int, Summary | Changes] = {1: Summary(), 2: Changes(self.writer.painter)}
        self._viewports: list[Viewport[Any]] = [
            self.pane.viewport,
            Viewport(self._reviews[1]),
            Viewport(self._reviews[2]),
        ]
        self._reviewed: dict[int, tuple[Snapshot, int]] = {}  # what each review was made from, and for what width
        self._reviewing = False

    @property
    def viewport(self) -> Viewport[Any]:
        return self.pane.viewport

    def select(self, tab: int) -> None:
        self.current = tab % len(NAMES)
        self.pane.follows = False
        self.pane.show(self._viewports[self.current])
        self.review()

    def take(self, snapshot: Snapshot) -> None:
        # While the source is still being read, its last turn only seems to be live, and folds as it ends.
        settled = self.snapshot is not None and not self.snapshot.loading
        following = self.pane.follows and not self.current
        self.snapshot = snapshot
        self.writer.workspace = snapshot.session.workspace
        self.writer.digits = len(str(snapshot.calls))
        self.conversation.is_whole = not snapshot.loading
        self.conversation.empty = "Reading…" if snapshot.loading else "Nothing has been said yet."
        self._viewports[0].replace(snapshot.outline, keep_open=settled and not following)
        self.pane.redraw()
        self.review()
        if not settled and not snapshot.loading:
            background.start(self.pane, "warm_up", partial(self.conversation.warm_up, snapshot.outline))

    def review(self) -> None:
        """Brings the tab on screen up to date. A part of a session has no verdict, so this waits for the whole."""
        tab = self.current
        snapshot = self.snapshot
        width = self.viewport.width
        if not tab or snapshot is None or snapshot.loading or self._reviewing:
            return
        if (known := self._reviewed.get(tab)) and known[0] is snapshot and known[1] == width:
            return
        self._reviewing = True
        self._reviewed[tab] = (snapshot, width)

        def work() -> Iterator[Outline[Any]]:
            outline = self._reviews[tab].outline_of(snapshot.session, width)
            yield outline

        def done(outline: Outline[Any]) -> None:
            self._reviewing = False
            self._reviews[tab].is_whole = True
            self._viewports[tab].replace(outline, keep_open=False)
            self.pane.redraw()
            self.review()

        background.start(self.pane, "review", work, each=done)

    def go_to(self, key: str) -> None:
        """Shows a call in the conversation, opened."""
        position = self.conversation.outline.positions.get(key)
        if position is not None:
            self.select(0)
            self.conversation.uncover(position)
            self.conversation.set_open(position, True)
            self.viewport.go(position)
            self.pane.moved()

    def go_to_call(self, name: str) -> bool:
        """By its number or its id."""
        rows = (entry.node for entry in self.conversation.outline.entries if isinstance(entry.node, Row))
        row = filters.named_call(rows, name)
        if row:
            self.go_to(row.key)
        return row is not None

    def go_to_failure(self, direction: int) -> bool:
        outline = self.conversation.outline
        failures = self.snapshot.failures if self.snapshot else ()
        position = outline.find(lambda entry: entry.key in failures, self._viewports[0].cursor, direction)
        if position is not None:
            self.go_to(outline[position].key)
        return position is not None

    def line(self) -> Line:
        return keys.tab_line(((name, str(number)) for number, name in enumerate(NAMES, 1)), self.current)
