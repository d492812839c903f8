"""Claude Code's tools that change files."""

from toolrows.data.values import objects, string
from toolrows.diffs import compare
from toolrows.harnesses.claude import evidence
from toolrows.model.actions import Action
from toolrows.model.calls import Call
from toolrows.tools.edits import changing, flagged_ok, replacing, writing
from toolrows.tools.table import argument


def _took_effect(call: Call) -> bool:
    return flagged_ok(call) and not evidence.of(call).staged


def edit(call: Call) -> Action | None:
    path = argument(call, "file_path")
    if not path:
        return None
    edits = objects(call.arguments.get("edits")) or [call.arguments]
    creates = edits[0].get("old_string") == "" and flagged_ok(call)
    if hunks := evidence.of(call).hunks:
        file = compare.counted(path, "added" if creates and not compare.count(hunks).removed else "modified", hunks)
    elif creates and len(edits) == 1:
        file = compare.whole(path, "added", string(edits[0].get("new_string")))
    else:
        file = replacing(path, edits, old="old_string", new="new_string", every="replace_all")
    return changing("Edit", path, [file], confirmed=_took_effect(call))


def write(call: Call) -> Action | None:
    path, facts = argument(call, "file_path"), evidence.of(call)
    if not path:
        return None
    if facts.hunks and not facts.created:
        return changing("Write", path, [compare.counted(path, "modified", facts.hunks)], confirmed=_took_effect(call))
    return writing(call, path, created=facts.created, confirmed=_took_effect(call))
