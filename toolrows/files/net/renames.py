"""Tells renames from files that took one another's place."""

from collections.abc import Iterable

from msgspec.structs import replace

from toolrows.model.history import FileHistory, FileStep, KnownText
from toolrows.text import paths

_NOTHING = KnownText(ends=True)


def last_path(file: FileHistory) -> str | None:
    """None if the file is deleted in the end."""
    path = file.path
    is_deleted = False
    for step in file.steps:
        path = step.moves_to or path
        if step.sure:
            is_deleted = step.deletes
    return None if is_deleted else path


def by_path(files: Iterable[FileHistory]) -> list[FileHistory]:
    """As for git, a path that is there at both the start and the end is one file, whatever came between."""
    ends = [(file, last_path(file)) for file in files]
    at_start = {file.path for file, _ in ends if file.existed}
    at_end = {path for _, path in ends if path}
    result: list[FileHistory] = []
    leaving: dict[str, FileHistory] = {}
    arriving: dict[str, FileHistory] = {}
    for file, path in ends:
        if path is None:
            if file.existed:
                leaving[file.path] = file
        elif not file.existed:
            arriving[path] = file
        elif path == file.path or _is_rename(file.path, path, at_start, at_end):
            result.append(file)
        else:
            leaving[file.path], arriving[path] = _split(file)
    for path, file in arriving.items():
        if earlier := leaving.pop(path, None):
            result.append(replace(earlier, steps=(*earlier.steps, *_as_steps(file, path))))
        else:
            result.append(replace(file, path=path, steps=tuple(_staying(file.steps))))
    return result + list(leaving.values())


def _is_rename(source: str, target: str, at_start: set[str], at_end: set[str]) -> bool:
    return source not in at_end and target not in at_start and paths.is_outside(source) == paths.is_outside(target)


def _split(file: FileHistory) -> tuple[FileHistory, FileHistory]:
    """A moved file as a deletion and a creation."""
    move = next(step for step in file.steps if step.moves_to)
    deletion = replace(move, moves_to=None, deletes=True, text=_NOTHING)
    creation = replace(move, moves_to=None, text=file.text, writes=True)
    return (
        replace(file, steps=(deletion,)),
        FileHistory(path=file.path, existed=False, text=_NOTHING, steps=(creation, *file.steps)),
    )


def _as_steps(file: FileHistory, path: str) -> list[FileStep]:
    """The file's whole history, as steps that follow the deletion of what was at `path`."""
    start = FileStep(turn=file.steps[0].turn, text=file.text, moves_to=path)
    return [start, *_staying(file.steps)]


def _staying(steps: Iterable[FileStep]) -> list[FileStep]:
    return [replace(step, moves_to=None) if step.moves_to else step for step in steps]
