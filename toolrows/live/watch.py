"""Keeps one growing transcript read."""

from collections.abc import Callable

from toolrows.model.session import Item, Session
from toolrows.reading.files import Replaced
from toolrows.reading.sources import Source
from toolrows.rows.assembly import Assembly

POLL_SECONDS = 0.02


class Watch:
    def __init__(self, open_source: Callable[[], Source], redact: bool) -> None:
        self._open = open_source
        self._redact = redact
        self.behind = False  # more input is waiting to be read
        self.starts = 0  # goes up each time the input has to be read from its beginning
        self._start()

    def _start(self) -> None:
        self.source = self._open()
        self._assembly = Assembly(self.source.transcript, self._redact)
        self.starts += 1

    def poll(self, in_slices: bool = False) -> list[Item]:
        """What is new or different. With `in_slices` it returns soon, and may still be `behind`."""
        try:
            self._read(in_slices)
        except Replaced:
            self._start()
            self._read(in_slices)
        if self.source.ended:
            self.source.close()
        return self._assembly.refresh()

    def _read(self, in_slices: bool) -> None:
        if in_slices:
            self.behind = self.source.pump_slice()
        else:
            self.source.pump()
            self.behind = False

    @property
    def live(self) -> bool:
        return self.source.transcript.is_live

    @property
    def standing(self) -> object:
        """What can change without any row or message changing."""
        transcript = self.source.transcript
        return transcript.title, [turn.state for turn in transcript.turns[-2:]], transcript.warnings.lines()

    @property
    def session(self) -> Session:
        return self._assembly.session()
