"""What Claude Code records beside a result's text."""

from typing import Any

from toolrows.data.values import integer, objects, string
from toolrows.diffs.snapshots import Snapshots
from toolrows.model.calls import Evidence, Json
from toolrows.model.changes import Hunk, Snapshot


class ClaudeEvidence(Evidence, frozen=True, kw_only=True):
    hunks: tuple[Hunk, ...] = ()
    before: Snapshot | None = None  # the file as the edit found it
    users_text: str | None = None  # what a write came to, if the user changed it before accepting it
    notebook: tuple[str, str] = ("", "")  # the whole file before and after
    created: bool = False
    staged: bool = False  # the edit waits for the user, and is not on disk
    background_task: str = ""
    exited_zero: bool = False  # and not with a 1 that Claude Code lets pass, as it does for `grep`


def hunks_of(stored: Any) -> tuple[Hunk, ...]:
    return tuple(
        Hunk("\n".join(map(string, lines)), integer(hunk.get("oldStart")), integer(hunk.get("newStart")))
        for hunk in objects(stored)
        if type(lines := hunk.get("lines")) is list and lines
    )


def read(details: Json, snapshots: Snapshots) -> ClaudeEvidence:
    before = string(details.get("originalFile") or details.get("originalFileContents"))
    return ClaudeEvidence(
        hunks=hunks_of(details.get("structuredPatch")),
        before=snapshots.keep(string(details.get("filePath")), before) if before else None,
        users_text=string(details["content"]) if details.get("userModified") and "content" in details else None,
        notebook=(string(details.get("original_file")), string(details.get("updated_file"))),
        created=details.get("type") == "create",
        staged=bool(details.get("staged")),
        exited_zero="stdout" in details and not details.get("returnCodeInterpretation"),
        background_task=string(details.get("backgroundTaskId")),
    )
