"""A served session's updates as server-sent events. Each has the viewer's new position as its id."""

import asyncio
from collections.abc import AsyncIterator

import msgspec
from msgspec.structs import replace

from toolrows.live.served_session import ServedSession
from toolrows.live.versions import Position

KEEPALIVE_SECONDS = 2.0  # a page that hears nothing for a little longer says so


async def updates(served: ServedSession, position: Position, *, waits: bool) -> AsyncIterator[str]:
    """Unless it `waits`, it ends with `pause` once the viewer is up to date, so that the connection is free again."""
    told = None
    while True:
        changed = served.changed
        status = served.status
        surroundings = served.surroundings
        is_behind = served.version.is_ahead_of(position) and not served.is_stopped
        if is_behind:
            loss = served.version.loss_since(position)
            html, position = await served.update(position)
            if html:
                yield _event("turns", html, position)
            if loss:
                yield _event("loss", loss, position)
        if surroundings.version != position.surroundings and surroundings.html:
            position = replace(position, surroundings=surroundings.version)
            yield _event("surroundings", surroundings.html, position)
        # A viewer that still lacks turns is not told that it is live.
        if status != told and (served.is_stopped or position.turns == status.turns):
            told = status
            yield _event("status", msgspec.json.encode(status).decode(), position)
        if status.state == "stopped":
            return
        if is_behind or changed.is_set():
            continue
        if not waits:
            yield _event("pause", "", position)
            return
        try:
            await asyncio.wait_for(changed.wait(), KEEPALIVE_SECONDS)
        except TimeoutError:
            yield _event("alive", "", position)


def _event(name: str, data: str, position: Position) -> str:
    lines = data.replace("\n", "\ndata: ")
    return f"event: {name}\nid: {position}\ndata: {lines}\n\n"
