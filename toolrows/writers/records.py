"""JSON: one record per call, or a whole session. docs/session.schema.json describes the latter."""

from collections.abc import Iterable, Iterator

import msgspec

from toolrows.model.actions import Changes
from toolrows.model.calls import Json
from toolrows.model.session import Item, Row, Session, Turn
from toolrows.text.escapes import visible_json

VERSION = 1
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
        "format": "toolrows.session",
        "version": VERSION,
        **{name: getattr(session, name) for name in ("id", "harness", "title", "workspace", "warnings", "masked")},
        "turns": [_turn(turn) for turn in session.turns],
    }
    return visible_json(msgspec.json.format(_encoder.encode(whole), indent=1)) + b"\n"


def _turn(turn: Turn) -> Json:
    facts = {name: getattr(turn, name) for name in ("number", "state", "duration_ms", "model")}
    return facts | {"usage": turn.usage and turn.usage._asdict(), "items": [_item(item) for item in turn.items]}


def _item(item: Item) -> Json:
    if not isinstance(item, Row):
        return {"type": item.kind} | {
            name: getattr(item, name) for name in ("text", "detail", "at", "rewound", "images")
        }
    call, content = item.call, item.action.content
    recorded = {name: getattr(call, name) for name in ("server", "name", "cwd", "is_error")}
    return {
        "type": "call",
        **item.to_dict(),
        **{name: getattr(call, name) for name in ("at", "ended", "by_user", "images", "notes")},
        "recorded": recorded | ({"output": call.output} if call.full_output else {}),
        "changes": content if isinstance(content, Changes) else None,
        "items": [_item(inner) for inner in item.items],
    }
