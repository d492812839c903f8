"""Where the time went. Most durations are the gap between two timestamps, which includes any wait for approval."""

from bisect import bisect_left
from collections.abc import Sequence
from heapq import nlargest

from toolrows.model.session import Row
from toolrows.rows import durations

_SLOWEST = 3
_SLOW_MS = 5_000

Period = tuple[float, float]


def waits(rows: Sequence[Row]) -> list[Period]:
    """The stretches in which the session stood still for the user, in order and apart from one another."""
    merged: list[Period] = []
    for start, end in sorted(period for row in rows if (period := _wait(row))):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def slowest(rows: Sequence[Row], waited: list[Period]) -> list[Row]:
    """Where the user was being asked, any duration by the clock may hold a wait, and only measured ones count."""
    was_asked = bool(waited) or any(row.outcome == "declined" for row in rows)
    slow = []
    for row in rows:
        if (row.duration_ms or 0) < _SLOW_MS or row.call.by_user or durations.is_instant(row.action):
            continue
        holds_wait = row.action.kind == "agent" and _overlaps(_period(row), waited)
        if not holds_wait and not (was_asked and _clock_period(row)):
            slow.append(row)
    return nlargest(_SLOWEST, slow, key=lambda row: row.duration_ms or 0)


def _period(row: Row) -> Period | None:
    call = row.call
    if call.at is None or call.ended is None:
        return None
    return (call.at, call.ended)


def _clock_period(row: Row) -> Period | None:
    """None if the tool measured itself, or if there are no timestamps."""
    if durations.measured(row.call, row.action) is not None:
        return None
    return _period(row)


def _wait(row: Row) -> Period | None:
    if not durations.waited(row.call, row.action, row.outcome):
        return None
    return _period(row)


def _overlaps(period: Period | None, waited: list[Period]) -> bool:
    if period is None:
        return False
    before_end = bisect_left(waited, (period[1],))
    return before_end > 0 and waited[before_end - 1][1] > period[0]
