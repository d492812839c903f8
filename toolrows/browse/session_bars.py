"""What a session's heading, status line and line of hints say."""

from collections.abc import Iterator

from rich.segment import Segment

from toolrows.browse.keys import Hint
from toolrows.browse.searching import Finder
from toolrows.browse.snapshots import Snapshot
from toolrows.browse.tabs import Tabs
from toolrows.model.session import Row
from toolrows.rows import captions, excerpts
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.segments import Line, beside, cells, piece

_TITLE_CELLS = 36


def heading(snapshot: Snapshot | None, width: int) -> Line:
    """On a narrow screen the facts give way to the title, from their start."""
    if snapshot is None:
        return [Segment(" toolrows", theme.BOLD)]
    title = captions.title(snapshot.session.title)
    if snapshot.loading:
        facts = []
    else:
        facts = captions.facts(snapshot.session, snapshot.calls)
    while facts and cells(" · ".join(facts)) > width - min(cells(title), _TITLE_CELLS) - 4:
        del facts[0]
    return beside([piece(" " + title, theme.BOLD)], [piece(" · ".join(facts) + " ", theme.DIM)], width)


def status(tabs: Tabs, finder: Finder) -> Line:
    line: Line = []
    for part in _status(tabs, finder):
        line += [Segment(" · ", theme.DIM), part] if line else [part]
    return line


def _status(tabs: Tabs, finder: Finder) -> Iterator[Segment]:
    snapshot = tabs.snapshot
    entry = tabs.viewport.entry
    if finder.search:
        yield Segment(finder.search.status, theme.MATCH)
    if snapshot is None or snapshot.loading:
        yield Segment("reading…", theme.ACCENT)
        return
    turns = snapshot.session.turns
    if turns and turns[-1].state == "live":
        yield Segment("following" if tabs.pane.follows else "live", theme.GOOD)
    if snapshot.failures and not finder.search:
        yield Segment(f"{len(snapshot.failures):,} failed", theme.BAD)
    if entry and not tabs.current:
        yield Segment(f"turn {entry.section:,} of {len(turns):,}", theme.DIM)


def hints(tabs: Tabs, finder: Finder) -> Iterator[Hint]:
    """The keys that do something here, the most useful first."""
    document = tabs.viewport.document
    entry = tabs.viewport.entry
    row = entry and document.call(entry)
    if finder.search:
        yield from (("n", "next"), ("N", "previous"), ("escape", "end search"))
    elif row and row.failed:
        yield "n", "next failure"
    if row and tabs.current:
        yield "enter", "go to call"
    elif entry and document.opens(entry):
        yield "enter", "close" if document.is_open(entry) else "open"
    if entry and isinstance(entry.node, Row):
        yield from _row_hints(entry.node, document.is_open(entry))
    else:
        yield from (("j", "down"), ("k", "up"))
    if entry and document.place(entry):
        yield "o", "edit file"
    if not finder.search:
        yield "slash", "search"
        if tabs.snapshot and tabs.snapshot.failures and not (row and row.failed):
            yield "n", "next failure"
    if not tabs.current:
        yield "e", "collapse" if tabs.conversation.expanded == "all" else "expand"
    yield from (("tab", "next tab"), ("x", "export"))


def _row_hints(row: Row, opened: bool) -> Iterator[Hint]:
    if opened:
        yield "r", "raw"
    if excerpts.command(row):
        yield "c", "copy command"
    if opened and row.output:
        yield "y", "copy output"
