"""Masks what arrives already described: a saved session, or an action that a reader supplied."""

import msgspec
from msgspec.structs import replace

from toolrows import secrets
from toolrows.history.masking import masked as masked_history
from toolrows.model.actions import Action, Changes
from toolrows.model.calls import Message
from toolrows.model.history import DeferredHistory
from toolrows.model.session import Item, Row, Session
from toolrows.rows import masking


def masked_action(action: Action) -> tuple[Action, int]:
    if isinstance(action.content, Changes):
        changes, in_diffs = masking.changes(action.content)
        rest, count = masked_action(replace(action, content=None))
        return replace(rest, content=changes), count + in_diffs
    data, count = secrets.mask_value(msgspec.json.decode(msgspec.json.encode(action)))
    return (msgspec.convert(data, Action) if count else action), count


def masked_session(session: Session) -> Session:
    """It may have been saved unmasked, or by a release that knew fewer secrets."""
    counts: list[int] = []
    turns = tuple(replace(turn, items=_items(turn.items, counts)) for turn in session.turns)
    return replace(
        session,
        turns=turns,
        id=_text(session.id),
        title=_text(session.title),
        workspace=session.workspace and _text(session.workspace),
        warnings=tuple(map(_text, session.warnings)),
        masked=session.masked + sum(counts),
        history=DeferredHistory(lambda: masked_history(session.history.get(), _text)),
    )


def _items(items: tuple[Item, ...], counts: list[int]) -> tuple[Item, ...]:
    masked: list[Item] = []
    for item in items:
        if isinstance(item, Message):
            message, count = masking.message(item)
            masked.append(message)
            counts.append(count)
        else:
            masked.append(_row(item, counts))
    return tuple(masked)


def _row(row: Row, counts: list[int]) -> Row:
    call, in_call = masking.call(row.call)
    action, in_action = masked_action(row.action)
    counts.append(max(in_call, in_action))  # the action repeats the call
    return replace(
        row,
        call=call,
        action=action,
        title_parts=tuple((role, _text(text)) for role, text in row.title_parts),
        server=row.server and _text(row.server),
        files=action.content.files if isinstance(action.content, Changes) else (),
        path=row.path and _text(row.path),
        items=_items(row.items, counts),
    )


def _text(text: str) -> str:
    return secrets.mask(text)[0]
