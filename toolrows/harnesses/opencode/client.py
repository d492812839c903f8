"""The HTTP interface of `opencode serve`. 2.x has its routes under /api, and answers those of 1.x with a web page."""

import os
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from toolrows import limits
from toolrows.data.values import decode, dig, obj, objects, string
from toolrows.errors import Error
from toolrows.model.calls import Json

_PAGE_SIZE = 200
_ALL = 1_000_000  # without a limit, 1.x stops at 100
# In 1.x, /event has only the sessions of the folder that the server was started in.
_EVENT_ROUTES = ("/global/event", "/api/event")


class Client:
    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self._host = parts.netloc.rpartition("@")[2]
        self._root = parts.path.rstrip("/")
        self._connection = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self._is_v2 = False
        self.address = f"{parts.scheme}://{self._host}"  # without any password
        self.has_answered = False

    def events(self) -> HTTPResponse:
        """Comes first, since it finds out which release this is."""
        for route in _EVENT_ROUTES:
            response = self._get(route)
            if "text/event-stream" in response.getheader("Content-Type", ""):
                self._is_v2 = route.startswith("/api/")
                return response
            response.close()
        raise Error("is not an OpenCode server: it has no event stream")

    def session(self, session: str) -> Json | None:
        if not session.startswith("ses"):  # 1.x takes any other id for a fault of its own
            return None
        answer = obj(self._json(self._route_of(session)))
        info = obj(answer.get("data")) or answer
        return info if info.get("id") == session else None

    def sessions(self, *, only_recent: bool) -> list[Json]:
        """Of every project, newest first."""
        limit = _PAGE_SIZE if only_recent or self._is_v2 else _ALL
        if not self._is_v2:
            # Older releases have only the list of one project.
            return objects(self._json("/experimental/session", limit=limit) or self._json("/session", limit=limit))
        if only_recent:
            return objects(dig(self._json("/api/session", limit=limit), "data"))
        return list(self._pages("/api/session"))

    def children(self, session: str) -> list[Json]:
        if self._is_v2:
            return list(self._pages("/api/session", parentID=session))
        return objects(self._json(self._route_of(session) + "/children"))

    def messages(self, session: str) -> list[Json]:
        route = self._route_of(session) + "/message"
        if self._is_v2:
            return list(self._pages(route, order="asc"))
        return objects(self._json(route))

    def _route_of(self, session: str) -> str:
        return f"{'/api' if self._is_v2 else ''}/session/{quote(session, safe='')}"

    def _pages(self, route: str, **query: str) -> Iterator[Json]:
        while True:
            page = self._json(route, limit=_PAGE_SIZE, **query)
            found = objects(dig(page, "data"))
            cursor = string(dig(page, "cursor", "next"))
            yield from found
            if not found or not cursor or cursor == query.get("cursor"):
                return
            query = {"cursor": cursor}  # which holds the rest of the query

    def _json(self, route: str, **query: object) -> Any:
        """None if the server has no such thing."""
        with closing(self._get(f"{route}?{urlencode(query)}" if query else route)) as response:
            if response.status != 200 or "json" not in response.getheader("Content-Type", ""):
                return None
            return decode(response.read())

    def _get(self, route: str) -> HTTPResponse:
        """Redirects and proxies are not followed, so the password goes only where the user said."""
        headers = _login()
        connection = self._connection(self._host, timeout=limits.SERVER_SILENCE_SECONDS)
        connection.request("GET", self._root + route, headers=headers)
        response = connection.getresponse()
        self.has_answered = True
        if response.status in (401, 403):
            if headers:
                problem = "refused the password in"
            else:
                problem = "needs a password; set"
            raise Error(f"answered {response.status}: it {problem} OPENCODE_SERVER_PASSWORD")
        if response.status >= 500 or response.status == 429:
            response.close()
            raise HTTPException(f"the server answered {response.status}")
        return response


def _login() -> dict[str, str]:
    password = os.environ.get("OPENCODE_PASSWORD") or os.environ.get("OPENCODE_SERVER_PASSWORD")
    if not password:
        return {}
    user = os.environ.get("OPENCODE_SERVER_USERNAME") or "opencode"
    return {"Authorization": "Basic " + b64encode(f"{user}:{password}".encode()).decode()}
