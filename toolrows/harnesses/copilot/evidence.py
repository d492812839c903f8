"""What Copilot CLI records beside a result's text."""

from toolrows.data.values import string
from toolrows.model.calls import Evidence, Json

_VIEW_HEAD_CHARS = 20_000  # a view's diff repeats the whole file, and only its start is needed


class CopilotEvidence(Evidence, frozen=True, kw_only=True):
    diff: str = ""  # what the screen showed of an edit or a view
    later_exit_code: int | None = None  # of a command that went on in the background


def read(result: Json, *, is_view: bool) -> CopilotEvidence | None:
    shown = string(result.get("detailedContent"))
    if not shown.startswith(("\ndiff --git ", "diff --git ")):
        return None
    return CopilotEvidence(diff=shown[:_VIEW_HEAD_CHARS] if is_view else shown)
