"""`toolrows serve`: the session list, search, and each session's page, live."""

import asyncio
import secrets
import socket
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress
from functools import partial
from types import FrameType
from urllib.parse import quote

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from toolrows import api
from toolrows.errors import Error
from toolrows.finding import search
from toolrows.finding.catalogue import Found
from toolrows.live.guard import Guard
from toolrows.live.room import Room
from toolrows.opening import open_source
from toolrows.writers.html import index

KEEPALIVE_SECONDS = 10.0
_OVERVIEW_SECONDS = 1.0
_LINGER_SECONDS = 20.0  # so that a reload does not read the session again
_HITS_PER_SESSION = 5
_SESSIONS_WITH_HITS = 50


class Site:
    def __init__(self, sessions: Callable[[], Iterable[Found]], redact: bool, single: bool) -> None:
        self.token = secrets.token_urlsafe(24)
        self.rooms: dict[str, Room] = {}
        self._sessions, self._redact, self._single = sessions, redact, single
        self._known: dict[str, Found] = {}
        self._timers: dict[str, asyncio.TimerHandle] = {}
        routes = [
            Route("/", self._home),
            Route("/sessions/{id}", self._page),
            Route("/sessions/{id}/cards/{key}", self._card),
            Route("/sessions/{id}/search", self._search),
            Route("/sessions/{id}/events", self._events),
        ]
        self.app = Guard(Starlette(routes=routes), self.token)

    def _list(self) -> dict[str, Found]:
        known: dict[str, Found] = {}
        for found in self._sessions():
            name = "".join(character if character.isalnum() or character in "-_" else "-" for character in found.id)
            known[name if name not in known else f"{name}-{len(known)}"] = found
        self._known = known
        return known

    async def _room(self, name: str) -> Room:
        """An id is only ever looked up. It never becomes part of a path."""
        found = self._known.get(name) or (await asyncio.to_thread(self._list)).get(name)
        if found is None:
            raise HTTPException(404, "No such session.")
        room = self.rooms.get(name)
        if room is None or room.failure:
            room = self.rooms[name] = Room(partial(open_source, found.path, found.session), self._redact)
        self._linger(name)
        try:
            await room.refresh()
        except Error:
            raise HTTPException(422, "This session cannot be read.") from None
        return room

    def _linger(self, name: str) -> None:
        def release() -> None:
            del self._timers[name]
            if name in self.rooms and not self.rooms[name].viewers:
                del self.rooms[name]

        if name in self._timers:
            self._timers[name].cancel()
        self._timers[name] = asyncio.get_running_loop().call_later(_LINGER_SECONDS, release)

    def _address(self, name: str) -> str:
        return f"/sessions/{quote(name)}"

    async def _home(self, request: Request) -> Response:
        query = request.query_params.get("q", "").strip()
        known = await asyncio.to_thread(self._list)
        if self._single and known and not query and "list" not in request.query_params:
            return await self._page(request, next(iter(known)))
        return HTMLResponse(await asyncio.to_thread(self._listing, known, query))

    def _listing(self, known: dict[str, Found], query: str) -> str:
        names = {id(found): name for name, found in known.items()}
        entries: list[index.Entry] = []
        for found, possible in (
            search.candidates(known.values(), query) if query else ((found, True) for found in known.values())
        ):
            hits: list[search.Hit] = []
            if query and possible and len(entries) < _SESSIONS_WITH_HITS:
                with suppress(Error):
                    hits = list(search.hits(api.load(found.path, found.session, redact=self._redact), query))
            if hits or not query:
                href = f"{self._address(names[id(found)])}?token={self.token}"
                facts = index.facts(found.modified, found.harness, found.workspace, len(hits))
                entries.append(index.Entry(href, found.title, facts, hits[:_HITS_PER_SESSION]))
        return index.render("Sessions", entries, {"action": "/", "token": self.token, "query": query})

    async def _page(self, request: Request, name: str = "") -> Response:
        name = name or request.path_params["id"]
        live = {
            "data-session": self._address(name),
            "data-token": self.token,
            "data-home": f"/?list=1&token={self.token}",
        }
        return HTMLResponse(await (await self._room(name)).page(live))

    async def _card(self, request: Request) -> Response:
        html = await (await self._room(request.path_params["id"])).card(request.path_params["key"])
        if html is None:
            raise HTTPException(404, "No such call.")
        return HTMLResponse(html, headers={"Content-Security-Policy": "default-src 'none'"})

    async def _search(self, request: Request) -> Response:
        session, query = (await self._room(request.path_params["id"])).session, request.query_params.get("q", "")
        return JSONResponse(await asyncio.to_thread(lambda: [hit.item.key for hit in search.hits(session, query)]))

    async def _events(self, request: Request) -> Response:
        name = request.path_params["id"]
        room = await self._room(name)
        position = request.headers.get("last-event-id") or request.query_params.get("after") or room.position
        return _EventStream(room, position, partial(self._linger, name))


class _EventStream(StreamingResponse):
    def __init__(self, room: Room, position: str, left: Callable[[], None]) -> None:
        super().__init__(_updates(room, position), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})
        self._room, self._left = room, left

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._room.enter()
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._room.leave()
            self._left()


def _event(name: str, data: str, position: str = "") -> str:
    lines = data.replace("\n", "\ndata: ")
    return f"event: {name}\n" + (f"id: {position}\n" if position else "") + f"data: {lines}\n\n"


async def _updates(room: Room, position: str) -> AsyncIterator[str]:
    yield "retry: 1000\n\n"
    overview_due: float | None = None  # the overview follows the rows, and less often, as it covers the whole session
    while not room.failure:
        epoch, _, version = position.partition("-")
        changed = room.changed
        if epoch != room.epoch or not version.isdecimal() or len(version) > 12:
            yield _event("reload", "The session was replaced.")
            return
        if position != room.position:
            html, position = await room.turns_after(int(version))
            overview_due = overview_due or time.monotonic() + _OVERVIEW_SECONDS
            yield _event("turns", html, position)
        elif overview_due and overview_due <= time.monotonic():
            overview_due = None
            yield _event("overview", await room.overview())
        else:
            try:
                await asyncio.wait_for(
                    changed.wait(), overview_due - time.monotonic() if overview_due else KEEPALIVE_SECONDS
                )
            except TimeoutError:
                yield ": keepalive\n\n"
    yield _event("error", room.failure)


def serve(site: Site, port: int, announce: Callable[[str], None]) -> None:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise Error(f"cannot listen on port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            for room in list(site.rooms.values()):  # open streams would keep it from stopping
                asyncio.get_running_loop().call_soon_threadsafe(room.end, "The server was stopped.")
            super().handle_exit(sig, frame)

    config = uvicorn.Config(
        site.app, log_level="error", lifespan="off", ws="none", server_header=False, timeout_graceful_shutdown=2
    )
    announce(f"http://127.0.0.1:{listener.getsockname()[1]}/?token={site.token}")
    Server(config).run([listener])
