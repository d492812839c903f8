"""Finds the call that wrote each line of a file, by content and time. A line is left alone sooner than guessed."""

from collections import Counter, deque
from collections.abc import Sequence

from toolrows.model.history import FileLine
from toolrows.repository.writings import Author, Window, Writings, Written, window

_TELLING_CHARS = 12  # a line with no more than these, such as `return nil`, is too common to be known by itself
_NEARBY_LINES = 4
# How many lines above and below must agree. The best evidence is used up first.
_CONTEXTS = ((2, 2), (1, 1), (2, 0), (0, 2), (1, 0), (0, 1), (0, 0))


def of_added(lines: Sequence[FileLine], deadlines: Sequence[float], writings: Writings) -> list[Author | None]:
    """`deadlines` has the second in which each line was committed. No later call can have written it."""
    match = _Match(lines, deadlines, writings.added)
    match.in_passages(writings.passages)
    match.by_fragments(writings.fragments)
    match.with_neighbours()
    return match.authors


def of_removed(lines: Sequence[FileLine], deadlines: Sequence[float], writings: Writings) -> list[Author | None]:
    """`deadlines` has the second by which each line was gone, or minus infinity if it is still there."""
    match = _Match(lines, deadlines, writings.removed)
    for author, kept in reversed(writings.clearings):
        for index in match.open_lines():
            if match.windows[index].text not in kept and match.is_in_time(index, author):
                match.authors[index] = author
    match.in_passages(writings.passages)
    match.with_neighbours()
    return match.authors


class _Match:
    """Each line that a call wrote accounts for one line of the file at the most."""

    def __init__(self, lines: Sequence[FileLine], deadlines: Sequence[float], written: Sequence[Written]) -> None:
        self.windows = [window(lines, index) for index in range(len(lines))]
        self.authors: list[Author | None] = [None] * len(lines)
        self._deadlines = deadlines
        self._unused = list(written)
        for is_sure in (True, False):
            for above, below in _CONTEXTS:
                self._by_context(above, below, is_sure=is_sure)

    def open_lines(self) -> list[int]:
        return [index for index, author in enumerate(self.authors) if author is None]

    def is_in_time(self, index: int, author: Author) -> bool:
        return author.seconds < self._deadlines[index] + 1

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
        taken = Counter(zip(self.authors, (each.text for each in self.windows), strict=True))
        texts: dict[Author, list[str]] = {}
        for author, passage in passages:
            texts.setdefault(author, []).append(passage)
        open_lines = self._open_by_text()
        for author, parts in reversed(texts.items()):
            whole = "\n".join(parts)
            for text, same in open_lines.items():
                indexes = [index for index in same if self.authors[index] is None and self.is_in_time(index, author)]
                if indexes and whole.count(text) - taken[author, text] >= len(indexes):
                    for index in indexes:
                        self.authors[index] = author

    def by_fragments(self, fragments: Sequence[tuple[Author, str]]) -> None:
        open_lines = self._open_by_text()
        for author, fragment in reversed(fragments):
            if len(fragment) > _TELLING_CHARS:
                holders = [index for text, indexes in open_lines.items() if fragment in text for index in indexes]
                if len(holders) == 1 and self.is_in_time(holders[0], author):
                    self.authors[holders[0]] = self.authors[holders[0]] or author

    def _open_by_text(self) -> dict[str, list[int]]:
        """The open lines that are long enough to be known by themselves."""
        found: dict[str, list[int]] = {}
        for index in self.open_lines():
            text = self.windows[index].text
            if len(text) > _TELLING_CHARS:
                found.setdefault(text, []).append(index)
        return found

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
    text = "".join((*key.above, key.text, *key.below))
    is_enclosed = above and below and any(map(str.isalnum, text))
    return key if len(text) > _TELLING_CHARS or is_enclosed else None
