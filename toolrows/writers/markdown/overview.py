"""Many sessions as a table, and their totals, for a pull request comment or a job summary."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from toolrows import limits
from toolrows.text import words
from toolrows.verdict import overview
from toolrows.verdict.summary_line import HEADINGS, SummaryLine
from toolrows.writers.markdown.text import html_code

_KEPT_FOR_THE_END = 400  # the line that says what was left out


def document(sessions: Sequence[SummaryLine]) -> str:
    """Those that fail come first, so that they are the last to be left out."""
    lines = [_row(("Session", *HEADINGS, "Project", "Harness", "Date")), "|:--|:--|:--|--:|--:|--:|--:|:--|:--|:--|"]
    lines += [row for _, row in sorted(_sessions(sessions), key=lambda pair: not pair[0].fails_gate)]
    table_end = len(lines)
    tables, notes = overview.spending(sessions)
    for headings, *rows in tables:
        lines += ["", _row(headings), "|:--" + "|--:" * (len(headings) - 1) + "|"]
        lines += [_row((_name(name), *figures)) for name, *figures in rows]
    lines += ["", " ".join(notes)]
    room = limits.REPORT_BYTES - _KEPT_FOR_THE_END
    for position, line in enumerate(lines):
        room -= len(line.encode()) + 1
        if room < 0:
            sessions_left = f"{words.count(table_end - position, 'session')} and " if position < table_end else ""
            lines[position:] = ["", f"*Left out to fit: {sessions_left}totals.*"]
            break
    return "\n".join(lines) + "\n"


def _sessions(sessions: Sequence[SummaryLine]) -> Iterator[tuple[SummaryLine, str]]:
    for project, group in overview.by_project(sessions).items():
        for session, distinction in zip(group, overview.distinctions(group), strict=True):
            names = " ".join(_name(name) for name in (distinction, session.title) if name)
            cells = [f"**{cell.text}**" if cell.tone == "bad" else cell.text for cell in session.cells]
            date = f"{datetime.fromtimestamp(session.modified):%Y-%m-%d}"
            yield session, _row((names, *cells, _name(project), _name(session.harness), date))


def _name(text: str) -> str:
    return html_code(text, in_table=True)


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cells).replace("<$", "&lt;$") + " |"
