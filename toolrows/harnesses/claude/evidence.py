"""What Claude Code records beside a result's text."""

from toolrows.data.values import integer, objects, string
from toolrows.model.calls import Call, Evidence, Json
from toolrows.model.changes import Hunk


class ClaudeEvidence(Evidence, frozen=True, kw_only=True):
    hunks: tuple[Hunk, ...] = ()
    created: bool = False
    staged: bool = False  # the edit waits for the user, and is not on disk
    background_task: str = ""


def read(facts: Json) -> ClaudeEvidence:
    hunks = [
        Hunk("\n".join(map(string, lines)), integer(hunk.get("oldStart")), integer(hunk.get("newStart")))
        for hunk in objects(facts.get("structuredPatch"))
        if type(lines := hunk.get("lines")) is list and lines
    ]
    return ClaudeEvidence(
        hunks=tuple(hunks),
        created=facts.get("type") == "create",
        staged=bool(facts.get("staged")),
        background_task=string(facts.get("backgroundTaskId")),
    )


def of(call: Call) -> ClaudeEvidence:
    return call.evidence if isinstance(call.evidence, ClaudeEvidence) else ClaudeEvidence()
