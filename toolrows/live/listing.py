"""The served list of sessions, and the search of all of them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlencode

from msgspec.structs import replace

from toolrows import api
from toolrows.errors import Error
from toolrows.finding import search
from toolrows.finding.catalogue import Found
from toolrows.harnesses import registry
from toolrows.model.session import Session
from toolrows.opening import open_source
from toolrows.redaction import Redact, addresses, sharing
from toolrows.text import matching
from toolrows.writers.html import index

_HITS_SHOWN = 5


class Listing:
    """Gives each session a name for its address. A name is only ever looked up, and never becomes part of a path."""

    def __init__(
        self,
        sessions: Callable[[], Iterable[Found]],
        unreadable: Callable[[], list[str]],
        *,
        token: str,
        redact: Redact,
    ) -> None:
        self._sessions = sessions
        self._unreadable = unreadable  # a line for each place that the last listing could not look in
        self._token = token
        self._redact = redact
        self._found: dict[str, Found] = {}
        self._names: dict[tuple[Path, str | None], str] = {}

    def named(self, name: str) -> Found | None:
        """Among the sessions that have been listed so far."""
        return self._found.get(name)

    def names(self) -> list[str]:
        """Lists the sessions anew, newest first."""
        return [self._name_of(found) for found in self._sessions()]

    def page(self, query: str) -> str:
        sessions = list(map(self._with_shared_title, self._sessions()))
        if query:
            entries = self._matching(sessions, query)
        else:
            entries = (self._entry(found, [], "") for found in sessions)
        return index.render(list(entries), self._unreadable(), token=self._token, query=query)

    def _shared(self, found: Found) -> Session:
        return sharing.shared(api.read_all(open_source(found.path, found.session), self._redact))

    def _with_shared_title(self, found: Found) -> Found:
        """A session that is served alone comes without one. And only all of it says whose an address is."""
        if found.title and not (self._redact and any(addresses.find(found.title))):
            return found
        try:
            return replace(found, title=self._shared(found).title)
        except Error:
            return replace(found, title="")

    def _name_of(self, found: Found) -> str:
        """A session keeps its name while the server runs, even if others have the same id."""
        place = found.path, found.session
        if place not in self._names:
            name = "".join(character if character.isalnum() or character in "-_" else "-" for character in found.id)
            self._names[place] = f"{name}-{len(self._names)}" if name in self._found else name
        self._found[self._names[place]] = found
        return self._names[place]

    def _matching(self, sessions: list[Found], query: str) -> Iterator[index.Entry]:
        for found, may_match in search.candidates(sessions, query, is_shown=True):
            hits: list[search.Hit] = []
            if may_match:
                with suppress(Error):
                    hits = list(search.hits(self._shared(found), query, on_page=True))
            if hits or matching.holds(found.title, query):
                yield self._entry(found, hits, query)

    def _entry(self, found: Found, hits: list[search.Hit], query: str) -> index.Entry:
        if hits:
            parameters = {"token": self._token, "q": query}
        else:
            parameters = {"token": self._token}
        title = sharing.label(found.title, self._redact, found.workspace)
        workspace = sharing.label(found.workspace or "", self._redact, found.workspace)
        return index.Entry(
            href=f"{address_of(self._name_of(found))}?{urlencode(parameters)}",
            title=title,
            facts=index.facts(found.modified, registry.label(found.harness), workspace, len(hits)),
            hits=hits[:_HITS_SHOWN],
            more_hits=len(hits[_HITS_SHOWN:]),
        )


def address_of(name: str) -> str:
    return f"/sessions/{quote(name)}"
