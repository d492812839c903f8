"""The protocol's diffs. Nothing in one says whether it holds the whole file or a part."""

from itertools import pairwise

from msgspec.structs import replace

from toolrows.data.values import dig, string
from toolrows.diffs import compare, patches
from toolrows.harnesses.acp.agents import Agent
from toolrows.harnesses.acp.toolcall import ToolCall
from toolrows.model.actions import Action
from toolrows.model.calls import Call, Json
from toolrows.model.changes import FileDiff, Replacement
from toolrows.tools.edits import changing, flagged_ok, patching
from toolrows.tools.table import argument


def describe(call: Call, told: ToolCall, agent: Agent) -> Action | None:
    files = _files(call, told, agent)
    confirmed = flagged_ok(call)
    paths = [file.path for file in files] or told.paths or [argument(call, "file_path", "path")]
    if len(files) > 1:
        return patching(files, confirmed=confirmed)
    if told.kind == "move" and files and files[0].source:
        moved = f"{files[0].source} to {files[0].path}"
        return replace(patching(files, confirmed=confirmed), verb="Move", subject=moved, style="text")
    if len(paths) > 1 or not paths[0] or (told.kind == "move" and not files):
        return None
    if told.kind == "delete" and not files:
        files = [FileDiff(paths[0], "deleted", added=0)]
    return changing(_verb(call, files), paths[0], files, confirmed=confirmed)


def knows_more_than_table(call: Call, told: ToolCall, agent: Agent) -> bool:
    """Whether a diff has the whole of one file, which the agent's own records would not."""
    diffs = _diffs(call, told, agent)
    return len(diffs) == 1 and _is_whole(call, diffs[0], agent) and not _requested_patch(call)


def _verb(call: Call, files: list[FileDiff]) -> str:
    change = files[0].change if files else None
    if change == "deleted":
        return "Delete"
    if change == "added" or call.tool.startswith("write"):
        return "Write"
    return "Edit"


def _diffs(call: Call, told: ToolCall, agent: Agent) -> list[Json]:
    """The request for permission may have shown all of a file whose result has only a part, or nothing."""
    for diffs in (told.diffs, told.proposed_diffs):
        if diffs and _is_whole(call, diffs[0], agent):
            return diffs
    return told.diffs or told.proposed_diffs


def _is_whole(call: Call, diff: Json, agent: Agent) -> bool:
    return agent.whole_files and not _repeats_arguments(call, diff)


def _repeats_arguments(call: Call, diff: Json) -> bool:
    old = argument(call, "old_string", "oldString", "old_str")
    return bool(old) and diff.get("oldText") == old


def _requested_patch(call: Call) -> str:
    if type(call.arguments) is dict:
        texts = list(call.arguments.values())
    else:
        texts = [call.arguments]
    return next((text for text in texts if string(text).startswith(patches.BEGIN)), "")


def _files(call: Call, told: ToolCall, agent: Agent) -> list[FileDiff]:
    by_path: dict[str, list[Json]] = {}
    for diff in _diffs(call, told, agent):
        if path := string(diff.get("path")):
            by_path.setdefault(path, []).append(diff)
    if not by_path:
        return _written(told) or patches.envelope(_requested_patch(call)) or _moved(call, told)
    files = {path: _file(call, path, diffs, agent) for path, diffs in by_path.items()}
    if agent.locates_renames:
        for old, new in pairwise(told.paths):
            if old not in files and new in files and files[new].change == "modified":
                files[new] = replace(files[new], change="renamed", source=old)
    return list(files.values())


def _written(told: ToolCall) -> list[FileDiff]:
    return [
        compare.whole(path, "written", new) if old is None else compare.versions(path, old, new)
        for path, (old, new) in told.written.items()
    ]


def _moved(call: Call, told: ToolCall) -> list[FileDiff]:
    if told.kind != "move":
        return []
    source = argument(call, "source", "source_path", "from", "old_path", "oldPath")
    target = argument(call, "destination", "destination_path", "to", "new_path", "newPath")
    if not (source and target) and len(told.paths) == 2:
        source, target = told.paths
    return [compare.counted(target, "renamed", (), source)] if source and target else []


def _file(call: Call, path: str, diffs: list[Json], agent: Agent) -> FileDiff:
    pairs = [(string(diff.get("oldText")), string(diff.get("newText"))) for diff in diffs]
    old, new = pairs[0]
    stated = dig(diffs[0], "_meta", "kind")
    if stated == "delete":
        return compare.whole(path, "deleted", old)
    if len(diffs) == 1 and not old and stated not in ("update", "modify"):
        return compare.with_basis(compare.whole(path, "added", new), creates=agent.whole_files)
    if len(diffs) == 1 and _is_whole(call, diffs[0], agent):
        return compare.versions(path, old, new)
    every = dig(call.arguments, "replace_all") or dig(call.arguments, "replaceAll")
    every = every is True and _repeats_arguments(call, diffs[0])
    return compare.replacements(path, [Replacement(old, new, every=every) for old, new in pairs])
