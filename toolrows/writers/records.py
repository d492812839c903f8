"""JSON: one record per call, or a whole session. docs/session.schema.json describes the latter."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from toolrows.model.actions import Edits
from toolrows.model.calls import Json, Message
from toolrows.model.session import Item, Row, Session, Turn
from toolrows.saved.signature import FORMAT, VERSION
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
        "id": session.id,
        "harness": session.harness,
        "title": session.title,
        "workspace": session.workspace,
        "warnings": session.warnings,
        "masked": session.masked,
        "filtered": session.filtered,
        "partial": session.left_out == "calls",
        "cost_usd": session.cost_usd,
        "turns": [_turn(turn, session.harness) for turn in session.turns],
        "history": session.history.get(),
    }
    return visible_json(msgspec.json.format(_encoder.encode(whole), indent=1)) + b"\n"


def _turn(turn: Turn, harness: str) -> Json:
    usage = turn.usage
    return {
        "number": turn.number,
        "state": turn.state,
        "duration_ms": turn.duration_ms,
        "model": turn.model,
        "usage": usage and usage._asdict(),
        "models": turn.models,
        "items": _items(turn.items, harness),
    }


def _items(items: tuple[Item, ...], harness: str) -> list[Json]:
    return [_row(item, harness) if isinstance(item, Row) else _message(item) for item in items]


def _message(message: Message) -> Json:
    return {
        "type": message.kind,
        "key": message.key,
        "text": message.text,
        "detail": message.detail,
        "at": message.at,
        "rewound": message.rewound,
        "images": message.images,
    }


def _row(row: Row, harness: str) -> Json:
    call = row.call
    action = row.action
    changes = None
    if isinstance(action.content, Edits):
        changes = {"files": action.content.files, "confirmed": action.content.confirmed}
        action = replace(action, content=None)
    recorded = {"server": call.server, "name": call.name, "cwd": call.cwd, "is_error": call.is_error}
    if call.full_output:
        recorded["output"] = call.output
    if call.harness != harness:
        recorded["harness"] = call.harness
    return {
        "type": "call",
        "key": row.key,
        **row.to_dict(),
        "at": call.at,  # in milliseconds, like every time in the export
        "ended": call.ended,
        "by_user": call.by_user,
        "images": call.images,
        "notes": call.notes,
        "recorded": recorded,
        "title_parts": row.title_parts,
        "path": row.path,
        "origin": row.origin,
        "action": action,
        "changes": changes,
        "items": _items(row.items, call.harness),
    }
