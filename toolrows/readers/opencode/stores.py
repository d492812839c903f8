"""OpenCode's stores of many sessions: a SQLite database, or a folder of JSON files. Both give export-like records."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolrows.data.values import decode, dig, number, obj
from toolrows.errors import Error
from toolrows.model.calls import Json
from toolrows.reading import files

if TYPE_CHECKING:
    import sqlite3

# The database also holds credentials. SQLite is told to refuse every table but these.
_TABLES = ("session", "message", "part", "session_v2", "session_message", "session_part")
_DAMAGED: Json = {"type": "damaged row"}


def last_change(info: Json) -> float:
    """When a session last changed, in epoch milliseconds."""
    return number(dig(info, "time", "updated")) or 0


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path

    def sessions(self) -> list[Json]:
        """Each session's info, with `id`, `parentID`, `directory`, `title`, `time.updated` and `empty`."""
        raise NotImplementedError

    def records(self, session: str) -> Iterator[Json]:
        """The session's info, then the messages that are new or changed since it was last asked for."""
        raise NotImplementedError

    def texts(self, session: str) -> Iterator[bytes]:
        """The stored JSON of a session's messages, undecoded."""
        raise NotImplementedError

    def changed(self) -> bool:
        return True

    def choose(self, wanted: str | None) -> str:
        """The session with this id or prefix; without one, the newest."""
        sessions = sorted(self.sessions(), key=last_change, reverse=True)
        if wanted is None:
            found = [info["id"] for info in sessions if not info.get("parentID") and not info["empty"]][:1]
        else:
            found = [info["id"] for info in sessions if info["id"].startswith(wanted)]
        if wanted in found or len(found) == 1:
            return str(wanted if wanted in found else found[0])
        if found:
            raise Error(f"has several sessions that start with {wanted!r}: {', '.join(found[:10])}")
        raise Error(f"has no session {wanted!r}" if wanted else "holds no sessions")


def open_store(path: Path) -> Store | None:
    if path.is_dir():
        root = next(
            (f for f in (path, path / "storage") if (f / "session").is_dir() and (f / "message").is_dir()), None
        )
        if (path / "opencode.db").is_file():
            return Database(path / "opencode.db")
        return Folder(root) if root else None
    if not path.is_file():  # a pipe can be read only once
        return None
    with path.open("rb") as file:
        return Database(path) if file.read(16) == b"SQLite format 3\0" else None


def _decoded(data: Any, **ids: Any) -> Json:
    try:
        return obj(decode(data or "{}")) | ids
    except (ValueError, TypeError, RecursionError):
        return _DAMAGED | ids


class Database(Store):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._log = path.with_name(path.name + "-wal")
        self._signature: object = None
        self._marks: dict[tuple[str, str], tuple[int, int]] = {}  # the newest row read, by session and table

    def changed(self) -> bool:
        before = self._signature
        self._signature = [(s.st_size, s.st_mtime_ns) for p in (self.path, self._log) if p.exists() for s in [p.stat()]]
        return before != self._signature

    @contextmanager
    def _connection(self) -> Iterator[tuple["sqlite3.Connection", set[str]]]:
        import sqlite3

        def authorise(action: int, table: str | None, *_: object) -> int:
            refused = action == sqlite3.SQLITE_READ and table not in (*_TABLES, "sqlite_master")
            return sqlite3.SQLITE_DENY if refused else sqlite3.SQLITE_OK

        with self.path.open("rb") as file:
            # With no log beside it nothing has it open, and an ordinary reader would create one.
            at_rest = file.read(19)[18:] == b"\x02" and not self._log.exists()
        address = f"{self.path.absolute().as_uri()}?mode=ro{'&immutable=1' if at_rest else ''}"
        try:
            with closing(sqlite3.connect(address, uri=True, timeout=2)) as db:
                db.set_authorizer(authorise)
                db.text_factory = lambda data: data.decode(errors="replace")
                db.execute("begin")  # one consistent view, while OpenCode goes on writing
                tables = {name for (name,) in db.execute("select name from sqlite_master where type = 'table'")}
                if "session_v2" not in tables and not tables >= {"session", "message", "part"}:
                    raise Error("is a SQLite database, but not OpenCode's")
                yield db, tables
        except sqlite3.Error as error:
            locked = "locked" in str(error)
            raise Error(
                "is locked by another program" if locked else f"cannot be read as a database: {error}"
            ) from None

    def sessions(self) -> list[Json]:
        with self._connection() as (db, tables):
            queries = [
                f"select 1 from {name} where session_id = ? limit 1" for name in tables & {"message", "session_message"}
            ]
            return [
                info | {"empty": not any(db.execute(query, [key]).fetchone() for query in queries)}
                for key, info in self._infos(db, tables).items()
            ]

    def _infos(self, db: "sqlite3.Connection", tables: set[str], only: str | None = None) -> dict[str, Json]:
        infos = {}
        for table in (name for name in ("session", "session_v2") if name in tables):  # an upgrade's copy wins
            query = f"select id, parent_id, directory, title, time_updated, {'revert' if only else 'null'} from {table}"
            for key, parent, directory, title, updated, revert in db.execute(
                query + " where id = ?" * bool(only), [only] * bool(only)
            ):
                infos[key] = {"id": key, "parentID": parent, "directory": directory, "title": title, "table": table}
                infos[key] |= {"time": {"updated": updated}, "revert": _decoded(revert)}
        return infos

    def records(self, session: str) -> Iterator[Json]:
        with self._connection() as (db, tables):
            info = self._infos(db, tables, session).get(session)
            if info is None:
                return
            yield {"info": info, "messages": []}
            if info["table"] == "session":
                yield from self._messages(db, session)
            if "session_message" in tables:
                yield from self._messages_v2(db, session, "session_part" in tables)

    def texts(self, session: str) -> Iterator[bytes]:
        with self._connection() as (db, tables):
            for table in tables & {"part", "session_message", "session_part"}:
                for (data,) in db.execute(f"select cast(data as blob) from {table} where session_id = ?", [session]):
                    yield data or b""

    def _new(self, db: "sqlite3.Connection", table: str, column: str, session: str) -> set[str]:
        """The messages that have a row in this table which changed since the last look."""
        updated, row = self._marks.get((session, table), (-1, -1))
        query = f"select {column}, time_updated, rowid from {table} where session_id = ?"
        found = db.execute(query + " and (time_updated >= ? or rowid > ?)", [session, updated, row]).fetchall()
        self._marks[session, table] = max([updated, *(r[1] or 0 for r in found)]), max([row, *(r[2] for r in found)])
        return {key for key, _, _ in found}

    def _messages(self, db: "sqlite3.Connection", session: str) -> Iterator[Json]:
        wanted = self._new(db, "message", "id", session) | self._new(db, "part", "message_id", session)
        # Ids wrap around, so they only break ties.
        for (key,) in db.execute("select id from message where session_id = ? order by time_created, id", [session]):
            if key in wanted:
                (data,) = db.execute("select data from message where id = ?", [key]).fetchone()
                parts = db.execute("select id, data from part where message_id = ? order by id", [key])
                yield {
                    "info": _decoded(data, id=key, sessionID=session),
                    "parts": [_decoded(d, id=i) for i, d in parts],
                }

    def _messages_v2(self, db: "sqlite3.Connection", session: str, has_parts: bool) -> Iterator[Json]:
        wanted = self._new(db, "session_message", "id", session)
        wanted |= self._new(db, "session_part", "message_id", session) if has_parts else set()
        for (key,) in db.execute("select id from session_message where session_id = ? order by seq", [session]):
            if key in wanted:
                kind, data = db.execute("select type, data from session_message where id = ?", [key]).fetchone()
                message = {"time": {}, "type": kind} | _decoded(data, id=key, sessionID=session)
                query = "select type, data from session_part where session_id = ? and message_id = ? order by ordinal"
                parts = [{"type": t} | _decoded(d) for t, d in db.execute(query, [session, key])] if has_parts else []
                yield message | ({"content": parts} if parts else {})


class Folder(Store):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._stamps: dict[Path, object] = {}

    def _files(self, *names: str) -> list[Path]:
        folder = self.path.joinpath(*names)
        if any(os.path.basename(name) != name for name in names) or not folder.is_dir():
            return []
        return sorted(path for path in folder.glob("*.json") if files.inside(self.path, path))

    def sessions(self) -> list[Json]:
        projects = [folder.name for folder in (self.path / "session").iterdir()]
        return [
            _decoded(path.read_bytes(), id=path.stem, empty=not (self.path / "message" / path.stem).is_dir())
            for name in projects
            for path in self._files("session", name)
        ]

    def texts(self, session: str) -> Iterator[bytes]:
        for message in self._files("message", session):
            yield from (path.read_bytes() for path in self._files("part", message.stem))

    def records(self, session: str) -> Iterator[Json]:
        if not session.replace("_", "").isalnum():
            return
        for path in self.path.glob(f"session/*/{session}.json"):
            yield {"info": _decoded(path.read_bytes(), id=session), "messages": []}
        messages = []
        # A deleted message leaves its parts behind, so parts are reached only through a message.
        for path in self._files("message", session):
            parts = self._files("part", path.stem)
            stamp = [(status.st_mtime_ns, status.st_size) for status in map(os.stat, (path, *parts))]
            if self._stamps.get(path) != stamp:
                self._stamps[path] = stamp
                messages.append((_decoded(path.read_bytes(), id=path.stem, sessionID=session), parts))
        for info, parts in sorted(messages, key=lambda pair: number(dig(pair[0], "time", "created")) or 0):
            yield {"info": info, "parts": [_decoded(path.read_bytes(), id=path.stem) for path in parts]}
