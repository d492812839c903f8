"""Keeps one transcript read, so that its session is always what a fresh reading would give.

What is added to the input is read as it comes. After any other change, all of it is read again.
"""

import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from msgspec import Struct

from toolrows.errors import Error
from toolrows.harnesses.registry import BY_NAME
from toolrows.model.session import Row, Session, Turn, walk
from toolrows.opening import open_source
from toolrows.reading.files import Replaced
from toolrows.reading.pace import Pace
from toolrows.reading.sources import Source
from toolrows.reading.transcript import Transcript
from toolrows.rows import captions
from toolrows.rows.assembly import Assembly
from toolrows.text import words

POLL_SECONDS = 0.02

_ABANDONED_SECONDS = 3_600
_COPIED_SECONDS = 10
_AGE_CHECK_SECONDS = 1.0
_LATEST_ENTRIES = 50
_NAME_CHARS = 40


class Loss(Struct, frozen=True, kw_only=True):
    """Turns that were shown have since been undone or overwritten."""

    first_turn: int
    notice: str


class Watch:
    def __init__(self, open_source: Callable[[], Source], redact: bool) -> None:
        self.behind = False  # more input is waiting to be read
        self.trouble = ""  # why the source cannot be read for now; the session is as it last was
        self.loss: Loss | None = None  # what the latest poll found to be gone
        self._redact = redact
        self._session: Session | None = None
        self._has_caught_up = False
        self._retries = Pace()
        self._searches = Pace()
        self._take(open_source())
        self._given_workspace = self.source.transcript.workspace

    @property
    def session(self) -> Session:
        if self._session is None:
            self._session = self._assembly.session()
        return self._session

    @property
    def is_abandoned(self) -> bool:
        """Nothing has been written for so long that the session is taken to be over. It may still be resumed."""
        return self.source.closed and not self.source.ended

    @property
    def is_finished(self) -> bool:
        """No more can come, as when a pipe has been closed."""
        return self.source.closed and self.source.ended

    def poll(self, in_slices: bool = False) -> bool:
        """Whether the session has changed. With `in_slices` it returns soon, and may still be `behind`."""
        assembly = self._assembly
        self.loss = None
        try:
            self._update(in_slices)
        except Error as error:
            if self.source.path is None or not self._has_caught_up:
                raise
            self.behind = False
            self.trouble = str(error)
        self._has_caught_up = self._has_caught_up or not self.behind
        has_changed = self._assemble()
        if self._assembly is not assembly:
            assembly.refresh()
            self.loss = _loss_between(assembly.session(), self.session)
        return has_changed

    def _take(self, source: Source) -> None:
        self.source = source
        self._assembly = Assembly(source.transcript, self._redact)
        self._session = None
        self._facts: object = None
        self._age_check_due = 0.0

    def _update(self, in_slices: bool) -> None:
        if self.trouble and not self._retries.is_due:
            return
        if self.trouble or not self._read_on(in_slices):
            with self._retries.timed():
                self._read_again()
        if not self.behind and (self.source.ended or self._has_gone_quiet()):
            self.source.close()

    def _read_on(self, in_slices: bool) -> bool:
        """False if going on from where it stopped would not give what the input now says."""
        try:
            if self.source.closed:
                if self.source.has_changed():
                    return False
            elif in_slices:
                self.behind = self.source.pump_slice()
            else:
                self.source.pump()
                self.behind = False
        except Replaced:
            return False
        if self.behind or not self._searches.is_due:
            return True
        with self._searches.timed():
            return self._newer_file() is None

    def _read_again(self) -> None:
        """In one go, so that what is being shown does not shrink in the meantime."""
        path = self._newer_file() or self.source.path
        if path is None or not path.exists():
            raise Error(f"{self.source.name} has been deleted or moved")
        source = open_source(path, self.source.session)
        source.transcript.workspace = self._given_workspace
        source.transcript.given_title = self.source.transcript.given_title
        source.pump()
        self._take(source)
        self.behind = False
        self.trouble = ""

    def _newer_file(self) -> Path | None:
        path = self.source.path
        transcript = self.source.transcript
        harness = BY_NAME.get(transcript.harness)
        if path is None or harness is None or harness.newer_file is None:
            return None
        return harness.newer_file(path, transcript.id)

    def _has_gone_quiet(self) -> bool:
        """A killed session leaves no mark but its age. A copy of one is a new file that holds old times."""
        now = time.time()
        if self.source.closed or self.source.path is None or now < self._age_check_due:
            return False
        self._age_check_due = now + _AGE_CHECK_SECONDS
        quiet = now - self.source.last_written()
        recorded = _latest_time(self.source.transcript) or now
        return quiet > _ABANDONED_SECONDS or (quiet > _COPIED_SECONDS and now - recorded > _ABANDONED_SECONDS)

    def _assemble(self) -> bool:
        transcript = self.source.transcript
        facts = _facts_of(transcript)
        if not transcript.changed and not transcript.changed_turns and facts == self._facts:
            return False
        self._assembly.refresh()
        self._facts = facts
        self._session = None
        return True


def _facts_of(transcript: Transcript) -> object:
    """What can change without any turn changing."""
    names = transcript.id, transcript.harness, transcript.title, transcript.workspace
    cost = len(transcript.costs), sum(transcript.costs.values())
    return names, cost, transcript.warnings.lines(), transcript.is_empty


def _loss_between(before: Session, now: Session) -> Loss | None:
    for turn in before.turns:
        if not _goes_on(turn, now):
            name = words.one_line(captions.heading(turn), _NAME_CHARS)
            return Loss(first_turn=turn.number, notice=f"No longer in the transcript: “{name}” and all after it")
    return None


def _goes_on(turn: Turn, session: Session) -> bool:
    """Whether the session has that turn, with the same prompt and at least the same calls and replies."""
    if turn.number > len(session.turns):
        return False
    now = session.turns[turn.number - 1]
    if (turn.prompt and turn.prompt.text) != (now.prompt and now.prompt.text):
        return False
    lasting = {item.key for item in walk(turn.items) if isinstance(item, Row) or item.kind == "reply"}
    return lasting <= {item.key for item in walk(now.items)}


def _latest_time(transcript: Transcript) -> float:
    """In epoch seconds, or 0 if the format records none."""
    latest = islice(reversed(transcript.entries.values()), _LATEST_ENTRIES)
    return max((entry.at or 0 for entry in latest), default=0) / 1000
