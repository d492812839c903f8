"""One file's net change, and whether it can be called exact."""

import re

from msgspec.structs import replace

from toolrows.diffs import compare, git_patch
from toolrows.files.net import captions, hunks, renames
from toolrows.files.net.alignment import align
from toolrows.files.net.composition import Composition
from toolrows.files.state import UNPLACED
from toolrows.model.changes import ChangeKind
from toolrows.model.history import BETWEEN_TURNS, FileHistory, FileStep
from toolrows.model.net import NetFile, Origin

_EXECUTABLE_MODE = "100755"
# Tools that publish transcripts put this word in place of whatever looks like a secret.
# The word comes first in the pattern, so that a search can skip ahead to it.
_REDACTED = re.compile(r"REDACTED(?<![\w\[<]REDACTED)(?![\w\]>])")


def change(file: FileHistory, origins: dict[str, Origin]) -> NetFile | None:
    """None if the file ends as it began."""
    composition = Composition(file)
    steps = [step for step in composition.steps if step.sure]
    if not _is_sessions_work(composition.steps) or _was_thrown_away(file, steps):
        return None
    path = renames.last_path(file)
    kind = _kind(file, path)
    calls = {step.key: step.call_id for step in steps if step.key and step.call_id is not None}
    listed = NetFile(
        path=path or file.path,
        source=file.path if kind == "renamed" else None,
        change=kind,
        why=_why(composition),
        unconfirmed=bool(composition.doubts) and all(step.tidies or not step.sure for step in composition.doubts),
        calls=list(calls.values()),
        origins={key: origins[key] for key in calls if key in origins},
    )
    if composition.lost_start:
        return _without_start(replace(listed, unconfirmed=False), composition)
    modes = [step.executable for step in steps if step.executable is not None]
    return _with_lines(listed, composition, executable=modes[-1] if modes else None)


def _is_sessions_work(steps: list[FileStep]) -> bool:
    """A change that only the harness's measure shows counts too, unless git brought it in."""
    if any(step.sure and step.key and step.executable is None for step in steps):
        return True
    if any(step.merges for step in steps):
        return False
    return any(step.measured and step.turn != BETWEEN_TURNS for step in steps)


def _was_thrown_away(file: FileHistory, kept: list[FileStep]) -> bool:
    """Whether git undid all the work. Between two turns, the user may have committed some of it unseen."""
    is_one_turn = len({step.turn for step in file.steps if step.sure}) == 1
    return is_one_turn and all(step.undoes for step in kept)


def _kind(file: FileHistory, path: str | None) -> ChangeKind:
    if path is None:
        return "deleted"
    if file.existed is None:
        return "written"
    if not file.existed:
        return "added"
    if path == file.path:
        return "modified"
    return "renamed"


def _why(composition: Composition) -> str | None:
    """A command that is known to have run says more than a mismatch that it may have caused."""
    ranked = sorted(composition.doubts, key=lambda step: (step.key is None, not step.sure, step.doubt == UNPLACED))
    return ranked[0].doubt if ranked else None


def _without_start(listed: NetFile, composition: Composition) -> NetFile:
    if listed.change == "deleted":
        return replace(listed, why="deleted, and not all of its text was recorded")
    written, *later = composition.parts
    if not written.is_whole:
        return replace(listed, why="moved here, and not all of its text was recorded")
    if listed.change == "written":
        why = "any earlier text was not recorded"
    else:
        why = "written over text that was not recorded"
    writer = next((step.key for step in reversed(composition.steps) if step.writes), None)
    later_hunks = [hunk for part in later for hunk in hunks.Cut(part, align(part)[0]).hunks]
    shown = (*hunks.as_written(written, writer), *later_hunks)
    added, removed = compare.count([part.hunk for part in shown])
    return replace(listed, why=why, hunks=shown, added=added, removed=removed or None)


def _with_lines(listed: NetFile, composition: Composition, *, executable: bool | None) -> NetFile | None:
    why = listed.why
    added = removed = 0
    cuts = []
    for part in composition.parts:
        blocks, is_minimal = align(part)
        removed += sum(end - start for start, end, _, _ in blocks)
        added += sum(end - start for _, _, start, end in blocks)
        cuts.append(hunks.Cut(part, blocks))
        why = why or _flaw(cuts[-1], is_minimal=is_minimal)
    shown = tuple(hunk for cut in cuts for hunk in cut.hunks)
    if not shown and listed.change == "modified" and _surely_ends_as_it_began(composition):
        return None
    # A second part begins where an edit did not fit the known lines, so some change surely went unseen.
    if len(cuts) > 1 or any(cut.has_unseen_lines or cut.has_masked_lines for cut in cuts):
        listed = replace(listed, unconfirmed=False)
    if not why and len(cuts) > 1:
        why = UNPLACED
    if why:
        known = replace(listed, why=why, hunks=shown)
        if shown:
            return replace(known, added=added, removed=removed)
        return known
    patch = git_patch.text(
        listed.path,
        listed.change,
        [hunk.hunk for hunk in shown],
        source=listed.source,
        modes=_modes(listed.change, executable),
    )
    return replace(listed, added=added, removed=removed, hunks=shown, patch=patch)


def _modes(change: ChangeKind, executable: bool | None) -> tuple[str | None, str | None]:
    """The old mode is not known. If the file had the new one already, git only warns."""
    if executable is None or change == "deleted":
        return None, None
    return (None, _EXECUTABLE_MODE) if executable else (_EXECUTABLE_MODE, None)


def _surely_ends_as_it_began(composition: Composition) -> bool:
    if composition.end_is_known and len(composition.parts) == 1:
        return True
    return all(step.doubt == UNPLACED for step in composition.doubts)


def _flaw(cut: hunks.Cut, *, is_minimal: bool) -> str | None:
    if cut.has_unseen_lines:
        return "some of its lines were not recorded"
    if not is_minimal:
        return "too large to compare line by line"
    if cut.has_masked_lines:
        return captions.MASKED
    if any(_REDACTED.search(part.hunk.text) for part in cut.hunks):
        return "some of its lines look redacted in the transcript"
    if cut.lacks_context:
        return "the lines after an edit were not recorded"
    return None
