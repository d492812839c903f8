"""From a call to what it shows of files, and does to them."""

import posixpath
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from toolrows.files import other_tools
from toolrows.harnesses import lookup
from toolrows.model import file_events
from toolrows.model.actions import Action, Command, Edits, Script
from toolrows.model.calls import Call, Outcome
from toolrows.model.changes import Basis, FileDiff, Hunk, RecordedDiff, Replacement
from toolrows.model.file_events import FileEvent
from toolrows.shell import files
from toolrows.text import paths

_NO_BASIS = Basis()
_NEVER_STARTED = ("declined", "running", "turn_failed")
_ENDED = ("ok", "error")


class Witness(Struct, frozen=True):
    """A call before masking, with how it went."""

    call: Call
    action: Action
    outcome: Outcome
    exit_code: int | None

    @property
    def started(self) -> bool:
        return self.outcome == "ok" or not (self.outcome in _NEVER_STARTED or lookup.never_started(self.call))

    @property
    def command(self) -> str:
        """The command line that it ran, if any."""
        content = self.action.content
        if not self.started:
            return ""
        if self.action.kind == "shell" and isinstance(content, Command):
            return content.line
        # Some harnesses keep no record of a script's commands but its source.
        if isinstance(content, Script) and self.action.style == "command" and self.action.subject != content.source:
            return self.action.subject
        return ""

    def mentions(self, name: str) -> bool:
        content = self.action.content
        if isinstance(content, Edits):
            return any(name in file.path or name in (file.source or "") for file in content.files)
        return name in (self.command or self.action.subject)


def of(witness: Witness, workspace: str | None) -> list[FileEvent]:
    """The call's events, with paths from the workspace."""
    call = witness.call
    action = witness.action
    folder = call.cwd if workspace and call.cwd != workspace else None
    found: list[FileEvent] = []
    if action.kind == "edit":
        found += _edited(witness)
    elif witness.command:
        found += _commanded(witness)
        if isinstance(action.content, Command) and action.content.cwd:
            folder = paths.join(folder, action.content.cwd)
    elif action.kind == "other" and witness.outcome == "ok":
        found += other_tools.doubts(call)
    if witness.outcome == "ok" and action.kind != "edit":
        found += lookup.observed(call, action)
    placed = [_placed(event, folder, workspace) for event in found]
    for path in call.changed_after:
        noticed = _placed(
            file_events.Touched(path, "also changed by the user, a hook or a command", sure=False), None, workspace
        )
        is_own_work = any(event.path == noticed.path and not isinstance(event, file_events.Seen) for event in placed)
        if not (witness.command and is_own_work):
            placed.append(noticed)
    return placed


@lru_cache(maxsize=1024)
def placed_path(path: str, folder: str | None, workspace: str | None) -> str:
    """One spelling for each file."""
    if not paths.is_absolute(path) and (folder or path.startswith("..")):
        path = paths.join(paths.join(workspace, folder) if folder else workspace, path)
    elif workspace and "\\" in workspace and not paths.is_absolute(path):
        path = path.replace("\\", "/")
    return paths.relative(posixpath.normpath(path), workspace)


def _placed(event: FileEvent, folder: str | None, workspace: str | None) -> FileEvent:
    path = placed_path(event.path, folder, workspace)
    if isinstance(event, file_events.Moved | file_events.Copied):
        return replace(event, path=path, target=placed_path(event.target, folder, workspace))
    return replace(event, path=path)


def _commanded(witness: Witness) -> list[FileEvent]:
    action = witness.action
    exit_code = witness.exit_code
    timed_out = isinstance(action.content, Command) and action.content.timed_out
    # With no exit code, a failure may be a refusal to start, and a command with a handle is still running.
    has_ended = exit_code is not None or (witness.outcome == "ok" and not action.defines)
    events = files.events(
        witness.command,
        exited_zero=witness.outcome == "ok" and not exit_code,
        finished=action.kind == "shell" and witness.outcome in _ENDED and has_ended and not timed_out,
        output=lookup.result_text(witness.call, action),
    )
    # A script's source does not say that the command in it ran.
    if action.kind != "script" and (witness.outcome == "ok" or exit_code is not None):
        return events
    return [replace(event, sure=False) for event in events if isinstance(event, file_events.Touched)]


def _edited(witness: Witness) -> Iterator[FileEvent]:
    action = witness.action
    outcome = witness.outcome
    if not isinstance(action.content, Edits):
        if outcome == "ok" and action.style == "path":
            yield file_events.Touched(action.subject, "edited by a tool whose changes are not recorded")
        return
    for file in action.content.files:
        if action.content.confirmed and outcome == "ok":
            yield from _applied(file)
        elif outcome == "error" and basis_of(file).was_attempted:
            yield file_events.Touched(
                file.source or file.path, "a patch failed part of the way through", may_create=True
            )
        elif outcome in ("ok", "no_output", "cancelled") and witness.started:
            yield file_events.Touched(file.source or file.path, "an edit may or may not have been applied", sure=False)


def basis_of(file: FileDiff) -> Basis:
    if isinstance(file, RecordedDiff):
        return file.basis
    return _NO_BASIS


def _applied(file: FileDiff) -> Iterator[FileEvent]:
    basis = basis_of(file)
    path = file.source or file.path
    if basis.before is not None:
        yield file_events.Recorded(path, basis.before)
    if file.change in ("added", "written"):
        text = _new_side(file.hunks) if basis.after is None else basis.after
        if file.hunks or basis.after is not None or file.added == 0:
            yield file_events.Written(path, text, creates=basis.creates, adds=file.change == "added")
        else:
            yield file_events.Touched(
                path, "its lines were not recorded", may_create=True, creates=file.change == "added"
            )
    elif file.change == "deleted":
        if basis.before is None and file.hunks:
            yield from _modified(file, basis)
        yield file_events.Removed(path)
    else:
        yield from _modified(file, basis)
        if file.source:
            yield file_events.Moved(path, file.path)


def _modified(file: FileDiff, basis: Basis) -> Iterator[FileEvent]:
    path = file.source or file.path
    is_numbered = bool(file.hunks) and all(hunk.old_start is not None for hunk in file.hunks)
    if basis.after is not None and (basis.before is not None or not is_numbered):
        yield file_events.Written(path, basis.after)
    elif is_numbered:
        yield file_events.Patched(path, file.hunks, basis.indentation, basis.replacements)
        if basis.after is not None:
            yield file_events.Recorded(path, basis.after)
    elif basis.replacements or file.hunks:
        for replacement in basis.replacements or [_as_replacement(hunk, file.each_match) for hunk in file.hunks]:
            yield file_events.Replaced(path, replacement)
    elif file.added is None:
        yield file_events.Touched(path, "its lines were not recorded")


def _as_replacement(hunk: Hunk, every: bool) -> Replacement:
    return replace(Replacement.of_hunk(hunk), every=every)


def _new_side(hunks: tuple[Hunk, ...]) -> str:
    text = "".join([Replacement.of_hunk(hunk).new for hunk in hunks])
    lacks_newline = bool(hunks) and hunks[-1].text.rpartition("\n")[2].startswith("\\")
    if lacks_newline:
        return text.removesuffix("\n")
    return text
