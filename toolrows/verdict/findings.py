"""A session's summary as data. Every output is drawn from one of these."""

from collections import Counter
from typing import Literal

from msgspec import Struct

from toolrows.model.calls import Json
from toolrows.model.net import NetChange
from toolrows.model.session import Row, Session, TurnState, iso_time
from toolrows.model.usage import Usage, in_all

CheckKind = Literal["test", "lint", "types", "build"]
Result = Literal["passed", "failed", "unknown"]
EffectKind = Literal["commit", "push", "pull_request", "delete", "discard", "install", "publish", "outside_write"]


class Run(Struct, kw_only=True):
    """One run of a check."""

    row: Row  # the call that started it
    result: Result
    told_by: Row  # the call that showed how it ended
    output: str = ""  # kept only if it failed
    changed_after: bool = False  # a later command of the same line changed files


class Check(Struct, kw_only=True):
    text: str
    folder: str | None  # from the workspace; None if it is the workspace
    kind: CheckKind
    runs: list[Run]
    stale: bool = False
    cause: str = ""  # why its last run failed

    @property
    def last(self) -> Run:
        return self.runs[-1]

    @property
    def result(self) -> Result:
        return self.last.result

    @property
    def command(self) -> str:
        if self.folder:
            return f"cd {self.folder} && {self.text}"
        return self.text


class Failure(Struct, kw_only=True):
    row: Row
    cause: str
    resolved: bool


class Effect(Struct, kw_only=True):
    kind: EffectKind
    text: str
    row: Row
    link: str | None = None
    temporary: bool = False  # it touched only a folder for temporary files


class Summary(Struct, kw_only=True):
    session: Session
    rows: list[Row]
    state: TurnState
    error: str | None
    checks: list[Check]  # failed, then unknown, then passed; each group from the latest
    files: NetChange
    failures: list[Failure]  # unresolved first; each group from the latest
    unlisted: Counter[str]  # calls that went wrong but are no failures: empty, unstarted, declined, cancelled
    effects: list[Effect]
    duration_ms: int | None
    waited_ms: int  # the part of the duration that was spent waiting for the user
    slowest: list[Row]

    @property
    def usage(self) -> Usage | None:
        return in_all(self.session.models)

    @property
    def unresolved(self) -> list[Failure]:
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
                    "call_id": check.last.row.id,
                }
                for check in self.checks
            ],
            "failures": [
                {"call_id": each.row.id, "title": each.row.title, "cause": each.cause, "resolved": each.resolved}
                for each in self.failures
            ],
            "effects": [{"kind": each.kind, "text": each.text, "call_id": each.row.id} for each in self.effects],
            "usage": self.usage and self.usage._asdict(),
            "models": {
                model: {"input": spent.input, "output": spent.output, "cached": spent.cached}
                for model, spent in session.models.items()
            },
            "cost_usd": session.cost_usd,
        }
