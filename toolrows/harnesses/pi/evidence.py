"""What Pi records beside a result's text."""

from toolrows.data.values import string
from toolrows.diffs import patches
from toolrows.model.calls import Call, Evidence, Json
from toolrows.model.changes import Hunk


class PiEvidence(Evidence, frozen=True, kw_only=True):
    hunks: tuple[Hunk, ...] = ()


def read(details: Json) -> PiEvidence | None:
    if "patch" not in details and "diff" not in details:
        return None
    hunks = patches.hunks(string(details.get("patch"))) or patches.numbered_hunks(string(details.get("diff")))
    return PiEvidence(hunks=tuple(hunks))


def of(call: Call) -> PiEvidence:
    return call.evidence if isinstance(call.evidence, PiEvidence) else PiEvidence()
