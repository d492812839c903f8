"""Finds the call that wrote each line of a file, by content and time. A line is left alone sooner than guessed."""

from collections import Counter, deque
from collections.abc import Callable, Sequence

from toolrows.model.history import FileLine
from toolrows.repository.writings import Author, Window, Writings, Written, window

_TELLING_CHARS = 12  # a line with no more than these, such as `return nil`, is too common to be known by itself
_NEARBY_LINES = 4
# How many lines above and below must agree. The best evidence is used up first.
_CONTEXTS = ((2, 2), (1, 1), (2, 0), (0, 2), (1, 0), (0, 1), (0, 0))
_PASSAGE_CONTEXTS = ((1, 0), (0, 1), (0, 0))


def of_added(
    lines: Sequence[FileLine], deadlines: Sequence[float], writings: Writings, is_moved: Callable[[int], bool]
) -> list[Author | None]:
    """`deadlines` has the second in which each line was committed. No later call can have written it.

    `is_moved` says of a line's index whether the version before its commit had that line too.
    """
    match = _Match(lines, deadlines)
    match.by_context(writings.added)
    match.in_passages(writings.passages)
    match.by_fragments(writings.fragments)
    match.where_moved(writings.beside_added, is_moved)
    match.with_neighbours()
    return match.authors


def of_removed(
    lines: Sequence[FileLine], deadlines: Sequence[float], writings: Writings, is_moved: Callable[[int], bool]
) -> list[Author | None]:
    """`deadlines` has the second by which each line was gone, or minus infinity if it is still there."""
    match = _Match(lines, deadlines)
    match.by_context(writings.removed)
    for author, kept in reversed(writings.clearings):
        for index in match.open_lines():
            if match.windows[index].text not in kept and match.is_in_time(index, author):
                match.authors[index] = author
    match.in_passages(writings.passages)
    match.where_moved(writings.beside_removed, is_moved)
    match.with_neighbours()
    return match.authors


class _Match:
    """Each method gives calls to some of the lines that are still open. The surest evidence goes first."""

    def __init__(self, lines: Sequence[FileLine], deadlines: Sequence[float]) -> None:
        self.windows = [window(lines, index) for index in range(len(lines))]
        self.authors: list[Author | None] = [None] * len(lines)
        self._deadlines = deadlines
        self._unused: list[Written] = []

    def open_lines(self) -> list[int]:
        return [index for index, author in enumerate(self.authors) if author is None]

    def is_in_time(self, index: int, author: Author) -> bool:
        return author.seconds < self._deadlines[index] + 1

    def by_context(self, written: Sequence[Written]) -> None:
        """Each line that a call wrote accounts for one line of the file at the most."""
        self._unused = list(written)
        for is_sure in (True, False):
            for above, below in _CONTEXTS:
                self._by_context(above, below, is_sure=is_sure)

    def _by_context(self, above: int, below: int, *, is_sure: bool) -> None:
        offers: dict[Window, list[Written]] = {}
        for written in self._unused:
            if written.is_sure == is_sure and (key := _key(written.window, above, below)):
                offers.setdefault(key, []).append(written)
        takers: dict[Window, list[int]] = {}
        for index in self.open_lines() if offers else ():
            key = _key(self.windows[index], above, below)
            if key in offers and self.is_in_time(index, offers[key][0].author):
                takers.setdefault(key, []).append(index)
        used = set()
        for key, indexes in takers.items():
            offered = offers[key]
            if len(indexes) > len(offered):  # nothing says which of them the call wrote
                continue
            for index in sorted(indexes, key=self._deadlines.__getitem__, reverse=True):
                while offered and not self.is_in_time(index, offered[-1].author):
                    offered.pop()
                if offered:
                    used.add(id(offered[-1]))
                    self.authors[index] = offered.pop().author
        self._unused = [written for written in self._unused if id(written) not in used]

    def in_passages(self, passages: Sequence[tuple[Author, str]]) -> None:
        """A call's text must hold a line as often as the file has it from that call. The latest such call has it."""
        parts: dict[Author, list[str]] = {}
        for author, passage in passages:
            parts.setdefault(author, []).append(passage)
        texts = [(author, "\n".join(its_parts)) for author, its_parts in reversed(parts.items())]
        for above, below in _PASSAGE_CONTEXTS if texts else ():
            keys = [_key(each, above, below) for each in self.windows]
            taken = Counter(zip(self.authors, keys, strict=True))
            open_lines: dict[Window, list[int]] = {}
            for index in self.open_lines():
                if (key := keys[index]) and any(self.is_in_time(index, author) for author, _ in texts):
                    open_lines.setdefault(key, []).append(index)
            for key, same in open_lines.items():
                for author, text in texts:
                    indexes = [index for index in same if not self.authors[index] and self.is_in_time(index, author)]
                    if indexes and text.count(key.joined) - taken[author, key] >= len(indexes):
                        for index in indexes:
                            self.authors[index] = author

    def where_moved(self, beside: Sequence[Written], is_moved: Callable[[int], bool]) -> None:
        """When a call swaps two lines, git may say that the other one moved. That line is the call's work too."""
        for above, below in _CONTEXTS[:-1]:
            offers = {_key(written.window, above, below): written.author for written in beside}
            offers.pop(None, None)
            for index in self.open_lines() if offers else ():
                author = offers.get(_key(self.windows[index], above, below))
                if author and self.is_in_time(index, author) and is_moved(index):
                    self.authors[index] = author

    def by_fragments(self, fragments: Sequence[tuple[Author, str]]) -> None:
        for author, fragment in reversed(fragments):
            if len(fragment) > _TELLING_CHARS:
                holders = [index for index, each in enumerate(self.windows) if fragment in each.text]
                if len(holders) == 1 and self.is_in_time(holders[0], author):
                    self.authors[holders[0]] = self.authors[holders[0]] or author

    def with_neighbours(self) -> None:
        """A short line goes with the call of a line next to it, if that wrote such a line or is on both sides."""
        spare = Counter((written.author, written.window.text) for written in self._unused)
        indexes = range(len(self.authors))
        for order in (indexes, indexes[::-1]):
            nearby: deque[Author] = deque(maxlen=_NEARBY_LINES)  # the calls of the lines just passed, the nearest first
            for index in order:
                text = self.windows[index].text
                for author in nearby:
                    if spare[author, text] and self._may_follow(index, author):
                        spare[author, text] -= 1
                        self.authors[index] = author
                if found := self.authors[index]:
                    nearby.appendleft(found)
                else:
                    nearby.clear()
        self._fill_gaps()

    def _fill_gaps(self) -> None:
        last = None  # the nearest line above that has a call
        for index, author in enumerate(self.authors):
            if author and last is not None and self.authors[last] is author:
                gap = range(last + 1, index)
                if all(self._may_follow(between, author) for between in gap):
                    self.authors[last + 1 : index] = [author] * len(gap)
            if author:
                last = index

    def _may_follow(self, index: int, author: Author) -> bool:
        is_short = len(self.windows[index].text) <= _TELLING_CHARS
        return self.authors[index] is None and is_short and self.is_in_time(index, author)


def _key(found: Window, above: int, below: int) -> Window | None:
    """The window with so many lines on each side. None if it has fewer, or tells too little to be recognised."""
    if len(found.above) < above or len(found.below) < below or not found.text:
        return None
    key = Window(found.above[:above], found.text, found.below[:below])
    text = key.joined
    is_enclosed = above and below and any(map(str.isalnum, text))
    return key if len(text) > _TELLING_CHARS or is_enclosed else None
