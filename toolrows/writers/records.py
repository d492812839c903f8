"""JSON: one record per call, or a whole session. docs/session.schema.json describes the latter."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from toolrows.model.actions import Edits
from toolrows.model.calls import Json, Message
from toolrows.model.session import Item, Row, Session, Turn
from toolrows.saved import fields
from toolrows.saved.fields import FORMAT, VERSION
from toolrows.text.escapes import visible_json

_BATCH = 256
_encoder = msgspec.json.Encoder()


def lines(records: Iterable[Json]) -> Iterator[bytes]:
    batch = []
    for record in records:
        batch.append(record)
        if len(batch) == _BATCH:
            yield visible_json(_encoder.encode_lines(batch))
            batch = []
    yield visible_json(_encoder.encode_lines(batch))


def document(session: Session) -> bytes:
    whole = {
        "format": FORMAT,
        "version": VERSION,
        **fields.of(session, without=fields.SESSION_APART),
        "filtered": session.filtered,
        "partial": session.left_out == "calls",
        "turns": [_turn(turn, session.harness) for turn in session.turns],
        "history": session.history.get(),
        "findings": session.findings.get(),
    }
    return visible_json(msgspec.json.format(_encoder.encode(whole), indent=1)) + b"\n"


def _turn(turn: Turn, harness: str) -> Json:
    usage = turn.usage
    return {
        **fields.of(turn, without=("items",)),
        "usage": usage and usage._asdict(),
        "items": _items(turn.items, harness),
    }


def _items(items: tuple[Item, ...], harness: str) -> list[Json]:
    return [_row(item, harness) if isinstance(item, Row) else _message(item) for item in items]


def _message(message: Message) -> Json:
    return {"type": message.kind, **fields.of(message, without=("kind", "turn", "parent", "growing", "identity"))}


def _row(row: Row, harness: str) -> Json:
    """The call record, and beside it whatever else the row and its call hold."""
    call = row.call
    recorded = fields.of(call, without=(*fields.CALL_ON_TOP, *fields.CALL_APART))
    if call.full_output:
        recorded["output"] = call.output
    if call.harness != harness:
        recorded["harness"] = call.harness
    action = row.action
    edits = None
    if isinstance(action.content, Edits):
        edits = fields.of(action.content)
        action = replace(action, content=None)
    return {
        "type": "call",
        **fields.of(row, without=("call", "items")),
        **row.to_dict(),
        **{
            name: getattr(call, name) for name in fields.CALL_ON_TOP
        },  # so `at` is in milliseconds, like every time here
        "recorded": recorded,
        "action": action,
        "changes": edits,
        "items": _items(row.items, call.harness),
    }
