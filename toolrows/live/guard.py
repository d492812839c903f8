"""What stands between a request and the transcripts: the Host check, the token, and errors that give nothing away."""

import logging
from hmac import compare_digest
from urllib.parse import parse_qs

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK = ("127.0.0.1", "localhost")
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
]


class Guard:
    """The token travels in the address, not in a cookie, which a browser would send to every port on the machine."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app = app
        self.token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        try:
            await self._answerer(scope)(scope, receive, send_guarded)
        except Exception as error:  # Starlette has already answered with a plain 500
            logging.getLogger("toolrows").error("a request failed: %s", type(error).__name__)

    def _answerer(self, scope: Scope) -> ASGIApp:
        headers = Headers(scope=scope)
        name, _, port = headers.get("host", "").partition(":")
        if name not in _LOOPBACK or not (port.isdigit() or not port):  # a web page may point its own name here
            return PlainTextResponse("Unknown host.", 400)
        given = parse_qs(scope["query_string"].decode(errors="replace")).get("token", [""])[0]
        given = given or headers.get("authorization", "").removeprefix("Bearer ")
        if not compare_digest(given.encode(errors="replace"), self.token):
            return PlainTextResponse("Open the address that toolrows serve printed, with its token.", 401)
        return self.app
