"""What OpenCode records in a call's metadata."""

from msgspec import Struct

from toolrows.data.values import integer, obj, objects, string
from toolrows.diffs import compare, patches
from toolrows.diffs.snapshots import Snapshots
from toolrows.model.calls import Evidence, Json
from toolrows.model.changes import ChangeKind, FileDiff

_CHANGES: dict[str, ChangeKind] = {"add": "added", "added": "added", "delete": "deleted", "deleted": "deleted"}


class StoredFile(Struct, frozen=True, kw_only=True):
    path: str
    moved_to: str
    diff: FileDiff | None


class OpenCodeEvidence(Evidence, frozen=True, kw_only=True):
    exit_code: int | None = None
    timed_out: bool = False
    has_status: bool = False  # the output may end in a line that repeats the exit code or the timeout
    is_cut: bool = False  # the output, or the listing of a file
    created: bool = False
    script_failed: bool = False
    files: tuple[StoredFile, ...] = ()


def read(metadata: Json, snapshots: Snapshots) -> OpenCodeEvidence:
    records = objects(metadata.get("files")) or [obj(metadata.get("filediff"))]
    files = [_stored_file(record, snapshots) for record in records if record]
    if "diff" in metadata and not any(file.diff for file in files) and "files" not in metadata:
        files = [_stored_file(metadata, snapshots)]
    return OpenCodeEvidence(
        exit_code=integer(metadata.get("exit")),
        timed_out=metadata.get("timeout") is True,
        has_status="exit" in metadata or "timeout" in metadata,
        is_cut=metadata.get("truncated") is True,
        created=metadata.get("exists") is False,
        script_failed=metadata.get("error") is True,
        files=tuple(files),
    )


def _stored_file(record: Json, snapshots: Snapshots) -> StoredFile:
    path = string(record.get("filePath") or record.get("file"))
    diff = _stored_diff(path, record)
    if diff and (before := string(record.get("before"))):
        diff = compare.with_basis(diff, before=snapshots.keep(path, before), after=None)
    return StoredFile(path=path, moved_to=string(record.get("movePath")), diff=diff)


def _stored_diff(path: str, record: Json) -> FileDiff | None:
    """Lines are counted from the diff, as 1.x reports one deletion too many for a deleted file."""
    change = _CHANGES.get(string(record.get("type") or record.get("status")), "modified")
    if (diff := record.get("patch", record.get("diff"))) is not None:
        return compare.with_basis(compare.counted(path, change, patches.hunks(string(diff))), indentation="dedented")
    if "before" in record and "after" in record:
        return compare.versions(path, string(record["before"]), string(record["after"]))
    return None
