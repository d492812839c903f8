"""What to show inside a sub-agent's row, whose card already has its task and its report."""

from collections.abc import Iterable

from toolrows.data.values import obj
from toolrows.model.calls import Message, MessageKind
from toolrows.model.session import Item, Row
from toolrows.rows import views


def without_repeats(items: tuple[Item, ...], row: Row) -> tuple[Item, ...]:
    """The task is the first item, and the report the last before any follow-up.

    Their places say which they are. Their words only confirm that the card really has them, so that none is lost.
    """
    if items and _is(items[0], "prompt", obj(row.arguments).values()):
        items = items[1:]
    if row.output is None:
        return items
    follow_ups = [position for position, item in enumerate(items) if position and _is_follow_up(item)]
    for end in (*follow_ups[:1], len(items)):
        if end and isinstance(items[end - 1], Message) and _is(items[end - 1], "reply", [views.result_text(row)]):
            return items[: end - 1] + items[end:]
    return items


def _is_follow_up(item: Item) -> bool:
    return isinstance(item, Message) and item.kind == "prompt"


def _is(item: Item, kind: MessageKind, on_card: Iterable[object]) -> bool:
    if not isinstance(item, Message) or item.kind != kind or item.images:
        return False
    return any(type(text) is str and text.strip() == item.text.strip() for text in on_card)
