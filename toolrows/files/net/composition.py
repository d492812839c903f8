"""Joins a file's steps into as few pairs of versions as the evidence allows."""

from collections.abc import Sequence

from toolrows.diffs.compare import ChangedBlock
from toolrows.files.replay import WRITTEN, Part
from toolrows.model.history import FileHistory, FileLine, FileStep, KnownText

_NEARBY_PARTS = 8


def _not_thrown_away(steps: Sequence[FileStep]) -> list[FileStep]:
    """A step that undoes others takes their place."""
    kept: list[tuple[int, FileStep]] = []
    for index, step in enumerate(steps):
        while step.undoes and kept and kept[-1][0] >= index - step.undoes:
            kept.pop()
        kept.append((index, step))
    return [step for _, step in kept]


def _has_same_line_ends(one: Sequence[FileLine], other: Sequence[FileLine]) -> bool:
    """Some tools show a CRLF file without its carriage returns, so a difference may be only in the showing."""
    return len({str(lines[0]).endswith("\r\n") for lines in (one, other) if lines}) < 2


def _authors_by_line(parts: list[Part]) -> dict[FileLine, str | None]:
    """Of the lines that steps wrote."""
    lines = (each for part in parts for each in zip(part.lines, part.origins, part.authors, strict=True))
    return {line: key for line, origin, key in lines if origin == WRITTEN}


def _take_over(part: Part, later: Part) -> bool:
    """Makes the changes of a later part in this one, if each has just one place where it fits."""
    placed: list[tuple[int, ChangedBlock]] = []
    free_from = 0
    for block in later.blocks():
        old_start, old_end, _, _ = block
        at = _place(part.lines, later.start.lines, old_start, old_end)
        if at is None or at < free_from:
            return False
        placed.append((at, block))
        free_from = at + old_end - old_start
    for at, (old_start, old_end, new_start, new_end) in reversed(placed):
        part.splice(at, old_end - old_start, later.lines[new_start:new_end], later.removers.get(old_start))
        part.authors[at : at + new_end - new_start] = later.authors[new_start:new_end]
    return True


def _place(lines: list[FileLine], other: Sequence[FileLine], start: int, end: int) -> int | None:
    """Where some lines of another version stand, going by as much of their context as fits."""
    for above, below in ((3, 3), (1, 1), (1, 0), (0, 1), (0, 0)):
        first = max(start - above, 0)
        wanted = list(other[first : end + below])
        if wanted and None not in wanted and (found := _only_place(lines, wanted)) is not None:
            return found + start - first
    return None


def _only_place(lines: list[FileLine], wanted: list[FileLine]) -> int | None:
    # The longest line is the least likely to repeat.
    offset = max(range(len(wanted)), key=lambda index: len(str(wanted[index])))
    found: list[int] = []
    position = offset
    while len(found) < 2:
        try:
            position = lines.index(wanted[offset], position) + 1
        except ValueError:
            break
        if lines[position - 1 - offset : position - 1 - offset + len(wanted)] == wanted:
            found.append(position - 1 - offset)
    return found[0] if len(found) == 1 else None


class Composition:
    """One part if the steps join up. Each gap in the evidence that cannot be bridged starts another."""

    def __init__(self, file: FileHistory) -> None:
        self.parts = [Part(file.text)]
        self.doubts: list[FileStep] = []
        self.steps: list[FileStep] = []  # without those that turned out to change nothing
        self.lost_start = False  # the file was overwritten or deleted before all of it was seen
        self._first_open = 0  # the parts before this one end at a merge, so nothing later is added to them
        self._suspects: list[FileStep] = []  # the doubts since all of the file was last known
        self._deleted_authors: dict[FileLine, str | None] = {}  # a copy that takes the file's place may have its lines
        for step in _not_thrown_away(file.steps):
            self._play(step)
        self.end_is_known = self.parts[-1].is_whole
        self._fold_last_part()

    def _play(self, step: FileStep) -> None:
        if step.doubt:
            self.doubts.append(step)
            self._suspects.append(step)
        if step.text is None or self._begin(step.text, step):
            self.steps.append(step)
        self.parts[-1].apply(step)

    def _begin(self, text: KnownText, step: FileStep) -> bool:
        """Takes up a step's own text. Returns false if that shows that the step changed nothing."""
        follows_whole = self.parts[-1].is_whole
        if step.doubt and follows_whole and text.is_whole and list(text.lines) == self.parts[-1].lines:
            self.doubts.pop()
            self._suspects.pop()
            return False
        self._fold_last_part()
        whole = self._open_whole_part()
        if step.merges:
            self._first_open = len(self.parts)
            self.parts.append(Part(text, note=step.doubt or ""))
        elif text.is_whole and whole is not None:
            self._bring_up_to_date(whole, text, step)
        elif step.writes or step.deletes:
            self.parts = [Part(text)]
            self._first_open = 0
            self.lost_start = True
        else:
            note = step.doubt if text.placed else None
            self.parts.append(Part(text, note=note or ""))
        return True

    def _bring_up_to_date(self, index: int, text: KnownText, step: FileStep) -> None:
        """A whole part takes in a later whole text, in place of the pieces that were known of the time between."""
        part = self.parts[index]
        pieces = self.parts[index + 1 :]
        del self.parts[index + 1 :]
        is_replaced = step.writes or (step.deletes and not step.measured)
        was_only_tidied = bool(self.doubts) and all(doubt.tidies for doubt in self.doubts)
        is_trusted = (step.measured or was_only_tidied) and _has_same_line_ends(part.lines, text.lines)
        if step.deletes:
            self._deleted_authors = _authors_by_line([part, *pieces])
        if is_replaced:
            part.rewrite(text.lines, step.key, self._deleted_authors)
        else:
            part.rewrite(text.lines, self._culprit(), self._deleted_authors | _authors_by_line(pieces))
        self._suspects = []
        if (is_replaced or is_trusted) and index == 0 and not self.lost_start:
            self.doubts.clear()  # both ends are known, so nothing between them matters

    def _culprit(self) -> str | None:
        """The one call that can have made the changes which no edit accounts for."""
        keys = {step.key for step in self._suspects}
        if len(keys) == 1 and any(step.sure for step in self._suspects):
            return keys.pop()
        return None

    def _open_whole_part(self) -> int | None:
        # A whole part takes in each later one that is whole, so there is never a second.
        nearby = range(self._first_open, min(self._first_open + _NEARBY_PARTS, len(self.parts)))
        return next((index for index in nearby if self.parts[index].is_whole), None)

    def _fold_last_part(self) -> None:
        if len(self.parts) - self._first_open < 2 or self.parts[-1].is_whole:
            return
        last = self.parts.pop()
        recent = self.parts[max(self._first_open, len(self.parts) - _NEARBY_PARTS) :]
        nearby = dict.fromkeys([*reversed(recent), self.parts[self._first_open]])
        if not any(_take_over(part, last) for part in nearby):
            self.parts.append(last)
