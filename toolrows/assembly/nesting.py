"""What follows from rows standing inside one another: their numbers, and what a sub-agent's row need not repeat."""

from collections.abc import Iterable

from msgspec.structs import replace

from toolrows.data.values import obj
from toolrows.model.calls import Message, MessageKind
from toolrows.model.session import Item, Row


def numbered(items: tuple[Item, ...], first: int) -> tuple[tuple[Item, ...], int]:
    """The items with their rows numbered from `first`, and the next number. What is right already is kept as it is."""
    result = []
    number = first
    differs = False
    for item in items:
        if isinstance(item, Row):
            if item.items:
                inner, following = numbered(item.items, number + 1)
            else:
                inner = item.items
                following = number + 1
            if item.number != number or inner is not item.items:
                item = replace(item, number=number, items=inner)
                differs = True
            number = following
        result.append(item)
    return (tuple(result) if differs else items), number


def without_repeats(items: tuple[Item, ...], row: Row) -> tuple[Item, ...]:
    """A sub-agent's items without its task and its report, which its card already has.

    The task is the first item, and the report the last before any follow-up. Each stays unless the card has its words.
    """
    if items and _is(items[0], "prompt", obj(row.arguments).values()):
        items = items[1:]
    if row.output is None:
        return items
    follow_ups = [position for position, item in enumerate(items) if position and _is_follow_up(item)]
    for end in (*follow_ups[:1], len(items)):
        if end and isinstance(items[end - 1], Message) and _is(items[end - 1], "reply", [row.result_text]):
            return items[: end - 1] + items[end:]
    return items


def _is_follow_up(item: Item) -> bool:
    return isinstance(item, Message) and item.kind == "prompt"


def _is(item: Item, kind: MessageKind, on_card: Iterable[object]) -> bool:
    if not isinstance(item, Message) or item.kind != kind or item.images:
        return False
    return any(type(text) is str and text.strip() == item.text.strip() for text in on_card)
