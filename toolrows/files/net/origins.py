"""Why each call was made: what the agent said just before it, and what the user had asked for."""

from collections.abc import Container, Iterable, Iterator

from toolrows.model.calls import Message, MessageKind
from toolrows.model.net import Origin
from toolrows.model.session import Item, Row, Session

_OWN_WORDS: tuple[MessageKind, ...] = ("reply", "reasoning")
_CALLS_PER_REASON = 20  # after more, what the agent last said is likely to be about something else


def of(session: Session, keys: Container[str | None]) -> dict[str, Origin]:
    """The origins of the calls with these keys."""
    return {
        row.key: Origin(row, turn.prompt, reason)
        for turn in session.turns
        for row, reason in _with_reasons(turn.items, None)
        if row.key in keys
    }


def _with_reasons(items: Iterable[Item], inherited: str | None) -> Iterator[tuple[Row, str | None]]:
    """Some agents work without a word to the user. Then their reasoning is all that they said."""
    latest: dict[MessageKind, tuple[str, int]] = {}  # each with the number of calls that came before it
    calls = 0
    for item in items:
        if isinstance(item, Message):
            if item.kind == "prompt":
                latest.clear()
            latest[item.kind] = (item.text, calls)
            continue
        calls += 1
        said = (latest[kind] for kind in _OWN_WORDS if kind in latest)
        reason = next((text for text, before in said if calls - before <= _CALLS_PER_REASON), inherited)
        yield item, reason
        # A script's calls are the agent's own. A sub-agent speaks for itself.
        yield from _with_reasons(item.items, reason if item.action.kind == "script" else None)
