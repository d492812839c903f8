"""Plays a file's steps, and remembers who wrote and who removed each line."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from toolrows.diffs.compare import ChangedBlock, changed_blocks
from toolrows.model.history import FileHistory, FileLine, FileStep, KnownText

WRITTEN = -1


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

    def apply(self, step: FileStep) -> None:
        """Raises `IndexError` for a splice that does not fit, which only a damaged export has."""
        for splice in step.splices:
            if not 0 <= splice.at <= splice.at + splice.removed <= len(self.lines):
                raise IndexError("a step does not fit its file")
            self.splice(splice.at, splice.removed, splice.added, step.key)

    def splice(self, at: int, removed: int, added: Sequence[FileLine], key: str | None) -> None:
        for origin in self.origins[at : at + removed]:
            self.removers[origin] = key
        self.lines[at : at + removed] = added
        self.origins[at : at + removed] = [WRITTEN] * len(added)
        self.authors[at : at + removed] = [key] * len(added)

    def rewrite(self, lines: Sequence[FileLine], key: str | None, authors: Mapping[FileLine, str | None]) -> None:
        """Lines that stay keep their authors. A new line is by `key`, unless `authors` has it."""
        for old_start, old_end, new_start, new_end in reversed(changed_blocks(self.lines, lines)):
            added = lines[new_start:new_end]
            self.splice(old_start, old_end - old_start, added, key)
            self.authors[old_start : old_start + len(added)] = [authors.get(line, key) for line in added]

    def blocks(self) -> Iterator[ChangedBlock]:
        """Where the start and the present lines differ by the steps' own account, as `changed_blocks` gives it."""
        old = new = 0
        for index, origin in enumerate([*self.origins, len(self.start.lines)]):
            if origin != WRITTEN:
                if origin > old or index > new:
                    yield old, origin, new, index
                old, new = origin + 1, index + 1


class Replay:
    """A file as it stands after some of its steps."""

    def __init__(self, file: FileHistory) -> None:
        self.path = file.path
        self.exists = file.existed
        self.part = Part(file.text)  # since the last step that brought a text of its own

    def apply(self, step: FileStep) -> None:
        if step.text is not None:
            self.part = Part(step.text)
        self.part.apply(step)
        self.path = step.moves_to or self.path
        if step.sure:
            self.exists = not step.deletes

    def text(self) -> KnownText:
        return replace(self.part.start, lines=tuple(self.part.lines))
