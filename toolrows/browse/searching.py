"""Finds text in a document, closed entries included, and opens just enough to show it."""

from collections.abc import Iterator
from typing import Any

from toolrows.browse import background
from toolrows.browse.document import Outline
from toolrows.browse.pane import Pane
from toolrows.browse.viewport import Viewport
from toolrows.text import matching, words
from toolrows.writers.terminal.segments import text_of


class Search:
    def __init__(self, viewport: Viewport[Any], query: str) -> None:
        self.viewport = viewport
        self.query = query
        self.found: set[str] = set()
        self.finished = False
        self.ordinal = 0  # of the match that was shown last
        self.outline: Outline[Any] | None = None  # the one that was scanned last
        self._scanned: dict[str, object] = {}
        self._opened: list[str] = []  # only to show a match, so they close again for the next

    def scan(self, outline: Outline[Any], start: int) -> Iterator[bool]:
        """Whether each entry holds the text, going round from `start`. For a thread; it skips what it has seen."""
        for position in outline.around(start - 1, 1):
            entry = outline[position]
            if self._scanned.get(entry.key) is not entry.node:
                if self.viewport.document.holds(entry, self.query):
                    self.found.add(entry.key)
                else:
                    self.found.discard(entry.key)
                self._scanned[entry.key] = entry.node
            yield entry.key in self.found

    def step(self, direction: int) -> None:
        """To the next match: first any that is off screen in the entry under the cursor."""
        viewport = self.viewport
        seen = [spot.line for spot in viewport.spots() if spot.position == viewport.cursor]
        if seen and viewport.entry and viewport.entry.key in self.found:
            length = len(viewport.drawn(viewport.cursor).lines)
            if direction > 0:
                unseen = range(seen[-1] + 1, length)
            else:
                unseen = range(seen[0] - 1, -1, -1)
            if (line := self._first_line(viewport.cursor, unseen)) is not None:
                viewport.go(viewport.cursor, line)
                return
        self.show_from(viewport.cursor, direction)

    def show_from(self, start: int, direction: int = 1) -> None:
        viewport = self.viewport
        document = self.viewport.document
        position = document.outline.find(lambda entry: entry.key in self.found, start, direction)
        if position is None:
            return
        self.put_back()
        entry = document.outline[position]
        line = None
        self._opened = document.uncover(position) + ([] if document.is_open(entry) else [entry.key])
        for _ in document.ever_more(entry):
            drawn = viewport.drawn(position)
            if (line := self._first_line(position, range(drawn.head, len(drawn.lines)))) is not None:
                break
        viewport.go(position)
        viewport.go(position, line)
        self.count_to(position)

    def count_to(self, position: int) -> None:
        positions = self.viewport.document.outline.positions
        self.ordinal = sum(positions.get(key, position + 1) <= position for key in tuple(self.found))

    def put_back(self) -> None:
        y = self.viewport.cursor_line()
        for key in self._opened:
            self.viewport.document.forget(key)
        self._opened = []
        self.viewport.hold(y)

    def _first_line(self, position: int, among: range) -> int | None:
        lines = self.viewport.drawn(position).lines
        holding = (number for number in among if matching.holds(text_of(lines[number]), self.query))
        return next(holding, None)

    @property
    def status(self) -> str:
        if not self.finished:
            return "searching…"
        if self.ordinal:
            return f"match {self.ordinal:,} of {len(self.found):,}"
        if self.found:
            return words.count(len(self.found), "match", "matches")
        return "no match"


class Finder:
    """Runs a pane's search while its text is typed, and again as its document grows."""

    def __init__(self, pane: Pane) -> None:
        self.pane = pane
        self.search: Search | None = None
        self._start = 0, 0  # where the cursor was, in the document and on the screen

    def begin(self) -> None:
        self.end()
        self._start = self.pane.viewport.cursor, self.pane.viewport.cursor_line()

    def look_for(self, query: str) -> None:
        if self.search and self.search.query == query:
            return
        self.give_up()
        if query.strip():
            self.search = Search(self.pane.viewport, query)
            self.pane.marked = query
            self.look_again()

    def look_again(self) -> None:
        """Once the whole document has been scanned, a new match is counted but does not move the view."""
        search = self.search
        document = self.pane.viewport.document
        if search is None or search.outline is document.outline:
            return
        outline = document.outline
        start = search.viewport.cursor
        is_whole = document.is_whole
        may_move = not search.finished
        search.outline = outline

        def work() -> Iterator[bool | None]:
            """Yields True when the first match is found, and again when the scan ends."""
            waiting = True
            for found in search.scan(outline, start):
                if found and waiting:
                    yield True
                else:
                    yield None
                waiting = waiting and not found
            search.finished = is_whole
            yield True

        def news(_: bool) -> None:
            if may_move and not search.ordinal:
                search.show_from(start - 1)
                self.pane.moved()
            else:
                search.count_to(search.viewport.cursor)
                self.pane.redraw()

        background.start(self.pane, "search", work, each=news)

    def step(self, direction: int) -> None:
        if self.search:
            self.search.step(direction)
            self.pane.moved()

    def give_up(self) -> None:
        """Back to where the search began."""
        viewport = self.pane.viewport
        if self.search and viewport.document.outline:
            self.search.put_back()
            viewport.cursor = min(self._start[0], len(viewport.document.outline) - 1)
            viewport.hold(self._start[1])
        self.end()

    def end(self) -> None:
        self.pane.workers.cancel_group(self.pane, "search")
        self.search = self.pane.marked = None
        self.pane.redraw()
