"""The commits, pushes and pull requests that failed, and which later call made each good."""

from collections.abc import Sequence
from typing import cast, get_args

from toolrows.facts.record import Facts
from toolrows.model.findings import DeliveryKind, FailedDelivery
from toolrows.shell.programs import effects
from toolrows.verdict import causes


def failed(calls: Sequence[Facts]) -> dict[str, list[FailedDelivery]]:
    """By the key of the call that tried."""
    found: dict[str, list[FailedDelivery]] = {}
    next_success: dict[str, str] = {}
    for facts in reversed(calls):
        for execution in reversed(facts.executions):
            for step in reversed(execution.steps) if effects.in_line(execution.run.line) else ():
                if step.effect is None or step.effect.kind not in get_args(DeliveryKind):
                    continue
                kind = cast(DeliveryKind, step.effect.kind)
                if step.ending == "succeeded":
                    next_success[kind] = facts.key
                elif step.ending == "failed":
                    cause = causes.telling_line(execution.run.output)
                    failure = FailedDelivery(kind=kind, cause=cause, resolved_by=next_success.get(kind))
                    found.setdefault(facts.key, []).insert(0, failure)
    return found
