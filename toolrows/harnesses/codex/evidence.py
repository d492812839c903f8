"""What Codex's event about a call adds to the result that the model saw."""

from toolrows.data.values import dig, obj, string
from toolrows.diffs import compare, patches
from toolrows.model.calls import Evidence, Json
from toolrows.model.changes import ChangeKind, FileDiff

_WHOLE_FILE: dict[str, ChangeKind] = {"add": "added", "delete": "deleted"}


class CodexEvidence(Evidence, frozen=True, kw_only=True):
    from_event: bool = False  # the call's output is the event's, which has no header
    is_patch: bool = False
    is_partial: bool = False  # a script printed less than the command's whole output
    is_unread: bool = False  # a limit kept part of a script from being read
    process: str | None = None  # the id under which a script's command went on running
    files: tuple[FileDiff, ...] | None = None  # what the patch did, where the event says


def changed_files(changes: list[tuple[str, Json]]) -> tuple[FileDiff, ...]:
    files = [_changed_file(path, obj(change)) for path, change in changes if path]
    return tuple(file for file in files if (file.change, file.added, file.removed) != ("modified", 0, 0))


def _changed_file(path: str, change: Json) -> FileDiff:
    kind = change.get("kind", change)
    body = change.get("diff", change.get("unified_diff", change.get("content")))
    if whole := _WHOLE_FILE.get(string(kind) or string(dig(kind, "type"))):
        if type(body) is str:
            return compare.whole(path, whole, body)
        return FileDiff(path, whole)
    moved = _new_path(obj(kind)) or _new_path(change)
    if type(body) is not str:
        if moved:
            return FileDiff(moved, "renamed", source=path)
        return FileDiff(path, "modified")
    hunks = patches.hunks(body)
    if moved:
        return compare.counted(moved, "renamed", hunks, path)
    return compare.counted(path, "modified", hunks)


def _new_path(holder: Json) -> str:
    return string(holder.get("move_path")) or string(holder.get("movePath"))
