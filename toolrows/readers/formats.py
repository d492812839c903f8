"""Recognises a format by the shape of a record. A reader is imported only once it is chosen."""

from collections.abc import Callable
from importlib import import_module

from toolrows.data.values import obj, objects, string
from toolrows.model.calls import Json
from toolrows.reading.reader import Reader


def _first(record: Json, key: str) -> Json:
    return obj(value[0]) if type(value := record.get(key)) is list and value else {}


def _claude(record: Json, kind: str) -> bool:
    if kind in ("user", "assistant") and "message" in record:
        return True
    named = "sessionId" in record or "leafUuid" in record or ("session_id" in record and "subtype" in record)
    return bool(kind) and (named or kind.startswith("file-history"))


def _codex(record: Json, kind: str) -> bool:
    enveloped = kind in ("session_meta", "response_item", "event_msg", "turn_context") and "payload" in record
    return enveloped or (not kind and record.keys() >= {"id", "timestamp", "instructions"})


def _codex_stream(record: Json, kind: str) -> bool:
    return kind in ("thread.started", "turn.started") or (kind.startswith("item.") and "item" in record)


def _pi(record: Json, kind: str) -> bool:
    if kind in ("message", "message_end"):
        return "role" in obj(record.get("message"))
    return (kind == "session" and "cwd" in record) or kind in ("agent_start", "model_change", "thinking_level_change")


def _opencode(record: Json, kind: str) -> bool:
    message = _first(record, "messages") or _first(record, "data")
    return (
        ("info" in record and ("messages" in record or "parts" in record))
        or ("parts" in message and "info" in message)
        or "created" in obj(message.get("time"))
        or ("." in kind and ("properties" in record or type(record.get("data")) is dict))
        or "properties" in obj(record.get("payload"))
        or ("sessionID" in record and ("part" in record or kind == "error"))
    )


def _omnigent(record: Json, kind: str) -> bool:
    item = _first(record, "data") or _first(record, "messages") or record
    return record.get("record_type") in ("session_meta", "item") or item.keys() >= {"response_id", "type", "created_at"}


def _api(record: Json, kind: str) -> bool:
    items = [
        record,
        *(item for key in ("messages", "input", "steps", "output") for item in objects(record.get(key))[:3]),
    ]
    return (
        kind.startswith(("response.", "interaction.", "step.", "message_", "content_block_"))
        or "event_type" in record
        or type(record.get("choices")) is list
        or (record.keys() <= {"error", "type", "request_id"} and "message" in obj(record.get("error")))
        or ("model" in record and type(record.get("input")) is str)
        or any(item.get("role") in ("user", "assistant", "tool", "system", "developer") for item in items)
        or any(
            string(item.get("type")).endswith(("_call", "_call_output", "user_input", "model_output")) for item in items
        )
    )


_FORMATS: tuple[tuple[Callable[[Json, str], bool], str], ...] = (
    (lambda record, _: record.get("format") == "toolrows.session", "export.ExportReader"),
    (_omnigent, "omnigent.OmnigentReader"),
    (_codex, "codex.rollout.RolloutReader"),
    (_codex_stream, "codex.stream.StreamReader"),
    (_claude, "claude.reader.ClaudeReader"),
    (_pi, "pi.PiReader"),
    (_opencode, "opencode.reader.OpenCodeReader"),
    (_api, "apis.reader.ApiReader"),
)


def reader_for(record: Json) -> type[Reader] | None:
    kind = string(record.get("type"))
    for recognises, home in _FORMATS:
        if recognises(record, kind):
            module, _, name = home.rpartition(".")
            reader: type[Reader] = getattr(import_module(f"toolrows.readers.{module}"), name)
            return reader
    return None
