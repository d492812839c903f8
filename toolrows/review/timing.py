"""Where the time went. Most durations are the gap between two timestamps, which includes any wait for approval."""

from bisect import bisect_left
from collections.abc import Sequence
from heapq import nlargest

from toolrows.model.session import Row

_SLOWEST = 3
_SLOW_MS = 5_000
# A call that took longer than this, by the clock alone, was waiting for a person.
_INSTANT_MS = 30_000
_COMMAND_MS = 30 * 60_000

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
    slow = [row for row in rows if (row.duration_ms or 0) >= _SLOW_MS and not _is_idle(row)]
    working = [row for row in slow if not _overlaps(_clock_span(row), waited)]
    return nlargest(_SLOWEST, working, key=lambda row: row.duration_ms or 0)


def _is_idle(row: Row) -> bool:
    return _is_instant(row) or row.call.by_user


def _is_instant(row: Row) -> bool:
    """Questions and plans are no work either."""
    return row.action.kind in ("read", "edit", "listing") or row.action.icon in ("question", "checklist")


def _clock_span(row: Row) -> Span | None:
    """None if the tool measured itself, or if there are no timestamps."""
    call = row.call
    if call.at is None or call.ended is None or call.duration_ms is not None or row.action.duration_ms is not None:
        return None
    return call.at, call.ended


def _wait(row: Row) -> Span | None:
    span = _clock_span(row)
    if span is None or row.call.by_user:
        return None
    length = span[1] - span[0]
    is_unworked = _is_instant(row) or row.outcome == "declined"
    if (is_unworked and length > _INSTANT_MS) or (row.action.kind in ("shell", "search") and length > _COMMAND_MS):
        return span
    return None


def _overlaps(span: Span | None, waited: list[Span]) -> bool:
    if span is None:
        return False
    before_end = bisect_left(waited, (span[1],))
    return before_end > 0 and waited[before_end - 1][1] > span[0]
