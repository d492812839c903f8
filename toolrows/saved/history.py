"""The files' history in an export, or what the rows tell of it in one that has none."""

from typing import Any

from msgspec import convert
from msgspec.structs import replace

from toolrows import redaction
from toolrows.diffs import compare
from toolrows.files import events
from toolrows.files.evidence import FileEvidence, concerns_files
from toolrows.harnesses import lookup, names
from toolrows.model.actions import Action, Edits
from toolrows.model.history import DeferredHistory, FileHistory, History
from toolrows.model.session import Row, Session


def of(session: Session, saved: Any) -> DeferredHistory:
    if saved is None:
        return DeferredHistory(lambda: _from_rows(session))
    history = convert(saved, History)
    if not all(map(_adds_up, history.files)):
        raise KeyError("history")
    return DeferredHistory(history)


def _adds_up(file: FileHistory) -> bool:
    length = len(file.text.lines)
    for step in file.steps:
        if step.text:
            length = len(step.text.lines)
        for splice in step.splices:
            if not 0 <= splice.at <= splice.at + splice.removed <= length:
                return False
            length += len(splice.added) - splice.removed
    return bool(file.steps)


def _from_rows(session: Session) -> History:
    evidence = FileEvidence(session.workspace, mask=None)
    masked_rows = set()
    for row in session.rows:
        if concerns_files(row.call, row.action):
            # An edit's paths are already from the workspace.
            call = replace(row.call, cwd=None) if row.files else row.call
            evidence.add(events.Witness(call, _with_arguments(row), row.outcome, row.exit_code))
            if any(redaction.MASK in hunk.text for file in row.files for hunk in file.hunks):
                masked_rows.add(row.key)
    history = evidence.history().get()

    def doubted(file: FileHistory) -> FileHistory:
        why = "secrets were masked before it was saved"
        steps = [replace(step, doubt=why) if step.key in masked_rows else step for step in file.steps]
        return replace(file, steps=tuple(steps))

    return replace(history, files=tuple(map(doubted, history.files)))


def _with_arguments(row: Row) -> Action:
    """A saved diff is for display. The arguments have the final newline and the indentation."""
    if len(row.files) != 1 or not isinstance(row.action.content, Edits):
        return row.action
    asked = lookup.describe(row.call, *names.identify(row.call))
    if not asked or not isinstance(asked.content, Edits) or len(asked.content.files) != 1:
        return row.action
    basis = events.basis_of(asked.content.files[0])
    file = compare.with_basis(
        row.files[0], after=basis.after, replacements=basis.replacements, indentation=basis.indentation
    )
    return replace(row.action, content=replace(row.action.content, files=(file,)))
