"""Attaches to a running `opencode serve`: its event stream, with the REST snapshot to catch up from."""

import time
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPException, IncompleteRead
from typing import Any

from msgspec import Struct

from toolrows import limits
from toolrows.data.values import string
from toolrows.errors import Error
from toolrows.harnesses.harness import Tell
from toolrows.harnesses.opencode.client import Client
from toolrows.harnesses.opencode.reader import OpenCodeReader
from toolrows.harnesses.opencode.stores import stored_session
from toolrows.model.calls import Json
from toolrows.reading import stores
from toolrows.reading.feed import Feed
from toolrows.reading.files import CHUNK
from toolrows.reading.pipes import QueuedSource

_WAITS = (0.25, 0.5, 1, 2, 4, 8)  # seconds before each new attempt; the last is repeated
_STEADY_SECONDS = 5
_CLOSED = "the connection was closed"


class _Snapshot(Struct, kw_only=True):
    info: Json
    messages: list[Json]


class Attached(QueuedSource):
    def __init__(self, url: str, session: str | None, tell: Tell) -> None:
        self._client = Client(url)
        super().__init__(self._client.address)
        self._wanted = session
        self._tell = tell
        self._reader = OpenCodeReader(self.transcript)
        self.feed = Feed(self.transcript, reader=self._reader)

    def take(self, piece: bytes | list[_Snapshot]) -> None:
        """Each connection begins with snapshots, and goes on with the bytes of its events."""
        if isinstance(piece, bytes):
            self.feed.framer.feed(piece)
            return
        self.feed = Feed(self.transcript, reader=self._reader)  # the rest of the last connection's event is useless
        for snapshot in piece:
            session = string(snapshot.info.get("id"))
            if self._wanted and not self._reader.only:
                self._reader.only = session
            self._reader.withdraw_others(session, snapshot.messages)
            self.feed.record({"info": snapshot.info, "messages": snapshot.messages})

    def produce(self) -> Iterator[Any]:
        failures = 0
        while True:
            began = time.monotonic()
            cause = _CLOSED
            try:
                yield from self._listen()
            except (OSError, HTTPException, ValueError) as error:
                if isinstance(error, ConnectionRefusedError) and not self._client.has_answered:
                    raise Error("refused the connection; is `opencode serve` running there?") from None
                cause = _cause_of(error)
            if time.monotonic() - began > _STEADY_SECONDS:
                failures = 0
            if failures == limits.SERVER_RETRIES:
                raise Error(f"is not answering ({cause}); gave up after {failures + 1} attempts")
            wait = _WAITS[min(failures, len(_WAITS) - 1)]
            self._tell(f"{cause}; reconnecting in {wait:g} s")
            time.sleep(wait)
            failures += 1

    def _listen(self) -> Iterator[Any]:
        with closing(self._client.events()) as events:
            yield list(self._snapshots())  # after subscribing, so that nothing falls between the two
            yield from iter(lambda: events.read1(CHUNK), b"")

    def _snapshots(self) -> Iterator[_Snapshot]:
        shown = dict.fromkeys([*self._reader.family.roots, *self._chosen()])
        infos = [self._client.session(session) or {"id": session} for session in shown]
        for info in infos:  # grows by each one's sub-agents
            session = string(info.get("id"))
            yield _Snapshot(info=info, messages=self._client.messages(session))
            known = {one.get("id") for one in infos}
            infos += [child for child in self._client.children(session) if child.get("id") not in known]

    def _chosen(self) -> list[str]:
        """The session that was asked for, or else the newest, if there is one yet."""
        if self._reader.only:
            return [self._reader.only]
        if self._wanted and self._client.session(self._wanted):
            return [self._wanted]
        infos = self._client.sessions(only_recent=not self._wanted)
        sessions = [stored_session(info, empty=False) for info in infos]
        if self._wanted or any(session.is_listed for session in sessions):
            return [stores.choose(sessions, self._wanted)]
        return []


def _cause_of(error: Exception) -> str:
    if isinstance(error, IncompleteRead | ConnectionResetError):
        return _CLOSED
    return str(getattr(error, "strerror", None) or error).lower()
