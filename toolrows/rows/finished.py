"""Masks what arrives already described: a saved session, or an action that a reader supplied."""

import msgspec
from msgspec.structs import replace

from toolrows.files.masking import masked as masked_history
from toolrows.model.actions import Action, Edits
from toolrows.model.calls import Message
from toolrows.model.history import DeferredHistory
from toolrows.model.session import Item, Row, Session
from toolrows.redaction import Known, Masker
from toolrows.rows import masking


def masked_action(action: Action, masker: Masker) -> Action:
    if isinstance(action.content, Edits):
        changes = masking.changes(action.content, masker)
        return replace(masked_action(replace(action, content=None), masker), content=changes)
    count = masker.count
    data = masker.value(msgspec.json.decode(msgspec.json.encode(action)))
    if masker.count > count:
        return msgspec.convert(data, Action)
    return action


def masked_session(session: Session) -> Session:
    """It may have been saved unmasked, or by a release that knew fewer secrets."""
    known = Known()
    while True:
        masker = known.masker()
        turns = tuple(replace(turn, items=_items(turn.items, masker, known)) for turn in session.turns)
        known.note("all", masker)
        if not known.settle():  # the second time at the latest
            break
    return replace(
        session,
        turns=turns,
        id=known.mask(session.id),
        title=known.mask(session.title),
        workspace=session.workspace and known.mask(session.workspace),
        warnings=tuple(map(known.mask, session.warnings)),
        masked=session.masked + known.count,
        history=DeferredHistory(lambda: masked_history(session.history.get(), known.mask)),
    )


def _items(items: tuple[Item, ...], masker: Masker, known: Known) -> tuple[Item, ...]:
    return tuple(masking.message(i, masker) if isinstance(i, Message) else _row(i, masker, known) for i in items)


def _row(row: Row, masker: Masker, known: Known) -> Row:
    at_start = masker.count
    call = masking.call(row.call, row.action, masker)
    after_call = masker.count
    action = masked_action(row.action, masker)
    masker.count_repeat(at_start, after_call)
    return replace(
        row,
        call=call,
        action=action,
        title_parts=tuple((role, known.mask(text)) for role, text in row.title_parts),
        server=row.server and known.mask(row.server),
        files=action.content.files if isinstance(action.content, Edits) else (),
        path=row.path and known.mask(row.path),
        items=_items(row.items, masker, known),
    )
