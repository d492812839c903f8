"""Gives an edit its true diff, where the recorded one lacks what the file held, or the indentation of its lines."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from toolrows.diffs import compare, edit_events
from toolrows.facts.record import Facts
from toolrows.model.actions import Command, Edits
from toolrows.model.changes import FileDiff
from toolrows.model.file_events import Patched
from toolrows.text import paths

if TYPE_CHECKING:
    from toolrows.files.ledger import Ledger

_SKIMMED_CALLS = 500  # with more than these waiting, to enter them costs less than to search them again and again


class Overwrites:
    """A row is built before later calls are known, so this has a ledger of its own that goes along with reading."""

    def __init__(self, workspace: str | None) -> None:
        self._workspace = workspace
        self._met: set[str] = set()
        self._waiting: dict[str, Facts] = {}  # calls are entered in the ledger only when a row needs it
        self._latest = 0.0
        self._corrected: dict[str, tuple[Edits, Edits]] = {}  # as recorded, and as corrected

    @cached_property
    def _ledger(self) -> "Ledger":
        from toolrows.files.ledger import Ledger  # slow to import, and many sessions never need it

        return Ledger(self._workspace)

    def corrected(self, facts: Facts) -> Edits | None:
        """Takes each call, every time that it changes. Returns its edits, if there is something to add to them."""
        content = facts.action.content
        if facts.outcome == "running":
            return None
        if facts.key not in self._met:
            if isinstance(content, Edits) and content.confirmed:
                self._correct(facts, content)
            self._met.add(facts.key)
            self._waiting[facts.key] = facts
            self._latest = max(self._latest, facts.call.at or 0)
        elif facts.key in self._waiting:
            self._waiting[facts.key] = facts
        recorded, corrected = self._corrected.get(facts.key, (None, None))
        if recorded is not None and recorded == content:
            return corrected
        return None

    def known_text(self, path: str) -> str:
        """The lines of a file that the calls so far have shown, without the gaps between them."""
        if not self._may_know(paths.split(path)[1]):
            return ""
        self._catch_up()
        return self._ledger.known_text(path)

    def _catch_up(self) -> None:
        for earlier in self._waiting.values():
            self._ledger.enter(earlier)
        self._waiting.clear()

    def _correct(self, facts: Facts, edits: Edits) -> None:
        files = tuple(_indented(file, ()) for file in edits.files)
        names = [paths.split(file.path)[1] for file in files if _hides_earlier_text(file) or _lacks_indentation(file)]
        # A sub-agent's calls can be read after others that came later, and the ledger then shows the future.
        is_out_of_order = self._latest > (facts.call.ended or facts.call.at or self._latest)
        if not is_out_of_order and any(map(self._may_know, names)):
            self._catch_up()
            files = tuple(map(self._with_earlier_text, files))
        if files != edits.files:
            self._corrected[facts.key] = (edits, replace(edits, files=files))

    def _may_know(self, name: str) -> bool:
        """A quick look for a file's name, as most files that are written are new."""
        has_entered_any = len(self._waiting) < len(self._met)
        if (has_entered_any and self._ledger.has_name(name)) or len(self._waiting) > _SKIMMED_CALLS:
            return True
        return any(_mentions(earlier, name) for earlier in self._waiting.values())

    def _with_earlier_text(self, file: FileDiff) -> FileDiff:
        if _lacks_indentation(file):
            return _indented(file, self._ledger.lines(file.source or file.path))
        if not _hides_earlier_text(file):
            return file
        exists, before = self._ledger.current(file.path)
        after = edit_events.basis_of(file).after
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


def _lacks_indentation(file: FileDiff) -> bool:
    is_dedented = edit_events.basis_of(file).indentation == "dedented"
    return is_dedented and file.change in ("modified", "renamed") and bool(file.hunks)


def _indented(file: FileDiff, known: Sequence[str | None]) -> FileDiff:
    if not _lacks_indentation(file):
        return file
    from toolrows.files import recorded_hunks

    edit = Patched(file.path, file.hunks, "dedented", edit_events.basis_of(file).replacements)
    hunks = recorded_hunks.true_hunks(edit, known)
    if hunks is None:
        return file
    return compare.with_basis(replace(file, hunks=hunks), indentation="kept")


def _hides_earlier_text(file: FileDiff) -> bool:
    """A patch that adds a file also says so when it overwrites one."""
    if file.change == "deleted":
        return file.removed is None
    return file.change == "written" or (file.change == "added" and not edit_events.basis_of(file).creates)


def _mentions(facts: Facts, name: str) -> bool:
    content = facts.action.content
    if isinstance(content, Command):
        return name in content.line
    return name in facts.action.subject or any(name in file.path or name in (file.source or "") for file in facts.files)
