"""What OpenCode's two kinds of store share. Both give records like those of an export."""

from collections.abc import Iterator
from typing import Any

from toolrows.data.values import decode, dig, number, obj, string
from toolrows.harnesses.opencode.reader import OpenCodeReader, title_of
from toolrows.model.calls import Json
from toolrows.reading.stores import Store, StoredSession
from toolrows.reading.transcript import Transcript

_DAMAGED: Json = {"type": "damaged row"}


class OpenCodeStore(Store):
    harness = OpenCodeReader.harness

    def reader(self, transcript: Transcript) -> OpenCodeReader:
        self._reader = OpenCodeReader(transcript, self.path)
        return self._reader

    def new_records(self, session: str) -> Iterator[Json]:
        sessions = [session]
        for current in sessions:  # grows as sub-agents come to light
            yield from self._records(current)
            sessions += [child for child in self._reader.family.children if child not in sessions]

    def _records(self, session: str) -> Iterator[Json]:
        """One session's info, then its messages that are new or changed since it was last asked for."""
        raise NotImplementedError


def last_change(info: Json) -> float:
    """When a session last changed, in epoch milliseconds."""
    return number(dig(info, "time", "updated")) or 0


def stored_session(info: Json, empty: bool) -> StoredSession:
    return StoredSession(
        id=string(info.get("id")),
        parent=string(info.get("parentID")),
        workspace=string(info.get("directory")) or None,
        title=title_of(info),
        updated=last_change(info),
        empty=empty,
    )


def decoded(data: Any, **ids: Any) -> Json:
    try:
        return obj(decode(data or "{}")) | ids
    except (ValueError, TypeError, RecursionError):
        return _DAMAGED | ids
