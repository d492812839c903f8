"""Where the time went. Most durations are the gap between two timestamps, which includes any wait for approval."""

from bisect import bisect_left
from collections.abc import Sequence
from heapq import nlargest

from toolrows.model.session import Row
from toolrows.rows import durations

_SLOWEST = 3
_SLOW_MS = 5_000

Span = tuple[float, float]


def waits(rows: Sequence[Row]) -> list[Span]:
    """The stretches in which the session stood still for the user, in order and apart from one another."""
    merged: list[Span] = []
    for start, end in sorted(span for row in rows if (span := _wait(row))):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def slowest(rows: Sequence[Row], waited: list[Span]) -> list[Row]:
    """Where the user was being asked, any duration by the clock may hold a wait, and only measured ones count."""
    was_asked = bool(waited) or any(row.outcome == "declined" for row in rows)
    slow = []
    for row in rows:
        if (row.duration_ms or 0) < _SLOW_MS or row.call.by_user or durations.is_instant(row.action):
            continue
        holds_wait = row.action.kind == "agent" and _overlaps(_span(row), waited)
        if not holds_wait and not (was_asked and _clock_span(row)):
            slow.append(row)
    return nlargest(_SLOWEST, slow, key=lambda row: row.duration_ms or 0)


def _span(row: Row) -> Span | None:
    call = row.call
    if call.at is None or call.ended is None:
        return None
    return (call.at, call.ended)


def _clock_span(row: Row) -> Span | None:
    """None if the tool measured itself, or if there are no timestamps."""
    if durations.measured(row.call, row.action) is not None:
        return None
    return _span(row)


def _wait(row: Row) -> Span | None:
    if not durations.waited(row.call, row.action, row.outcome):
        return None
    return _span(row)


def _overlaps(span: Span | None, waited: list[Span]) -> bool:
    if span is None:
        return False
    before_end = bisect_left(waited, (span[1],))
    return before_end > 0 and waited[before_end - 1][1] > span[0]
