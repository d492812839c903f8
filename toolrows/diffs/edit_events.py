"""From an edit's diff to what it did to its file."""

from collections.abc import Iterator

from msgspec.structs import replace

from toolrows.model.changes import Basis, FileDiff, Hunk, RecordedDiff, Replacement
from toolrows.model.file_events import FileEvent, Moved, Patched, Recorded, Removed, Replaced, Touched, Written

_NO_BASIS = Basis()


def basis_of(file: FileDiff) -> Basis:
    if isinstance(file, RecordedDiff):
        return file.basis
    return _NO_BASIS


def of(file: FileDiff) -> Iterator[FileEvent]:
    basis = basis_of(file)
    path = file.source or file.path
    if basis.before is not None:
        yield Recorded(path, basis.before)
    if file.change in ("added", "written"):
        text = new_side(file.hunks) if basis.after is None else basis.after
        if file.hunks or basis.after is not None or file.added == 0:
            yield Written(path, text, creates=basis.creates, adds=file.change == "added")
        else:
            yield Touched(path, "its lines were not recorded", may_create=True, creates=file.change == "added")
    elif file.change == "deleted":
        if basis.before is None and file.hunks:
            yield from _modified(file, basis)
        yield Removed(path)
    else:
        yield from _modified(file, basis)
        if file.source:
            yield Moved(path, file.path)
    if basis.may_lack_newline:
        yield Touched(file.path, "the transcript does not say whether it ends in a newline", sure=False)


def _modified(file: FileDiff, basis: Basis) -> Iterator[FileEvent]:
    path = file.source or file.path
    is_numbered = bool(file.hunks) and all(hunk.old_start is not None for hunk in file.hunks)
    if basis.after is not None and (basis.before is not None or not is_numbered):
        yield Written(path, basis.after)
    elif is_numbered:
        yield Patched(path, file.hunks, basis.indentation, basis.replacements)
        if basis.after is not None:
            yield Recorded(path, basis.after)
    elif basis.replacements or file.hunks:
        for replacement in basis.replacements or [_as_replacement(hunk, file.each_match) for hunk in file.hunks]:
            yield Replaced(path, replacement)
    elif file.added is None:
        yield Touched(path, "its lines were not recorded")


def _as_replacement(hunk: Hunk, every: bool) -> Replacement:
    return replace(Replacement.of_hunk(hunk), every=every)


def old_side(hunks: tuple[Hunk, ...]) -> str:
    return _side(hunks, without="+")


def new_side(hunks: tuple[Hunk, ...]) -> str:
    return _side(hunks, without="-")


def _side(hunks: tuple[Hunk, ...], *, without: str) -> str:
    lines: list[str] = []
    for hunk in hunks:
        is_kept = False
        for line in hunk.text.split("\n"):
            if not line.startswith("\\"):
                is_kept = not line.startswith(without)
                if is_kept:
                    lines.append(line[1:] + "\n")
            elif is_kept:
                lines[-1] = lines[-1].removesuffix("\n")
    return "".join(lines)
