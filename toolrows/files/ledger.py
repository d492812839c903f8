"""The files of a workspace, as the calls' events name them."""

import posixpath
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from msgspec.structs import replace

from toolrows.facts.record import Facts
from toolrows.files.tracker import Author, LineBudget, Tracker
from toolrows.model.file_events import Copied, FileEvent, FolderMade, Moved, Removed, Touched, Written
from toolrows.model.history import FileHistory, History
from toolrows.shell import files
from toolrows.text import paths

# Tools make and remove these. They are no part of what a session changed, unless it edits a file in one.
_GENERATED = frozenset(
    ".cache .git .mypy_cache .next .pytest_cache .ruff_cache .turbo .venv __pycache__ build coverage dist "
    "node_modules target venv".split()
)


def history_of(calls: Sequence[Facts], workspace: str | None) -> History:
    """`calls` are in the order of time."""
    ledger = Ledger(workspace)
    command_turns: set[int] = set()
    for facts in calls:
        ledger.enter(facts)
        turn = facts.call.turn
        if turn not in command_turns and not all(files.is_accounted_for(each.run.line) for each in facts.executions):
            command_turns.add(turn)
    unread_turns = {facts.call.turn for facts in calls if facts.action.unread and facts.started}
    return History(
        files=tuple(ledger.files()),
        command_turns=tuple(sorted(command_turns)),
        unread_turns=tuple(sorted(unread_turns)),
    )


class Ledger:
    def __init__(self, workspace: str | None) -> None:
        self._workspace = workspace
        self._budget = LineBudget()
        self._trackers: list[Tracker] = []
        self._by_path: dict[str, Tracker] = {}
        self._by_name: dict[str, set[str]] = {}
        self._folders: set[str] = {"."}
        self._vacated: set[str] = set()
        self._arrivals: dict[str, tuple[str, Author]] = {}  # what a command moved here, which may be a folder

    def files(self) -> list[FileHistory]:
        histories = [tracker.history() for tracker in self._trackers if tracker.is_changed]
        return [history for history in histories if history.steps]

    def has_name(self, name: str) -> bool:
        return name in self._by_name

    def known_text(self, path: str) -> str:
        tracker = self._by_path.get(path)
        return tracker.known_text() if tracker else ""

    def current(self, path: str) -> tuple[bool | None, str | None]:
        """Whether the file exists now, and its text if all of that is known."""
        tracker = self._by_path.get(path)
        if tracker:
            return tracker.current()
        return (None, None)

    def enter(self, facts: Facts) -> None:
        call = facts.call
        author = Author(call.key, call.id, call.turn, call.rewound)
        for event in facts.events:
            self._add(event, author, by_command=facts.action.kind != "edit")

    def _add(self, event: FileEvent, author: Author, *, by_command: bool) -> None:
        if self._workspace is None:
            event = replace(event, path=self._known_as(event.path))
        match event:
            case FolderMade():
                self._add_folder(event.path)
            case Moved() if event.by_command:
                self._move_by_command(event, author)
            case Moved():
                self._move(event.path, event.target, author)
            case Copied():
                self._copy(event, author)
            case Removed() if by_command:
                self._remove(event, author)
            case Touched() if by_command:
                self._touch(event, author)
            case _:
                self._tracker(event.path).add(event, author)

    def _known_as(self, path: str) -> str:
        """With no workspace, a relative path and an absolute one that ends in it are taken for one file."""
        if path in self._by_path:
            return path
        alike = self._by_name.get(posixpath.basename(path), set())
        if paths.is_absolute(path):
            same = [known for known in alike if path.endswith("/" + known)]
        else:
            same = [known for known in alike if paths.is_absolute(known) and known.endswith("/" + path)]
        return same[0] if len(same) == 1 else path

    def _tracker(self, path: str) -> Tracker:
        if tracker := self._by_path.get(path):
            return tracker
        if path in self._vacated:
            tracker = Tracker(path, self._budget, is_absent=True)
        else:
            tracker = Tracker(path, self._budget, came_from=self._earlier_place(path))
        self._trackers.append(tracker)
        self._place(tracker, path)
        return tracker

    def _earlier_place(self, path: str) -> tuple[str, Author] | None:
        """Where a file was before its folder was moved, unless another file is known to have been there."""
        moved = next((folder for folder in _parents(path) if folder in self._arrivals), None)
        if moved is None:
            return None
        source, author = self._arrivals[moved]
        earlier = source + path.removeprefix(moved)
        if earlier in self._by_path or earlier in self._vacated:
            return None
        self._vacated.add(earlier)
        return earlier, author

    def _place(self, tracker: Tracker, path: str) -> None:
        self._by_name.setdefault(posixpath.basename(path), set()).add(path)
        self._by_path[path] = tracker
        self._add_folder(posixpath.dirname(path))

    def _add_folder(self, folder: str) -> None:
        if folder not in self._folders:
            self._folders.update([folder, *_parents(folder)])

    def _present_in(self, folder: str) -> list[str]:
        return [path for path, tracker in self._by_path.items() if tracker.is_present and _is_inside(path, folder)]

    def _is_of_interest(self, path: str) -> bool:
        """Commands write logs and scratch files everywhere. Outside the workspace, only a known file counts."""
        if path in self._by_path:
            return True
        is_outside = self._workspace is not None and paths.is_outside(path)
        return not is_outside and _GENERATED.isdisjoint(path.split("/"))

    def _remove(self, event: Removed, author: Author) -> None:
        if event.path in self._folders:
            for path in self._present_in(event.path) if event.recursive else ():
                self._by_path[path].add(Removed(path), author)
        elif self._is_of_interest(event.path):
            tracker = self._tracker(event.path)
            if tracker.is_present:
                tracker.add(event, author)

    def _touch(self, event: Touched, author: Author) -> None:
        if event.path in self._by_path:
            self._by_path[event.path].add(event, author)
        elif event.sure and event.path not in self._folders:
            if self._is_of_interest(event.path):
                self._tracker(event.path).add(event, author)
        elif event.path in self._folders or any(character in event.path for character in "*?["):
            for path, tracker in self._by_path.items():
                if _is_covered(path, event, anywhere=self._workspace is None):
                    tracker.add(replace(event, sure=False), author)

    def _destination(self, event: Moved | Copied) -> str:
        if event.target in self._folders:
            return posixpath.normpath(posixpath.join(event.target, posixpath.basename(event.path)))
        if self._workspace is None:
            return self._known_as(event.target)
        return event.target

    def _copy(self, event: Copied, author: Author) -> None:
        target = self._destination(event)
        if not self._is_of_interest(target):
            return
        exists, text = self.current(event.path)
        if exists and text is not None and self._budget.take(text.count("\n")):
            self._tracker(target).add(Written(target, text), author)
        else:
            self._touch(Touched(target, "copied from a file whose text was not recorded", may_create=True), author)

    def _move_by_command(self, event: Moved, author: Author) -> None:
        source = event.path
        target = self._destination(event)
        if source in self._folders:
            for path in self._present_in(source):
                self._move(path, target + path.removeprefix(source), author)
            self._add_folder(target)
            self._arrivals[target] = (source, author)
        elif not self._is_of_interest(source):
            self._touch(Touched(target, "moved in from elsewhere", may_create=True), author)
        else:
            is_known = source in self._by_path
            self._move(source, target, author)
            has_suffix = [bool(posixpath.splitext(path)[1]) for path in (source, target)]
            if not is_known and not has_suffix[0]:
                self._arrivals[target] = (source, author)
                self._by_path[target].add(Touched(target, "moved by a command, and may be a folder"), author)
            elif has_suffix == [True, False]:
                self._by_path[target].add(Touched(target, "moved to what may be a folder"), author)

    def _move(self, source: str, target: str, author: Author) -> None:
        if source == target:
            return
        tracker = self._tracker(source)
        if (replaced := self._by_path.get(target)) and replaced.is_present:
            replaced.add(Removed(target), author)
        tracker.add(Moved(source, target), author)
        del self._by_path[source]
        self._vacated.add(source)
        self._place(tracker, target)


def _parents(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _is_inside(path: str, folder: str) -> bool:
    if folder == ".":
        return not paths.is_outside(path)
    return path.startswith(folder + "/")


def _is_covered(path: str, event: Touched, *, anywhere: bool) -> bool:
    if event.suffixes and not path.endswith(event.suffixes):
        return False
    if anywhere and event.path == ".":
        return True
    return _is_inside(path, event.path) or fnmatchcase(path, event.path.replace("**/", "*"))
