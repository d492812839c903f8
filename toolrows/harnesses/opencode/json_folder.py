"""The folder of JSON files that older releases of OpenCode keep."""

import os
from collections.abc import Iterator
from pathlib import Path

from toolrows.data.values import dig, number
from toolrows.harnesses.opencode.stores import Listing, OpenCodeStore, decoded, stored_session
from toolrows.model.calls import Json
from toolrows.reading import files
from toolrows.reading.pace import Pace
from toolrows.reading.stores import StoredSession


class Storage(OpenCodeStore):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._created: dict[Path, float] = {}
        self._last_written = 0.0
        self._pace = Pace(share=0.2)  # only a look at every file shows whether one has changed

    def sessions(self) -> list[StoredSession]:
        found = []
        for project in (self.path / "session").iterdir():
            for path in self._files("session", project.name):
                has_messages = (self.path / "message" / path.stem).is_dir()
                found.append(stored_session(_record_in(path), empty=not has_messages))
        return found

    def raw(self, session: str) -> Iterator[bytes]:
        for message in self._files("message", session):
            for part in self._files("part", message.stem):
                yield part.read_bytes()

    def last_written(self) -> float:
        return self._last_written

    def new_records(self, session: str) -> Iterator[Json]:
        if self._pace.is_due:
            yield from self._with_sub_agents(session, self._records)

    def _records(self, session: str) -> Iterator[Json]:
        if not session.replace("_", "").isalnum():
            return
        path = next(self.path.glob(f"session/*/{session}.json"), None)
        yield from self._info_if_changed(session, _record_in(path) if path else None)
        with self._pace.timed():
            # A deleted message leaves its parts behind, so parts are reached only through a message.
            messages = sorted(self._files("message", session), key=self._created_at)
            parts = {message: self._files("part", message.stem) for message in messages}
            listing: Listing = {message.stem: self._times([message, *parts[message]]) for message in messages}
        changed = self._changed_messages(session, listing)
        for message in messages:
            if message.stem in changed:
                info = _record_in(message) | {"sessionID": session}
                yield {"info": info, "parts": [_record_in(part) for part in parts[message]]}

    def _files(self, *names: str) -> list[Path]:
        folder = self.path.joinpath(*names)
        if any(os.path.basename(name) != name for name in names) or not folder.is_dir():
            return []
        return sorted(path for path in folder.glob("*.json") if files.inside(self.path, path))

    def _created_at(self, message: Path) -> float:
        """Ids wrap around, so messages are ordered by time."""
        if not self._created.get(message):
            self._created[message] = number(dig(_record_in(message), "time", "created")) or 0
        return self._created[message]

    def _times(self, paths: list[Path]) -> dict[str, float]:
        times = {path.stem: path.stat().st_mtime for path in paths}
        self._last_written = max(self._last_written, *times.values())
        return times


def _record_in(path: Path) -> Json:
    return decoded(path.read_bytes(), id=path.stem)
