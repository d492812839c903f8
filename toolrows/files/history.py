"""From a session's calls to the history of its files."""

from collections import deque
from collections.abc import Sequence

from toolrows.facts import artifacts
from toolrows.facts.record import Facts
from toolrows.files.ledger import Ledger
from toolrows.model.history import History
from toolrows.shell import files


def history_of(calls: Sequence[Facts], workspace: str | None) -> History:
    """`calls` are in the order in which they ended."""
    ledger = Ledger(workspace, artifacts.of(calls))
    # What the disk held as a call began comes before the calls that ended sooner, such as those of its sub-agent.
    measured = deque(facts for facts in calls if facts.call.measured and facts.call.measured.before)
    command_turns: set[int] = set()
    for facts in calls:
        while measured and _began_no_later(measured[0], facts):
            ledger.enter_start(measured.popleft())
        ledger.enter(facts)
        turn = facts.call.turn
        if turn not in command_turns and not all(files.is_accounted_for(each.run.line) for each in facts.executions):
            command_turns.add(turn)
    unread_turns = {facts.call.turn for facts in calls if facts.action.unread and facts.started}
    return History(
        files=tuple(ledger.files()),
        command_turns=tuple(sorted(command_turns)),
        unread_turns=tuple(sorted(unread_turns)),
        unnamed=tuple(ledger.unnamed),
    )


def _began_no_later(facts: Facts, other: Facts) -> bool:
    if facts.call.at is None or other.call.at is None or facts.call.turn != other.call.turn:
        return facts is other
    return facts.call.at <= other.call.at
