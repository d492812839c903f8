"""What OpenCode's two kinds of store share. Both give records like those of an export."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from toolrows.data.values import decode, dig, number, obj, string
from toolrows.harnesses.opencode.reader import OpenCodeReader, title_of
from toolrows.model.calls import Json
from toolrows.reading.files import Replaced
from toolrows.reading.stores import Store, StoredSession
from toolrows.reading.transcript import Transcript

_DAMAGED: Json = {"type": "damaged row"}

# A session's messages in order. Each maps its own id, and then its parts' ids, to when they were last written.
Listing = dict[str, dict[str, float]]


class OpenCodeStore(Store):
    harness = OpenCodeReader.harness

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._infos: dict[str, Json] = {}
        self._listings: dict[str, Listing] = {}

    def reader(self, transcript: Transcript) -> OpenCodeReader:
        self._reader = OpenCodeReader(transcript, self.path)
        return self._reader

    def _with_sub_agents(self, session: str, records: Callable[[str], Iterator[Json]]) -> Iterator[Json]:
        sessions = [session]
        for current in sessions:  # grows as sub-agents come to light
            yield from records(current)
            sessions += [child for child in self._reader.family.children if child not in sessions]

    def _info_if_changed(self, session: str, info: Json | None) -> Iterator[Json]:
        if info is None and session in self._infos:
            raise Replaced
        if info is not None and info != self._infos.get(session):
            self._infos[session] = info
            yield {"info": info, "messages": []}

    def _changed_messages(self, session: str, listing: Listing) -> set[str]:
        """A reader can only add, so the session is read again if messages have gone, as after a final undo."""
        before = self._listings.get(session, {})
        changed = {message for message, times in listing.items() if times != before.get(message)}
        if not _begins_with(listing, before):
            raise Replaced
        last = next(reversed(before), None)
        for message in changed & before.keys():
            if not self._takes_parts(message, listing[message], before[message], is_last=message == last):
                raise Replaced
        self._listings[session] = listing
        return changed

    def _takes_parts(self, message: str, now: Collection[str], before: Collection[str], *, is_last: bool) -> bool:
        """Whether the message's new parts would land where a fresh reading puts them."""
        if not _begins_with(now, before):
            return False
        if len(now) == len(before):
            return True
        reply = self._reader.family.collector.replies.get(message)
        if reply and reply.failed:  # they belong before its error
            return False
        return is_last or len(before) > 1  # a prompt has no place until its first part, and a fork is out of order


def _begins_with(ids: Collection[str], earlier: Collection[str]) -> bool:
    return list(ids)[: len(earlier)] == list(earlier)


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
