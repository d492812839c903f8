"""Pi's tools that change files."""

from toolrows.data.values import arguments_of, objects
from toolrows.diffs import compare
from toolrows.harnesses.pi import evidence
from toolrows.model.actions import Action
from toolrows.model.calls import Call
from toolrows.tools.edits import changing, flagged_ok, replacing, writing
from toolrows.tools.table import argument


def edit(call: Call) -> Action | None:
    path = argument(call, "path")
    if not path or "oldString" in call.arguments:
        return None
    if hunks := evidence.of(call).hunks:
        file = compare.counted(path, "modified", hunks)
    else:
        batch = arguments_of(call.arguments.get("edits"))
        edits = objects(batch if type(batch) is list else [batch])
        file = replacing(path, [*edits, call.arguments], old="oldText", new="newText")
    return changing("Edit", path, [file], confirmed=flagged_ok(call))


def write(call: Call) -> Action | None:
    path = argument(call, "path")
    return writing(call, path, confirmed=flagged_ok(call)) if path else None
