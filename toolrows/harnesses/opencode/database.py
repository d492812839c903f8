"""OpenCode's SQLite database as a store. The SQL is in sql.py."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from toolrows import limits
from toolrows.harnesses.opencode import sql
from toolrows.harnesses.opencode.stores import Listing, OpenCodeStore, last_change, stored_session
from toolrows.model.calls import Json
from toolrows.reading import files
from toolrows.reading.pace import Pace
from toolrows.reading.stores import StoredSession

_FOLLOWING_LOCK_WAIT_SECONDS = 0.2
_SETTLING_SECONDS = 3.0
_QUIET_LOOK_SECONDS = 0.5


class Database(OpenCodeStore):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._files = (path, sql.log_of(path))
        self._signature: list[files.Signature | None] = []
        self._changed_at = 0.0
        self._looked_at = 0.0
        self._pace = Pace()
        self._digests: dict[str, int] = {}  # of each message as it was last read
        self._newest_rows: dict[str, float] = {}  # the latest time in each session that has been read

    def sessions(self) -> list[StoredSession]:
        with sql.opened(self.path, wait=limits.LOCK_WAIT_SECONDS) as db:
            return [stored_session(info, empty=db.is_empty(info["id"])) for info in db.infos()]

    def raw(self, session: str) -> Iterator[bytes]:
        with sql.opened(self.path, wait=limits.LOCK_WAIT_SECONDS) as db:
            yield from db.raw(session)

    def last_written(self) -> float:
        """The files' own time counts only for the session that is in use, as all sessions share them."""
        with sql.opened(self.path, wait=_FOLLOWING_LOCK_WAIT_SECONDS) as db:
            in_use = max(db.infos(), key=last_change, default={}).get("id")
        if in_use in self._newest_rows:
            return files.last_modified(self._files)
        return max(self._newest_rows.values(), default=0) / 1000

    def new_records(self, session: str) -> Iterator[Json]:
        wait = _FOLLOWING_LOCK_WAIT_SECONDS if self._signature else limits.LOCK_WAIT_SECONDS
        if not self._is_worth_a_look():
            return
        self._looked_at = time.monotonic()
        with sql.opened(self.path, wait=wait) as db:
            yield from self._with_sub_agents(session, partial(self._records, db))

    def _is_worth_a_look(self) -> bool:
        """A commit can be read only some time after it has changed the files, and a lock changes nothing in them."""
        now = time.monotonic()
        signature = [files.signature(path) for path in self._files]
        if signature != self._signature:
            self._signature = signature
            self._changed_at = now
            return True
        is_settling = now - self._changed_at < _SETTLING_SECONDS
        return self._pace.is_due and (is_settling or now - self._looked_at > _QUIET_LOOK_SECONDS)

    def _records(self, db: sql.Tables, session: str) -> Iterator[Json]:
        yield from self._info_if_changed(session, db.info(session))
        with self._pace.timed():
            listing = db.listing(session)
            changed = self._changed_messages(session, listing) | self._maybe_changed(session, listing)
        for message_id in listing:
            if message_id in changed:
                message = db.message(session, message_id)
                if self._digests.get(message_id) != hash(message):
                    self._digests[message_id] = hash(message)
                    yield message.record()

    def _maybe_changed(self, session: str, listing: Listing) -> set[str]:
        """A row that is written twice in one millisecond keeps its time, so the latest ones are always compared."""
        times = {message_id: max(rows.values()) for message_id, rows in listing.items()}
        newest = self._newest_rows.get(session, 0)
        self._newest_rows[session] = max(times.values(), default=0)
        return {message_id for message_id, updated in times.items() if updated >= newest}
