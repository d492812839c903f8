"""What folds away: runs of calls behind a summary line, and stretches of work behind a Worked row."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal

from msgspec import Struct

from toolrows.model.actions import Command
from toolrows.model.calls import Message
from toolrows.model.changes import Counts
from toolrows.model.session import Item, Row, Turn, rows_in
from toolrows.rows import polls, titles
from toolrows.shell.parsing import line_of
from toolrows.shell.reads import only_look
from toolrows.text import words

LIVE_ROWS = 3
_PHRASES = {
    "shell": words.Deed("ran", "shell command"),
    "script": words.Deed("ran", "script"),
    "listing": words.Deed("listed", "directory", plural="directories"),
    "read": words.Deed("read", "file"),
    "edit": words.Deed("edited", "file"),
    "attempt": words.Deed("attempted", "edit"),
    "search": words.Deed("ran", "search", plural="searches"),
    "other": words.Deed("called", "other tool"),
    "declined": words.Deed("had", "call declined", plural="calls declined"),
}


class Fold(Struct):
    kind: Literal["run", "worked", "thoughts", "rewound"]
    key: str
    label: str
    nodes: "list[Node]"
    hint: str = ""  # what is inside, for a label that does not say
    counts: Counts | None = None


Node = Item | Fold


def tally(rows: Iterable[Row]) -> str:
    """What the calls did, such as "read 3 files, ran 1 search". Files and folders count once each."""
    things: dict[str, set[str]] = {}
    for outer in rows:
        inner = []
        if outer.action.kind == "script":
            inner = [row for row in outer.children if row.origin != outer.key]
        for row in inner or [outer]:
            kind, names = _things(row)
            things.setdefault(kind, set()).update(names)
    if things.keys() == {"other"}:
        return "called " + words.count(len(things["other"]), "tool")
    done = (f"{deed.verb} {deed.counted(len(things[kind]))}" for kind, deed in _PHRASES.items() if kind in things)
    return ", ".join(done)


def _things(row: Row) -> tuple[str, list[str]]:
    """Which of `_PHRASES` tells of the call, and the names of what it counts."""
    action = row.action
    itself = [f"\0{id(row)}"]  # a name that no file and no other call has
    if row.outcome == "declined":
        return "declined", itself
    if action.kind == "edit" and row.outcome not in ("ok", "running"):
        return "attempt", itself
    if action.kind == "shell" and isinstance(action.content, Command) and (look := only_look(line_of(action.content))):
        return look.kind, look.names
    if action.kind == "listing":
        return "listing", [action.subject or "."]
    if action.kind in ("read", "edit") and row.files:
        return action.kind, [file.path for file in row.files]
    if action.kind in ("read", "edit") and row.path:
        return action.kind, [row.path]
    if action.kind == "agent":
        return "other", itself
    return action.kind, itself


def changed(items: Iterable[Item]) -> Counts | None:
    counts = [row.counts for row in rows_in(items) if row.counts]
    if not counts:
        return None
    return Counts(sum(c.added for c in counts), sum(c.removed for c in counts))


def layout(turn: Turn) -> list[Node]:
    nodes: list[Node] = []
    everything = polls.gathered(turn.items)
    for rewound, group in groupby(everything, key=lambda item: item.rewound):
        items = list(group)
        arranged = _arrange(items, turn, whole=len(items) == len(everything))
        if rewound:
            if isinstance(items[0], Message):
                first = items[0].text
            else:
                first = items[0].title
            hint = words.one_line(first, 120)
            arranged = [Fold("rewound", key=f"b{items[0].key}", label="Rewound", nodes=arranged, hint=hint)]
        nodes += arranged
    return nodes


def unfolded(items: Sequence[Item]) -> list[Node]:
    """The layout of a view that has a line for every call."""
    return _with_thoughts(polls.gathered(items))


def _arrange(items: list[Item], turn: Turn, whole: bool) -> list[Node]:
    answered = any(isinstance(item, Message) and item.kind == "reply" for item in items)
    if turn.state in ("live", "failed", "cut") or not answered:
        return _runs(items, live=turn.state == "live")
    pieces = [(work, list(group)) for work, group in groupby(items, key=_is_work)]
    stretches = [group for work, group in pieces if work]
    if len(stretches) > 1 and pieces[-1][0] and all(map(_is_afterthought, stretches[-1])):
        stretches.pop()
        stretches[-1] += pieces.pop()[1]
    # Reasoning on its own is a fold already.
    stretches = [group for group in stretches if any(isinstance(item, Row) for item in group)]
    timed = whole and len(stretches) == 1 and turn.duration_ms is not None
    if timed:
        label = f"Worked for {words.elapsed(turn.duration_ms or 0)}"
    else:
        label = "Worked"
    nodes: list[Node] = []
    for work, group in pieces:
        if work and (rows := [item for item in group if isinstance(item, Row)]):
            hint = words.capitalised(tally(rows))
            inside = _runs(group) if len(rows) > 1 else _with_thoughts(group)
            nodes.append(
                Fold("worked", key=f"w{group[0].key}", label=label, nodes=inside, hint=hint, counts=changed(rows))
            )
        else:
            nodes += _with_thoughts(group)
    return nodes


def _folds(item: Item) -> bool:
    return isinstance(item, Row) and not (item.action.pinned or item.call.by_user or item.outcome == "running")


def _is_work(item: Item) -> bool:
    if isinstance(item, Row):
        return _folds(item)
    return item.kind == "reasoning"


def _is_afterthought(item: Item) -> bool:
    return not isinstance(item, Row) or item.action.trailing


def _runs(items: Sequence[Item], live: bool = False) -> list[Node]:
    folded = len(items)
    while live and folded > max(len(items) - LIVE_ROWS, 0) and isinstance(items[folded - 1], Row):
        folded -= 1
    nodes: list[Node] = []
    for folds, group in groupby(items[:folded], key=_folds):
        if folds:
            rows = [row for row in group if isinstance(row, Row)]
            nodes.append(Fold("run", key=f"r{rows[0].key}", label=words.capitalised(tally(rows)), nodes=[*rows]))
        else:
            nodes += _with_thoughts(group)
    return [*nodes, *items[folded:]]


def _with_thoughts(items: Iterable[Item]) -> list[Node]:
    """Several pieces of reasoning in a row are one line, which the first of them names."""
    nodes: list[Node] = []
    for reasons, group in groupby(items, key=_is_reasoning):
        first, *others = group
        if reasons and others and isinstance(first, Message):
            label = f"{titles.gist(first)} (+{len(others)} more)"
            nodes.append(Fold("thoughts", key=f"h{first.key}", label=label, nodes=[first, *others]))
        else:
            nodes += (first, *others)
    return nodes


def _is_reasoning(item: Item) -> bool:
    return isinstance(item, Message) and item.kind == "reasoning"
