"""A session in one line of a table of many."""

from msgspec import Struct

from toolrows.model.blocks import Tone
from toolrows.rows import captions
from toolrows.text import words
from toolrows.verdict import wording
from toolrows.verdict.headline import DELIVERIES, KINDS, headline, problems, standing
from toolrows.verdict.record import Summary
from toolrows.verdict.totals import Spending, spending

HEADINGS = ("State", "Checks", "Lines", "Time", "Tokens", "Cost")
NOT_EXACT = "*"


class Cell(Struct, frozen=True):
    text: str
    order: float  # what its column is sorted by; -1 if nothing is known
    tone: Tone = "plain"


_BLANK = Cell("", -1)
_STATES = {
    "done": Cell("done", 0),
    "live": Cell("live", 1, "busy"),
    "cancelled": Cell("cancelled", 2, "bad"),
    "cut": Cell("cut", 3, "bad"),
    "failed": Cell("failed", 4, "bad"),
}


class SummaryLine(Struct, frozen=True, kw_only=True):
    """Small enough to send from the process that read the session."""

    title: str
    name: str  # what it is found by: the start of its id, or its file
    harness: str
    model: str  # the one that it ended with
    project: str  # its folder
    modified: float  # epoch seconds
    cells: tuple[Cell, ...]  # one for each of `HEADINGS`
    problems: str
    tone: Tone  # of its verdict
    spending: Spending

    def cell(self, heading: str) -> Cell:
        return self.cells[HEADINGS.index(heading)]

    @property
    def fails_gate(self) -> bool:
        return bool(self.problems)


def summary_line(summary: Summary, *, name: str, project: str, modified: float) -> SummaryLine:
    session = summary.session
    tokens = sum(summary.usage or ())
    # A filter may have left out how it ended, or a check's last run.
    has_verdict = not session.filtered or (session.left_out == "turns" and bool(session.turns))
    return SummaryLine(
        title=captions.title(session.title),
        name=name,
        harness=session.harness,
        model=next((turn.model for turn in reversed(session.turns) if turn.model), ""),
        project=project,
        modified=modified,
        cells=(
            _state(summary) if has_verdict else _BLANK,
            _checks(summary),
            _lines(summary),
            Cell(words.elapsed(summary.duration_ms), summary.duration_ms) if summary.duration_ms else _BLANK,
            Cell(words.amount(tokens), tokens) if tokens else _BLANK,
            Cell(wording.cost(session.cost_usd), session.cost_usd) if session.cost_usd else _BLANK,
        ),
        problems=" · ".join(problems(summary)) if has_verdict else "",
        tone=headline(summary)[1],
        spending=spending(session),
    )


def _state(summary: Summary) -> Cell:
    if summary.state == "done" and summary.undelivered:
        return Cell(f"{DELIVERIES[summary.undelivered[0].kind]} failed", 1.5, "bad")
    return _STATES[summary.state]


def _checks(summary: Summary) -> Cell:
    """The worst that the headline says of them, which is what a reader scans for."""
    if failing := len(summary.failing):
        return Cell(f"{failing:,} failed", 2 + failing, "bad")
    checks = standing(summary)
    if unknown := [check for check in checks if check.result == "unknown"]:
        return Cell(f"{KINDS[unknown[0].last.kind]} unknown", 2)
    if any(check.stale for check in checks):
        return Cell("passed, stale", 1)
    return Cell("passed", 0, "good") if checks else _BLANK


def _lines(summary: Summary) -> Cell:
    files = summary.files
    if not files:
        return _BLANK
    counts = files.counts
    if any(counts):
        text = f"+{counts.added} -{counts.removed}"
    else:
        text = words.count(len(files), "file")
    return Cell(text + NOT_EXACT if files.inexact and any(counts) else text, sum(counts))
