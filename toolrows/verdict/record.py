"""A session's summary as data. Every output is drawn from one of these."""

from collections import Counter
from typing import NamedTuple

from msgspec import Struct

from toolrows.model.calls import Json
from toolrows.model.findings import CheckResult, CheckRun, Effect, Excuse
from toolrows.model.net import NetChange
from toolrows.model.session import Row, Session, TurnState, iso_time
from toolrows.model.usage import Usage, in_all
from toolrows.text import escapes


class Check(Struct, kw_only=True):
    """The runs of one command. The other fields are of the last."""

    runs: list[CheckRun]
    row: Row  # the call that started it
    shown_by: list[Row]
    stale: bool = False

    @property
    def last(self) -> CheckRun:
        return self.runs[-1]

    @property
    def result(self) -> CheckResult:
        return self.last.result

    @property
    def text(self) -> str:
        return self.last.text

    @property
    def command(self) -> str:
        if self.last.folder:
            return f"cd {self.last.folder} && {self.text}"
        return self.text

    @property
    def told_by(self) -> Row:
        """The call that showed how it ended."""
        return self.shown_by[-1]

    @property
    def output(self) -> str:
        return escapes.line_ends(escapes.strip("\n".join(row.result_text for row in self.shown_by)))


class FailedCall(Struct, kw_only=True):
    row: Row
    cause: str
    resolved: bool


class CallEffect(NamedTuple):
    row: Row
    effect: Effect


class Summary(Struct, kw_only=True):
    session: Session
    rows: list[Row]
    state: TurnState
    error: str | None
    checks: list[Check]  # failed, then unknown, then passed; each group from the latest
    files: NetChange
    failures: list[FailedCall]  # unresolved first; each group from the latest
    unlisted: Counter[Excuse]  # calls that went wrong but are no failures
    effects: list[CallEffect]
    duration_ms: int | None
    waited_ms: int  # the part of the duration that was spent waiting for the user
    slowest: list[Row]

    @property
    def usage(self) -> Usage | None:
        return in_all(self.session.models)

    @property
    def unresolved(self) -> list[FailedCall]:
        return [failure for failure in self.failures if not failure.resolved]

    @property
    def fails_gate(self) -> bool:
        """Whether `summary --check` should stop a job."""
        return self.state in ("failed", "cut") or any(check.result == "failed" for check in self.checks)

    def to_dict(self) -> Json:
        """The summary record, as `toolrows summary --json` prints it."""
        session = self.session
        return {
            "id": session.id,
            "harness": session.harness,
            "title": session.title,
            "path": session.path,
            "started": iso_time(session.started),
            "duration_ms": self.duration_ms,
            "turns": len(session.turns),
            "calls": len(self.rows),
            "state": self.state,
            "error": self.error,
            "files": [{key: value for key, value in file.to_dict().items() if key != "patch"} for file in self.files],
            "checks": [
                {
                    "command": check.command,
                    "result": check.result,
                    "runs": len(check.runs),
                    "stale": check.stale,
                    "call_id": check.row.id,
                }
                for check in self.checks
            ],
            "failures": [
                {"call_id": each.row.id, "title": each.row.title, "cause": each.cause, "resolved": each.resolved}
                for each in self.failures
            ],
            "effects": [{"kind": each.kind, "text": each.text, "call_id": row.id} for row, each in self.effects],
            "usage": self.usage and self.usage._asdict(),
            "models": {
                model: {"input": spent.input, "output": spent.output, "cached": spent.cached}
                for model, spent in session.models.items()
            },
            "cost_usd": session.cost_usd,
        }
