"""The lines that calls wrote to one file, and those that they removed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from toolrows.diffs.compare import changed_blocks
from toolrows.files.replay import Replay
from toolrows.model.history import FileHistory, FileLine, MaskedLine
from toolrows.model.net import Origin
from toolrows.model.session import Session

_REACH = 2  # how many lines on each side of a line help to find it
_EDGE = "\n"  # stands for the start or the end of a file
_BESIDE = 6
_BLANKS_SKIPPED = 20


class Author(Struct, frozen=True, eq=False):
    """A call, with its session."""

    key: str  # unique among all the sessions
    session: Session
    origin: Origin

    @property
    def seconds(self) -> float:
        """When it began. A call with no time may have been at any."""
        return (self.origin.row.call.at or 0) / 1000


class Window(NamedTuple):
    """A line among those nearest to it that are not blank, all without white space. Unknown ones are left off."""

    above: tuple[str, ...]
    text: str
    below: tuple[str, ...]

    @property
    def joined(self) -> str:
        return "".join((*reversed(self.above), self.text, *self.below))


class Written(NamedTuple):
    window: Window
    author: Author
    is_sure: bool = True  # if not, the call wrote the whole file, and the line may have been there before


class Writings(Struct):
    """Those of one file, each list in the order of the calls."""

    added: list[Written] = []
    removed: list[Written] = []
    # The lines that stood around those, and that the call left as they were.
    beside_added: list[Written] = []
    beside_removed: list[Written] = []
    # Text that holds lines without marking them: a script that writes the file, or what a formatter later split.
    passages: list[tuple[Author, str]] = []
    fragments: list[tuple[Author, str]] = []  # parts of lines, from edits whose place is not known
    clearings: list[tuple[Author, set[str]]] = []  # calls that removed all that there was, but for these lines
    movers: list[Author] = []  # calls that moved, deleted or otherwise changed the file

    def __bool__(self) -> bool:
        return bool(self.movers or self.passages)

    def take(self, file: FileHistory, authors: Mapping[str, Author]) -> None:
        """Adds what one session did. `authors` are its calls, by their rows' keys."""
        replay = Replay(file)
        for step in file.steps:
            author = authors.get(step.key or "")
            if author is None:
                replay.apply(step)
                continue
            if step.sure:
                self.movers.append(author)
            if step.text and (step.writes or step.deletes):
                self._take_whole(replay, step.text.lines, author)
            replay.apply(replace(step, splices=()))
            for splice in step.splices:
                self.removed += _written(replay, range(splice.at, splice.at + splice.removed), author)
                self.beside_removed += _written(replay, _around(replay, splice.at, splice.removed), author)
                replay.apply(replace(step, text=None, splices=(splice,)))
                self.added += _written(replay, range(splice.at, splice.at + len(splice.added)), author)
                self.beside_added += _written(replay, _around(replay, splice.at, len(splice.added)), author)
                texts = [squeezed(line) or "" for line in splice.added]
                self.passages.append((author, "".join(texts)))
                if not replay.part.start.placed:
                    self.fragments += [(author, text) for text in texts[:1] + texts[-1:]]

    def _take_whole(self, replay: Replay, new: Sequence[FileLine], author: Author) -> None:
        """A call that writes a whole file is not the author of the lines that were there already."""
        old = replay.part.lines
        was_known = replay.text().is_whole
        blocks = changed_blocks(old, new)
        gone = [index for start, end, _, _ in blocks for index in range(start, end) if old[index]]
        fresh = [index for _, _, start, end in blocks for index in range(start, end) if new[index]]
        self.removed += _written(replay, gone, author)
        self.added += [Written(window(new, index), author, is_sure=was_known) for index in fresh]
        self.passages.append((author, "".join([squeezed(new[index]) or "" for index in fresh])))
        if not was_known:
            self.clearings.append((author, {squeezed(line) or "" for line in new}))

    def sort(self) -> None:
        """Sessions can run side by side, so their calls are put in the order of time."""
        self.added.sort(key=lambda written: written.author.seconds)
        self.removed.sort(key=lambda written: written.author.seconds)
        self.passages.sort(key=lambda passage: passage[0].seconds)

    def only_sure(self) -> "Writings":
        """Without the lines of whole files that may have been there before."""
        unsure = {author for author, _ in self.clearings}
        return replace(
            self,
            added=[written for written in self.added if written.is_sure],
            passages=[passage for passage in self.passages if passage[0] not in unsure],
        )


def squeezed(line: FileLine) -> str | None:
    """Without white space, so that indenting a line anew does not change it."""
    if line is None:
        return None
    return "".join((line.text if isinstance(line, MaskedLine) else line).split())


def window(lines: Sequence[FileLine], index: int, *, starts: bool = True, ends: bool = True) -> Window:
    """`starts` and `ends` say whether the lines reach the file's own start and end."""
    above = _nearest(lines, range(index - 1, -1, -1), is_edge=starts)
    below = _nearest(lines, range(index + 1, len(lines)), is_edge=ends)
    return Window(above, squeezed(lines[index]) or "", below)


def _nearest(lines: Sequence[FileLine], indexes: range, *, is_edge: bool) -> tuple[str, ...]:
    found: list[str] = []
    for index in indexes[:_BLANKS_SKIPPED]:
        text = squeezed(lines[index])
        if text:
            found.append(text)
        if text is None or len(found) == _REACH:
            return tuple(found)
    if is_edge and len(indexes) <= _BLANKS_SKIPPED:
        found.append(_EDGE)
    return tuple(found)


def _around(replay: Replay, at: int, count: int) -> list[int]:
    lines = replay.part.lines
    near = [*range(at - _BESIDE, at), *range(at + count, at + count + _BESIDE)]
    return [index for index in near if 0 <= index < len(lines) and lines[index]]


def _written(replay: Replay, indexes: Iterable[int], author: Author) -> Iterator[Written]:
    start = replay.part.start
    for index in indexes:
        yield Written(window(replay.part.lines, index, starts=start.placed, ends=start.ends), author)
