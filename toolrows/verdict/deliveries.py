"""The commits, pushes and pull requests that failed, and which later call made each good."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from toolrows.facts.executions import Execution
from toolrows.facts.record import Facts
from toolrows.model.findings import DeliveryKind, FailedDelivery
from toolrows.shell.programs.effects import has_complaint, in_line, shows_refusal, was_done_already
from toolrows.verdict import causes, effects


class _Attempt(NamedTuple):
    kind: DeliveryKind
    cause: str | None = None  # None if it worked


def failed(calls: Sequence[Facts]) -> dict[str, list[FailedDelivery]]:
    """By the key of the call that tried."""
    found: dict[str, list[FailedDelivery]] = {}
    next_success: dict[str, str] = {}
    for facts in reversed(calls):
        for kind, cause in reversed(list(_attempts(facts))):
            if cause is None:
                next_success[kind] = facts.key
            else:
                failure = FailedDelivery(kind=kind, cause=cause, resolved_by=next_success.get(kind))
                found.setdefault(facts.key, []).insert(0, failure)
    return found


def _attempts(facts: Facts) -> Iterator[_Attempt]:
    """Those whose result is known."""
    if facts.started and facts.outcome in ("ok", "error") and effects.opens_request(facts):
        yield _Attempt("pull_request", causes.cause(facts) if facts.outcome == "error" else None)
    for execution in facts.executions:
        if in_line(execution.run.line):
            yield from _of_commands(execution, facts.workspace)


def _of_commands(execution: Execution, workspace: str | None) -> Iterator[_Attempt]:
    run = execution.run
    for step in execution.steps:
        rule = step.effect
        if rule is None or not rule.delivers or step.ending == "skipped":
            continue
        kind = cast(DeliveryKind, rule.kind)
        if step.ending == "succeeded" or was_done_already(rule, run.output):
            yield _Attempt(kind)
        elif step.ending == "failed":
            # With no exit code, and none of git's words, the failure may be a person's refusal.
            has_run = not run.may_be_refusal or shows_refusal(rule, run.output) or has_complaint(run.output)
            if has_run and not effects.is_temporary(step.command, rule, execution, workspace):
                yield _Attempt(kind, causes.telling_line(run.output))
