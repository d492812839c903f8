"""Joins what a harness measured on the disk to what we infer from a call. The measure comes first."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from msgspec.structs import replace

from toolrows.diffs import edit_events
from toolrows.model.changes import FileDiff, Measurement, Version
from toolrows.model.deferred import Deferred
from toolrows.model.file_events import (
    Change,
    Copied,
    FileEvent,
    Found,
    ModeSet,
    Moved,
    Recorded,
    Removed,
    Reported,
    Touched,
    Written,
)
from toolrows.shell import files
from toolrows.text import paths

if TYPE_CHECKING:
    from toolrows.facts.record import Facts

_BY_COMMAND = "also changed by a command"
_BY_STRANGER = "also changed by something that the transcript does not show"


def combined(inferred: list[FileEvent], facts: "Facts") -> list[FileEvent]:
    measured = facts.call.measured or Measurement()
    changed = {file.path: file for file in placed(measured, facts)}
    if changed or measured.is_complete:
        changes = [event for event in inferred if isinstance(event, Change)]
        # The measure does not say when in the line a file changed, so what the line printed of it cannot be placed.
        others = [event for event in inferred if not isinstance(event, Change) and not _shows(event, changed)]
        inferred = [*_changes(changes, changed, measured, facts), *others]
    return [
        *_found(measured.before, "start", facts),
        *inferred,
        *(Touched(facts.placed(path), "may have been changed by a command", sure=False) for path in measured.undone),
        *_found(measured.after, "check" if measured.is_backup else "end", facts),
    ]


def placed(measured: Measurement, facts: "Facts") -> list[FileDiff]:
    return [replace(file, path=facts.placed(file.path)) for file in measured.changed]


def _shows(event: FileEvent, changed: dict[str, FileDiff]) -> bool:
    return event.path in changed or (isinstance(event, Reported) and bool(event.hunks) and bool(changed))


def _found(
    versions: Deferred[list[Version]] | None, role: Literal["start", "end", "check"], facts: "Facts"
) -> list[Found]:
    if versions is None:
        return []
    return [Found(paths.placed(one.path, None, facts.workspace), one.text, role) for one in versions.get()]


def _changes(
    inferred: list[Change], changed: dict[str, FileDiff], measured: Measurement, facts: "Facts"
) -> Iterator[FileEvent]:
    merge = next((event for event in inferred if isinstance(event, Touched) and event.cause == "merge"), None)
    if merge:
        yield from inferred
        yield from (replace(merge, path=path, sure=False) for path in changed)
    elif measured.is_shared:
        yield from inferred
        yield from _while_others_ran(inferred, changed)
    else:
        is_plain = all(files.is_spelled_out(execution.run.line) for execution in facts.executions)
        yield from _by_this_call(inferred, changed, is_complete=measured.is_complete, is_plain=is_plain)


def _by_this_call(
    inferred: list[Change], changed: dict[str, FileDiff], *, is_complete: bool, is_plain: bool
) -> Iterator[FileEvent]:
    """`is_plain` says that the line can have done only what it spells out."""
    left = dict(changed)
    told = set()  # files that the measure only names, and that the line says more about
    for event in inferred:
        if isinstance(event, ModeSet):
            told.add(event.path)
        elif isinstance(event, Moved) and _is_rename(left.get(event.path), left.get(event.target)):
            yield from _renamed(left.pop(event.path), left.pop(event.target))
        elif (file := changed.get(_changed_path(event))) is None:
            if kept := _if_unmeasured(event, is_complete=is_complete):
                yield kept
        elif file.added is None and not isinstance(event, Touched):
            is_new = isinstance(event, Written) and file.change == "added" and file.path not in told
            yield replace(event, creates=True) if is_new else event
            told.update((event.path, file.path))
    for file in left.values():
        if file.added is None and file.path in told:
            if not is_plain:
                yield Touched(file.path, "may have been changed by a command", sure=False)
        elif is_plain and not inferred:
            yield Touched(file.path, _BY_STRANGER, may_create=True, cause="stranger")
        else:
            yield from _of_file(file)
    yield from (event for event in inferred if isinstance(event, ModeSet))


def _while_others_ran(inferred: list[Change], changed: dict[str, FileDiff]) -> Iterator[Touched]:
    named = {_changed_path(event) for event in inferred if not isinstance(event, Touched) or event.sure}
    return (Touched(path, _BY_STRANGER, may_create=True, cause="stranger") for path in changed if path not in named)


def _changed_path(event: Change) -> str:
    return event.target if isinstance(event, Copied | Moved) else event.path


def _is_rename(source: FileDiff | None, target: FileDiff | None) -> bool:
    if source is None or target is None or source.added is None or target.added is None:
        return False
    return source.change == "deleted" and target.change == "added"


def _renamed(source: FileDiff, target: FileDiff) -> Iterator[FileEvent]:
    yield Recorded(source.path, edit_events.old_side(source.hunks))
    yield Moved(source.path, target.path)
    yield Written(target.path, edit_events.new_side(target.hunks))


def _if_unmeasured(event: Change, *, is_complete: bool) -> Change | None:
    """What is left of an inferred change that a complete measure does not have. Git may be ignoring the file."""
    if not is_complete or not isinstance(event, Touched) or paths.is_outside(event.path):
        return event
    if event.cause == "formatter" or not event.sure:
        return None
    return Touched(event.path, event.why, sure=False)


def _of_file(file: FileDiff) -> Iterator[FileEvent]:
    if file.added is not None:
        yield from edit_events.of(file)
    elif file.change == "deleted":
        yield Removed(file.path)
    else:
        is_new = file.change == "added"
        yield Touched(file.path, _BY_COMMAND, may_create=file.change != "modified", creates=is_new)
