"""Turns an export back into the session that was saved. No rule is applied to it again."""

import re
from typing import Any, Literal

import msgspec
from msgspec import convert
from msgspec.structs import replace

from toolrows.data import content
from toolrows.data.values import integer, obj, objects, string
from toolrows.errors import Error
from toolrows.files.replay import Replay
from toolrows.harnesses import registry
from toolrows.model.actions import Action, Edits
from toolrows.model.calls import Call, Image, Json, Message, MessageKind
from toolrows.model.changes import Counts
from toolrows.model.deferred import ready
from toolrows.model.findings import Findings
from toolrows.model.history import History
from toolrows.model.identity import Identity
from toolrows.model.session import Item, Row, Session, Turn
from toolrows.reading.reader import Reader
from toolrows.saved import fields, older, version1
from toolrows.saved.fields import VERSION
from toolrows.verdict.reviewer import REVIEWER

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
            session = _session(record if version == VERSION else version1.upgraded(record, _call), transcript.identity)
            if "findings" in record:
                session = replace(session, findings=ready(convert(record["findings"], tuple[Findings, ...])))
            else:
                session = older.completed(session)
            if "history" in record:
                session = replace(session, history=ready(_history(record["history"])))
        except (msgspec.ValidationError, LookupError, TypeError) as problem:
            raise Error(f"is a JSON export that is damaged ({problem})") from None
        transcript.finished = session
        transcript.id = session.id
        transcript.harness = session.harness
        transcript.title = session.title
        transcript.workspace = session.workspace


def _session(saved: Json, identity: Identity) -> Session:
    harness = string(saved.get("harness"))
    return fields.restored(
        Session,
        {name: value for name, value in saved.items() if name not in fields.SESSION_APART},
        turns=tuple(_turn(turn, harness, identity) for turn in objects(saved.get("turns"))),
        reviewer=REVIEWER,
        harness_label=registry.label(harness),
        left_out=_left_out(saved),
    )


def _history(saved: object) -> History:
    history = convert(saved, History)
    for file in history.files:  # so that damage is found now, and not by whoever asks for the net change
        if not file.steps:
            raise KeyError("history")
        replay = Replay(file)
        for step in file.steps:
            replay.apply(step)
    return history


def _turn(saved: Json, harness: str, identity: Identity) -> Turn:
    items = _items(saved, harness, turn=convert(saved["number"], int), parent=None, identity=identity)
    return fields.restored(Turn, saved, items=items)


def _items(holder: Json, harness: str, **place: Any) -> tuple[Item, ...]:
    """`place` has the fields of an entry that follow from where it stands."""
    items: list[Item] = []
    for saved in objects(holder.get("items")):
        if not _KEY.fullmatch(saved["key"]):
            raise KeyError("key")
        if saved["type"] == "call":
            items.append(_row(saved, replace(_call(saved, harness), **place)))
        else:
            kind = convert(saved["type"], MessageKind)
            items.append(fields.restored(Message, saved, kind=kind, images=_images(saved), **place))
    return tuple(items)


def _call(saved: Json, harness: str) -> Call:
    recorded = {name: value for name, value in obj(saved.get("recorded")).items() if name != "evidence"}
    found = {"harness": harness, "output": saved.get("output"), "state": saved["outcome"]} | recorded
    found |= {name: saved[name] for name in fields.CALL_ON_TOP if name in saved}
    if "output" in recorded:
        found["full_output"] = saved.get("output")
    return fields.restored(Call, found, images=_images(saved))


def _row(saved: Json, call: Call) -> Row:
    action = convert(saved["action"], Action)
    action.content = convert(saved.get("changes"), Edits | None) or action.content
    counts = convert(saved.get("counts"), dict[str, int] | None)
    return fields.restored(
        Row,
        saved,
        call=call,
        action=action,
        counts=Counts(counts["added"], counts["removed"]) if counts else None,
        items=_items(saved, call.harness, turn=call.turn, parent=call.key, identity=call.identity),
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
