"""What Claude Code records beside a result's text."""

from toolrows.data.values import integer, objects, string
from toolrows.diffs.snapshots import Snapshots
from toolrows.model.calls import Evidence, Json
from toolrows.model.changes import Hunk, Snapshot


class ClaudeEvidence(Evidence, frozen=True, kw_only=True):
    hunks: tuple[Hunk, ...] = ()
    before: Snapshot | None = None  # the file as the edit found it
    users_text: str | None = None  # what a write came to, if the user changed it before accepting it
    created: bool = False
    staged: bool = False  # the edit waits for the user, and is not on disk
    background_task: str = ""


def read(details: Json, snapshots: Snapshots) -> ClaudeEvidence:
    hunks = [
        Hunk("\n".join(map(string, lines)), integer(hunk.get("oldStart")), integer(hunk.get("newStart")))
        for hunk in objects(details.get("structuredPatch"))
        if type(lines := hunk.get("lines")) is list and lines
    ]
    before = string(details.get("originalFile") or details.get("originalFileContents"))
    return ClaudeEvidence(
        hunks=tuple(hunks),
        before=snapshots.keep(string(details.get("filePath")), before) if before else None,
        users_text=string(details["content"]) if details.get("userModified") and "content" in details else None,
        created=details.get("type") == "create",
        staged=bool(details.get("staged")),
        background_task=string(details.get("backgroundTaskId")),
    )
