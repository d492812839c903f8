"""Follows one file. Events wait until something asks about it, so a file that is only read costs nothing."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from toolrows import limits
from toolrows.diffs import snapshots
from toolrows.diffs.compare import with_ends
from toolrows.files import recorded_hunks
from toolrows.files.known_lines import Contradiction, KnownLines, Unplaced
from toolrows.model.changes import Snapshot
from toolrows.model.file_events import (
    Appended,
    FileEvent,
    Moved,
    Patched,
    Recorded,
    Removed,
    Replaced,
    Seen,
    Touched,
    Written,
)
from toolrows.model.history import FileHistory, FileStep, Splice

UNPLACED = "the transcript does not say where an edit was made"
_CONTRADICTED = "also changed by something that the transcript does not show"
_INDENTATION = "the transcript does not keep an edit's indentation"
_TOO_LONG = "too long to follow"
_REWINDS = 20


class Author(NamedTuple):
    """The call that an event comes from."""

    key: str
    id: str
    turn: int
    rewound: bool = False


class LineBudget:
    """Limits the lines that are kept in memory without being in the transcript.

    A hunk at line 900,000,000, or a thousand `cp` of one large file, takes only a few bytes to write down.
    """

    def __init__(self) -> None:
        self._left = limits.UNSEEN_LINES

    def take(self, lines: int) -> bool:
        if lines > self._left:
            return False
        self._left -= max(lines, 0)
        return True


class _State(Struct):
    known: KnownLines
    budget: LineBudget
    existed: bool | None = None
    exists: bool | None = None
    first: KnownLines | None = None  # set once `known` is a later one
    steps: list[FileStep] = []
    begun: dict[int, KnownLines] = {}  # by the index of the step that begins each

    def copy(self) -> "_State":
        twin = self.known.copy()
        begun = {index: twin if known is self.known else known for index, known in self.begun.items()}
        return replace(self, known=twin, steps=self.steps[:], begun=begun)

    def add(self, step: FileStep, *, begins: KnownLines | None = None) -> None:
        if begins is not None:
            self.first = self.first or self.known
            self.known = self.begun[len(self.steps)] = begins
        self.steps.append(step)


class Tracker:
    def __init__(
        self, path: str, budget: LineBudget, *, is_absent: bool = False, came_from: tuple[str, Author] | None = None
    ) -> None:
        """`came_from` is where the file was before its folder was moved, if it was there at all."""
        self._first_path = path
        self._came_from = came_from
        self.is_changed = False
        self.is_present = not is_absent  # as far as the order of events alone says
        self._is_doubted = False
        self._waiting: list[tuple[FileEvent, Author]] = []
        self._state = _State(KnownLines(), budget)
        if is_absent:
            self._state = _State(KnownLines(""), budget, existed=False, exists=False)
        self._before_rewinds: dict[int, _State] = {}  # by turn
        self._last_snapshot: tuple[Snapshot, str] | None = None

    def add(self, event: FileEvent, author: Author) -> None:
        may_be_nothing = isinstance(event, Touched) and not event.sure
        if may_be_nothing and self._is_doubted:
            return
        self._waiting.append((event, author))
        self._is_doubted = isinstance(event, Touched) and self.is_present
        self.is_changed |= not may_be_nothing and not isinstance(event, Seen | Recorded)
        if not may_be_nothing:
            self.is_present = not isinstance(event, Removed)

    def known_text(self) -> str:
        self._catch_up()
        return "".join(filter(None, self._state.known.lines))

    def current(self) -> tuple[bool | None, str | None]:
        """Whether the file exists now, and its text if all of that is known."""
        self._catch_up()
        return self._state.exists, self._state.known.whole_text()

    def history(self) -> FileHistory:
        self._catch_up()
        state = self._state
        steps = state.steps[:]
        for index, known in state.begun.items():
            steps[index] = replace(steps[index], text=known.start())
        text = (state.first or state.known).start()
        path = self._first_path
        if self._came_from and state.existed:
            path, author = self._came_from
            steps.insert(0, replace(_step(author), moves_to=self._first_path))
        return FileHistory(path=path, existed=state.existed, text=text, steps=tuple(steps))

    def _catch_up(self) -> None:
        waiting = self._waiting
        self._waiting = []
        for event, author in waiting:
            if isinstance(event, Recorded):
                event = Seen(event.path, self._text_of(event), reaches_end=True)
            changes = not isinstance(event, Seen)
            begins_rewound_turn = author.rewound and changes and author.turn not in self._before_rewinds
            if begins_rewound_turn and len(self._before_rewinds) < _REWINDS:
                self._before_rewinds[author.turn] = self._state.copy()
            try:
                _apply(self._state, event, author)
            except Contradiction:
                if not self._was_undone(event, author):
                    _start_afresh(self._state, event, author)
            if changes and not author.rewound:
                self._before_rewinds.clear()

    def _text_of(self, event: Recorded) -> str:
        if isinstance(event.text, str):
            return event.text
        self._last_snapshot = (event.text, snapshots.text_of(event.text, self._last_snapshot))
        return self._last_snapshot[1]

    def _was_undone(self, event: FileEvent, author: Author) -> bool:
        """Whether the event fits the file as it was before some rewound turn. If so, that is the file from now on."""
        for turn in sorted(self._before_rewinds, reverse=True):
            state = self._before_rewinds[turn].copy()
            try:
                _apply(state, event, author)
            except Contradiction:
                continue
            self._state = state
            self._before_rewinds = {earlier: kept for earlier, kept in self._before_rewinds.items() if earlier < turn}
            return True
        return False


def _step(author: Author, *, splices: list[Splice] | None = None, doubt: str | None = None) -> FileStep:
    return FileStep(turn=author.turn, key=author.key, call_id=author.id, splices=tuple(splices or ()), doubt=doubt)


def _apply(state: _State, event: FileEvent, author: Author) -> None:
    match event:
        case Written():
            _write(state, event, author)
        case Touched():
            _touch(state, event, author)
        case Removed():
            _expect_file(state, even_if_deleted=True)
            state.add(replace(_step(author), deletes=True), begins=KnownLines(""))
            state.exists = False
        case Moved():
            _expect_file(state)
            state.add(replace(_step(author), moves_to=event.target))
        case Appended():
            _append(state, event, author)
        case Replaced():
            _expect_file(state)
            _replace(state, event, author)
        case Seen():
            _expect_file(state)
            _see(state, event, author)
        case Patched():
            _expect_file(state)
            _patch(state, event, author)


def _start_afresh(state: _State, event: FileEvent, author: Author) -> None:
    """Something changed the file behind the transcript's back, so what was known no longer holds."""
    state.add(FileStep(turn=author.turn, doubt=_CONTRADICTED), begins=KnownLines())
    state.exists = None
    try:
        _apply(state, event, author)
    except Contradiction:  # it contradicts itself
        state.add(_step(author, doubt="an edit's recorded lines do not fit together"), begins=KnownLines())


def _expect_file(state: _State, *, even_if_deleted: bool = False) -> None:
    if state.exists is False and not even_if_deleted:
        raise Contradiction
    if state.existed is None and not any(step.sure for step in state.steps[:2]):
        state.existed = True
    state.exists = True


def _expect_no_file(state: _State) -> None:
    if state.exists is None and not state.steps:
        state.existed = False
        state.known = KnownLines("")


def _write(state: _State, event: Written, author: Author) -> None:
    if event.creates and state.exists and any(state.known.lines):
        raise Contradiction
    if event.creates or event.adds:
        _expect_no_file(state)
    state.add(replace(_step(author), writes=True), begins=KnownLines(event.text))
    state.exists = True


def _touch(state: _State, event: Touched, author: Author) -> None:
    if state.exists is False and not event.may_create and not (event.restores and state.existed):
        return
    if event.creates:
        _expect_no_file(state)
    if event.sure and not event.may_create:
        _expect_file(state, even_if_deleted=True)
    state.add(replace(_step(author, doubt=event.why), sure=event.sure), begins=KnownLines())
    if not event.sure:
        state.exists = None
    elif event.may_create:
        state.exists = True


def _append(state: _State, event: Appended, author: Author) -> None:
    try:
        state.add(_step(author, splices=state.known.append(event.text)))
    except Unplaced:
        _add_unplaced(state, "", event.text, _step(author, doubt="appended to, and its end was not recorded"))
    state.exists = True


def _replace(state: _State, event: Replaced, author: Author) -> None:
    asked = event.replacement
    try:
        state.add(_step(author, splices=state.known.replace(asked)))
    except Unplaced:
        if asked.every:
            doubt = "an edit replaced an unknown number of matches"
        else:
            doubt = UNPLACED
        _add_unplaced(state, asked.old, asked.new, _step(author, doubt=doubt))


def _add_unplaced(state: _State, old: str, new: str, step: FileStep) -> None:
    if old.removesuffix("\n") != new.removesuffix("\n"):
        old, new = (text and text.removesuffix("\n") + "\n" for text in (old, new))
    known = KnownLines(old, placed=False)
    state.add(replace(step, splices=tuple(known.rewrite(new))), begins=known)


def _need_places(state: _State, author: Author) -> None:
    if not state.known.placed:
        state.add(FileStep(turn=author.turn), begins=KnownLines())


def _see(state: _State, event: Seen, author: Author) -> None:
    _need_places(state, author)
    if not state.budget.take(event.first_line - 1 - len(state.known.lines)):
        return
    if event.reaches_end and event.first_line == 1 and state.known.is_surely(event.text):
        return  # the usual case, and quick to tell
    shown = with_ends(event.text)
    lines: Sequence[str | None] = shown
    if event.longest_line and max(map(len, shown), default=0) > event.longest_line:
        lines = [line if len(line) <= event.longest_line else None for line in shown]
    at = max(event.first_line - 1, 0)
    state.known.see(at, lines, reaches_end=event.reaches_end, guesses_newline=event.guesses_newline)


def _patch(state: _State, event: Patched, author: Author) -> None:
    _need_places(state, author)
    reading = recorded_hunks.read(event, state.known.lines)
    if not state.budget.take(max(block.at for block in reading.blocks) - len(state.known.lines)):
        for block in reading.blocks:
            _add_unplaced(state, "".join(block.old), "".join(block.new), _step(author, doubt=_TOO_LONG))
        return
    if not reading.indentation_is_known and len(event.requested) == 1 and event.requested[0].old:
        with suppress(Unplaced, Contradiction):
            state.add(_step(author, splices=state.known.replace(event.requested[0])))
            return
    splices = state.known.patch(reading.blocks)
    state.add(_step(author, splices=splices, doubt=None if reading.indentation_is_known else _INDENTATION))
