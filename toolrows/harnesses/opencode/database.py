"""OpenCode's SQLite database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from toolrows.errors import Error
from toolrows.harnesses.opencode.stores import OpenCodeStore, decoded, stored_session
from toolrows.model.calls import Json
from toolrows.reading.stores import StoredSession

# The database also holds credentials. SQLite is told to refuse every table but these.
_TABLES = ("session", "message", "part", "session_v2", "session_message", "session_part")


class Database(OpenCodeStore):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._log = path.with_name(path.name + "-wal")
        self._signature: object = None
        self._marks: dict[tuple[str, str], tuple[int, int]] = {}  # the newest row read, by session and table

    def new_records(self, session: str) -> Iterator[Json]:
        if self._has_changed():
            yield from super().new_records(session)

    def _has_changed(self) -> bool:
        before = self._signature
        self._signature = [(s.st_size, s.st_mtime_ns) for p in (self.path, self._log) if p.exists() for s in [p.stat()]]
        return before != self._signature

    @contextmanager
    def _connection(self) -> Iterator[tuple[sqlite3.Connection, set[str]]]:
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

    def sessions(self) -> list[StoredSession]:
        with self._connection() as (db, tables):
            queries = [
                f"select 1 from {name} where session_id = ? limit 1" for name in tables & {"message", "session_message"}
            ]
            return [
                stored_session(info, empty=not any(db.execute(query, [key]).fetchone() for query in queries))
                for key, info in self._infos(db, tables).items()
            ]

    def _infos(self, db: sqlite3.Connection, tables: set[str], only: str | None = None) -> dict[str, Json]:
        infos = {}
        for table in (name for name in ("session", "session_v2") if name in tables):  # an upgrade's copy wins
            query = f"select id, parent_id, directory, title, time_updated, {'revert' if only else 'null'} from {table}"
            for key, parent, directory, title, updated, revert in db.execute(
                query + " where id = ?" * bool(only), [only] * bool(only)
            ):
                infos[key] = {"id": key, "parentID": parent, "directory": directory, "title": title, "table": table}
                infos[key] |= {"time": {"updated": updated}, "revert": decoded(revert)}
        return infos

    def _records(self, session: str) -> Iterator[Json]:
        with self._connection() as (db, tables):
            info = self._infos(db, tables, session).get(session)
            if info is None:
                return
            yield {"info": info, "messages": []}
            if info["table"] == "session":
                yield from self._messages(db, session)
            if "session_message" in tables:
                yield from self._messages_v2(db, session, "session_part" in tables)

    def raw(self, session: str) -> Iterator[bytes]:
        with self._connection() as (db, tables):
            for table in tables & {"part", "session_message", "session_part"}:
                for (data,) in db.execute(f"select cast(data as blob) from {table} where session_id = ?", [session]):
                    yield data or b""

    def _new(self, db: sqlite3.Connection, table: str, column: str, session: str) -> set[str]:
        """The messages that have a row in this table which changed since the last look."""
        updated, row = self._marks.get((session, table), (-1, -1))
        query = f"select {column}, time_updated, rowid from {table} where session_id = ?"
        found = db.execute(query + " and (time_updated >= ? or rowid > ?)", [session, updated, row]).fetchall()
        self._marks[session, table] = max([updated, *(r[1] or 0 for r in found)]), max([row, *(r[2] for r in found)])
        return {key for key, _, _ in found}

    def _messages(self, db: sqlite3.Connection, session: str) -> Iterator[Json]:
        wanted = self._new(db, "message", "id", session) | self._new(db, "part", "message_id", session)
        # Ids wrap around, so they only break ties.
        for (key,) in db.execute("select id from message where session_id = ? order by time_created, id", [session]):
            if key in wanted:
                (data,) = db.execute("select data from message where id = ?", [key]).fetchone()
                parts = db.execute("select id, data from part where message_id = ? order by id", [key])
                yield {
                    "info": decoded(data, id=key, sessionID=session),
                    "parts": [decoded(d, id=i) for i, d in parts],
                }

    def _messages_v2(self, db: sqlite3.Connection, session: str, has_parts: bool) -> Iterator[Json]:
        wanted = self._new(db, "session_message", "id", session)
        wanted |= self._new(db, "session_part", "message_id", session) if has_parts else set()
        for (key,) in db.execute("select id from session_message where session_id = ? order by seq", [session]):
            if key in wanted:
                kind, data = db.execute("select type, data from session_message where id = ?", [key]).fetchone()
                message = {"time": {}, "type": kind} | decoded(data, id=key, sessionID=session)
                query = "select type, data from session_part where session_id = ? and message_id = ? order by ordinal"
                parts = [{"type": t} | decoded(d) for t, d in db.execute(query, [session, key])] if has_parts else []
                yield message | ({"content": parts} if parts else {})
