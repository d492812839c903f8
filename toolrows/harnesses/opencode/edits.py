"""OpenCode's tools that change files."""

from msgspec.structs import replace

from toolrows.data.values import objects
from toolrows.diffs import patches
from toolrows.harnesses.opencode import evidence
from toolrows.model.actions import Action
from toolrows.model.calls import Call
from toolrows.model.changes import FileDiff
from toolrows.tools.edits import changing, flagged_ok, patching, replacing, writing
from toolrows.tools.table import argument


def edit(call: Call) -> Action | None:
    path = argument(call, "filePath", "path")
    if not path:
        return None
    stored = next((file.diff for file in evidence.of(call).files if file.diff), None)
    if stored is None:
        edits = objects(call.arguments.get("edits")) or [call.arguments]
        file = replacing(path, edits, old="oldString", new="newString", every="replaceAll")
    elif call.arguments.get("oldString") == "" and stored.removed == 0:
        file = replace(stored, path=path, change="added")
    else:
        file = replace(stored, path=path)
    return changing("Edit", path, [file], confirmed=flagged_ok(call))


def write(call: Call) -> Action | None:
    path = argument(call, "filePath", "path")
    return writing(call, path, created=evidence.of(call).created, confirmed=flagged_ok(call)) if path else None


def patch(call: Call) -> Action | None:
    text = argument(call, "patchText")
    if not text:
        return None
    stored = evidence.of(call).files
    requested = patches.envelope(text) if not stored or "*** Move to:" in text else []
    files = [_applied(file, requested) for file in stored]
    return patching(files or requested, confirmed=flagged_ok(call))


def _applied(stored: evidence.StoredFile, requested: list[FileDiff]) -> FileDiff:
    file = stored.diff or FileDiff(stored.path, "modified")
    if stored.moved_to:
        return replace(file, path=stored.moved_to, change="renamed", source=stored.path)
    # 2.x calls a rename a modification of the new path, and only the arguments say otherwise.
    for asked in requested:
        if asked.source and asked.path.endswith(stored.path):
            return replace(file, change="renamed", source=asked.source)
    return file
