"""Whether to trust a session: how it ended, its checks, changes, failures and effects, and what it spent."""

from collections import Counter
from collections.abc import Sequence

from toolrows.model.calls import Message
from toolrows.model.findings import CheckKind, Findings
from toolrows.model.session import Row, Session
from toolrows.verdict import timing
from toolrows.verdict.record import CallEffect, Check, FailedCall, Summary, Undelivered

_RESULT_ORDER = ("failed", "unknown", "passed")


def summarise(session: Session) -> Summary:
    rows = session.rows
    by_key = {row.key: row for row in rows}
    findings = [found for found in session.findings.get() if found.key in by_key]
    checks = []
    if session.left_out != "calls":  # or a check's last run may be missing
        checks = _checks(findings, by_key)
    latest_first = checks[::-1]
    waits = timing.waits(rows)
    return Summary(
        session=session,
        rows=rows,
        state=session.turns[-1].state if session.turns else "cut",
        error=_error(session),
        checks=sorted(latest_first, key=lambda check: (not check.failing, _RESULT_ORDER.index(check.result))),
        widest=_widest(checks),
        files=session.changes,
        failures=_failures(findings, by_key),
        unlisted=Counter(found.excuse for found in findings if found.excuse),
        effects=_effects(findings, by_key),
        undelivered=_undelivered(findings, by_key),
        duration_ms=session.duration_ms,
        waited_ms=min(round(sum(end - start for start, end in waits)), session.duration_ms or 0),
        slowest=timing.slowest(rows, waits),
    )


def _checks(findings: Sequence[Findings], rows: dict[str, Row]) -> list[Check]:
    """In the order of their last runs."""
    checks: dict[int, Check] = {}
    fresh: list[Check] = []  # those that have run since the last change
    for found in findings:
        if found.changes_work:
            for check in fresh:
                check.stale = True
            fresh = []
        row = rows[found.key]
        for run in found.runs:
            earlier = checks.pop(run.check, None)
            runs = earlier.runs if earlier else []
            runs.append(run)
            shown_by = [rows[key] for key in run.shown_by if key in rows] or [row]
            check = Check(runs=runs, row=row, shown_by=shown_by, stale=run.changed_after)
            check.covered = run.covered_by in rows
            failure = earlier.open_failure if earlier else None
            if run.result == "failed":
                failure = run
            if failure and failure.covered_by not in rows:
                check.open_failure = failure
            checks[run.check] = check
            fresh.append(check)
    return list(checks.values())


def _widest(checks: Sequence[Check]) -> dict[CheckKind, Check]:
    standing = [check for check in checks if not check.superseded]
    # The sort keeps the order of time among equals, and the last of each kind stays.
    return {check.last.kind: check for check in sorted(standing, key=lambda check: check.last.breadth)}


def _undelivered(findings: Sequence[Findings], rows: dict[str, Row]) -> list[Undelivered]:
    last_of_kind = {
        failed.kind: Undelivered(rows[found.key], failed.kind, failed.cause)
        for found in findings
        for failed in found.undelivered
        if failed.resolved_by not in rows
    }
    return list(last_of_kind.values())


def _failures(findings: Sequence[Findings], rows: dict[str, Row]) -> list[FailedCall]:
    failures = [
        FailedCall(row=rows[found.key], cause=found.failure.cause, resolved=found.failure.resolved_by in rows)
        for found in reversed(findings)
        if found.failure
    ]
    return sorted(failures, key=lambda failure: failure.resolved)


def _effects(findings: Sequence[Findings], rows: dict[str, Row]) -> list[CallEffect]:
    """In the order of their calls. A file outside the workspace is listed once, at its last write."""
    effects: dict[object, CallEffect] = {}
    for found in findings:
        for effect in found.effects:
            identity = effect.text if effect.kind == "outside_write" else object()
            effects.pop(identity, None)
            effects[identity] = CallEffect(rows[found.key], effect)
    return list(effects.values())


def _error(session: Session) -> str | None:
    if not session.turns or session.turns[-1].state != "failed":
        return None
    # What follows the last of the work says why: an error, or else the notice of a limit or a refusal.
    why = None
    for item in reversed(session.turns[-1].items):
        if isinstance(item, Message) and item.kind == "error":
            return item.text
        if isinstance(item, Message) and item.kind == "notice":
            why = item.text
        elif why:
            break
    return why
