"""Pi: session files, whose entries form a tree, and `pi --mode json`."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from toolrows.data.values import dig, obj, parsed, string
from toolrows.harnesses.harness import Format, Harness, deferred, folder_setting
from toolrows.model.calls import Json


def _is_record(record: Json) -> bool:
    kind = string(record.get("type"))
    if kind in ("message", "message_end"):
        return "role" in obj(record.get("message"))
    return (kind == "session" and "cwd" in record) or kind in ("agent_start", "model_change", "thinking_level_change")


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
    places=_places,
    title_offsets=_title_offsets,
)
