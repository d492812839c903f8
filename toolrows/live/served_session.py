"""One session while it is being served. It is read and drawn in threads, and its viewers are woken when it changes."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from toolrows.live.versions import Position, Version
from toolrows.live.watch import POLL_SECONDS, Watch
from toolrows.model.session import Session
from toolrows.reading.pace import Pace
from toolrows.reading.sources import Source
from toolrows.redaction import Redact
from toolrows.text import matching
from toolrows.verdict.reviewer import REVIEWER
from toolrows.writers.html import batches, cards, page
from toolrows.writers.html.options import Options

_READING_SECONDS = 0.05  # at a stretch, before what has been read is shown
_ROWS_FIRST_SECONDS = 0.1
_SCREENFUL = 40  # calls and messages


class Status(Struct, frozen=True, kw_only=True):
    state: Literal["loading", "live", "ended", "stalled", "stopped"]
    text: str
    turns: int | None = None  # how many there are, once all have been read


class Surroundings(Struct, frozen=True):
    """What a page shows about the whole session: its heading, summary, changes and sidebar."""

    version: int = 0
    html: str = ""


class ServedSession:
    def __init__(self, open_source: Callable[[], Source], *, redact: Redact, mark_failed: bool = False) -> None:
        self.version = Version.empty()
        self.surroundings = Surroundings()
        self.status = Status(state="loading", text="Loading…")
        self.changed = asyncio.Event()  # set at the next change to any of those
        self._open_source = open_source
        self._redact = redact
        self._mark_failed = mark_failed
        self._watch: Watch | None = None
        self._reading = asyncio.Lock()
        self._tasks: list[asyncio.Task[None]] = []
        self._updates: dict[tuple[int, Position], asyncio.Future[tuple[str, Position]]] = {}

    @property
    def is_stopped(self) -> bool:
        return self.status.state == "stopped"

    async def refresh(self) -> None:
        """Raises `Error` only if the session has never been readable."""
        await asyncio.shield(self._refresh())  # a thread cannot be stopped, so its lock must not be let go of

    def keep_up(self) -> None:
        if not self._tasks and not self.is_stopped:
            work = self._keep_reading(), self._keep_surroundings(), self._prepare_search()
            self._tasks = list(map(asyncio.create_task, work))
            for task in self._tasks:
                task.add_done_callback(self._report_failure)

    def stop(self, reason: str) -> None:
        for task in self._tasks:
            task.cancel()
        self.status = Status(state="stopped", text=reason)
        self._wake()

    # What viewers ask for

    def first_page(self, attributes: dict[str, str]) -> str:
        """Only the first turns, whatever the session's size. The rest comes as updates."""
        is_loading = self.status.state == "loading"
        version = self.version
        turns = version.session.turns[: batches.count_first_turns(version.session.turns)]
        position = Position(epoch=version.epoch, version=version.number, turns=len(turns))
        framed = version.session
        if is_loading or version.is_ahead_of(position):
            attributes = attributes | {"data-partial": ""}
            # The page hides the verdict and the changes until it is sent the whole session's, so none is worked out.
            framed = Session(turns=(), reviewer=REVIEWER, id=framed.id, title=framed.title)
        options = Options(page=True, mark_failed=self._mark_failed)
        attributes = attributes | {"data-position": str(position)}
        head, tail = page.frame(framed, options, attributes)
        return head + batches.drawn(turns, options) + tail

    async def update(self, position: Position) -> tuple[str, Position]:
        """Viewers that are at the same position share one drawing."""
        key = self.version.number, position
        if key not in self._updates:
            self._updates[key] = asyncio.ensure_future(asyncio.to_thread(self.version.update, position))
            self._updates[key].add_done_callback(lambda _: self._updates.pop(key))
        return await asyncio.shield(self._updates[key])

    def card(self, key: str) -> str | None:
        version = self.version
        options = Options(page=True)
        item = version.item(key)
        card = cards.of_item(item, options) if item else version.change_cards(key).get(key)
        return card.drawn(options) if card else None

    def matches(self, query: str) -> dict[str, tuple[int, int]]:
        """For each card that holds the text, how often its first view does, and how often Raw does."""
        wanted = matching.folded(query)
        return {
            key: (first.count(wanted), raw.count(wanted))
            for turn in self.version.turns
            for key, (first, raw) in turn.card_words.get().items()
            if wanted in first or wanted in raw
        }

    # Keeping up

    async def _keep_reading(self) -> None:
        while True:
            await self.refresh()
            if self.status.state != "loading":
                await asyncio.sleep(POLL_SECONDS)

    async def _refresh(self) -> None:
        async with self._reading:
            version, status = await asyncio.to_thread(self._read)
            if not self.is_stopped and (version is not self.version or status != self.status):
                self.version = version
                self.status = status
                self._wake()

    def _read(self) -> tuple[Version, Status]:
        watch = self._watch = self._watch or Watch(self._open_source, self._redact, shared=True)
        ends = time.monotonic() + _READING_SECONDS
        watch.poll(in_slices=True)
        while watch.behind and time.monotonic() < ends and not self._has_first_screen(watch):
            watch.poll(in_slices=True)
        update = watch.update()
        if update is None:
            return self.version, self._status_of(watch)
        return self.version.next(update), self._status_of(watch)

    def _has_first_screen(self, watch: Watch) -> bool:
        """Whether the first page has nothing more to wait for."""
        return not self.version.turns and len(watch.source.transcript.entries) >= _SCREENFUL

    def _status_of(self, watch: Watch) -> Status:
        if watch.behind:
            return Status(state="loading", text="Loading…")
        turns = len(watch.session.turns)
        if watch.trouble:  # a page has no need of the path
            text = watch.trouble.replace(watch.source.name, "The transcript", 1)
            return Status(state="stalled", text=f"{text}. This is how it last was.", turns=turns)
        if watch.is_abandoned:
            return Status(state="ended", text="Ended", turns=turns)
        return Status(state="live", text="Live", turns=turns)

    async def _keep_surroundings(self) -> None:
        """They cover the whole session, so they follow the rows, and less often the longer they take."""
        pace = Pace(share=0.2)
        drawn = 0

        def draw(version: Version) -> str:
            with pace.timed():
                return page.surroundings(version.session, Options(page=True))

        while True:
            while self.version.number == drawn or self.status.state == "loading":
                await self.changed.wait()
            if drawn:
                await asyncio.sleep(max(pace.seconds_left, _ROWS_FIRST_SECONDS))
            drawn = self.version.number
            html = await asyncio.to_thread(draw, self.version)
            if html != self.surroundings.html:
                self.surroundings = Surroundings(drawn, html)
                self._wake()

    async def _prepare_search(self) -> None:
        """Once the page has all that it shows. Turn by turn, so that it ends when the session is stopped."""
        while not self.surroundings.html:
            await self.changed.wait()
        for turn in self.version.turns:
            await asyncio.to_thread(turn.card_words.get)

    def _report_failure(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and task.exception():
            logging.getLogger("toolrows").error("following a session failed: %s", type(task.exception()).__name__)
            self.stop("The session can no longer be read. Reload to try again.")

    def _wake(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()
