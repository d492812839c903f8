"""The files of a workspace, as the calls' events name them."""

import posixpath
from itertools import count

from msgspec.structs import replace

from toolrows import limits
from toolrows.facts.record import Facts
from toolrows.files import reach
from toolrows.files.git_copies import GitCopies
from toolrows.files.state import Author, LineBudget
from toolrows.files.tracker import Tracker
from toolrows.model.file_events import (
    Change,
    Committed,
    Copied,
    FileEvent,
    FolderMade,
    Found,
    ModeSet,
    Moved,
    Patched,
    Recorded,
    Removed,
    Replaced,
    Reported,
    Seen,
    Staged,
    Touched,
    Written,
)
from toolrows.model.history import FileHistory
from toolrows.text import paths

# Tools make and remove these. They are no part of what a session changed, unless it edits a file in one.
_GENERATED = frozenset(
    ".cache .git .mypy_cache .next .pytest_cache .ruff_cache .turbo .venv __pycache__ build coverage dist "
    "node_modules target venv".split()
)


class Ledger:
    def __init__(self, workspace: str | None, artifacts: frozenset[str] = frozenset()) -> None:
        self._workspace = workspace
        self._artifacts = artifacts
        self._budget = LineBudget()
        self._trackers: list[Tracker] = []
        self._by_path: dict[str, Tracker] = {}
        self._by_name: dict[str, set[str]] = {}
        self._spellings: dict[str, str] = {}  # by the path in lower case
        self._folders: set[str] = {"."}
        self._vacated: set[str] = set()
        self._arrivals: dict[str, tuple[str, Author]] = {}  # what a command moved here, which may be a folder
        self._moments = count(1)
        self._activity = reach.Activity(knows_workspace=workspace is not None)
        self._git = GitCopies()
        self._changed_at: dict[str, int] = {}  # by path, a moment
        self._formatter_runs: dict[Touched, int] = {}  # the moment of the last good run of each
        self._spared: set[str] = set()  # a merge or a switch leaves a file alone until its changes are committed
        self._suspects: dict[Touched, Author] = {}  # the latest commands that may have changed files not yet known
        self._reported: set[str] = set()  # the files that git has called changed
        self.unnamed: dict[str, None] = {}  # the keys of the calls that changed files which cannot be named

    def files(self) -> list[FileHistory]:
        histories = [tracker.history() for tracker in self._trackers if tracker.is_changed]
        return [history for history in histories if history.steps]

    def has_name(self, name: str) -> bool:
        return name in self._by_name

    def known_text(self, path: str) -> str:
        tracker = self._by_path.get(self._spelled(path))
        return tracker.known_text() if tracker else ""

    def current(self, path: str) -> tuple[bool | None, str | None]:
        """Whether the file exists now, and its text if all of that is known."""
        tracker = self._by_path.get(self._spelled(path))
        if tracker:
            return tracker.current()
        return (None, None)

    def lines(self, path: str) -> list[str | None]:
        """Those that are known now, each in its place."""
        tracker = self._by_path.get(self._spelled(path))
        return tracker.lines() if tracker else []

    def enter_start(self, facts: Facts) -> None:
        """Takes what the harness found on the disk as the call began."""
        for event in filter(_is_start, facts.events):
            self._add(event, facts)

    def enter(self, facts: Facts) -> None:
        for event in facts.events:
            if not _is_start(event):
                self._add(event, facts)

    def _add(self, event: FileEvent, facts: Facts) -> None:
        call = facts.call
        author = Author(call.key, call.id, call.turn, call.rewound, next(self._moments))
        by_command = facts.action.kind != "edit"
        event = replace(event, path=self._known_as(event.path))
        match event:
            case FolderMade():
                self._add_folder(event.path)
            case Staged():
                self._git.stage(event.path, author.moment)
            case Committed():
                self._git.commit()
                while self._spared:
                    self._activity.note(self._spared.pop())
            case Reported():
                self._report(event, author)
            case ModeSet() if event.path not in self._by_path:
                pass  # it may have had that mode already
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
                self._give(event.path, event, author)

    def _give(self, path: str, event: FileEvent, author: Author) -> None:
        is_new = path not in self._by_path
        tracker = self._tracker(path)
        if is_new and isinstance(event, Seen | Recorded | Patched | Replaced) and (suspect := self._suspect_of(path)):
            tracker.add(*suspect)  # the file was there when that command ran
        if isinstance(event, Touched) and event.cause in ("unstaged", "uncommitted"):
            tracker.discard(event, author, since=self._git.last_taken(path, event.cause))
        else:
            tracker.add(event, author)
        if not isinstance(event, Touched) or event.sure:
            self._activity.note(path)
        if isinstance(event, Change) and not (isinstance(event, Touched) and event.cause == "formatter"):
            self._changed_at[path] = author.moment

    def _spelled(self, path: str) -> str:
        """On Windows, `cart.py` is the file that is known as `Cart.py`."""
        known = self._spellings.get(path.lower(), path)
        if known == path or not paths.is_windows(self._workspace):
            return path
        return known if known in self._by_path and self._by_path[known].is_present else path

    def _known_as(self, path: str) -> str:
        """With no workspace, a relative path and an absolute one that ends in it are taken for one file."""
        if path in self._by_path or self._workspace is not None:
            return self._spelled(path)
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
        self._activity.note(path)
        return tracker

    def _earlier_place(self, path: str) -> tuple[str, Author] | None:
        """Where a file was before its folder was moved, unless another file is known to have been there."""
        moved = next((folder for folder in reach.parents(path) if folder in self._arrivals), None)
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
        self._spellings[path.lower()] = path
        self._add_folder(posixpath.dirname(path))

    def _add_folder(self, folder: str) -> None:
        if folder not in self._folders:
            self._folders.update([folder, *reach.parents(folder)])

    def _present_in(self, folder: str) -> list[str]:
        return [
            path for path in self._activity.inside(folder) if path in self._by_path and self._by_path[path].is_present
        ]

    def _is_of_interest(self, path: str) -> bool:
        """Commands write logs and scratch files everywhere. Outside the workspace, only a known file counts."""
        if path in self._by_path:
            return True
        is_outside = self._workspace is not None and paths.is_outside(path)
        return not is_outside and path not in self._artifacts and _GENERATED.isdisjoint(path.split("/"))

    def _remove(self, event: Removed, author: Author) -> None:
        if event.path in self._folders:
            for path in self._present_in(event.path) if event.recursive else ():
                self._give(path, Removed(path), author)
        elif self._is_of_interest(event.path) and self._tracker(event.path).is_present:
            self._give(event.path, event, author)

    def _touch(self, event: Touched, author: Author) -> None:
        is_known = event.path in self._by_path
        is_many = event.path in self._folders or (reach.is_glob(event.path) and not event.sure)
        is_of_interest = self._is_of_interest(event.path)
        if event.cause == "rewrite" and not event.sure and is_of_interest:
            self._suspect(event, author)
        if is_many and not is_known:
            self._touch_many(replace(event, sure=False), author)
        elif is_known or (is_of_interest and (event.sure or event.cause == "merge")):
            self._give(event.path, event, author)

    def _touch_many(self, event: Touched, author: Author) -> None:
        last_run = self._formatter_runs.get(replace(event, succeeded=True), 0)
        if event.succeeded:
            self._formatter_runs[event] = author.moment
        for path in self._activity.newly_reached(event):
            if path not in self._by_path or 0 < self._changed_at.get(path, 0) < last_run:
                continue  # a formatter has nothing more to do in a file that is as it left it
            if event.cause != "merge":
                self._give(path, event, author)
            elif not self._by_path[path].is_changed:
                del self._by_path[path]  # it was only read, so the session's work on it begins after the merge
            elif self._git.last_taken(path, "uncommitted"):
                self._give(path, event, author)
            else:
                self._spared.add(path)

    def _suspect(self, event: Touched, author: Author) -> None:
        self._suspects.pop(event, None)
        self._suspects[event] = author
        if len(self._suspects) > limits.SUSPECTED_PATHS:
            del self._suspects[next(iter(self._suspects))]
        if reach.is_glob(posixpath.basename(event.path)):
            self.unnamed[author.key] = None

    def _suspect_of(self, path: str) -> tuple[Touched, Author] | None:
        """The latest command that may have rewritten a file before anything else was known of it."""
        suspects = reversed(self._suspects.items())
        return next((suspect for suspect in suspects if self._activity.covers(suspect[0], path)), None)

    def _report(self, event: Reported, author: Author) -> None:
        """Git also names files that were changed before the session, so a new one is listed only if a call fits."""
        path = self._reported_path(event)
        if path is None:
            return
        is_news = path not in self._reported and not (path in self._by_path and self._by_path[path].is_changed)
        self._reported.add(path)
        if is_news and self._is_of_interest(path) and (suspect := self._suspect_of(path)):
            doubt, command = suspect
            why = doubt.why.replace("may have been", "also")
            self._give(path, Touched(path, why, may_create=event.is_new, creates=event.is_new), command)
        if path in self._by_path and (event.hunks or event.is_new):
            self._give(path, event, author)

    def _reported_path(self, event: Reported) -> str | None:
        """Git gives paths from the top of the repository, which is the folder that it ran in or one above that."""
        folder = paths.join(self._workspace, event.path)
        for top in (folder, *reach.parents(folder), "."):
            path = self._known_as(paths.placed(event.name, top, self._workspace))
            if path in self._by_path:
                return path
        may_be_from_above = event.name.startswith(posixpath.basename(folder) + "/")
        return event.name if event.path == "." and not may_be_from_above else None

    def _destination(self, event: Moved | Copied) -> str:
        if event.target in self._folders:
            return posixpath.normpath(posixpath.join(event.target, posixpath.basename(event.path)))
        if event.target.lower() == event.path.lower():  # it changes only the case of the name
            return event.target
        return self._known_as(event.target)

    def _copy(self, event: Copied, author: Author) -> None:
        target = self._destination(event)
        if not self._is_of_interest(target):
            return
        exists, text = self.current(event.path)
        if exists and text is not None and self._budget.take(text.count("\n")):
            self._give(target, Written(target, text), author)
        else:
            self._touch(Touched(target, "copied from a file whose text was not recorded", may_create=True), author)

    def _move_by_command(self, event: Moved, author: Author) -> None:
        source = event.path
        target = self._destination(event)
        if source == target:
            return
        if source in self._folders:
            for path in self._present_in(source):
                self._move(path, target + path.removeprefix(source), author)
            self._add_folder(target)
            self._arrivals[target] = (source, author)
        elif not self._is_of_interest(source):
            self._touch(Touched(target, "moved in from elsewhere", may_create=True), author)
        else:
            is_known = source in self._by_path
            is_target_unseen = target not in self._by_path and target not in self._vacated
            if event.may_replace and is_target_unseen:
                self._replace_unseen(source, target, author)
                return
            self._move(source, target, author)
            has_suffix = [bool(posixpath.splitext(path)[1]) for path in (source, target)]
            if not is_known and not has_suffix[0]:
                self._arrivals[target] = (source, author)
                self._by_path[target].add(Touched(target, "moved by a command, and may be a folder"), author)
            elif has_suffix == [True, False]:
                self._by_path[target].add(Touched(target, "moved to what may be a folder"), author)

    def _replace_unseen(self, source: str, target: str, author: Author) -> None:
        """A file may have been at the target, so this is a write over unknown text, and no rename."""
        self._copy(Copied(source, target), author)
        self._remove(Removed(source), author)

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
        self._activity.note(target)
        self._changed_at[target] = author.moment


def _is_start(event: FileEvent) -> bool:
    return isinstance(event, Found) and event.role == "start"
