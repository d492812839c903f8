"""One served session and its viewers. Each update has a number, and a viewer asks for all that came after its own.

Nothing is queued per viewer: a slow one simply gets several updates as one.
"""

import asyncio
import secrets
from collections.abc import Callable
from typing import TypeVar

from msgspec import Struct

from toolrows.errors import Error
from toolrows.live.watch import POLL_SECONDS, Watch
from toolrows.model.session import Item, Row, Turn, items_in
from toolrows.reading.sources import Source
from toolrows.review.summary import summarise
from toolrows.rows import folding
from toolrows.writers import syntax
from toolrows.writers.html import batches, page
from toolrows.writers.html.options import Options

T = TypeVar("T")


class _Stamp(Struct):
    turn: Turn
    version: int
    nodes: dict[str, tuple[object, int]]  # what each node was, and the version in which it last changed


class Room:
    def __init__(self, open_source: Callable[[], Source], redact: bool) -> None:
        self.viewers = 0
        self.failure = ""
        self.changed = asyncio.Event()
        self._open, self._redact = open_source, redact
        self._watch: Watch | None = None
        self._lock = asyncio.Lock()
        self._poller: asyncio.Task[None] | None = None
        self._reset()

    def _reset(self) -> None:
        self.epoch, self.version = secrets.token_hex(4), 0
        self._stamps: dict[int, _Stamp] = {}
        self._items: dict[str, Item] = {}
        self._rendered: dict[object, str] = {}  # for this version, shared by all viewers

    @property
    def position(self) -> str:
        return f"{self.epoch}-{self.version}"

    async def _alone(self, work: Callable[[], T]) -> T:
        """Work on the session is done one piece at a time, off the loop. It is not stopped half-way."""

        async def locked() -> T:
            async with self._lock:
                return await asyncio.to_thread(work)

        return await asyncio.shield(locked())

    async def refresh(self) -> None:
        before = self.position
        await self._alone(self._refresh)
        if self.position != before:
            self._wake()

    def _wake(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()

    def _refresh(self) -> None:
        watch = self._watch = self._watch or Watch(self._open, self._redact)
        source = watch.source
        if not watch.poll():
            return
        if watch.source is not source:
            self._reset()
        self.session, self.version, self._rendered = watch.session, self.version + 1, {}
        self._items = {item.key: item for item in items_in(self.session.turns)}
        for turn in self.session.turns:
            stamp = self._stamps.get(turn.number)
            if stamp is None or stamp.turn is not turn:
                nodes: dict[str, tuple[object, int]] = {}
                for node in folding.layout(turn):
                    self._stamp(node, stamp.nodes if stamp else {}, nodes)
                self._stamps[turn.number] = _Stamp(turn, self.version, nodes)

    def _stamp(
        self, node: folding.Node, before: dict[str, tuple[object, int]], now: dict[str, tuple[object, int]]
    ) -> object:
        inside = node.nodes if isinstance(node, folding.Fold) else node.items if isinstance(node, Row) else ()
        parts = [self._stamp(inner, before, now) for inner in inside]
        look = (node.label, parts) if isinstance(node, folding.Fold) else node
        was, version = before.get(node.key, (None, 0))
        now[node.key] = look, version if was is look or was == look else self.version
        return look

    def enter(self) -> None:
        self.viewers += 1
        if self._poller is None:
            self._poller = asyncio.create_task(self._poll())

    def leave(self) -> None:
        self.viewers -= 1
        if not self.viewers and self._poller:
            self._poller.cancel()
            self._poller = None

    async def _poll(self) -> None:
        try:
            while True:
                await self.refresh()
                await asyncio.sleep(POLL_SECONDS)
        except (Error, OSError):
            self.end("The session can no longer be read.")

    def end(self, reason: str) -> None:
        self.failure = reason
        self._wake()

    async def _shared(self, key: object, render: Callable[[], str]) -> tuple[str, str]:
        """The HTML, and the position that it brings a viewer to."""

        def work() -> tuple[str, str]:
            if key not in self._rendered:
                self._rendered[key] = render()
            return self._rendered[key], self.position

        if key in self._rendered and not self._lock.locked():
            return work()
        return await self._alone(work)

    async def page(self, live: dict[str, str]) -> str:
        def render() -> str:
            speech = (item for item in items_in(self.session.turns) if not isinstance(item, Row))
            options = Options(page=True, coloured=syntax.affordable(speech))
            head, tail = page.frame(self.session, options, live | {"data-position": self.position})
            return "".join([head, *(options.render("turn.html", "turn", turn) for turn in self.session.turns), tail])

        return await self._alone(render)

    async def turns_after(self, version: int) -> tuple[str, str]:
        def render() -> str:
            return "".join(
                Options(page=True, keep={key for key, (_, at) in stamp.nodes.items() if at <= version}).render(
                    "turn.html", "turn", stamp.turn
                )
                for stamp in self._stamps.values()
                if stamp.version > version
            )

        return await self._shared(version, render)

    async def overview(self) -> str:
        def render() -> str:
            return Options(page=True).render("page.html", "surroundings", self.session, summarise(self.session))

        return (await self._shared("overview", render))[0]

    async def card(self, key: str) -> str | None:
        item = self._items.get(key)
        return None if item is None else await asyncio.to_thread(batches.card, item, Options(page=True))
