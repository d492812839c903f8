"""Whether to trust a session: how it ended, its checks, changes, failures and effects, and what it spent."""

from collections.abc import Sequence

from toolrows.model.calls import Message
from toolrows.model.session import Row, Session
from toolrows.rows import causes
from toolrows.verdict import places, timing
from toolrows.verdict.checks.runs import checks
from toolrows.verdict.effects.evidence import effects
from toolrows.verdict.executions import Execution, executions
from toolrows.verdict.failures import failures
from toolrows.verdict.findings import Check, Summary

_RESULT_ORDER = ("failed", "unknown", "passed")


def summarise(session: Session) -> Summary:
    rows = session.rows
    workspace = session.workspace
    in_order = _in_time_order(rows)
    ran = executions(in_order)
    checked = []
    if session.left_out != "calls":  # or a check's last run may be missing
        checked = checks(ran, in_order, workspace)
    _mark_stale(checked, in_order, ran, workspace)
    for check in checked:
        if check.result == "failed":
            check.cause = causes.telling_line(check.last.output)
    failed, unlisted = failures(in_order, ran, checked)
    waits = timing.waits(rows)
    return Summary(
        session=session,
        rows=rows,
        state=session.turns[-1].state if session.turns else "cut",
        error=_error(session),
        checks=[check for result in _RESULT_ORDER for check in reversed(checked) if check.result == result],
        files=session.changes,
        failures=failed,
        unlisted=unlisted,
        effects=effects(in_order, ran, workspace),
        duration_ms=session.duration_ms,
        waited_ms=min(round(sum(end - start for start, end in waits)), session.duration_ms or 0),
        slowest=timing.slowest(rows, waits),
    )


def _in_time_order(rows: list[Row]) -> list[Row]:
    """A sub-agent's calls are listed under it, but it may have worked on beside the calls that follow."""
    if not any(row.action.kind == "agent" and row.items for row in rows):
        return rows
    moments = []
    latest = 0.0
    for row in rows:
        latest = row.call.at or latest
        moments.append(latest)
    return [rows[index] for index in sorted(range(len(rows)), key=moments.__getitem__)]


def _error(session: Session) -> str | None:
    if not session.turns or session.turns[-1].state != "failed":
        return None
    items = reversed(session.turns[-1].items)
    return next((item.text for item in items if isinstance(item, Message) and item.kind == "error"), None)


def _mark_stale(checked: list[Check], rows: Sequence[Row], ran: Sequence[Execution], workspace: str | None) -> None:
    """Goes back from the end to the last change. Each check whose last run is further back is stale."""
    by_call = {execution.row.key: execution for execution in ran}
    unreached = {check.last.row.key for check in checked}
    for row in reversed(rows):
        unreached.discard(row.key)
        if not unreached or places.changes_work(row, by_call.get(row.key), workspace):
            break
    for check in checked:
        check.stale = check.last.row.key in unreached or check.last.changed_after
