"""Puts a command's polls under it. This is only for display: each call's own record stays as it is."""

from collections.abc import Sequence

from msgspec.structs import replace

from toolrows.model.actions import Command
from toolrows.model.session import Item, Row

# A poll that returns at once after a long pause finds a command that ended at some unknown time before it.
_AT_ONCE_MS = 1_000
_LONG_PAUSE_MS = 10_000


def gathered(items: Sequence[Item]) -> Sequence[Item]:
    """The items, with each poll moved into the row that it waited for. Without polls, they are the same sequence."""
    kept: list[Item] = []
    waiting: dict[str, int] = {}  # where the rows are that polls may still join
    polls: dict[int, list[Row]] = {}
    changed = False
    for item in items:
        if isinstance(item, Row):
            if item.items and (inner := gathered(item.items)) is not item.items:
                item = replace(item, items=tuple(inner))
                changed = True
            if item.action.defines:
                waiting[item.key] = len(kept)
            if item.origin in waiting:
                if item.action.polls and item.rewound == kept[waiting[item.origin]].rewound:
                    polls.setdefault(waiting[item.origin], []).append(item)
                    continue
                del waiting[item.origin]  # what follows typed input or an interrupt must not come before it
        kept.append(item)
    for position, its_polls in polls.items():
        if isinstance(command := kept[position], Row):
            kept[position] = _with_polls(command, its_polls)
    return kept if polls or changed else items


def _with_polls(row: Row, polls: list[Row]) -> Row:
    row = replace(row, duration_ms=_whole_duration(row, polls))
    if polls[-1].outcome == "running":
        row = replace(row, outcome="running", duration_ms=None)
    elif isinstance(row.action.content, Command) and (ends := [poll for poll in polls if poll.exit_code is not None]):
        end = ends[0]
        printed = "".join([each.result_text for each in (row, *polls)])
        row = replace(
            row, outcome=end.outcome, exit_code=end.exit_code, action=replace(row.action, text=printed, note="")
        )
    if row.failed:  # it is the command's failure, and a poll only reported it
        polls = [replace(poll, outcome="ok") if poll.failed and poll.exit_code else poll for poll in polls]
    return replace(row, items=(*row.items, *polls))


def _whole_duration(row: Row, polls: list[Row]) -> int | None:
    """From the command's start until it was last known to be running."""
    if row.exit_code is not None and row.call.duration_ms is not None:  # the harness timed all of it
        return row.duration_ms
    if row.duration_ms is None or row.call.at is None:
        return None
    seen = row.call.at + row.duration_ms
    for poll in polls:
        if poll.call.at is None or poll.duration_ms is None:
            continue
        is_late = poll.duration_ms < _AT_ONCE_MS and poll.call.at - seen > _LONG_PAUSE_MS
        if not (is_late and poll is polls[-1]):
            seen = max(seen, poll.call.at + poll.duration_ms)
    return round(seen - row.call.at)
