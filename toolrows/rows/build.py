"""Turns one call's facts into its row."""

from collections.abc import Sequence

from msgspec.structs import replace

from toolrows.diffs import compare
from toolrows.facts.record import Facts
from toolrows.model.actions import Action, Command, Edits
from toolrows.model.changes import Counts, FileDiff
from toolrows.model.session import Row, TitlePart
from toolrows.rows import durations, places, titles
from toolrows.text import paths

_WITHOUT_AN_END = ("declined", "running", "no_output", "turn_failed")


def build(
    facts: Facts, *, edits: Edits | None = None, origin: Facts | None = None, worktrees: Sequence[str] = ()
) -> Row:
    """The row is not masked yet. The options are what only the rest of the session can say.

    `edits` take the place of the call's own, `origin` started what the call checks on, and `worktrees` are the other
    checkouts that have been made.
    """
    action = _titled(facts)
    if isinstance(action.content, Edits):
        action.content = _as_shown(edits or action.content)
    counts = _total(action.content.files) if isinstance(action.content, Edits) else None
    measured = facts.call.measured
    if isinstance(action.content, Command) and measured and any(file.added is not None for file in measured.changed):
        files = tuple(compare.without_basis(replace(file, path=facts.placed(file.path))) for file in measured.changed)
        action.content = replace(action.content, files=files)
        counts = _total(files)
    if origin:
        borrowed = replace(_titled(origin), verb=action.verb)
        title_parts = _title(borrowed, origin, worktrees)
    else:
        title_parts = _title(action, facts, worktrees)
    has_ended = facts.outcome not in _WITHOUT_AN_END
    return Row(
        call=replace(facts.call, evidence=None, measured=None, changed_after=()),
        action=action,
        title_parts=title_parts,
        server=facts.server,
        outcome=facts.outcome,
        exit_code=facts.exit_code if has_ended and facts.outcome != "cancelled" else None,
        duration_ms=durations.of(facts.call, action, facts.outcome) if has_ended else None,
        counts=counts,
        name=facts.name,
        path=facts.path if action.kind in ("read", "edit") else None,
        origin=origin.key if origin else None,
    )


def _titled(facts: Facts) -> Action:
    """A copy of the action. A tool that no table knows is titled by its name and arguments."""
    action = replace(facts.action)
    if not action.verb and not action.subject:
        action.verb = titles.generic_verb(facts.name, facts.server)
        action.subject = titles.generic_subject(facts.call.arguments)
    return action


def _title(action: Action, facts: Facts, worktrees: Sequence[str]) -> tuple[TitlePart, ...]:
    if facts.path:
        checkout, path = _in_checkout(facts.path, facts, worktrees)
        return titles.parts(action, path, place=checkout)
    if action.style == "command":
        line, folder = places.without_cd(action.subject, facts.call.worktree or facts.workspace, worktrees)
        return titles.parts(replace(action, subject=line), None, place=folder)
    return titles.parts(action, None)


def _in_checkout(path: str, facts: Facts, worktrees: Sequence[str]) -> tuple[str, str]:
    """As `places.in_checkout`, but the worktree that the session has moved into needs no name."""
    if facts.call.worktree:
        inner = paths.relative(paths.join(facts.workspace, path), facts.call.worktree)
        if not paths.is_outside(inner):
            return "", inner
    return places.in_checkout(path, facts.workspace, worktrees)


def _as_shown(edits: Edits) -> Edits:
    """Only an edit that was applied has counts."""
    files = [compare.without_basis(file) for file in edits.files]
    if not edits.confirmed:
        files = [replace(file, added=None, removed=None) for file in files]
    return Edits(tuple(files), edits.confirmed)


def _total(files: tuple[FileDiff, ...]) -> Counts | None:
    """None if nothing changed, or if any file's counts are unknown: a partial sum would mislead."""
    added = removed = 0
    for file in files:
        if file.added is None or file.removed is None:
            return None
        added += file.added
        removed += file.removed
    if added or removed:
        return Counts(added, removed)
    return None
