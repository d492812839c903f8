"""A store holds many sessions in one database or folder."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from toolrows.errors import Error
from toolrows.model.calls import Json
from toolrows.reading.reader import Reader
from toolrows.reading.transcript import Transcript


class StoredSession(Struct, frozen=True, kw_only=True):
    id: str
    parent: str  # the session that started it, if it is a sub-agent's
    workspace: str | None
    title: str
    updated: float  # epoch milliseconds
    empty: bool

    @property
    def is_listed(self) -> bool:
        return not self.parent and not self.empty


class Store:
    harness: str

    def __init__(self, path: Path) -> None:
        self.path = path

    def sessions(self) -> list[StoredSession]:
        raise NotImplementedError

    def reader(self, transcript: Transcript) -> Reader:
        """The reader of this store's records."""
        raise NotImplementedError

    def new_records(self, session: str) -> Iterator[Json]:
        """What is new or changed in a session and its sub-agents. The reader gets each before the next is asked for.

        Raises `Replaced` if something that was read before has gone.
        """
        raise NotImplementedError

    def last_written(self) -> float:
        """When what has been read last changed, in epoch seconds."""
        raise NotImplementedError

    def raw(self, session: str) -> Iterator[bytes]:
        """The stored text of one session, undecoded."""
        raise NotImplementedError

    def family(self, session: str) -> list[str]:
        """A session, and its sub-agents' to any depth."""
        stored = self.sessions()
        family = [session]
        for parent in family:
            family += [child.id for child in stored if child.parent == parent and child.id not in family]
        return family

    def choose(self, wanted: str | None) -> str:
        return choose(self.sessions(), wanted)


def choose(sessions: list[StoredSession], wanted: str | None) -> str:
    """The session with this id or prefix; without one, the newest."""
    sessions = sorted(sessions, key=lambda session: session.updated, reverse=True)
    if wanted is None:
        found = [session.id for session in sessions if session.is_listed][:1]
    else:
        found = [session.id for session in sessions if session.id.startswith(wanted)]
    if wanted and wanted in found:
        return wanted
    if len(found) == 1:
        return found[0]
    if found:
        raise Error(f"has several sessions that start with {wanted!r}, such as {', '.join(found[:10])}")
    raise Error(f"has no session {wanted!r}" if wanted else "holds no sessions")
