"""Attaches to a running `opencode serve`: its event stream, with the REST snapshot to catch up from."""

import os
import time
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from toolrows.data.values import decode, dig, obj, objects, string
from toolrows.errors import Error
from toolrows.harnesses.opencode.reader import OpenCodeReader
from toolrows.harnesses.opencode.stores import last_change
from toolrows.model.calls import Json
from toolrows.reading.feed import Feed
from toolrows.reading.files import CHUNK
from toolrows.reading.pipes import Queued

_WAITS = (0.25, 0.5, 1, 2, 4, 8, 8, 8)  # seconds before each new attempt
_SILENCE_SECONDS = 75  # over two of the slowest server's heartbeats
_STEADY_SECONDS = 5
_PAGE_SIZE = 200


class Attached(Queued):
    def __init__(self, url: str, session: str | None, tell: Callable[[str], None]) -> None:
        self._url = urlsplit(url)
        self._session = session
        self._tell = tell
        self._connected = False
        super().__init__(f"{self._url.scheme}://{self._url.netloc.rpartition('@')[2]}")
        self._reader = OpenCodeReader(self.transcript)
        self.feed = Feed(self.transcript, reader=self._reader)

    def take(self, piece: Any) -> None:
        if piece is None:  # a new connection: what was left of the old one's last event is useless
            self.feed = Feed(self.transcript, reader=self._reader)
        elif isinstance(piece, bytes):
            self.feed.framer.feed(piece)
        else:
            self._reader.only = self._reader.only or (piece["info"]["id"] if self._session else "")
            self.feed.record(piece)

    def produce(self) -> Iterator[Any]:
        failures = 0
        while True:
            began, cause = time.monotonic(), "the connection was closed"
            try:
                yield from self._listen()
            except (OSError, HTTPException, ValueError) as error:
                cause = str(getattr(error, "strerror", None) or error).lower()
                if isinstance(error, ConnectionRefusedError) and not self._connected:
                    raise Error("refused the connection; is `opencode serve` running there?") from None
            failures = 0 if time.monotonic() - began > _STEADY_SECONDS else failures
            if failures == len(_WAITS):
                raise Error(f"is not answering ({cause}); gave up after {failures + 1} attempts")
            self._tell(f"{cause}; reconnecting in {_WAITS[failures]:g} s")
            time.sleep(_WAITS[failures])
            failures += 1

    def _listen(self) -> Iterator[Any]:
        # 2.x answers the 1.x routes with a web page.
        for prefix in ("", "/api"):
            with closing(self._get(f"{prefix}/event")) as events:
                if "text/event-stream" in events.getheader("Content-Type", ""):
                    yield None
                    yield from self._snapshots(prefix)  # after subscribing, so that nothing falls between the two
                    yield from iter(lambda: events.read1(CHUNK), b"")
                    return
        raise Error("is not an OpenCode server: it has no event stream")

    def _snapshots(self, prefix: str) -> Iterator[Json]:
        listed = self._json(f"{prefix}/session")
        infos = sorted(objects(dig(listed, "data") or listed), key=last_change, reverse=True)
        roots = [string(info.get("id")) for info in infos if not info.get("parentID")]
        if self._session and not (roots := [root for root in roots if root.startswith(self._session)]):
            raise Error(f"has no session {self._session!r}")
        family = list(dict.fromkeys([*self._reader.family.roots, *roots[:1]]))
        for session in family:
            family += [string(i.get("id")) for i in infos if i.get("parentID") == session and i.get("id") not in family]
            info = next((info for info in infos if info.get("id") == session), {"id": session})
            yield {"info": info, "messages": list(self._messages(prefix, session))}

    def _messages(self, prefix: str, session: str) -> Iterator[Json]:
        path = f"{prefix}/session/{quote(session, safe='')}/message"
        query: Json = {"order": "asc", "limit": _PAGE_SIZE} if prefix else {}
        while True:
            page = self._json(f"{path}?{urlencode(query)}" if query else path)
            found = objects(dig(page, "data") or page)
            yield from found
            cursor = string(dig(page, "cursor")) or string(obj(dig(page, "cursor")).get("next"))
            if not found or not cursor or cursor == query.get("cursor"):
                return
            query = {"limit": _PAGE_SIZE, "cursor": cursor}

    def _json(self, path: str) -> Any:
        with closing(self._get(path)) as response:
            return decode(response.read()) if response.status == 200 else None

    def _get(self, path: str) -> HTTPResponse:
        """Redirects and proxies are not followed, so the password goes only where the user said."""
        kind = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        connection = kind(self._url.netloc.rpartition("@")[2], timeout=_SILENCE_SECONDS)
        password = os.environ.get("OPENCODE_PASSWORD") or os.environ.get("OPENCODE_SERVER_PASSWORD")
        login = b64encode(f"{os.environ.get('OPENCODE_SERVER_USERNAME') or 'opencode'}:{password}".encode()).decode()
        connection.request(
            "GET", self._url.path.rstrip("/") + path, headers={"Authorization": f"Basic {login}"} if password else {}
        )
        response = connection.getresponse()
        self._connected = True
        if response.status in (401, 403):
            problem = "refused the password in" if password else "needs a password; set"
            raise Error(f"answered {response.status}: it {problem} OPENCODE_SERVER_PASSWORD")
        if response.status >= 500 or response.status == 429:
            response.close()
            raise HTTPException(f"the server answered {response.status}")
        return response
