"""Where the reading of one rollout file has got to."""

from msgspec import Struct

from toolrows.model.calls import Call
from toolrows.reading.transcript import Transcript


class Position(Struct, kw_only=True):
    transcript: Transcript
    parent: Call | None  # the call that started this thread, if it is a sub-agent's
    at: float | None = None
    cwd: str | None = None
    model: str = ""

    def add_notice(self, label: str, detail: str = "") -> None:
        self.transcript.add_message("notice", label, at=self.at, into=self.parent, detail=detail)
