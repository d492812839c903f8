"""Which calls went into each commit."""

from collections.abc import Iterable

from toolrows.verdict.record import CallEffect


def spans(effects: Iterable[CallEffect]) -> dict[str, range]:
    """By the key of each committing call, the numbers of the calls since the commit before it, itself included."""
    committing = {row.number: row.key for row, effect in effects if effect.kind == "commit" and not effect.temporary}
    found = {}
    previous = 0
    for number in sorted(committing):
        found[committing[number]] = range(previous + 1, number + 1)
        previous = number
    return found
