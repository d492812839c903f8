"""What has changed since a viewer last looked. Every live view and `Stream` learn it from here.

What has not changed is usually the very same object as before, so most comparisons cost nothing.
"""

from collections.abc import Iterable, Iterator
from typing import Generic, Protocol, TypeVar

from msgspec import Struct

from toolrows.model.session import Item, Row, Session, Turn, items_in


class Keyed(Protocol):
    @property
    def key(self) -> str: ...


K = TypeVar("K", bound=Keyed)


class Comparison(Struct, Generic[K], frozen=True, kw_only=True):
    changed: list[K]  # what is new or different, in order
    new_keys: set[str]  # which of those were not there before
    withdrawn: list[K]  # what is no longer there, as it last was


def compare(before: Iterable[K], after: Iterable[K]) -> Comparison[K]:
    """Matches items, or the folds around them, by key."""
    unmatched = {one.key: one for one in before}
    changed = []
    new_keys = set()
    for one in after:
        earlier = unmatched.pop(one.key, None)
        if earlier is None:
            new_keys.add(one.key)
        if earlier != one:
            changed.append(one)
    return Comparison(changed=changed, new_keys=new_keys, withdrawn=list(unmatched.values()))


def compare_entries(before: list[Item], after: list[Item]) -> Comparison[Item]:
    """Compares some entries that were built again, without looking at the rest of their session.

    A sub-agent's row leaves out the messages that its card repeats, so a message is there only if its row holds it.
    """
    rows = {item.key: item for item in after if isinstance(item, Row)}
    earlier_rows = {item.key: item for item in before if isinstance(item, Row)}
    found = compare(_held(before, earlier_rows), _held(after, rows))
    rebuilt = {item.key for item in before}
    for key, earlier in earlier_rows.items():
        if earlier.items and key in rows and rows[key].output is not None:  # only a result can repeat a reply
            dropped = compare(earlier.items, rows[key].items).withdrawn
            found.withdrawn.extend(item for item in dropped if item.key not in rebuilt)
    return found


def _held(items: list[Item], rows: dict[str, Row]) -> Iterator[Item]:
    for item in items:
        parent = None if isinstance(item, Row) else rows.get(item.parent or "")
        if parent is None or any(inner.key == item.key for inner in reversed(parent.items)):
            yield item


class Update(Struct, frozen=True, kw_only=True):
    """A session as it is now, and how that differs from the last time."""

    session: Session
    turns: tuple[Turn, ...]  # those that are new or different
    items: Comparison[Item]  # nested ones included
    lost: Turn | None  # the first turn that was undone or overwritten, as it was; all from there on are in `turns`


def between(before: Session, after: Session, *, was_read_again: bool) -> Update:
    """Only a transcript that had to be read again can have lost a turn."""
    kept = {old.number for old, new in zip(before.turns, after.turns, strict=False) if old == new}
    earlier = [turn for turn in before.turns if turn.number not in kept]
    items = compare(items_in(earlier), items_in(turn for turn in after.turns if turn.number not in kept))
    lost = None
    if was_read_again:
        withdrawn = {item.key for item in items.withdrawn}
        lost = next((turn for turn in earlier if _is_lost(turn, after, withdrawn)), None)
    if lost:
        kept = {number for number in kept if number < lost.number}
    turns = tuple(turn for turn in after.turns if turn.number not in kept)
    return Update(session=after, turns=turns, items=items, lost=lost)


def _is_lost(turn: Turn, session: Session, withdrawn: set[str]) -> bool:
    """Whether the turn is gone, has another prompt, or lacks a call or a reply that it had."""
    if turn.number > len(session.turns):
        return True
    now = session.turns[turn.number - 1]
    if (turn.prompt and turn.prompt.text) != (now.prompt and now.prompt.text):
        return True
    return any(item.key in withdrawn for item in items_in([turn]) if isinstance(item, Row) or item.kind == "reply")
