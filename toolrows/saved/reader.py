"""Turns an export back into the session that was saved. No rule is applied to it again."""

import re
from typing import Literal

import msgspec
from msgspec import convert
from msgspec.structs import replace

from toolrows.data import content
from toolrows.data.values import integer, number, obj, objects, string
from toolrows.errors import Error
from toolrows.model.actions import Action, Edits
from toolrows.model.calls import Call, Image, Json, Message, MessageKind, Outcome
from toolrows.model.changes import Counts
from toolrows.model.session import Item, Row, Session, TitlePart, Turn, TurnState
from toolrows.model.usage import Tokens
from toolrows.reading.reader import Reader
from toolrows.saved import history, version1
from toolrows.saved.signature import VERSION

_KEY = re.compile(r"[\w-]{1,100}", re.ASCII)


class SavedReader(Reader):
    harness = ""

    def read(self, record: Json) -> None:
        transcript = self.transcript
        version = integer(record.get("version")) or 0
        if version > VERSION:
            raise Error(f"is version {version} of the JSON export, which needs a newer toolrows")
        if transcript.finished:
            raise Error("holds more than one JSON export")
        try:
            session = _session(record if version == VERSION else version1.upgraded(record, _call))
            session = replace(session, history=history.of(session, record.get("history")))
        except (msgspec.ValidationError, KeyError, TypeError) as problem:
            raise Error(f"is a JSON export that is damaged ({problem})") from None
        transcript.finished = session
        transcript.id = session.id
        transcript.harness = session.harness
        transcript.title = session.title
        transcript.workspace = session.workspace


def _session(saved: Json) -> Session:
    harness = string(saved.get("harness"))
    return Session(
        turns=tuple(_turn(turn, harness) for turn in objects(saved.get("turns"))),
        id=string(saved.get("id")),
        harness=harness,
        title=string(saved.get("title")),
        workspace=string(saved.get("workspace")) or None,
        warnings=convert(saved.get("warnings", ()), tuple[str, ...]),
        masked=integer(saved.get("masked")) or 0,
        left_out=_left_out(saved),
        cost_usd=number(saved.get("cost_usd")),
    )


def _turn(saved: Json, harness: str) -> Turn:
    turn = convert(saved["number"], int)
    return Turn(
        number=turn,
        items=_items(saved, harness, turn, parent=None),
        state=convert(saved["state"], TurnState),
        duration_ms=integer(saved.get("duration_ms")),
        model=string(saved.get("model")) or None,
        models=convert(saved["models"], dict[str, Tokens]),
    )


def _items(holder: Json, harness: str, turn: int, parent: str | None) -> tuple[Item, ...]:
    items: list[Item] = []
    for saved in objects(holder.get("items")):
        if saved["type"] == "call":
            entry: Call | Message = _call(saved, harness)
        else:
            entry = _message(saved)
        if not _KEY.fullmatch(saved["key"]):
            raise KeyError("key")
        entry.key = saved["key"]
        entry.turn = turn
        entry.parent = parent
        entry.at = number(saved.get("at"))
        entry.rewound = saved.get("rewound") is True
        entry.images = _images(saved)
        items.append(_row(saved, entry) if isinstance(entry, Call) else entry)
    return tuple(items)


def _message(saved: Json) -> Message:
    return Message(convert(saved["type"], MessageKind), string(saved.get("text")), string(saved.get("detail")))


def _call(saved: Json, harness: str) -> Call:
    recorded = obj(saved.get("recorded"))
    fullest = convert(saved.get("output"), str | None)
    return Call(
        id=string(saved.get("id")),
        tool=string(saved.get("tool")),
        arguments=saved.get("arguments"),
        harness=string(recorded.get("harness", harness)),
        server=string(recorded.get("server")) or None,
        name=string(recorded.get("name")) or None,
        cwd=string(recorded.get("cwd")) or None,
        output=convert(recorded.get("output", fullest), str | None),
        full_output=fullest if "output" in recorded else None,
        is_error=convert(recorded.get("is_error"), bool | None),
        state=convert(saved["outcome"], Outcome),
        ended=number(saved.get("ended")),
        by_user=saved.get("by_user") is True,
        notes=convert(saved.get("notes", ()), tuple[str, ...]),
    )


def _row(saved: Json, call: Call) -> Row:
    action = convert(saved["action"], Action)
    changes = convert(saved.get("changes"), Edits | None)
    counts = convert(saved.get("counts"), dict[str, int] | None)
    action.content = changes or action.content
    return Row(
        call=call,
        action=action,
        title_parts=convert(saved["title_parts"], tuple[TitlePart, ...]),
        server=string(saved.get("server")) or None,
        outcome=convert(saved["outcome"], Outcome),
        exit_code=integer(saved.get("exit_code")),
        duration_ms=integer(saved.get("duration_ms")),
        counts=Counts(counts["added"], counts["removed"]) if counts else None,
        files=changes.files if changes else (),
        path=string(saved.get("path")) or None,
        parent_id=string(saved.get("parent_id")) or None,
        items=_items(saved, call.harness, call.turn, parent=call.key),
        number=convert(saved["number"], int),
        origin=string(saved.get("origin")) or None,
    )


def _images(saved: Json) -> tuple[Image, ...]:
    found = [
        content.image(string(one.get("media_type")), string(one.get("data"))) for one in objects(saved.get("images"))
    ]
    return tuple(filter(None, found))


def _left_out(saved: Json) -> Literal["turns", "calls"] | None:
    if saved.get("partial") is True:
        return "calls"
    if saved.get("filtered") is True:
        return "turns"
    return None
