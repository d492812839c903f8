"""Keeps the versions of a file that a harness records with every edit, at the cost of their differences."""

from collections.abc import Callable

from toolrows.model.changes import Snapshot

_LONGEST_CHAIN = 100  # reading a version goes through those before it


class Snapshots:
    def __init__(self) -> None:
        self._latest: dict[str, tuple[Snapshot, str]] = {}

    def keep(self, path: str, text: str) -> Snapshot:
        base, earlier = self._latest.get(path, (None, ""))
        if base is None or base.depth >= _LONGEST_CHAIN:
            snapshot = Snapshot(text)
        else:
            shorter = min(len(earlier), len(text))
            head = _longest(shorter, lambda start, end: text.startswith(earlier[start:end], start))
            tail = _longest(
                shorter - head,
                lambda start, end: text.endswith(
                    earlier[len(earlier) - end : len(earlier) - start], 0, len(text) - start
                ),
            )
            snapshot = Snapshot(text[head : len(text) - tail], base=base, head=head, tail=tail, depth=base.depth + 1)
        self._latest[path] = (snapshot, text)
        return snapshot


def _longest(most: int, agree: Callable[[int, int], bool]) -> int:
    """How far two texts agree. Halving lets them be compared in long runs, and not character by character."""
    low, high = 0, most
    while low < high:
        middle = (low + high + 1) // 2
        if agree(low, middle):
            low = middle
        else:
            high = middle - 1
    return low


def text_of(snapshot: Snapshot, known: tuple[Snapshot, str] | None = None) -> str:
    """`known` is a version that was read already, which saves going back further."""
    chain = []
    while snapshot.base is not None and not (known and snapshot is known[0]):
        chain.append(snapshot)
        snapshot = snapshot.base
    text = known[1] if known and snapshot is known[0] else snapshot.middle
    for later in reversed(chain):
        text = "".join((text[: later.head], later.middle, text[len(text) - later.tail :]))
    return text
