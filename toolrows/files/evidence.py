"""Collects a session's unmasked evidence about files, and does no work on it until it is asked."""

from collections.abc import Iterable
from functools import partial

from msgspec.structs import replace

from toolrows.diffs import compare
from toolrows.files import events, masking, other_tools
from toolrows.files.events import Witness
from toolrows.files.ledger import Ledger
from toolrows.files.tracker import Author
from toolrows.harnesses import lookup
from toolrows.model.actions import Action, Edits
from toolrows.model.calls import Call
from toolrows.model.changes import FileDiff
from toolrows.model.file_events import FileEvent
from toolrows.model.history import DeferredHistory, History
from toolrows.shell import files
from toolrows.text import paths

_SKIMMED_CALLS = 500
_FILE_KINDS = frozenset(("edit", "read", "shell", "script"))


def concerns_files(call: Call, action: Action) -> bool:
    return action.kind in _FILE_KINDS or (action.kind == "other" and bool(other_tools.doubts(call)))


class FileEvidence:
    def __init__(self, workspace: str | None, mask: masking.Mask | None) -> None:
        self._workspace = workspace
        self._mask = mask
        self._witnesses: dict[str, Witness] = {}
        self._history: DeferredHistory | None = None
        # A row is built before later calls are known, so it is corrected from a ledger that goes along with reading.
        self._so_far = Ledger(workspace)
        self._unread: dict[str, None] = {}
        self._events: dict[str, list[FileEvent]] = {}  # of the calls in that ledger, which the history needs again
        self._latest = 0.0
        self._corrected: dict[str, tuple[Edits, Edits]] = {}

    def history(self) -> DeferredHistory:
        """It stays as it is when more calls are added."""
        if self._history is None:
            witnesses = list(self._witnesses.values())
            self._history = DeferredHistory(
                partial(_history, witnesses, dict(self._events), self._workspace, self._mask)
            )
        return self._history

    def add(self, witness: Witness) -> Edits | None:
        """Returns the call's changes anew, if earlier calls show what it overwrote."""
        call = witness.call
        content = witness.action.content
        if witness.outcome == "running":
            return None
        is_new = call.key not in self._witnesses
        self._witnesses[call.key] = witness
        self._history = None
        self._events.pop(call.key, None)
        if is_new:
            if isinstance(content, Edits) and content.confirmed and witness.outcome == "ok":
                self._correct(call, content)
            self._unread[call.key] = None
            self._latest = max(self._latest, call.at or 0)
        recorded, corrected = self._corrected.get(call.key, (None, None))
        if recorded is not None and recorded == content:
            return corrected
        return None

    def _correct(self, call: Call, changes: Edits) -> None:
        names = [paths.split(file.path)[1] for file in changes.files if _hides_earlier_text(file)]
        is_out_of_order = self._latest > (call.ended or call.at or self._latest)
        if is_out_of_order or not any(map(self._may_know, names)):
            return
        for key in self._unread:
            self._events[key] = _events(self._witnesses[key], self._workspace)
            _enter(self._witnesses[key], self._events[key], self._so_far)
        self._unread.clear()
        folder = None
        if self._workspace and call.cwd != self._workspace:
            folder = call.cwd
        corrected = [self._with_earlier_text(file, folder) for file in changes.files]
        if tuple(corrected) != changes.files:
            self._corrected[call.key] = (changes, replace(changes, files=tuple(corrected)))

    def _may_know(self, name: str) -> bool:
        """A quick look for a file's name, as most files that are written are new."""
        if self._so_far.has_name(name) or len(self._unread) > _SKIMMED_CALLS:
            return True
        return any(self._witnesses[key].mentions(name) for key in self._unread)

    def _with_earlier_text(self, file: FileDiff, folder: str | None) -> FileDiff:
        if not _hides_earlier_text(file):
            return file
        exists, before = self._so_far.current(events.placed_path(file.path, folder, self._workspace))
        after = events.basis_of(file).after
        if file.change == "deleted":
            if exists and before is not None:
                return compare.whole(file.path, "deleted", before)
            return file
        if exists is None or after is None:
            return file
        if not exists:
            return compare.whole(file.path, "added", after)
        if before is None:
            return compare.whole(file.path, "written", after)
        return compare.versions(file.path, before, after)


def _hides_earlier_text(file: FileDiff) -> bool:
    """A patch that adds a file also says so when it overwrites one."""
    if file.change == "deleted":
        return file.removed is None
    return file.change == "written" or (file.change == "added" and not events.basis_of(file).creates)


def _events(witness: Witness, workspace: str | None) -> list[FileEvent]:
    was_undone = witness.call.rewound and lookup.rewind_restores_files(witness.call)
    if was_undone:
        return []
    return events.of(witness, workspace)


def _enter(witness: Witness, found: list[FileEvent], ledger: Ledger) -> None:
    call = witness.call
    author = Author(call.key, call.id, call.turn, call.rewound)
    for event in found:
        ledger.add(event, author, by_command=witness.action.kind != "edit")


def _history(
    witnesses: list[Witness], known_events: dict[str, list[FileEvent]], workspace: str | None, mask: masking.Mask | None
) -> History:
    ledger = Ledger(workspace)
    enclosing = {witness.call.parent for witness in witnesses if witness.action.kind == "shell"}
    command_turns: set[int] = set()
    for witness in _in_time_order(witnesses):
        if witness.action.kind == "script" and witness.call.key in enclosing:
            continue  # its commands speak for themselves
        found = known_events.get(witness.call.key)
        _enter(witness, _events(witness, workspace) if found is None else found, ledger)
        if witness.call.turn not in command_turns and witness.command and not files.is_accounted_for(witness.command):
            command_turns.add(witness.call.turn)
    history = History(files=tuple(ledger.files()), command_turns=tuple(sorted(command_turns)))
    if mask:
        return masking.masked(history, mask)
    return history


def _in_time_order(witnesses: Iterable[Witness]) -> list[Witness]:
    """Sub-agents work beside the agent that started them. One agent's calls start in the order that it made them."""
    started: dict[str | None, float] = {}
    timed = []
    previous = 0.0
    for witness in witnesses:
        call = witness.call
        if call.at is not None:
            started[call.parent] = max(call.at, started.get(call.parent, 0))
            previous = max(started[call.parent], call.ended or 0)
        timed.append((previous, witness))
    return [witness for _, witness in sorted(timed, key=lambda pair: pair[0])]
