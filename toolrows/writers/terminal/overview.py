"""Many sessions at a glance: a line for each under its project, and then the totals."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain

from rich.segment import Segment

from toolrows.verdict import overview
from toolrows.verdict.summary_line import SummaryLine
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.segments import (
    Line,
    cells,
    clip,
    clip_start,
    hang,
    pad,
    paragraph,
    piece,
    width_of,
    wrap,
)

_FIGURES = ("Lines", "Time", "Tokens", "Cost")
_NAME = "Session"
_DISPENSABLE = (_NAME, "Cost", "Time", "Tokens")  # in the order in which they make room for the title
_SHORTEST_TITLE = 28
_YEARLESS_SECONDS = 300 * 86_400  # within these, a month and a day are not ambiguous
_GAP = 2


def lines(sessions: Sequence[SummaryLine], width: int | None) -> Iterator[Line]:
    """With no `width`, nothing is left out or clipped."""
    projects = overview.by_project(sessions)
    distinctions = {name: overview.distinctions(group) for name, group in projects.items()}
    table = _Table(sessions, chain.from_iterable(distinctions.values()), width)
    drawn = [[Segment(overview.tally(sessions), theme.BOLD)]]
    for position, (name, group) in enumerate(projects.items()):
        drawn += [[], table.heading(name, names_columns=position == 0)]
        for session, distinction in zip(group, distinctions[name], strict=True):
            drawn += table.session(session, distinction)
    tables, notes = overview.spending(sessions)
    for totals in tables:
        drawn += [[], *_totals(totals, width)]
    drawn.append([])
    for note in notes:
        drawn += paragraph(note, width or len(note), theme.DIM)
    return (clip(line, width) if width else line for line in drawn)


class _Table:
    def __init__(self, sessions: Sequence[SummaryLine], distinctions: Iterable[str], width: int | None) -> None:
        is_recent = all(abs(time.time() - session.modified) < _YEARLESS_SECONDS for session in sessions)
        self._date_form = "%b %d" if width and is_recent else "%Y-%m-%d"
        self._harness_cells = max(cells(session.harness) for session in sessions)
        self._lead_cells = width_of(self._lead(sessions[0]))
        self._columns = {}  # the width of each that follows the title
        for heading in (*_FIGURES, _NAME):
            if widest := max(cells(_text(session, heading)) for session in sessions):
                self._columns[heading] = max(widest, len(heading))
        self._title_cells = max(width_of([piece(session.title)]) for session in sessions)
        longest_distinction = max(map(cells, distinctions))
        if longest_distinction:
            self._title_cells += longest_distinction + 1
        self._width = width or sys.maxsize
        if width:
            self._fit(width)

    def _fit(self, width: int) -> None:
        for heading in _DISPENSABLE:
            if self._room(width) < min(self._title_cells, _SHORTEST_TITLE):
                self._columns.pop(heading, None)
        self._title_cells = max(min(self._title_cells, self._room(width)), 4)

    def _room(self, width: int) -> int:
        return width - self._lead_cells - sum(size + _GAP for size in self._columns.values())

    def heading(self, project: str, *, names_columns: bool) -> Line:
        line = [piece(project, theme.BOLD)]
        if not names_columns:
            return line
        room = self._lead_cells + self._title_cells
        line = pad(clip(line, room), room)
        return [*line, *(Segment(self._cell(heading, heading), theme.DIM) for heading in self._columns)]

    def session(self, session: SummaryLine, distinction: str) -> list[Line]:
        """One that has a problem takes a second line, which says what it is."""
        if _NAME in self._columns and distinction in session.name:
            distinction = ""
        line = [*self._lead(session), *pad(self._title(session.title, distinction), self._title_cells)]
        for heading in self._columns:
            line.append(piece(self._cell(_text(session, heading), heading), theme.DIM if heading == _NAME else None))
        if not session.fails_gate:
            return [line]
        problems = [Segment(session.problems, theme.TONES[session.tone])]
        if _NAME not in self._columns:
            problems.append(piece(f" · {session.name}", theme.DIM))
        indent = self._lead_cells if self._width >= 2 * self._lead_cells else _GAP
        return [line, *hang([Segment(" " * indent)], wrap(problems, self._width - indent))]

    def _lead(self, session: SummaryLine) -> Line:
        mark = Segment("  ")
        if session.tone != "plain":
            mark = Segment(f"{theme.MARKS[session.tone]} ", theme.TONES[session.tone])
        date = datetime.fromtimestamp(session.modified).strftime(self._date_form)
        return [
            mark,
            Segment(f"{date}  ", theme.DIM),
            *pad([piece(session.harness, theme.DIM)], self._harness_cells + _GAP),
        ]

    def _title(self, title: str, distinction: str) -> Line:
        if not distinction:
            return clip([piece(title)], self._title_cells)
        said = clip_start(piece(distinction).text, self._title_cells * 2 // 3)
        return [*clip([piece(title)], self._title_cells - cells(said) - 1), Segment(f" {said}", theme.CODE)]

    def _cell(self, text: str, heading: str) -> str:
        if heading == _NAME:
            return " " * _GAP + text
        return text.rjust(self._columns[heading] + _GAP)


def _text(session: SummaryLine, heading: str) -> str:
    if heading == _NAME:
        return session.name
    return session.cell(heading).text


def _totals(table: overview.Table, width: int | None) -> Iterator[Line]:
    name_cells, *sizes = [max(cells(piece(text).text) for text in column) for column in zip(*table, strict=True)]
    if width:
        name_cells = max(min(name_cells, width - sum(sizes) - _GAP * len(sizes)), 4)
    for position, (name, *figures) in enumerate(table):
        line = pad(clip([piece(name, None if position else theme.BOLD)], name_cells), name_cells)
        aligned = "".join(figure.rjust(size + _GAP) for figure, size in zip(figures, sizes, strict=True))
        yield [*line, Segment(aligned.rstrip(), None if position else theme.DIM)]
