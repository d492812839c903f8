"""Works out what exports of 0.2.0 and before lack, from their rows: the findings, and in version 1 the history."""

from msgspec.structs import replace

from toolrows import redaction
from toolrows.diffs import compare, edit_events
from toolrows.facts import interpret
from toolrows.facts.record import Facts
from toolrows.facts.timeline import Timeline
from toolrows.model.actions import Edits
from toolrows.model.deferred import Deferred
from toolrows.model.history import FileHistory, FileStep, History
from toolrows.model.session import Item, Row, Session
from toolrows.verdict.reviewer import with_conclusions

_VERSION_1 = "version 1 of the export lacks some evidence of other changes"


def completed(session: Session) -> Session:
    timeline = Timeline()

    def item(saved: Item) -> Item:
        if not isinstance(saved, Row):
            return saved
        facts = interpret.with_action(
            saved.call, replace(saved.action), session.workspace, outcome=saved.outcome, exit_code=saved.exit_code
        )
        timeline.add(_with_arguments(facts))
        return replace(saved, action=facts.action, name=facts.name, items=tuple(map(item, saved.items)))

    turns = tuple(replace(turn, items=tuple(map(item, turn.items))) for turn in session.turns)
    concluded = with_conclusions(replace(session, turns=turns), timeline)
    return replace(concluded, history=Deferred(lambda: _doubted_history(concluded)))


def _with_arguments(facts: Facts) -> Facts:
    """A saved diff is for display. The arguments have the final newline and the indentation."""
    edits = facts.action.content
    if not isinstance(edits, Edits) or len(edits.files) != 1:
        return facts
    asked = interpret.interpret(facts.call, facts.workspace).files
    if len(asked) != 1:
        return facts
    basis = edit_events.basis_of(asked[0])
    file = compare.with_basis(
        edits.files[0], after=basis.after, replacements=basis.replacements, indentation=basis.indentation
    )
    return replace(facts, action=replace(facts.action, content=replace(edits, files=(file,))))


def _doubted_history(session: Session) -> History:
    masked = {
        row.key for row in session.rows for file in row.files for hunk in file.hunks if redaction.MASK in hunk.text
    }

    def doubted(file: FileHistory) -> FileHistory:
        why = "secrets were masked before it was saved"
        steps = [replace(step, doubt=why) if step.key in masked else step for step in file.steps]
        closing = FileStep(turn=steps[-1].turn, doubt=_VERSION_1, sure=False)
        return replace(file, steps=(*steps, closing))

    history = session.history.get()
    return replace(history, files=tuple(map(doubted, history.files)))
