"""Joins a file's steps into as few pairs of versions as the evidence allows."""

from collections.abc import Sequence

from toolrows.diffs.compare import ChangedBlock
from toolrows.files.replay import Part
from toolrows.model.history import FileHistory, FileLine, FileStep, KnownText

_NEARBY_PARTS = 8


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
        for step in file.steps:
            self._play(step)
        self.end_is_known = self.parts[-1].is_whole
        self._fold_last_part()

    def _play(self, step: FileStep) -> None:
        matters = True
        if step.text is not None:
            matters = self._begin(step.text, step)
        if matters:
            self.steps.append(step)
            if step.doubt:
                self.doubts.append(step)
        self.parts[-1].apply(step)

    def _begin(self, text: KnownText, step: FileStep) -> bool:
        """Returns false if the text shows that the step changed nothing."""
        follows_whole = self.parts[-1].is_whole
        self._fold_last_part()
        whole = self._first_whole_part()
        replaces_all = step.writes or step.deletes
        if text.is_whole and whole is not None:
            del self.parts[whole + 1 :]
            is_to_blame = follows_whole or replaces_all or len(self.doubts) < 2
            changed = self.parts[whole].rewrite(text.lines, step.key if is_to_blame else None)
            if replaces_all and whole == 0 and not self.lost_start:
                self.doubts.clear()  # both ends are known, so nothing between them matters
            return changed or not follows_whole or not step.doubt
        if replaces_all:
            self.parts = [Part(text)]
            self.lost_start = True
        else:
            self.parts.append(Part(text, note=step.doubt or "" if text.placed else ""))
        return True

    def _first_whole_part(self) -> int | None:
        # A whole part takes in each later one that is whole, so there is never a second.
        return next((index for index, part in enumerate(self.parts[:_NEARBY_PARTS]) if part.is_whole), None)

    def _fold_last_part(self) -> None:
        if len(self.parts) < 2 or self.parts[-1].is_whole:
            return
        last = self.parts.pop()
        nearby = dict.fromkeys([*reversed(self.parts[-_NEARBY_PARTS:]), self.parts[0]])
        if not any(_take_over(part, last) for part in nearby):
            self.parts.append(last)
