"""`toolrows serve`: the routes, and which sessions are kept in memory."""

import asyncio
import secrets
import socket
import sys
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from functools import partial
from types import FrameType

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from toolrows.errors import Error
from toolrows.finding.catalogue import Found
from toolrows.live import events
from toolrows.live.guard import Guard
from toolrows.live.listing import Listing, address_of
from toolrows.live.served_session import ServedSession
from toolrows.opening import SourceOpener
from toolrows.redaction import Redact

_UNBUFFERED = {"X-Accel-Buffering": "no"}
_LINGER_SECONDS = 60.0  # so that a reload, or a look at another tab, does not read the session again
_THREAD_SWITCH_SECONDS = 0.0005  # a new row must not queue behind a summary that is being drawn


class Site:
    def __init__(
        self,
        sessions: Callable[[], Iterable[Found]],
        open_source: SourceOpener,
        *,
        redact: Redact,
        single: bool,
        mark_failed: bool = False,
        unreadable: Callable[[], list[str]] = list,
    ) -> None:
        self._open_source = open_source
        self.token = secrets.token_urlsafe(24)
        self._listing = Listing(sessions, unreadable, token=self.token, redact=redact)
        self._redact = redact
        self._mark_failed = mark_failed
        self._single = single
        self._served: dict[str, ServedSession] = {}
        self._users: Counter[str] = Counter()
        self._timers: dict[str, asyncio.TimerHandle] = {}
        routes = [
            Route("/", self._home),
            Route("/sessions/{name}", self._page),
            Route("/sessions/{name}/cards/{key}", self._card),
            Route("/sessions/{name}/search", self._search),
            Route("/sessions/{name}/events", self._events),
        ]
        self.app = Guard(Starlette(routes=routes), self.token)

    def stop(self) -> None:
        for served in self._served.values():
            served.stop("The server was stopped.")

    # Routes

    async def _home(self, request: Request) -> Response:
        query = request.query_params.get("q", "").strip()
        if self._single and not query and "list" not in request.query_params:
            (name,) = await asyncio.to_thread(self._listing.names)
            return await self._page_of(name)
        return HTMLResponse(await asyncio.to_thread(self._listing.page, query))

    async def _page(self, request: Request) -> Response:
        return await self._page_of(request.path_params["name"])

    async def _page_of(self, name: str) -> Response:
        attributes = {
            "data-session": address_of(name),
            "data-token": self.token,
            "data-home": f"/?list=1&token={self.token}",
        }
        async with self._using(name, refreshed=True) as served:
            return HTMLResponse(await asyncio.to_thread(served.first_page, attributes))

    async def _card(self, request: Request) -> Response:
        async with self._using(request.path_params["name"]) as served:
            html = await asyncio.to_thread(served.card, request.path_params["key"])
        if html is None:
            raise HTTPException(404, "No such call.")
        return HTMLResponse(html, headers={"Content-Security-Policy": "default-src 'none'"})

    async def _search(self, request: Request) -> Response:
        async with self._using(request.path_params["name"]) as served:
            return JSONResponse(await asyncio.to_thread(served.matches, request.query_params.get("q", "")))

    async def _events(self, request: Request) -> ASGIApp:
        after = request.headers.get("last-event-id") or request.query_params.get("after", "")

        async def respond(scope: Scope, receive: Receive, send: Send) -> None:
            async with self._using(request.path_params["name"]) as served:
                served.keep_up()
                position = served.version.position_from(after)
                updates = events.updates(served, position, waits="once" not in request.query_params)
                response = StreamingResponse(updates, media_type="text/event-stream", headers=_UNBUFFERED)
                await response(scope, receive, send)

        return respond

    # Sessions in memory

    @asynccontextmanager
    async def _using(self, name: str, *, refreshed: bool = False) -> AsyncIterator[ServedSession]:
        """A session is followed while anyone uses it, and for a little longer."""
        if self._listing.named(name) is None:
            await asyncio.to_thread(self._listing.names)
        found = self._listing.named(name)
        if found is None:
            raise HTTPException(404, "No such session.")
        served = self._served.get(name)
        if served is None or served.is_stopped:
            served = ServedSession(
                partial(self._open_source, found.path, found.session),
                redact=self._redact,
                mark_failed=self._mark_failed,
            )
            self._served[name] = served
            refreshed = True
        self._users[name] += 1
        if timer := self._timers.pop(name, None):
            timer.cancel()
        try:
            if refreshed:
                await served.refresh()
            yield served
        except Error:
            self._release(name)
            raise HTTPException(422, "This session cannot be read.") from None
        finally:
            served.keep_up()  # only now, so that reading the rest does not hold up a first page
            self._users[name] -= 1
            if not self._users[name]:
                self._timers[name] = asyncio.get_running_loop().call_later(_LINGER_SECONDS, self._release, name)

    def _release(self, name: str) -> None:
        if served := self._served.pop(name, None):
            served.stop("This session cannot be read.")


def serve(site: Site, port: int, announce: Callable[[str], None]) -> None:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise Error(f"cannot listen on port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            asyncio.get_running_loop().call_soon_threadsafe(site.stop)  # open streams would keep it from stopping
            super().handle_exit(sig, frame)

    config = uvicorn.Config(
        site.app, log_level="error", lifespan="off", ws="none", server_header=False, timeout_graceful_shutdown=2
    )
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    announce(f"http://127.0.0.1:{listener.getsockname()[1]}/?token={site.token}")
    Server(config).run([listener])
