"""A session's summary as data. Every output is drawn from one of these."""

from collections import Counter
from typing import Literal, NamedTuple

from msgspec import Struct

from toolrows.model.calls import Json, Outcome
from toolrows.model.findings import CheckKind, CheckResult, CheckRun, DeliveryKind, Effect, Excuse
from toolrows.model.net import NetChange
from toolrows.model.session import Row, Session, TurnState, iso_time
from toolrows.model.usage import Usage, in_all
from toolrows.text import escapes
from toolrows.verdict.circles import Circle
from toolrows.verdict.task import Task

Problem = Literal["unfinished", "check", "delivery"]


class Check(Struct, kw_only=True):
    """The runs of one command. The other fields are of the last."""

    runs: list[CheckRun]
    row: Row  # the call that started it
    shown_by: list[Row]
    stale: bool = False
    open_failure: CheckRun | None = None  # its latest failed run, unless a later run that covers it has passed

    @property
    def failing(self) -> bool:
        """Whether it is a problem. A later run whose result is unknown does not clear a failure."""
        return self.open_failure is not None

    @property
    def superseded(self) -> bool:
        return self.result == "failed" and not self.failing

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
    def cause(self) -> str:
        return (self.open_failure or self.last).cause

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
    resolved: bool = False
    excuse: Excuse | None = None  # why it is no failure of the work
    in_problem: bool = False  # it is a run of a failing check, or a delivery that failed for good


class CallEffect(NamedTuple):
    row: Row
    effect: Effect


class Undelivered(NamedTuple):
    row: Row
    kind: DeliveryKind
    cause: str


class Summary(Struct, kw_only=True):
    session: Session
    rows: list[Row]
    state: TurnState
    error: str | None
    stopped_at: Row | None  # the last turn's last call, unless the turn went on to finish with a reply
    task: Task
    checks: list[Check]  # failing, then superseded, unknown and passed; each group from the latest
    widest: dict[CheckKind, Check]  # for each kind, the latest of the checks that cover the most
    files: NetChange
    failed_calls: list[FailedCall]  # unresolved, then resolved, then excused; each group from the latest
    stopped_calls: Counter[Outcome]  # how many were declined, and how many cancelled
    effects: list[CallEffect]
    undelivered: list[Undelivered]  # for each kind of delivery that failed for good, the last attempt
    duration_ms: int | None
    waited_ms: int  # the part of the duration that was spent waiting for the user
    slowest: list[Row]
    circles: list[Circle]

    @property
    def usage(self) -> Usage | None:
        return in_all(self.session.models)

    @property
    def failures(self) -> list[FailedCall]:
        return [failure for failure in self.failed_calls if not failure.excuse]

    @property
    def failing(self) -> list[Check]:
        return [check for check in self.checks if check.failing]

    @property
    def problems(self) -> list[Problem]:
        found: list[Problem] = []
        if self.state != "done":
            found.append("unfinished")
        if self.failing:
            found.append("check")
        if self.undelivered:
            found.append("delivery")
        return found

    @property
    def fails_gate(self) -> bool:
        """Whether `summary --check` should stop a job."""
        return bool(self.problems)

    def to_dict(self) -> Json:
        """The summary record, as `toolrows summary --json` prints it."""
        session = self.session
        return {
            "id": session.id,
            "harness": session.harness,
            "title": session.title,
            "path": session.path,
            "workspace": session.workspace,
            "started": iso_time(session.started),
            "duration_ms": self.duration_ms,
            "turns": len(session.turns),
            "calls": len(self.rows),
            "state": self.state,
            "error": self.error,
            "problems": self.problems,
            "files": [{key: value for key, value in file.to_dict().items() if key != "patch"} for file in self.files],
            "checks": [
                {
                    "command": check.command,
                    "result": check.result,
                    "runs": len(check.runs),
                    "stale": check.stale,
                    "superseded": check.superseded,
                    "call_id": check.row.id,
                }
                for check in self.checks
            ],
            "failures": [
                {"call_id": each.row.id, "title": each.row.title, "cause": each.cause, "resolved": each.resolved}
                for each in self.failures
            ],
            "effects": [{"kind": each.kind, "text": each.text, "call_id": row.id} for row, each in self.effects],
            "todos": [todo.text for todo in self.task.todos],
            "circles": [
                {"command": c.command, "runs": c.runs, "path": c.path, "edits": c.edits, "call_id": c.row.id}
                for c in self.circles
            ],
            "usage": self.usage and self.usage._asdict(),
            "models": {
                model: {"input": spent.input, "output": spent.output, "cached": spent.cached}
                for model, spent in session.models.items()
            },
            "cost_usd": session.cost_usd,
        }
