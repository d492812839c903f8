"""The net change over a range: git's lines, each with the call that wrote or removed it."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from toolrows.diffs import git_patch
from toolrows.files.net import captions, hunks
from toolrows.files.replay import Part
from toolrows.model.changes import ChangeKind
from toolrows.model.history import FileLine, KnownText
from toolrows.model.net import NetChange, NetFile
from toolrows.repository import commits, matching
from toolrows.repository.differences import Difference
from toolrows.repository.git import Repository
from toolrows.repository.ranges import Range
from toolrows.repository.sessions import Sessions
from toolrows.repository.writings import Author, Writings, squeezed


def net_change(repository: Repository, compared: Range, found: Sequence[Difference], sessions: Sessions) -> NetChange:
    clock = _Clock(repository, compared)
    sessions.learn_secrets(found)
    files = [_file(difference, sessions, clock) for difference in found]
    return NetChange(files, notes=[f"From git: {compared.description}."])


class _Clock:
    """When each line of a range was committed."""

    def __init__(self, repository: Repository, compared: Range) -> None:
        self._repository = repository
        self._range = compared
        self._start = repository.time_of(compared.base) if compared.base else -math.inf
        self.end = repository.time_of(compared.tip) if compared.tip else math.inf
        self._has_commits = not compared.staged and compared.base != (compared.tip or repository.commit_named("HEAD"))

    def deadlines(self, difference: Difference) -> list[float]:
        known: dict[int, commits.Commit] = {}
        if self._has_commits:
            known = commits.of(self._repository, difference.path, self._range.tip, since=self._range.base).commits
        found = [self._start] * len(difference.after)
        for _, _, start, end in difference.blocks:
            for index in range(start, end):
                seconds = known.get(index, commits.UNCOMMITTED).seconds
                # `blame` and `diff` can disagree about which of two equal lines is the new one.
                found[index] = min(seconds, self.end) if seconds > self._start else self.end
        return found


def _file(difference: Difference, sessions: Sessions, clock: _Clock) -> NetFile:
    before, after = sessions.masked(difference.before, difference.after)
    writings = sessions.writings({difference.old_path, difference.path})
    if difference.old_mode is None and not writings.added:
        writings = sessions.under_another_name(after) or writings
    part = _attributed(difference, before, after, writings, clock)
    cut = hunks.Cut(part, list(difference.blocks))
    keys = {key for hunk in cut.hunks for key in hunk.authors if key}
    authors = [sessions.authors[key] for key in keys]
    if not cut.hunks:  # it was only moved, or has no lines to show
        authors = [author for author in dict.fromkeys(writings.movers) if author.seconds < clock.end + 1]
    authors.sort(key=lambda author: (author.seconds, author.origin.row.number))
    kind = _kind(difference)
    file = NetFile(
        path=sessions.masked_path(difference.path),
        source=sessions.masked_path(difference.old_path) if kind == "renamed" else None,
        change=kind,
        why=difference.why,
        calls=[author.origin.row.id for author in authors],
        sessions=list(dict.fromkeys(author.session.id for author in authors)),
        origins={author.key: author.origin for author in authors},
        hunks=tuple(cut.hunks),
    )
    if file.why:
        return file
    added = sum(end - start for _, _, start, end in difference.blocks)
    removed = sum(end - start for start, end, _, _ in difference.blocks)
    if cut.has_masked_lines:
        return replace(file, added=added, removed=removed, why=captions.MASKED)
    shown = [hunk.hunk for hunk in cut.hunks]
    modes = (difference.old_mode, difference.new_mode)
    patch = git_patch.text(file.path, kind, shown, source=file.source, modes=modes)
    return replace(file, added=added, removed=removed, patch=patch)


def _kind(difference: Difference) -> ChangeKind:
    if difference.old_mode is None:
        return "added"
    if difference.new_mode is None:
        return "deleted"
    return "modified" if difference.old_path == difference.path else "renamed"


def _attributed(
    difference: Difference, before: Sequence[FileLine], after: Sequence[FileLine], writings: Writings, clock: _Clock
) -> Part:
    part = Part(KnownText(tuple(before), ends=True))
    part.lines = list(after)
    part.authors = [None] * len(after)
    if not writings:
        return part
    gone_by = [-math.inf] * len(before)
    for start, end, _, _ in difference.blocks:
        gone_by[start:end] = [clock.end] * (end - start)
    removed = {squeezed(line) for start, end, _, _ in difference.blocks for line in before[start:end]}
    added = {squeezed(line) for _, _, start, end in difference.blocks for line in after[start:end]}
    removers = matching.of_removed(before, gone_by, writings, lambda index: squeezed(before[index]) in added)
    part.removers = dict(enumerate(map(_key, removers)))
    if after:
        deadlines = clock.deadlines(difference)
        writers = matching.of_added(after, deadlines, writings, lambda index: squeezed(after[index]) in removed)
        part.authors = list(map(_key, writers))
    return part


def _key(author: Author | None) -> str | None:
    return author.key if author else None
