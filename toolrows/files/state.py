"""What is known of one file so far, and what each kind of event adds to that."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from toolrows import limits
from toolrows.diffs.compare import with_ends
from toolrows.files import recorded_hunks
from toolrows.files.known_lines import Contradiction, KnownLines, Unplaced
from toolrows.model.file_events import (
    Appended,
    FileEvent,
    Found,
    ModeSet,
    Moved,
    Patched,
    Removed,
    Replaced,
    Seen,
    Touched,
    Written,
)
from toolrows.model.history import BETWEEN_TURNS, FileHistory, FileStep, Splice

UNPLACED = "the transcript does not say where an edit was made"
_CONTRADICTED = "also changed by something that the transcript does not show"
_INDENTATION = "the transcript does not keep an edit's indentation"
_TOO_LONG = "too long to follow"


class Author(NamedTuple):
    """The call that an event comes from."""

    key: str
    id: str
    turn: int
    rewound: bool = False
    moment: int = 0  # the event's place among all those of the session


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


class FileState(Struct):
    """Its steps cut a file's life into stretches. A new one begins wherever the lines stop following from the last."""

    known: KnownLines  # of the present stretch
    budget: LineBudget
    existed: bool | None = None
    exists: bool | None = None
    first: KnownLines | None = None  # the first stretch, once there is another
    steps: list[FileStep] = []
    begun: dict[int, KnownLines] = {}  # the later stretches, by the index of the step that begins each
    is_doubted: bool = False  # a step has had a doubt since the file was last measured
    was_measured: bool = False
    has_been_changed: bool = False  # some step surely changed it

    def copy(self) -> "FileState":
        twin = self.known.copy()
        begun = {index: twin if known is self.known else known for index, known in self.begun.items()}
        return replace(self, known=twin, steps=self.steps[:], begun=begun)

    def add(self, step: FileStep, *, begins: KnownLines | None = None) -> None:
        if begins is not None:
            self.first = self.first or self.known
            self.known = self.begun[len(self.steps)] = begins
        self.steps.append(step)
        self.has_been_changed |= step.sure and step.executable is None
        self.is_doubted = bool(step.doubt) or (self.is_doubted and not step.measured)

    def history(self, path: str) -> FileHistory:
        steps = self.steps[:]
        for index, known in self.begun.items():
            steps[index] = replace(steps[index], text=known.start())
        text = (self.first or self.known).start()
        return FileHistory(path=path, existed=self.existed, text=text, steps=tuple(steps))


def step_by(author: Author, *, splices: list[Splice] | None = None, doubt: str | None = None) -> FileStep:
    return FileStep(turn=author.turn, key=author.key, call_id=author.id, splices=tuple(splices or ()), doubt=doubt)


def apply(state: FileState, event: FileEvent, author: Author) -> None:
    match event:
        case Written():
            _write(state, event, author)
        case Touched():
            touch(state, event, author)
        case Found():
            _find(state, event, author)
        case ModeSet() if state.exists is not False:
            state.add(replace(step_by(author), executable=event.executable))
        case Removed():
            _expect_file(state, even_if_deleted=True)
            state.add(replace(step_by(author), deletes=True), begins=KnownLines(""))
            state.exists = False
        case Moved():
            _expect_file(state)
            state.add(replace(step_by(author), moves_to=event.target))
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


def start_afresh(state: FileState, event: FileEvent, author: Author) -> None:
    """Something changed the file behind the transcript's back, so what was known no longer holds."""
    state.add(FileStep(turn=author.turn, doubt=_CONTRADICTED), begins=KnownLines())
    state.exists = None
    try:
        apply(state, event, author)
    except Contradiction:  # it contradicts itself
        state.add(step_by(author, doubt="an edit's recorded lines do not fit together"), begins=KnownLines())


def _expect_file(state: FileState, *, even_if_deleted: bool = False) -> None:
    if state.exists is False and not even_if_deleted:
        raise Contradiction
    if state.existed is None and not state.has_been_changed:
        state.existed = True
    state.exists = True


def _expect_no_file(state: FileState) -> None:
    if state.exists is None and not state.steps:
        state.existed = False
        state.known = KnownLines("")


def _write(state: FileState, event: Written, author: Author) -> None:
    if event.creates and state.exists and any(state.known.lines):
        raise Contradiction
    if event.creates or event.adds:
        _expect_no_file(state)
    state.add(replace(step_by(author), writes=True), begins=KnownLines(event.text))
    state.exists = True


def touch(state: FileState, event: Touched, author: Author, *, undoes: int = 0) -> None:
    if state.exists is False and not event.may_create and not (event.restores and state.existed):
        return
    if event.creates:
        _expect_no_file(state)
    if event.sure and not event.may_create:
        _expect_file(state, even_if_deleted=True)
    step = replace(
        step_by(author, doubt=event.why),
        sure=event.sure or undoes > 0,
        tidies=event.cause == "formatter",
        merges=event.cause == "merge",
        undoes=undoes,
    )
    if event.cause == "stranger":
        step = replace(step, key=None, call_id=None)
    state.add(step, begins=KnownLines())
    if not event.sure:
        state.exists = None
    elif event.may_create:
        state.exists = True


def _find(state: FileState, event: Found, author: Author) -> None:
    if event.role == "check" and not state.is_doubted:
        return
    if event.text is None:
        _expect_no_file(state)
        is_as_known = state.exists is False or not (state.steps or state.existed)
    else:
        is_as_known = state.exists is not False and _fits(state, event.text)
        if is_as_known:
            _expect_file(state)
    if state.is_doubted or not is_as_known:
        turn = BETWEEN_TURNS if event.role == "start" else author.turn
        state.add(FileStep(turn=turn, measured=True, deletes=event.text is None), begins=KnownLines(event.text or ""))
    state.exists = event.text is not None
    state.was_measured = True


def _fits(state: FileState, text: str) -> bool:
    """Whether the file as we know it can be this text. If so, the lines that were not known are filled in."""
    known = state.known
    is_beyond_correction = state.was_measured and known.whole_text() is not None
    if known.placed and not is_beyond_correction:
        with suppress(Contradiction):
            known.see(0, with_ends(text), reaches_end=True)
    return known.whole_text() == text


def _append(state: FileState, event: Appended, author: Author) -> None:
    try:
        state.add(step_by(author, splices=state.known.append(event.text)))
    except Unplaced:
        _add_unplaced(state, "", event.text, step_by(author, doubt="appended to, and its end was not recorded"))
    state.exists = True


def _replace(state: FileState, event: Replaced, author: Author) -> None:
    asked = event.replacement
    try:
        state.add(step_by(author, splices=state.known.replace(asked)))
    except Unplaced:
        if asked.every:
            doubt = "an edit replaced an unknown number of matches"
        else:
            doubt = UNPLACED
        _add_unplaced(state, asked.old, asked.new, step_by(author, doubt=doubt))


def _add_unplaced(state: FileState, old: str, new: str, step: FileStep) -> None:
    if old.removesuffix("\n") != new.removesuffix("\n"):
        old, new = (text and text.removesuffix("\n") + "\n" for text in (old, new))
    known = KnownLines(old, placed=False)
    state.add(replace(step, splices=tuple(known.rewrite(new))), begins=known)


def _need_places(state: FileState, author: Author) -> None:
    if not state.known.placed:
        state.add(FileStep(turn=author.turn), begins=KnownLines())


def _see(state: FileState, event: Seen, author: Author) -> None:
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


def _patch(state: FileState, event: Patched, author: Author) -> None:
    _need_places(state, author)
    reading = recorded_hunks.read(event, state.known.lines)
    if not state.budget.take(max(block.at for block in reading.blocks) - len(state.known.lines)):
        for block in reading.blocks:
            _add_unplaced(state, "".join(block.old), "".join(block.new), step_by(author, doubt=_TOO_LONG))
        return
    if not reading.indentation_is_known and len(event.requested) == 1 and event.requested[0].old:
        with suppress(Unplaced, Contradiction):
            state.add(step_by(author, splices=state.known.replace(event.requested[0])))
            return
    splices = state.known.patch(reading.blocks)
    state.add(step_by(author, splices=splices, doubt=None if reading.indentation_is_known else _INDENTATION))
