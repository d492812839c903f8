"""How long a call took. The gap between its two timestamps also holds any wait for the user's approval."""

from toolrows.model.actions import Action, Command
from toolrows.model.calls import Call, Outcome
from toolrows.shell import parsing
from toolrows.shell.programs import plain

# A call that took longer than this, by the clock alone, was waiting for a person.
_INSTANT_MS = 30_000
_COMMAND_MS = 30 * 60_000


def of(call: Call, action: Action, outcome: Outcome) -> int | None:
    """None if it is not known, or if it is mostly a wait."""
    taken = measured(call, action)
    if taken is None and not waited(call, action, outcome):
        taken = _gap(call) or None
    if taken is not None and taken >= 0:
        return int(taken + 0.5)
    return None


def measured(call: Call, action: Action) -> float | None:
    """The tool's own measure."""
    if call.duration_ms is None:
        return action.duration_ms
    return call.duration_ms


def waited(call: Call, action: Action, outcome: Outcome) -> bool:
    gap = _gap(call)
    if gap <= _INSTANT_MS or call.by_user or measured(call, action) is not None:
        return False
    outlasts_any_command = action.kind in ("shell", "search") and gap > _COMMAND_MS
    return outlasts_any_command or outcome == "declined" or is_instant(action)


def is_instant(action: Action) -> bool:
    """Looking at files or editing them, and questions and plans, which are no work at all."""
    if action.kind == "shell" and isinstance(action.content, Command):
        commands = parsing.read(parsing.line_of(action.content)).commands
        return bool(commands) and all(map(plain.is_instant, commands))
    return action.kind in ("read", "edit", "listing") or action.icon in ("question", "checklist")


def _gap(call: Call) -> float:
    if call.at is None or call.ended is None:
        return 0
    return call.ended - call.at
