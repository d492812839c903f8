"""Whether to trust a session: how it ended, its checks, changes, failures and effects, and what it spent."""

from collections import Counter
from collections.abc import Sequence

from toolrows.model.calls import Message
from toolrows.model.findings import CheckKind, Findings
from toolrows.model.session import Row, Session
from toolrows.rows import failed
from toolrows.verdict import circles, task, timing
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
    undelivered = _undelivered(findings, by_key)
    problem_keys = {run.shown_by[-1] for check in checks if check.failing for run in check.runs}
    kinds = {delivery.kind for delivery in undelivered}
    problem_keys |= {found.key for found in findings if any(each.kind in kinds for each in found.undelivered)}
    waits = timing.waits(rows)
    return Summary(
        session=session,
        rows=rows,
        state=session.turns[-1].state if session.turns else "cut",
        error=_error(session),
        stopped_at=_stopped_at(session),
        task=task.of(session),
        checks=sorted(latest_first, key=lambda check: (not check.failing, _RESULT_ORDER.index(check.result))),
        widest=_widest(checks),
        files=session.changes,
        failed_calls=_failed_calls(session, findings, problem_keys),
        stopped_calls=Counter(row.outcome for row in rows if row.outcome in ("declined", "cancelled")),
        effects=_effects(findings, by_key),
        undelivered=undelivered,
        duration_ms=session.duration_ms,
        waited_ms=min(round(sum(end - start for start, end in waits)), session.duration_ms or 0),
        slowest=timing.slowest(rows, waits),
        circles=circles.of(session, findings),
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


def _failed_calls(session: Session, findings: Sequence[Findings], problem_keys: set[str]) -> list[FailedCall]:
    """One for each failure that the conversation shows. What a poll found is said of its command."""
    rows = {row.key: row for row in session.rows}
    wrong = [found for found in findings if found.failure or found.excuse]
    by_key = {found.key: found for found in wrong}
    for found in wrong:
        row = rows[found.key]
        if row.origin and row.exit_code:
            by_key[row.origin] = found
    calls = []
    for row in reversed(failed.in_session(session)):
        found = by_key.get(row.key, Findings(key=row.key))
        call = FailedCall(row=row, cause="", excuse=found.excuse, in_problem=bool({row.key, found.key} & problem_keys))
        if found.failure:
            call.cause = found.failure.cause
            call.resolved = found.failure.resolved_by in rows
        calls.append(call)
    return sorted(calls, key=lambda call: (call.excuse is not None, call.resolved))


def _stopped_at(session: Session) -> Row | None:
    for item in reversed(session.turns[-1].items if session.turns else ()):
        if isinstance(item, Row) and not item.call.by_user:
            return item
        if isinstance(item, Message) and item.kind == "reply" and session.turns[-1].state == "done":
            break
    return None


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
