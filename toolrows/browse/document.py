"""What a pane shows: a tree of entries, of which any one can be drawn without the others."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain
from typing import Generic, Literal, TypeVar

from msgspec import Struct

from toolrows.model.session import Row
from toolrows.rows.excerpts import Place
from toolrows.writers.terminal.segments import Line

T = TypeVar("T")
Expansion = Literal["folds", "all"]


class Entry(Struct, Generic[T]):
    """A place for the cursor. Its distances are relative, so a stretch of entries can be reused anywhere."""

    key: str
    node: T
    depth: int = 0
    back: int = 0  # how far back the entry is that hides this one when closed, or 0 if there is none
    size: int = 1  # itself, and the entries that it hides when closed
    spaced: bool = False  # a blank line comes before it
    section: int = 0  # the number of its turn, or of its file
    starts_section: bool = False
    heading: str = ""  # of the section that it starts


class Outline(Generic[T]):
    """Every entry in reading order, open or closed. It never changes, so a thread can build it or search it."""

    def __init__(self, entries: Iterable[Entry[T]] = ()) -> None:
        self.entries = list(entries)
        self.positions = {entry.key: position for position, entry in enumerate(self.entries)}

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, position: int) -> Entry[T]:
        return self.entries[position]

    def holders(self, position: int) -> Iterator[int]:
        """The entries around one, innermost first."""
        while back := self.entries[position].back:
            position -= back
            yield position

    def around(self, start: int, step: int) -> Iterator[int]:
        """Every position once, going round from the one after `start`."""
        if step > 0:
            return chain(range(start + 1, len(self)), range(min(start + 1, len(self))))
        return chain(range(start - 1, -1, -1), range(len(self) - 1, start - 1, -1))

    def find(self, wanted: Callable[[Entry[T]], bool], start: int, step: int) -> int | None:
        return next((position for position in self.around(start, step) if wanted(self.entries[position])), None)


class Drawn(Struct):
    lines: list[Line]
    head: int = 0  # the lines before this one only set the entry apart
    pinned: Line | None = None  # says what the lines are, once the first has left the screen


def marker(opened: bool) -> str:
    return "⌄" if opened else "›"


class Document(Generic[T]):
    """An outline, and what the reader has opened in it."""

    empty = ""  # what to say in place of entries

    def __init__(self) -> None:
        self.outline: Outline[T] = Outline()
        self.is_whole = False  # the outline has all that there is so far
        self.opened: dict[str, bool] = {}  # only where the reader has chosen
        self.whole: set[str] = set()  # entries that show more than a preview
        self.expanded: Expansion | None = None

    def draw(self, entry: Entry[T], width: int) -> Drawn:
        raise NotImplementedError

    def look(self, entry: Entry[T]) -> Hashable:
        """All that `draw` depends on, other than the entry's node and the width."""
        return self.is_open(entry), entry.key in self.whole

    def holds(self, entry: Entry[T], query: str) -> bool:
        """Whether a search finds the entry, even if it is closed."""
        return False

    def call(self, entry: Entry[T]) -> Row | None:
        """The call that the entry is, or leads to."""
        return None

    def place(self, entry: Entry[T]) -> Place | None:
        """Where the entry is in a file."""
        return None

    def opens(self, entry: Entry[T]) -> bool:
        return entry.size > 1

    def starts_open(self, entry: Entry[T]) -> bool:
        return True

    def is_open(self, entry: Entry[T]) -> bool:
        chosen = self.opened.get(entry.key)
        if chosen is None:
            return self.starts_open(entry)
        return chosen

    def set_open(self, position: int, opened: bool) -> None:
        self.opened[self.outline[position].key] = opened

    def expand(self, what: Expansion) -> None:
        """Everywhere at once, which costs nothing. Asking twice undoes it."""
        self.expanded = None if self.expanded == what else what
        self.opened.clear()

    def ever_more(self, entry: Entry[T]) -> Iterator[None]:
        """Shows more of an entry at each step, for as long as the caller goes on."""
        yield
        if self.opens(entry):
            self.opened[entry.key] = True
            yield
        self.whole.add(entry.key)
        yield

    def forget(self, key: str) -> None:
        """Undoes the reader's choices for an entry."""
        self.opened.pop(key, None)
        self.whole.discard(key)

    def uncover(self, position: int) -> list[str]:
        """Opens what hides an entry, and returns the keys of what it had to open."""
        holders = [self.outline[holder] for holder in self.outline.holders(position)]
        closed = [holder.key for holder in holders if not self.is_open(holder)]
        self.opened.update(dict.fromkeys(closed, True))
        return closed

    def shown(self, position: int) -> int:
        """The entry itself, or the closed one that stands for it."""
        closed = [holder for holder in self.outline.holders(position) if not self.is_open(self.outline[holder])]
        return closed[-1] if closed else position

    def after(self, position: int) -> int | None:
        entry = self.outline[position]
        following = position + (1 if self.is_open(entry) else entry.size)
        if following < len(self.outline):
            return following
        return None

    def before(self, position: int) -> int | None:
        if not position:
            return None
        return self.shown(position - 1)

    @property
    def last(self) -> int:
        return self.shown(len(self.outline) - 1)
