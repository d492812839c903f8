"""What the agent was asked, what it answered, and what it had still meant to do."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from toolrows.model.actions import Plan
from toolrows.model.calls import Message
from toolrows.model.session import Row, Session, Turn

_CLOSED = ("completed", "cancelled", "deleted")


class Todo(NamedTuple):
    text: str
    row: Row  # the call that listed it


class Task(Struct, kw_only=True):
    prompts: list[Message] = []
    reply: Message | None = None  # the last thing that the agent said after the last prompt
    todos: list[Todo] = []  # those that are still open


def of(session: Session) -> Task:
    if session.left_out == "calls":
        return Task()
    prompts = [turn.prompt for turn in session.turns if turn.prompt and not turn.prompt.rewound]
    return Task(
        prompts=[prompt for prompt in prompts if prompt.text.strip()],
        reply=_last_reply(session.turns),
        todos=_open_todos([row for turn in session.turns for row in _own_calls(turn)]),
    )


def _last_reply(turns: Sequence[Turn]) -> Message | None:
    for turn in reversed(turns):
        for item in reversed(turn.items):
            if isinstance(item, Message) and item.kind == "reply":
                return item
        if turn.prompt:
            break
    return None


def _own_calls(turn: Turn) -> list[Row]:
    """Those that worked. A script's calls are the agent's own, and a sub-agent's are not."""
    calls = []
    for row in turn.items:
        if isinstance(row, Row) and not row.rewound:
            calls += row.children if row.action.kind == "script" else [row]
    return [row for row in calls if row.outcome == "ok"]


def _open_todos(rows: Sequence[Row]) -> list[Todo]:
    """Some tools write the whole list each time, and others add and close one todo at a time."""
    listed: list[Todo] = []
    added: dict[str, Todo] = {}
    for row in rows:
        action = row.action
        if isinstance(action.content, Plan):
            listed = [Todo(step.text, row) for step in action.content.steps if step.status not in _CLOSED]
        elif action.todo in _CLOSED:
            added.pop(row.origin or "", None)
        elif action.todo and action.defines:
            added[row.key] = Todo(action.subject, row)
    return [*listed, *added.values()]
