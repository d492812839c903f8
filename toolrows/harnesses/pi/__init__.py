"""Pi: session files, whose entries form a tree, and `pi --mode json`."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from toolrows.data.values import dig, number, obj, objects, parsed, string
from toolrows.harnesses.harness import Format, Harness, deferred, folder_setting
from toolrows.model.calls import Json

_OWN_KEYS = {"session": {"cwd"}, "model_change": {"modelId"}, "thinking_level_change": {"thinkingLevel"}}


def _is_record(record: Json) -> bool:
    kind = string(record.get("type"))
    if kind in ("message", "message_end"):
        return _is_own_message(obj(record.get("message")))
    if kind == "agent_start":
        return len(record) == 1
    return kind in _OWN_KEYS and record.keys() >= _OWN_KEYS[kind]


def _is_own_message(message: Json) -> bool:
    """Other agents also store a message with a role in an entry of this type."""
    if message.get("role") in ("toolResult", "bashExecution"):
        return True
    if "role" in message and ("stopReason" in message or number(message.get("timestamp"))):
        return True
    return any(block.get("type") == "toolCall" for block in objects(message.get("content")))


def _places() -> list[Path]:
    home = folder_setting("PI_CODING_AGENT_DIR", Path.home() / ".pi" / "agent")
    places = [folder_setting("PI_CODING_AGENT_SESSION_DIR", home / "sessions")]
    # Pi's settings, the user's or a project's, can move new sessions elsewhere.
    for settings in (home / "settings.json", Path(".pi/settings.json")):
        with suppress(OSError, ValueError, RuntimeError):
            if folder := string(dig(parsed(settings.read_text(encoding="utf-8-sig")), "sessionDir")):
                places.append(Path(folder).expanduser().absolute())
    return places


def _title_offsets(data: bytes) -> Iterable[int]:
    from toolrows.reading.files import offsets

    return offsets(data, b'"session_info')  # in a stream it is `session_info_changed`


HARNESS = Harness(
    name="pi",
    label="Pi",
    formats=(Format(recognises=_is_record, reader=deferred("pi.reader", "PiReader")),),
    tools=deferred("pi.tools", "TABLE"),
    stream_command='pi --mode json "fix it"',
    resume_command="pi --session",
    places=_places,
    title_offsets=_title_offsets,
)
