"""OpenCode: exports, stores, REST snapshots, `opencode run --format json` and server events."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from toolrows.data.values import first_object, obj, string
from toolrows.harnesses.harness import Format, Harness, Tell, deferred, folder_setting
from toolrows.model.calls import Json

if TYPE_CHECKING:
    from toolrows.reading.sources import Source
    from toolrows.reading.stores import Store

_SQLITE = b"SQLite format 3\0"


def _is_event(event: Json) -> bool:
    """Many programs' events have a dotted type. OpenCode's greet a client, or spell a session's id in their own way."""
    kind = string(event.get("type"))
    fields = obj(event.get("properties") or event.get("data"))
    if kind in ("server.connected", "server.heartbeat"):
        return True
    if kind.startswith("session.") and "info" in fields:
        return True
    return "." in kind and any(
        "sessionID" in obj(holder) for holder in (fields, fields.get("info"), fields.get("part"))
    )


def _is_record(record: Json) -> bool:
    kind = string(record.get("type"))
    message = first_object(record.get("messages")) or first_object(record.get("data"))
    return (
        ("id" in obj(record.get("info")) and ("messages" in record or "parts" in record))
        or ("parts" in message and "info" in message)
        or "created" in obj(message.get("time"))
        or _is_event(obj(record.get("payload")) or record)
        or ("sessionID" in record and ("part" in record or kind == "error"))
    )


def _places() -> list[Path]:
    home = folder_setting("XDG_DATA_HOME", Path.home() / ".local" / "share") / "opencode"
    if named := os.environ.get("OPENCODE_DB"):
        return [home / named, home / "storage"]
    return [home / "opencode.db", *sorted(home.glob("opencode-*.db")), home / "storage"]


def _open_store(path: Path) -> "Store | None":
    if (path / "opencode.db").is_file():
        path /= "opencode.db"
    if _is_database(path):
        from toolrows.harnesses.opencode.database import Database

        return Database(path)
    for folder in (path, path / "storage"):
        if (folder / "session").is_dir() and (folder / "message").is_dir():
            from toolrows.harnesses.opencode.json_folder import Storage

            return Storage(folder)
    return None


def _is_database(path: Path) -> bool:
    if not path.is_file():  # a pipe can be read only once
        return False
    with path.open("rb") as file:
        return file.read(len(_SQLITE)) == _SQLITE


def _attach(url: str, session: str | None, tell: Tell) -> "Source":
    from toolrows.harnesses.opencode.server import Attached

    return Attached(url, session, tell)


HARNESS = Harness(
    name="opencode",
    label="OpenCode",
    formats=(Format(recognises=_is_record, reader=deferred("opencode.reader", "OpenCodeReader")),),
    tools=deferred("opencode.tools", "TABLE"),
    stream_command='opencode run --format json "fix it"',
    resume_command="opencode --session",
    places=_places,
    open_store=_open_store,
    attach=_attach,
)
