"""A session on one screen, however long it is."""

from collections.abc import Iterator

from rich.segment import Segment

from toolrows.model.changes import Counts
from toolrows.model.session import Row, Session
from toolrows.review import overview
from toolrows.rows import captions, views
from toolrows.text import words
from toolrows.writers.terminal import cards, theme
from toolrows.writers.terminal.conversation import Writer
from toolrows.writers.terminal.lines import Line, beside, cells, clip, clip_start, hang, pad, piece, width_of

_WIDEST = 110
_BAR_CELLS = 30
_INDENT = [Segment("  ")]


def render(session: Session, writer: Writer, width: int, height: int) -> Iterator[Line]:
    width, totals = min(width, _WIDEST), overview.overview(session)
    slowest = overview.slowest(totals.rows, 5)
    head = [clip([piece(session.title or "Session", theme.BOLD)], width)]
    for text in filter(None, (" · ".join(captions.facts(session, len(totals.rows))), captions.spending(session.turns))):
        head.append(clip([piece(text, theme.DIM)], width))
    tallies = [
        _tally(label, pairs, width)
        for label, pairs in (("Tools", overview.by_tool(totals.rows)), ("Servers", overview.by_server(totals.rows)))
        if pairs
    ]
    # Each of the four sections has a blank line, three have a heading, and the shell's prompt needs a line.
    files, failures, slow = _shares(
        [len(totals.files), len(totals.failures), len(slowest)], height - len(head + tallies) - 8
    )
    yield from head
    yield []
    caveat = [Segment(f"  ({totals.caveat})", theme.DIM)] if totals.caveat else []
    yield clip(
        [
            Segment(f"Changed · {words.count(len(totals.files), 'file')}", theme.BOLD),
            *cards.counts(totals.counts),
            *caveat,
        ],
        width,
    )
    largest = sorted(totals.files, key=lambda file: -(file.added + file.removed))
    yield from hang(_INDENT, _listed(_files(largest[:files], width - 2), len(largest), files))
    yield []
    stopped = ", ".join(f"{n} {outcome}" for outcome, n in overview.stopped(totals.rows))
    others = [Segment(f"  (also {stopped})", theme.DIM)] if stopped else []
    yield clip([Segment(f"Failed · {words.count(len(totals.failures), 'call')}", theme.BOLD), *others], width)
    lines = [_failure(row, width - 2) for row in totals.failures[:failures]]
    yield from hang(_INDENT, _listed(lines, len(totals.failures), failures))
    if slowest:
        yield from ([], [Segment("Slowest", theme.BOLD)])
        yield from hang(_INDENT, (writer.line(row, width - 2) for row in slowest[:slow]))
    yield from [[], *tallies] if tallies else []


def _shares(wanted: list[int], room: int) -> list[int]:
    """Lines are dealt out in turn, so a short list is whole and long ones share the rest."""
    shares = [min(size, 2) for size in wanted]
    while sum(shares) < min(room, sum(wanted)):
        neediest = min((index for index, size in enumerate(wanted) if shares[index] < size), key=shares.__getitem__)
        shares[neediest] += 1
    return shares


def _listed(lines: list[Line], total: int, room: int) -> list[Line]:
    return lines if total <= room else [*lines[: room - 1], [Segment(f"and {total - room + 1:,} more", theme.DIM)]]


def _files(files: list[overview.FileTotal], width: int) -> list[Line]:
    numbers = [
        cards.counts(Counts(file.added, file.removed)) or [Segment(f" {file.change}", theme.DIM)] for file in files
    ]
    size = max(map(width_of, numbers), default=0) + 1
    column = min(max((cells(file.path) for file in files), default=0), width - size - 10)
    scale = min(min(width - column - size - 1, _BAR_CELLS) / max([1, *(f.added + f.removed for f in files)]), 1)
    lines = []
    for file, number in zip(files, numbers, strict=True):
        plus, minus = (max(int(n * scale), 1) if n else 0 for n in (file.added, file.removed))
        name = [Segment(clip_start(piece(" ".join(file.path.split())).text, column))]
        bar = [Segment("+" * plus, theme.GOOD), Segment("-" * minus, theme.BAD)]
        lines.append(clip([*pad(name, column + 1), *pad(number, size), *bar], width))
    return lines


def _failure(row: Row, width: int) -> Line:
    title = [piece(row.title)]
    return beside(
        title, clip([piece(views.cause(row), theme.BAD)], max(width // 2, width - width_of(title) - 2)), width
    )


def _tally(label: str, pairs: list[tuple[str, int]], width: int) -> Line:
    listing = " · ".join(f"{words.one_line(name, 40)} {n:,}" for name, n in pairs)
    return clip([Segment(label.ljust(9), theme.BOLD), piece(listing)], width)
