"""Where the agent went round in circles: in one turn, it edited one file and ran one command, again and again."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from toolrows.model.actions import Command
from toolrows.model.findings import Findings
from toolrows.model.session import Row, Session

_LAPS = 6  # fewer are the ordinary way to get something right
_COMMANDS_TRIED = 5  # a turn's most repeated ones, which keeps the time linear


class Circle(NamedTuple):
    command: str
    runs: int
    path: str
    edits: int  # of that file, between the first run and the last
    row: Row  # the first run


def of(session: Session, findings: Sequence[Findings]) -> list[Circle]:
    """At most one for each turn and file, the longest first."""
    checks: dict[str, dict[object, str]] = {
        found.key: {run.check: run.text for run in found.runs} for found in findings if found.runs
    }
    found: list[Circle] = []
    for turn in session.turns:
        rows = turn.rows
        ran = [checks.get(row.key) or _command(row) for row in rows]
        by_file: dict[str, Circle] = {}
        for command, _ in Counter(command for commands in ran for command in commands).most_common(_COMMANDS_TRIED):
            positions = [position for position, commands in enumerate(ran) if command in commands]
            if circle := _circle(ran[positions[0]][command], positions, rows):
                by_file.setdefault(circle.path, circle)
        found += by_file.values()
    return sorted(found, key=lambda circle: -circle.runs)


def _command(row: Row) -> dict[object, str]:
    """A command that is no check is known by its line."""
    content = row.action.content
    if isinstance(content, Command) and not row.origin:
        return {content.line: content.line}
    return {}


def _circle(command: str, positions: Sequence[int], rows: Sequence[Row]) -> Circle | None:
    """A lap is an edit of the file and then a run. The file must be why most of the runs were made."""
    edits: Counter[str] = Counter()
    laps: Counter[str] = Counter()
    for start, end in pairwise(positions):
        edited = [file.path for row in rows[start:end] if row.outcome == "ok" for file in row.files]
        edits.update(edited)
        laps.update(set(edited))
    path = max(sorted(laps), key=laps.__getitem__, default="")
    if laps[path] < max(_LAPS, len(positions) / 2):
        return None
    return Circle(command, len(positions), path, edits[path], rows[positions[0]])
