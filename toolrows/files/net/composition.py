"""Plays a file's steps, and remembers who wrote and who removed each line."""

from collections.abc import Iterator, Sequence

from toolrows.diffs.compare import ChangedBlock, changed_blocks
from toolrows.model.history import FileHistory, FileLine, FileStep, KnownText

WRITTEN = -1
_NEARBY_PARTS = 8


class Part:
    """Two versions of a file, or of a piece of one, and how the second came from the first."""

    def __init__(self, text: KnownText, *, note: str = "") -> None:
        self.start = text
        self.note = note  # why this does not go on from the part before
        self.is_whole = text.is_whole
        self.lines: list[FileLine] = list(text.lines)
        self.origins = list(range(len(self.lines)))  # each line's index in the start, or WRITTEN
        self.authors: list[str | None] = [None] * len(self.lines)
        self.removers: dict[int, str | None] = {}  # by index in the start

    def splice(self, at: int, removed: int, added: Sequence[FileLine], key: str | None) -> None:
        for origin in self.origins[at : at + removed]:
            self.removers[origin] = key
        self.lines[at : at + removed] = added
        self.origins[at : at + removed] = [WRITTEN] * len(added)
        self.authors[at : at + removed] = [key] * len(added)

    def rewrite(self, lines: Sequence[FileLine], key: str | None) -> bool:
        """Lines that stay keep their authors. Returns whether anything changed."""
        blocks = changed_blocks(self.lines, lines)
        for old_start, old_end, new_start, new_end in reversed(blocks):
            self.splice(old_start, old_end - old_start, lines[new_start:new_end], key)
        return bool(blocks)

    def blocks(self) -> Iterator[ChangedBlock]:
        """Where the start and the present lines differ by the steps' own account, as `changed_blocks` gives it."""
        old = new = 0
        for index, origin in enumerate([*self.origins, len(self.start.lines)]):
            if origin != WRITTEN:
                if origin > old or index > new:
                    yield old, origin, new, index
                old, new = origin + 1, index + 1

    def take_over(self, later: "Part", blocks: Sequence[ChangedBlock]) -> bool:
        """Makes the changes of a later part, its `blocks`, here, if each has just one place where it fits."""
        placed: list[tuple[int, int, int, int, int]] = []
        for old_start, old_end, new_start, new_end in blocks:
            at = self._place(later.start.lines, old_start, old_end)
            if at is None or (placed and at < placed[-1][0] + placed[-1][2] - placed[-1][1]):
                return False
            placed.append((at, old_start, old_end, new_start, new_end))
        for at, old_start, old_end, new_start, new_end in reversed(placed):
            self.splice(at, old_end - old_start, later.lines[new_start:new_end], later.removers.get(old_start))
            self.authors[at : at + new_end - new_start] = later.authors[new_start:new_end]
        return True

    def _place(self, lines: Sequence[FileLine], start: int, end: int) -> int | None:
        for above, below in ((3, 3), (1, 1), (1, 0), (0, 1), (0, 0)):
            first = max(start - above, 0)
            wanted = list(lines[first : end + below])
            if wanted and None not in wanted and (found := _only_place(self.lines, wanted)) is not None:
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
        for splice in step.splices:
            self.parts[-1].splice(splice.at, splice.removed, splice.added, step.key)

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
        blocks = list(last.blocks())
        if not any(part.take_over(last, blocks) for part in nearby):
            self.parts.append(last)
