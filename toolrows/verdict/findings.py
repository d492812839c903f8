"""From the facts of a session's calls to what each means for the verdict."""

from collections.abc import Sequence

from toolrows.facts import artifacts
from toolrows.facts.record import Facts
from toolrows.model.findings import Findings
from toolrows.verdict import checks, deliveries, effects, failures, places


def findings_of(calls: Sequence[Facts]) -> tuple[Findings, ...]:
    """`calls` are in the order of time. One that means nothing for the verdict has no findings."""
    made = artifacts.of(calls)
    runs = checks.runs(calls, made)
    failed, excused = failures.of(calls, runs)
    undelivered = deliveries.failed(calls)
    found = [
        Findings(
            key=facts.key,
            runs=tuple(runs.get(facts.key, ())),
            effects=tuple(effects.of(facts)),
            undelivered=tuple(undelivered.get(facts.key, ())),
            failure=failed.get(facts.key),
            excuse=excused.get(facts.key),
            changes_work=places.changes_work(facts, made),
        )
        for facts in calls
    ]
    return tuple(each for each in found if each != Findings(key=each.key))
