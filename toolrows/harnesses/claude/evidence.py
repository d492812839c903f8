"""What Claude Code records beside a result's text."""

from toolrows.data.values import integer, objects, string
from toolrows.diffs.snapshots import Snapshots
from toolrows.model.calls import Call, Evidence, Json
from toolrows.model.changes import Hunk, Snapshot


class ClaudeEvidence(Evidence, frozen=True, kw_only=True):
    hunks: tuple[Hunk, ...] = ()
    before: Snapshot | None = None  # the file as the edit found it
    users_text: str | None = None  # what a write came to, if the user changed it before accepting it
    created: bool = False
    staged: bool = False  # the edit waits for the user, and is not on disk
    background_task: str = ""


def read(facts: Json, snapshots: Snapshots) -> ClaudeEvidence:
    hunks = [
        Hunk("\n".join(map(string, lines)), integer(hunk.get("oldStart")), integer(hunk.get("newStart")))
        for hunk in objects(facts.get("structuredPatch"))
        if type(lines := hunk.get("lines")) is list and lines
    ]
    before = string(facts.get("originalFile") or facts.get("originalFileContents"))
    return ClaudeEvidence(
        hunks=tuple(hunks),
        before=snapshots.keep(string(facts.get("filePath")), before) if before else None,
        users_text=string(facts["content"]) if facts.get("userModified") and "content" in facts else None,
        created=facts.get("type") == "create",
        staged=bool(facts.get("staged")),
        background_task=string(facts.get("backgroundTaskId")),
    )


def of(call: Call) -> ClaudeEvidence:
    if isinstance(call.evidence, ClaudeEvidence):
        return call.evidence
    return ClaudeEvidence()
