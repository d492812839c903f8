"""The folder of JSON files that older releases of OpenCode keep."""

import os
from collections.abc import Iterator
from pathlib import Path

from toolrows.data.values import dig, number
from toolrows.harnesses.opencode.stores import OpenCodeStore, decoded, stored_session
from toolrows.model.calls import Json
from toolrows.reading import files
from toolrows.reading.stores import StoredSession


class Storage(OpenCodeStore):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._stamps: dict[Path, object] = {}

    def _files(self, *names: str) -> list[Path]:
        folder = self.path.joinpath(*names)
        if any(os.path.basename(name) != name for name in names) or not folder.is_dir():
            return []
        return sorted(path for path in folder.glob("*.json") if files.inside(self.path, path))

    def sessions(self) -> list[StoredSession]:
        projects = [folder.name for folder in (self.path / "session").iterdir()]
        return [
            stored_session(
                decoded(path.read_bytes(), id=path.stem), empty=not (self.path / "message" / path.stem).is_dir()
            )
            for name in projects
            for path in self._files("session", name)
        ]

    def raw(self, session: str) -> Iterator[bytes]:
        for message in self._files("message", session):
            yield from (path.read_bytes() for path in self._files("part", message.stem))

    def _records(self, session: str) -> Iterator[Json]:
        if not session.replace("_", "").isalnum():
            return
        for path in self.path.glob(f"session/*/{session}.json"):
            yield {"info": decoded(path.read_bytes(), id=session), "messages": []}
        messages = []
        # A deleted message leaves its parts behind, so parts are reached only through a message.
        for path in self._files("message", session):
            parts = self._files("part", path.stem)
            stamp = [(status.st_mtime_ns, status.st_size) for status in map(os.stat, (path, *parts))]
            if self._stamps.get(path) != stamp:
                self._stamps[path] = stamp
                messages.append((decoded(path.read_bytes(), id=path.stem, sessionID=session), parts))
        for info, parts in sorted(messages, key=lambda pair: number(dig(pair[0], "time", "created")) or 0):
            yield {"info": info, "parts": [decoded(path.read_bytes(), id=path.stem) for path in parts]}
