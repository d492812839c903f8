"""Codex's patches, sent by their own tool or through the shell."""

from msgspec.structs import replace

from toolrows.data.values import dig, objects, string
from toolrows.diffs import patches
from toolrows.harnesses.codex import evidence, wrappers
from toolrows.model.actions import Action
from toolrows.model.calls import Call
from toolrows.model.changes import FileDiff
from toolrows.text import paths
from toolrows.tools.edits import flagged_ok, patching
from toolrows.tools.table import argument


def apply_patch(call: Call) -> Action | None:
    if argument(call, "patchText", "path"):  # another harness's tool of the same name
        return None
    return patch(call, string(call.arguments) or argument(call, "input", "patch"))


def patch(call: Call, text: str, cwd: str = "") -> Action:
    result = wrappers.opened(call)
    action = patching(
        _files(call, text, cwd), confirmed=flagged_ok(call), text=result.text, duration_ms=result.duration_ms
    )
    if result.exit_code:
        action.outcome = "error"
    return action


def _files(call: Call, text: str, cwd: str) -> list[FileDiff]:
    if (stored := evidence.of(call).files) is not None:
        return list(stored)
    if listed := objects(dig(call.arguments, "changes")):
        return list(evidence.changed_files([(string(change.get("path")), change) for change in listed]))
    requested = patches.envelope(text) if patches.BEGIN in text else patches.unified(text)
    return [
        replace(file, path=paths.join(cwd, file.path), source=file.source and paths.join(cwd, file.source))
        for file in requested
    ]
