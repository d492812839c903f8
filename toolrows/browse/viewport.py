"""The part of a document that is on screen.

It knows its place by an entry and a line of that entry, never by a count of the lines above. So no move draws more
than a screenful, however long the document is.
"""

from collections.abc import Hashable, Iterable
from typing import Any, Generic, NamedTuple, TypeVar

from toolrows.browse.document import Document, Drawn, Entry, Outline

T = TypeVar("T")

_KEPT_DRAWINGS = 400
_LINES_PER_STEP = 3
_MARGIN_LINES = 2


class Spot(NamedTuple):
    """One line of one entry."""

    position: int
    line: int = 0


class Viewport(Generic[T]):
    def __init__(self, document: Document[T]) -> None:
        self.document = document
        self.width, self.height = 80, 24
        self.top = Spot(0)
        self.cursor = 0
        self._drawings: dict[Hashable, tuple[Any, Drawn]] = {}

    @property
    def entry(self) -> Entry[T] | None:
        """The entry under the cursor."""
        if not self.document.outline:
            return None
        return self.document.outline[self.cursor]

    def drawn(self, position: int) -> Drawn:
        entry = self.document.outline[position]
        look = (entry.key, entry.depth, entry.spaced, self.document.look(entry), self.width)
        kept = self._drawings.pop(look, None)
        if kept is None or kept[0] is not entry.node:
            kept = entry.node, self._draw(entry)
        self._drawings[look] = kept
        if len(self._drawings) > _KEPT_DRAWINGS:
            del self._drawings[next(iter(self._drawings))]
        return kept[1]

    def _draw(self, entry: Entry[T]) -> Drawn:
        drawn = self.document.draw(entry, self.width)
        lines = drawn.lines or [[]]
        if entry.spaced:
            return Drawn([[], *lines], head=drawn.head + 1, pinned=drawn.pinned)
        return Drawn(lines, head=drawn.head, pinned=drawn.pinned)

    def _length(self, position: int) -> int:
        return len(self.drawn(position).lines)

    def spots(self) -> list[Spot]:
        """What is on each line of the screen."""
        spots: list[Spot] = []
        position, first = self.top if self.document.outline else (None, 0)
        while position is not None and len(spots) < self.height:
            end = min(self._length(position), first + self.height - len(spots))
            spots += [Spot(position, line) for line in range(first, end)]
            position = self.document.after(position)
            first = 0
        return spots

    def _moved(self, spot: Spot, lines: int) -> Spot:
        """The spot that many lines further down, or the document's first or last."""
        position = spot.position
        line = spot.line + lines
        while line < 0 and (previous := self.document.before(position)) is not None:
            position = previous
            line = line + self._length(previous)
        while line >= self._length(position) and (following := self.document.after(position)) is not None:
            position, line = following, line - self._length(position)
        return Spot(position, max(min(line, self._length(position) - 1), 0))

    def _head(self, position: int) -> Spot:
        return Spot(position, self.drawn(position).head)

    def _foot(self, position: int) -> Spot:
        return Spot(position, self._length(position) - 1)

    def _fill(self) -> None:
        """Leaves no room below the end while there is more above."""
        self.top = self._moved(self.top, len(self.spots()) - self.height)

    def scroll(self, lines: int) -> None:
        """The cursor comes along only as far as it has to. At either end it goes all the way."""
        if not self.document.outline:
            return
        before = self.top
        self.top = self._moved(self.top, lines)
        if lines > 0:
            self._fill()
            self.top = max(self.top, before)
        seen = [spot.position for spot in self.spots() if spot.line >= self.drawn(spot.position).head] or [self.cursor]
        if self.top == before:
            self.cursor = seen[-1] if lines > 0 else seen[0]
        else:
            self.cursor = min(max(self.cursor, seen[0]), seen[-1])

    def step(self, direction: int) -> None:
        """To the next entry, but first through what is unseen of this one."""
        if not self.document.outline:
            return
        spots = self.spots()
        if direction > 0:
            unseen = self._foot(self.cursor) > spots[-1]
            neighbour = self.document.after(self.cursor)
        else:
            unseen = self._head(self.cursor) < spots[0]
            neighbour = self.document.before(self.cursor)
        if unseen:
            self.scroll(direction * _LINES_PER_STEP)
        elif neighbour is not None:
            self.cursor = neighbour
            self._keep_in_sight(self._head(neighbour) if direction > 0 else self._foot(neighbour))

    def skip(self, direction: int) -> None:
        """Straight to the first line of the next entry."""
        if self.document.outline:
            if direction > 0:
                neighbour = self.document.after(self.cursor)
            else:
                neighbour = self.document.before(self.cursor)
            if neighbour is not None:
                self.cursor = neighbour
            self._keep_in_sight(self._head(self.cursor))

    def _keep_in_sight(self, spot: Spot) -> None:
        margin = min(_MARGIN_LINES, (self.height - 1) // 2)
        self.top = min(self.top, self._moved(spot, -margin))
        lowest = self._moved(spot, margin)
        if lowest > self.spots()[-1]:
            self.top = self._moved(lowest, 1 - self.height)

    def go(self, position: int, line: int | None = None, *, at_top: bool = False) -> None:
        """Puts the cursor on an entry that is not hidden. A far one lands high, with room for what is below it."""
        self.cursor = position
        self._settle_top()
        spot = self._head(position) if line is None else Spot(position, line)
        if at_top:
            self.top = Spot(position, int(self.document.outline[position].spaced))
        elif spot not in self.spots()[1:]:  # the first may be under a pinned line
            self.top = self._moved(spot, -(self.height // 4))
            self._fill()
        elif line is None:
            self.show_whole(position)

    def show_whole(self, last: int) -> None:
        """Scrolls to show up to the end of an entry, for as long as the cursor's first line stays on screen."""
        foot = self._foot(last)
        spots = self.spots()
        if foot > spots[-1]:
            reach = min(foot, self._moved(self._head(self.cursor), self.height - 1))
            self.top = max(self.top, self._moved(reach, 1 - self.height))

    def set_open(self, opened: bool) -> None:
        """Opens or closes the entry under the cursor, in place."""
        document = self.document
        entry = self.entry
        if entry is None or not document.opens(entry):
            return
        y = max(self.cursor_line(), 0)
        document.set_open(self.cursor, opened)
        self.hold(y)
        self.show_whole(document.shown(self.cursor + entry.size - 1))

    def go_to_start(self) -> None:
        self.top = Spot(0)
        self.cursor = 0

    def go_to_end(self) -> None:
        if self.document.outline:
            self.cursor = self.document.last
            self.top = self._moved(self._foot(self.cursor), 1 - self.height)

    def _settle_top(self) -> None:
        position = self.document.shown(self.top.position)
        line = self.top.line if position == self.top.position else 0
        self.top = Spot(position, min(line, self._length(position) - 1))

    def cursor_line(self) -> int:
        """How far down the screen the cursor's first line is. Above the screen, it is negative."""
        if not self.document.outline:
            return 0
        spots = self.spots()
        y = next((y for y, spot in enumerate(spots) if spot.position == self.cursor), None)
        if y is None:
            return 0
        return y - spots[y].line + self._head(self.cursor).line

    def hold(self, y: int) -> None:
        """After entries have opened, closed or changed, puts the cursor back on that line of the screen."""
        if not self.document.outline:
            self.go_to_start()
            return
        self.cursor = self.document.shown(self.cursor)
        head = self._head(self.cursor)
        if head.line - y >= self._length(self.cursor):  # the part of the entry that was on screen is gone
            y = 0
        self.top = self._moved(head, -min(y, self.height - 1))

    def resize(self, width: int, height: int) -> None:
        y = self.cursor_line()
        self.width, self.height = width, max(height, 1)
        self.hold(y)

    def replace(self, outline: Outline[T], *, keep_open: bool) -> None:
        """The cursor keeps its entry and its line. With `keep_open`, no new fold hides anything that is on screen."""
        old = self.document.outline
        y = self.cursor_line()
        if keep_open:
            on_screen = {old[spot.position].key for spot in self.spots()}
        else:
            on_screen = set()
        self.document.outline = outline
        nearest: Iterable[str] = ()
        if old:
            nearest = (old[position].key for position in range(self.cursor, -1, -1))
        self.cursor = next((outline.positions[key] for key in nearest if key in outline.positions), 0)
        for key in on_screen & outline.positions.keys():
            self.document.uncover(outline.positions[key])
        if outline:
            self.document.uncover(self.cursor)
        if old:
            self.hold(y)
