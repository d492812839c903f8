"""What OpenCode records in a call's metadata."""

from msgspec import Struct

from toolrows.data.values import integer, obj, objects, string
from toolrows.diffs import compare, patches
from toolrows.model.calls import Call, Evidence, Json
from toolrows.model.changes import Change, FileDiff

_CHANGES: dict[str, Change] = {"add": "added", "added": "added", "delete": "deleted", "deleted": "deleted"}


class StoredFile(Struct, frozen=True, kw_only=True):
    path: str
    moved_to: str
    diff: FileDiff | None


class OpenCodeEvidence(Evidence, frozen=True, kw_only=True):
    exit_code: int | None = None
    timed_out: bool = False
    has_status: bool = False  # the output may end in a line that repeats the two above
    created: bool = False
    script_failed: bool = False
    files: tuple[StoredFile, ...] = ()


def read(facts: Json) -> OpenCodeEvidence:
    records = objects(facts.get("files")) or [obj(facts.get("filediff"))]
    files = [_stored_file(record) for record in records if record]
    if "diff" in facts and not any(file.diff for file in files) and "files" not in facts:
        files = [_stored_file(facts)]
    return OpenCodeEvidence(
        exit_code=integer(facts.get("exit")),
        timed_out=facts.get("timeout") is True,
        has_status="exit" in facts or "timeout" in facts,
        created=facts.get("exists") is False,
        script_failed=facts.get("error") is True,
        files=tuple(files),
    )


def of(call: Call) -> OpenCodeEvidence:
    return call.evidence if isinstance(call.evidence, OpenCodeEvidence) else OpenCodeEvidence()


def _stored_file(record: Json) -> StoredFile:
    path = string(record.get("filePath") or record.get("file"))
    return StoredFile(path=path, moved_to=string(record.get("movePath")), diff=_stored_diff(path, record))


def _stored_diff(path: str, record: Json) -> FileDiff | None:
    """Lines are counted from the diff, as 1.x reports one deletion too many for a deleted file."""
    change = _CHANGES.get(string(record.get("type") or record.get("status")), "modified")
    if (diff := record.get("patch", record.get("diff"))) is not None:
        return compare.counted(path, change, patches.hunks(string(diff)))
    if "before" in record and "after" in record:
        return compare.versions(path, string(record["before"]), string(record["after"]))
    return None
