"""Keeps one transcript read, so that its session is always what a fresh reading would give.

What is added to the input is read as it comes. After any other change, all of it is read again.
"""

import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from toolrows import limits, updates
from toolrows.assembly.assembly import Assembly
from toolrows.errors import Error
from toolrows.harnesses.registry import BY_NAME
from toolrows.model.session import Session
from toolrows.opening import open_source
from toolrows.reading.files import Replaced
from toolrows.reading.pace import Pace
from toolrows.reading.sources import Source
from toolrows.reading.transcript import Transcript
from toolrows.redaction import Redact
from toolrows.redaction.sharing import Sharing
from toolrows.verdict.reviewer import REVIEWER

POLL_SECONDS = 0.02

_AGE_CHECK_SECONDS = 1.0
_LATEST_ENTRIES = 50  # that are looked at for the time of the last record


class Watch:
    def __init__(self, open_source: Callable[[], Source], redact: Redact, *, shared: bool = False) -> None:
        """A `shared` session is as a page shows it."""
        self.behind = False  # more input is waiting to be read
        self.trouble = ""  # why the source cannot be read for now; the session is as it last was
        self._redact = redact
        self._sharing = Sharing() if shared else None
        self._session: Session | None = None
        self._given = Session(turns=(), reviewer=REVIEWER)  # the session of the last update
        self._was_read_again = False  # since the last update
        self._shrank_at: float | None = None  # when the input was found shorter than what is being shown
        self._has_caught_up = False
        self._retries = Pace()
        self._searches = Pace()
        self._take(open_source())
        self._given_workspace = self.source.transcript.workspace

    @property
    def session(self) -> Session:
        if self._session is None:
            self._session = self._assembly.session()
            if self._sharing:
                self._session = self._sharing.session(self._session)
        return self._session

    @property
    def is_abandoned(self) -> bool:
        """Nothing has been written for so long that the session is taken to be over. It may still be resumed."""
        return self.source.closed and not self.source.ended

    @property
    def is_finished(self) -> bool:
        """No more can come, as when a pipe has been closed."""
        return self.source.closed and self.source.ended

    def poll(self, in_slices: bool = False) -> None:
        """Reads what is new. With `in_slices` it returns soon, and may still be `behind`."""
        try:
            self._read(in_slices)
        except Error as error:
            if self.source.path is None or not self._has_caught_up:
                raise
            self.behind = False
            self.trouble = str(error)
        self._has_caught_up = self._has_caught_up or not self.behind
        self._assemble()

    def update(self) -> updates.Update | None:
        """All that the polls have found since the last update, if anything."""
        if self.session is self._given:
            return None
        update = updates.between(self._given, self.session, was_read_again=self._was_read_again)
        self._given = self.session
        self._was_read_again = False
        return update

    def _take(self, source: Source) -> None:
        self.source = source
        self._assembly = Assembly(source.transcript, self._redact)
        self._session = None
        self._header: object = None
        self._age_check_due = 0.0

    def _read(self, in_slices: bool) -> None:
        must_read_again = self.trouble or self._shrank_at is not None
        if must_read_again and not self._retries.is_due:
            return
        if must_read_again or not self._read_on(in_slices):
            with self._retries.timed():
                self._read_again()
        if not self.behind and self._shrank_at is None and (self.source.ended or self._has_gone_quiet()):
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
        source.transcript.given_reviewer = self.source.transcript.given_reviewer
        source.pump()
        self.behind = False
        if self._may_be_half_written(source):
            return
        self._take(source)
        self._was_read_again = True
        self._shrank_at = None
        self.trouble = ""

    def _may_be_half_written(self, source: Source) -> bool:
        """A file that is being rewritten is short for a moment, which is no loss."""
        if len(source.transcript.entries) >= len(self.source.transcript.entries):
            return False
        if self._shrank_at is None:
            self._shrank_at = time.monotonic()
        return time.monotonic() - self._shrank_at < limits.REWRITING_SECONDS

    def _newer_file(self) -> Path | None:
        path = self.source.path
        transcript = self.source.transcript
        harness = BY_NAME.get(transcript.harness)
        if path is None or harness is None or harness.newer_file is None:
            return None
        return harness.newer_file(path, transcript.id)

    def _has_gone_quiet(self) -> bool:
        """A killed session writes no ending, so only its age tells. A copy has a new date, so its records count too."""
        now = time.time()
        if self.source.closed or self.source.path is None or now < self._age_check_due:
            return False
        self._age_check_due = now + _AGE_CHECK_SECONDS
        quiet = now - self.source.last_written()
        recorded = _latest_time(self.source.transcript) or now
        if now - recorded > limits.ABANDONED_SECONDS:
            return quiet > limits.COPIED_SECONDS
        return quiet > limits.ABANDONED_SECONDS

    def _assemble(self) -> None:
        """Most polls find nothing, and must not pay for a new session."""
        transcript = self.source.transcript
        header = _header_of(transcript)
        if transcript.changed or transcript.changed_turns or header != self._header:
            self._assembly.refresh()
            self._header = header
            self._session = None


def _header_of(transcript: Transcript) -> object:
    """What can change without any turn changing."""
    names = transcript.id, transcript.harness, transcript.title, transcript.workspace
    cost = len(transcript.costs), sum(transcript.costs.values())
    return names, cost, transcript.warnings.lines(), transcript.is_empty


def _latest_time(transcript: Transcript) -> float:
    """In epoch seconds, or 0 if the format records none."""
    latest = islice(reversed(transcript.entries.values()), _LATEST_ENTRIES)
    return max((entry.at or 0 for entry in latest), default=0) / 1000
