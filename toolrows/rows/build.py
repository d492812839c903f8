"""Turns one call into its row."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from toolrows import limits
from toolrows.data.values import pruned, too_deep
from toolrows.diffs import compare
from toolrows.files.events import Witness
from toolrows.files.evidence import FileEvidence, concerns_files
from toolrows.harnesses import lookup, names
from toolrows.model.actions import Action, Described, Edits
from toolrows.model.calls import Call, Image
from toolrows.model.changes import Counts, FileDiff
from toolrows.model.session import Row
from toolrows.redaction import Masker
from toolrows.rows import durations, finished, masking, outcomes, places, titles
from toolrows.text import paths

_IMAGE_TYPES = {"iVBORw0KGgo": "image/png", "/9j/": "image/jpeg", "R0lGOD": "image/gif", "UklGR": "image/webp"}
_ENCODED_IMAGE = re.compile(rf'"(?:data:image/\w+;base64,)?(({"|".join(_IMAGE_TYPES)})[A-Za-z0-9+/]{{40,}}+=*)(\\*")')
_DID_NOT_RUN = ("declined", "running", "no_output", "turn_failed")


def build(
    call: Call,
    workspace: str | None,
    masker: Masker | None,
    evidence: FileEvidence | None = None,
    *,
    worktrees: Sequence[str] = (),
) -> Row:
    """The row, which shares nothing that a reader may change later. Without a masker, its secrets show.

    What the call shows of files goes to `evidence`, which may in turn know what the call overwrote.
    `worktrees` are the other checkouts that the session has made.
    """
    call = replace(call)
    if too_deep(call.arguments):
        call.arguments = pruned(call.arguments)
        call.notes += (f"Arguments nested more than {limits.NESTING_LEVELS} levels deep are left out.",)
    action, server = _describe(call)
    exit_code = action.exit_code if call.exit_code is None else call.exit_code
    outcome = outcomes.judge(call, action, exit_code)
    if call.output and action.kind in ("other", "script") and "image/" in call.output:
        _lift_images(call)
        action = _describe(call)[0]
    corrected = None
    if evidence and concerns_files(call, action):
        corrected = evidence.add(Witness(replace(call), replace(action), outcome, exit_code))
        action.content = corrected or action.content
    if masker:
        call, action, server = _masked(call, action, server, masker, corrected=corrected is not None)
    call.evidence = None
    call.changed_after = ()
    folder = call.cwd if workspace and call.cwd != workspace else None
    path = shown_path = None
    place = ""
    if action.style == "path" and (path := _placed_path(action.subject, folder, workspace)):
        place, shown_path = _in_checkout(path, call, workspace, worktrees)
    elif action.style == "command":
        action.subject, place = places.without_cd(action.subject, call.worktree or workspace, worktrees)
    files: tuple[FileDiff, ...] = ()
    if isinstance(action.content, Edits):
        confirmed = action.content.confirmed and outcome == "ok"
        files = tuple(_placed(file, folder, workspace, confirmed) for file in action.content.files)
        action.content = Edits(files, confirmed)
    ran = outcome not in _DID_NOT_RUN
    return Row(
        call=call,
        action=action,
        title_parts=titles.parts(action, shown_path, place=place),
        server=server and names.tag(server),
        outcome=outcome,
        exit_code=exit_code if ran and outcome != "cancelled" else None,
        duration_ms=durations.of(call, action, outcome) if ran else None,
        counts=total(files),
        files=files,
        path=path if path and action.kind in ("read", "edit") else None,
    )


def _masked(
    original: Call, action: Action, server: str | None, masker: Masker, *, corrected: bool
) -> tuple[Call, Action, str | None]:
    content = action.content
    at_start = masker.count
    call = masking.call(original, action, masker)
    after_call = masker.count
    if call is not original:
        action, server = _describe(call)
    if isinstance(call.evidence, Described):
        action = finished.masked_action(action, masker)
    elif isinstance(content, Edits) and (call is not original or call.evidence or corrected):
        action.content = masking.changes(content, masker)  # a stored patch has lines that the arguments lack
        call = masking.replaced_values(call, masker)
    masker.count_repeat(at_start, after_call)
    return call, action, server


def total(files: tuple[FileDiff, ...]) -> Counts | None:
    """None if nothing changed, or if any file's counts are unknown: a partial sum would mislead."""
    added = removed = 0
    for file in files:
        if file.added is None or file.removed is None:
            return None
        added, removed = added + file.added, removed + file.removed
    if added or removed:
        return Counts(added, removed)
    return None


def _describe(call: Call) -> tuple[Action, str | None]:
    server, name = names.identify(call)
    try:
        action = lookup.describe(call, server, name)
    except Exception:  # one call that cannot be understood must not take the session with it
        action = Action(note="This call could not be interpreted. Raw has all of it.")
    action = action or Action(icon="plug" if server else "wrench")
    if not action.verb and not action.subject:
        action.verb = titles.generic_verb(name, server)
        action.subject = titles.generic_subject(call.arguments)
    return action, server


def _placed_path(path: str, folder: str | None, workspace: str | None) -> str:
    if workspace and path.startswith(workspace + "/"):  # a redacted transcript's root may not look absolute
        folder = None
    return paths.relative(paths.join(folder, path), workspace)


def _in_checkout(path: str, call: Call, workspace: str | None, worktrees: Sequence[str]) -> tuple[str, str]:
    """As `places.in_checkout`, but the worktree that the session has moved into needs no name."""
    if call.worktree:
        inner = paths.relative(paths.join(workspace, path), call.worktree)
        if not paths.is_outside(inner):
            return "", inner
    return places.in_checkout(path, workspace, worktrees)


def _placed(file: FileDiff, folder: str | None, workspace: str | None, confirmed: bool) -> FileDiff:
    path = _placed_path(file.path, folder, workspace)
    source = file.source and _placed_path(file.source, folder, workspace)
    added, removed = (file.added, file.removed) if confirmed else (None, None)
    return replace(compare.without_basis(file), path=path, source=source, added=added, removed=removed)


def _lift_images(call: Call) -> None:
    """Some formats keep an MCP result as JSON text, its images included."""

    def lift(found: re.Match[str]) -> str:
        call.images += (Image(_IMAGE_TYPES[found[2]], found[1]),)
        return '"[image]' + found[3]

    call.output = _ENCODED_IMAGE.sub(lift, call.output or "")
