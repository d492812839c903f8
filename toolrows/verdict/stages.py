"""The stages of a session's work, which a reviewer may take one at a time: its turns, and the calls of each commit."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from toolrows.files import narrowing
from toolrows.files.net import net_change
from toolrows.model.deferred import ready
from toolrows.model.history import FileHistory
from toolrows.model.net import NetChange, Stage
from toolrows.model.session import Session, Turn
from toolrows.rows import captions
from toolrows.verdict import commits
from toolrows.verdict.record import Summary


def of(summary: Summary) -> list[Stage]:
    """Those in which a call changed a file. A stage that a filter may have cut into is not offered."""
    session = summary.session
    if session.reviewer.stage_changes is None:
        return []
    steps = [step for file in session.history.get().files for step in file.steps if step.key and step.sure]
    numbers, keys = {step.turn for step in steps}, {step.key for step in steps}
    stages = []
    if not session.filtered:
        stages += [stage for stage in _commits(summary) if not keys.isdisjoint(stage.calls or ())]
    if session.left_out != "calls" and len(numbers) > 1:
        stages += [_turn(turn) for turn in session.turns if turn.number in numbers]
    return stages


def _turn(turn: Turn) -> Stage:
    return Stage(
        key=f"t{turn.number}", kind="turn", label=f"Turn {turn.number}: {captions.heading(turn)}", turns=(turn,)
    )


def _commits(summary: Summary) -> Iterator[Stage]:
    turns = {turn.number: turn for turn in summary.session.turns}
    rows = {row.number: row for row in summary.rows}
    labels = {row.key: effect.text for row, effect in summary.effects if effect.kind == "commit"}

    def stage(key: str, label: str, numbers: range) -> Stage:
        own = [rows[number] for number in numbers if number in rows]
        within = tuple(turns[number] for number in sorted({row.turn for row in own}))
        return Stage(key=key, kind="commit", label=label, turns=within, calls=frozenset(row.key for row in own))

    spans = commits.spans(summary.effects)
    for key, numbers in spans.items():
        yield stage(f"c{key}", labels[key], numbers)
    if spans:
        committed = max(numbers.stop for numbers in spans.values())
        yield stage("rest", "After the last commit", range(committed, max(rows) + 1))


def net_changes(session: Session, stages: Sequence[Stage]) -> Iterator[NetChange]:
    """What `diff --turn` or `diff --call` gives for each stage, without a replay from the start for each."""
    history = session.history.get()
    by_turn = {stage.turns[0].number: stage.key for stage in stages if stage.calls is None}
    by_call = {key: stage.key for stage in stages for key in stage.calls or ()}
    files: dict[str, list[FileHistory]] = {
        **narrowing.pieces(history, lambda step: by_turn.get(step.turn)),
        **narrowing.pieces(history, lambda step: by_call.get(step.key)),
    }
    for stage in stages:
        own = replace(history, files=tuple(files.get(stage.key, ())))
        own = narrowing.over_turns(own, {turn.number for turn in stage.turns})
        if stage.calls is not None:
            own = narrowing.over_calls(own, stage.calls)
        yield net_change(replace(session, turns=stage.turns, history=ready(own)))
