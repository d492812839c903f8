"""Follows one file. Events wait until something asks about it, so a file that is only read costs nothing."""

from bisect import bisect_right
from typing import NamedTuple

from msgspec.structs import replace

from toolrows.diffs import snapshots
from toolrows.files import git_diffs
from toolrows.files.known_lines import Contradiction, KnownLines
from toolrows.files.state import Author, FileState, LineBudget, apply, start_afresh, step_by, touch
from toolrows.model.changes import Snapshot
from toolrows.model.file_events import Change, FileEvent, Found, ModeSet, Recorded, Removed, Reported, Seen, Touched
from toolrows.model.history import FileHistory

_REWINDS = 20
# More doubt of these kinds says nothing new about a file that is in doubt already.
_ORDINARY_CAUSES = ("command", "rewrite", "formatter", "mention")


class Discarded(NamedTuple):
    """Git put the file back as it was at some moment."""

    touch: Touched
    since: int


class _Hope(NamedTuple):
    """The file before it fell into doubt, and the sure events since. It stands if the doubts turn out to be idle."""

    state: FileState
    steps_before_doubt: int
    was_whole: bool
    events: list[tuple[FileEvent, Author]]


class Tracker:
    def __init__(
        self, path: str, budget: LineBudget, *, is_absent: bool = False, came_from: tuple[str, Author] | None = None
    ) -> None:
        """`came_from` is where the file was before its folder was moved, if it was there at all."""
        self._first_path = path
        self._came_from = came_from
        self.is_changed = False
        self.is_present = not is_absent  # as far as the order of events alone says
        self._is_doubted = False  # the last event was one that may not have happened
        self._waiting: list[tuple[FileEvent | Discarded, Author]] = []
        self._state = FileState(KnownLines(), budget)
        if is_absent:
            self._state = FileState(KnownLines(""), budget, existed=False, exists=False)
        self._before_rewinds: dict[int, FileState] = {}  # by turn
        self._last_snapshot: tuple[Snapshot, str] | None = None
        self._moments: list[int] = []  # when each of the state's steps was made
        self._last_report = 0  # the moment of the last diff that git printed of it
        self._hope: _Hope | None = None

    def add(self, event: FileEvent, author: Author) -> None:
        if isinstance(event, Touched) and not event.sure:
            if not (self._is_doubted and event.cause in _ORDINARY_CAUSES):
                self._waiting.append((event, author))
                self._is_doubted = self.is_present
            return
        self._waiting.append((event, author))
        self._is_doubted = False
        if isinstance(event, Reported):
            self._last_report = author.moment
        elif isinstance(event, Found):
            self.is_changed |= event.role == "end"
            self.is_present = event.text is not None
        elif not isinstance(event, ModeSet):
            self.is_changed |= isinstance(event, Change)
            self.is_present = not isinstance(event, Removed)

    def discard(self, event: Touched, author: Author, *, since: int) -> None:
        self._waiting.append((Discarded(event, since), author))
        self.is_changed |= event.sure
        self.is_present = True
        self._is_doubted = False

    def known_text(self) -> str:
        self._catch_up()
        return "".join(filter(None, self._state.known.lines))

    def current(self) -> tuple[bool | None, str | None]:
        """Whether the file exists now, and its text if all of that is known."""
        self._catch_up()
        return self._state.exists, self._state.known.whole_text()

    def lines(self) -> list[str | None]:
        """Those that are known now, each in its place."""
        self._catch_up()
        known = self._state.known
        return known.lines if known.placed else []

    def history(self) -> FileHistory:
        self._catch_up()
        history = self._state.history(self._first_path)
        if self._came_from and history.existed:
            path, author = self._came_from
            move = replace(step_by(author), moves_to=self._first_path)
            return replace(history, path=path, steps=(move, *history.steps))
        return history

    def _catch_up(self) -> None:
        waiting = self._waiting
        self._waiting = []
        for event, author in waiting:
            if isinstance(event, Discarded):
                self._hope = None
                touch(self._state, event.touch, author, undoes=self._steps_since(event.since))
            elif isinstance(event, Reported):
                self._compare(event, author)
            elif isinstance(event, Recorded):
                self._follow(Seen(event.path, self._text_of(event), reaches_end=True), author)
            else:
                self._follow(event, author)
            steps = len(self._state.steps)
            del self._moments[steps:]
            self._moments += [author.moment] * (steps - len(self._moments))

    def _follow(self, event: FileEvent, author: Author) -> None:
        changes = isinstance(event, Change)
        begins_rewound_turn = author.rewound and changes and author.turn not in self._before_rewinds
        if begins_rewound_turn and len(self._before_rewinds) < _REWINDS:
            self._before_rewinds[author.turn] = self._state.copy()
        self._keep_hope(event, author)
        try:
            apply(self._state, event, author)
        except Contradiction:
            self._hope = None
            if not self._was_undone(event, author):
                start_afresh(self._state, event, author)
        if changes and not author.rewound:
            self._before_rewinds.clear()

    def _text_of(self, event: Recorded) -> str:
        if isinstance(event.text, str):
            return event.text
        self._last_snapshot = (event.text, snapshots.text_of(event.text, self._last_snapshot))
        return self._last_snapshot[1]

    def _steps_since(self, moment: int) -> int:
        """How many of the last steps git throws away, if it goes back to that moment."""
        state = self._state
        first = bisect_right(self._moments, moment)
        if first == 0 and not state.existed:  # git never had the file, and leaves it alone
            return 0
        later = state.steps[first:]
        if any(step.moves_to for step in later) or not any(step.sure for step in later):
            return 0
        return len(later)

    def _was_undone(self, event: FileEvent, author: Author) -> bool:
        """Whether the event fits the file as it was before some rewound turn. If so, that is the file from now on."""
        for turn in sorted(self._before_rewinds, reverse=True):
            state = self._before_rewinds[turn].copy()
            try:
                apply(state, event, author)
            except Contradiction:
                continue
            self._state = state
            self._before_rewinds = {earlier: kept for earlier, kept in self._before_rewinds.items() if earlier < turn}
            return True
        return False

    # What git printed

    def _keep_hope(self, event: FileEvent, author: Author) -> None:
        if not isinstance(event, Touched):
            if self._hope:
                self._hope.events.append((event, author))
        elif author.moment > self._last_report:
            self._hope = None  # no diff follows that could bear it out
        elif (is_whole := self._state.known.whole_text() is not None) or self._hope is None:
            self._hope = _Hope(self._state.copy(), len(self._state.steps), is_whole, [])

    def _compare(self, report: Reported, author: Author) -> None:
        if report.is_new:
            git_diffs.take_as_new(self._state)
        if not report.hunks:
            return
        if self._bears_out_hope(report):
            return
        if self._state.is_doubted and (text := git_diffs.new_text(self._state, report)) is not None:
            self._follow(Found(report.name, text, "end"), author)
            self._hope = None
        elif git_diffs.contradicts(self._state, report):
            self._hope = None
            start_afresh(self._state, report, author)

    def _bears_out_hope(self, report: Reported) -> bool:
        hope = self._hope
        if hope is None:
            return False
        try:
            for event, author in hope.events:
                apply(hope.state, event, author)
        except Contradiction:
            self._hope = None
            return False
        hope.events.clear()
        confirmed = git_diffs.confirmed(hope.state, report, hope.steps_before_doubt, was_whole=hope.was_whole)
        if confirmed is None:
            return False
        self._moments = self._moments_without_doubts(hope.steps_before_doubt)
        self._state = confirmed
        self._hope = None
        return True

    def _moments_without_doubts(self, first: int) -> list[int]:
        later = zip(self._moments[first:], self._state.steps[first:], strict=True)
        return self._moments[:first] + [moment for moment, step in later if step.splices or not step.doubt]
