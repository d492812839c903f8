"""A session in one line of a table of many."""

from collections import Counter

from msgspec import Struct

from toolrows.model.blocks import Tone
from toolrows.model.findings import CheckResult
from toolrows.rows import captions
from toolrows.text import words
from toolrows.verdict import wording
from toolrows.verdict.record import Summary

HEADINGS = ("State", "Checks", "Lines", "Time", "Tokens", "Cost")


class Cell(Struct, frozen=True):
    text: str
    order: float  # what its column is sorted by; -1 if nothing is known
    tone: Tone = "plain"


_BLANK = Cell("", -1)
_STATES = {
    "done": Cell("done", 0),
    "live": Cell("live", 1, "busy"),
    "cancelled": Cell("cancelled", 2),
    "cut": Cell("cut", 3, "bad"),
    "failed": Cell("failed", 4, "bad"),
}
_WORST_FIRST: tuple[tuple[CheckResult, int, Tone], ...] = (
    ("failed", 4, "bad"),
    ("unknown", 2, "plain"),
    ("passed", -1, "good"),
)


class SummaryLine(Struct, frozen=True, kw_only=True):
    """Small enough to send from the process that read the session."""

    id: str
    title: str
    folder: str  # where its file is, from the folder that was asked for
    cells: tuple[Cell, ...]  # one for each of `HEADINGS`
    fails_gate: bool


def summary_line(summary: Summary, session_id: str, folder: str) -> SummaryLine:
    session = summary.session
    tokens = sum(summary.usage or ())
    return SummaryLine(
        id=session_id,
        title=captions.title(session.title),
        folder=folder,
        cells=(
            _STATES[summary.state],
            _checks(summary),
            _lines(summary),
            Cell(words.elapsed(summary.duration_ms), summary.duration_ms) if summary.duration_ms else _BLANK,
            Cell(words.amount(tokens), tokens) if tokens else _BLANK,
            Cell(wording.cost(session.cost_usd), session.cost_usd) if session.cost_usd else _BLANK,
        ),
        fails_gate=summary.fails_gate,
    )


def _checks(summary: Summary) -> Cell:
    """The worst of them, which is what a reader scans for."""
    results = Counter(check.result for check in summary.checks)
    total = len(summary.checks)
    for result, order, tone in _WORST_FIRST:
        if n := results[result]:
            share = f"{n:,}" if n == total else f"{n:,} of {total:,}"
            if result == "passed" and any(check.stale for check in summary.checks):
                return Cell(f"{share} passed, stale", 1)
            return Cell(f"{share} {result}", order + n / total, tone)
    return _BLANK


def _lines(summary: Summary) -> Cell:
    files = summary.files
    if not files:
        return _BLANK
    counts = files.counts
    if any(counts):
        text = f"+{counts.added} -{counts.removed}"
    else:
        text = words.count(len(files), "file")
    return Cell(f"{text}*" if files.inexact and any(counts) else text, sum(counts))
