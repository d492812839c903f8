"""Why each call was made: what the agent said just before it, and what the user had asked for."""

from collections.abc import Container, Iterable, Iterator

from toolrows.model.calls import Message
from toolrows.model.net import Origin
from toolrows.model.session import Item, Row, Session

_CALLS_PER_REASON = 20  # after more, what the agent last said is likely to be about something else


def of(session: Session, keys: Container[str | None]) -> dict[str, Origin]:
    """The origins of the calls with these keys."""
    return {
        row.key: Origin(row, turn.prompt, reason)
        for turn in session.turns
        for row, reason in _with_reasons(turn.items, None)
        if row.key in keys
    }


def _with_reasons(items: Iterable[Item], said: str | None) -> Iterator[tuple[Row, str | None]]:
    calls_since = 0
    for item in items:
        if isinstance(item, Message):
            if item.kind in ("reply", "prompt"):
                said = item.text if item.kind == "reply" else None
                calls_since = 0
            continue
        calls_since += 1
        if calls_since > _CALLS_PER_REASON:
            said = None
        yield item, said
        # A script's calls are the agent's own. A sub-agent speaks for itself.
        yield from _with_reasons(item.items, said if item.action.kind == "script" else None)
