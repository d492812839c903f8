"""The tables of OpenCode's database: `session`, `message` and `part` in 1.x, and `session_*` in 2.x and its preview."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct

from toolrows.errors import Error
from toolrows.harnesses.opencode.stores import Listing, decoded
from toolrows.model.calls import Json

# The database also holds credentials. SQLite is told to refuse every table but these.
_READABLE = ("session", "message", "part", "session_v2", "session_message", "session_part", "sqlite_master")
_PAGE_BYTES = 512  # every size of page is a multiple of this
_LOG_MODE_OFFSET = 18
_WRITE_AHEAD = b"\x02"
_UPDATED = "coalesce(time_updated + 0, 0)"  # a number, whatever the column holds


def log_of(path: Path) -> Path:
    """SQLite keeps its log beside the real file, not beside a link to it."""
    real = path.resolve()
    return real.with_name(real.name + "-wal")


@contextmanager
def opened(path: Path, *, wait: float) -> Iterator["Tables"]:
    """One consistent view, while OpenCode goes on writing. `wait` is how many seconds a lock is waited for."""
    if path.stat().st_size % _PAGE_BYTES:  # SQLite would take the rest of the last page for zeros
        raise Error("cannot be read as a database: it ends in the middle of a page")
    # Not `as_uri`: it makes a host of the server in \\server\share, which SQLite refuses.
    address = f"file:{quote(bytes(path.resolve()))}?mode=ro"
    if _is_at_rest(path):
        address += "&immutable=1"
    try:
        # A long session is read in slices, and each may be asked for by another thread.
        with closing(sqlite3.connect(address, uri=True, timeout=wait, check_same_thread=False)) as connection:
            connection.set_authorizer(_authorise)
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.execute("begin")
            yield Tables(connection)
    except sqlite3.Error as error:
        if "locked" in str(error):
            raise Error("is locked by another program") from None
        raise Error(f"cannot be read as a database: {error}") from None


def _is_at_rest(path: Path) -> bool:
    """A database with no log beside it is not in use, and opening it in the ordinary way would create a log."""
    if log_of(path).exists():
        return False
    with path.open("rb") as file:
        file.seek(_LOG_MODE_OFFSET)
        return file.read(1) == _WRITE_AHEAD


def _authorise(action: int, table: str | None, *_: object) -> int:
    if action == sqlite3.SQLITE_READ and table not in _READABLE:
        return sqlite3.SQLITE_DENY
    return sqlite3.SQLITE_OK


class StoredMessage(Struct, frozen=True, kw_only=True):
    """A message's rows, undecoded."""

    id: str
    session: str
    kind: str | None  # 1.x has no such column
    data: str
    parts: tuple[tuple[str, str], ...]  # each with its id in 1.x, and with its type in 2.x

    def record(self) -> Json:
        """The message as an export has it."""
        info = decoded(self.data, id=self.id, sessionID=self.session)
        if self.kind is None:
            return {"info": info, "parts": [decoded(data, id=part_id) for part_id, data in self.parts]}
        message: Json = {"time": {}, "type": self.kind} | info
        if self.parts:
            message["content"] = [{"type": kind} | decoded(data) for kind, data in self.parts]
        return message


class Tables:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._query = connection.execute
        self._names = {name for (name,) in self._query("select name from sqlite_master where type = 'table'")}
        if "session_v2" not in self._names and not self._names >= {"session", "message", "part"}:
            raise Error("is a SQLite database, but not OpenCode's")

    def _present(self, *names: str) -> list[str]:
        return [name for name in names if name in self._names]

    def infos(self) -> list[Json]:
        infos = {}
        for table in self._present("session", "session_v2"):  # an upgrade's copy wins
            for row in self._query(f"select id, parent_id, directory, title, time_updated from {table}"):
                infos[row[0]] = _info(*row)
        return list(infos.values())

    def info(self, session: str) -> Json | None:
        """With the point that an undo went back to."""
        for table in self._present("session_v2", "session"):
            query = f"select revert, id, parent_id, directory, title, time_updated from {table} where id = ?"
            for revert, *row in self._query(query, [session]):
                return _info(*row) | {"revert": decoded(revert)}
        return None

    def is_empty(self, session: str) -> bool:
        return not any(self._has(table, "session_id", session) for table in self._present("message", "session_message"))

    def raw(self, session: str) -> Iterator[bytes]:
        for table in self._present("part", "session_message", "session_part"):
            for (data,) in self._query(f"select cast(data as blob) from {table} where session_id = ?", [session]):
                yield data or b""

    def listing(self, session: str) -> Listing:
        listing: Listing = {}
        if self._has("session", "id", session) and not self._has("session_v2", "id", session):
            # Ids wrap around, so they only break ties.
            self._list_messages(listing, session, table="message", order="time_created, id")
            self._list_parts(listing, session, table="part", key="id")
        if "session_message" in self._names:
            self._list_messages(listing, session, table="session_message", order="seq")
        if "session_part" in self._names:
            self._list_parts(listing, session, table="session_part", key="ordinal")
        return listing

    def message(self, session: str, message_id: str) -> StoredMessage:
        if self._has("session_message", "id", message_id):
            kind, data = self._query("select type, data from session_message where id = ?", [message_id]).fetchone()
            parts = self._parts(message_id, table="session_part", label="type", order="ordinal")
        else:
            kind, data = self._query("select null, data from message where id = ?", [message_id]).fetchone()
            parts = self._parts(message_id, table="part", label="id", order="id")
        return StoredMessage(id=message_id, session=session, kind=kind, data=data, parts=parts)

    def _has(self, table: str, column: str, value: str) -> bool:
        if table not in self._names:
            return False
        return self._query(f"select 1 from {table} where {column} = ? limit 1", [value]).fetchone() is not None

    def _list_messages(self, listing: Listing, session: str, *, table: str, order: str) -> None:
        query = f"select id, {_UPDATED} from {table} where session_id = ? order by {order}"
        for message_id, updated in self._query(query, [session]):
            listing[message_id] = {message_id: updated}

    def _list_parts(self, listing: Listing, session: str, *, table: str, key: str) -> None:
        query = f"select message_id, {key}, {_UPDATED} from {table} where session_id = ? order by {key}"
        for message_id, part_id, updated in self._query(query, [session]):
            if message_id in listing:
                listing[message_id][part_id] = updated

    def _parts(self, message_id: str, *, table: str, label: str, order: str) -> tuple[tuple[str, str], ...]:
        if table not in self._names:
            return ()
        query = f"select {label}, data from {table} where message_id = ? order by {order}"
        return tuple(self._query(query, [message_id]))


def _info(session: str, parent: str | None, directory: str, title: str, updated: int) -> Json:
    return {"id": session, "parentID": parent, "directory": directory, "title": title, "time": {"updated": updated}}
