"""Keeps one growing transcript read."""

from collections.abc import Callable

from toolrows.model.session import Item, Session
from toolrows.readers.sources import Source
from toolrows.reading.files import Replaced
from toolrows.rows.assembly import Assembly

POLL_SECONDS = 0.02


class Watch:
    def __init__(self, open_source: Callable[[], Source], redact: bool) -> None:
        self._open = open_source
        self._redact = redact
        self.starts = 0  # goes up each time the input has to be read from its beginning
        self._start()

    def _start(self) -> None:
        self.source = self._open()
        self._assembly = Assembly(self.source.log, self._redact)
        self.starts += 1

    def poll(self) -> list[Item]:
        """What is new or different."""
        try:
            self.source.pump()
        except Replaced:
            self._start()
            self.source.pump()
        if self.source.ended:
            self.source.close()
        return self._assembly.refresh()

    @property
    def live(self) -> bool:
        turns = self.source.log.turns
        return bool(turns) and turns[-1].state == "live"

    @property
    def standing(self) -> object:
        """What can change without any row or message changing."""
        log = self.source.log
        return log.title, [turn.state for turn in log.turns[-2:]], log.warnings.lines()

    @property
    def session(self) -> Session:
        return self._assembly.session()
