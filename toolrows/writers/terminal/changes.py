"""The net change: each file's diff with the calls behind every hunk, or only its size."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rich.segment import Segment

from toolrows import limits
from toolrows.files.net import captions
from toolrows.model.changes import Counts
from toolrows.model.net import NetChange, NetFile, NetHunk, Origin
from toolrows.writers import syntax
from toolrows.writers.terminal import cards, theme
from toolrows.writers.terminal.cards import Painter
from toolrows.writers.terminal.segments import Line, cells, clip, clip_start, pad, paragraph, piece, width_of, wrap

_NAMED_CALLS = 8
_NAMED_REASONS = 3
_BAR_CELLS = 30


def diff(changes: NetChange, painter: Painter, width: int, *, budgeted: bool = False) -> Iterator[Line]:
    """Syntax colour is slow, so output that no pager holds back is `budgeted`."""
    budget = limits.HIGHLIGHT_PAGE_CHARS
    for change in changes:
        yield from file(change, painter, width, coloured=not budgeted or budget > 0)
        budget -= sum(len(part.hunk.text) for part in change.hunks)
        yield []
    yield from total(changes, width)


def file(change: NetFile, painter: Painter, width: int, *, coloured: bool = True) -> Iterator[Line]:
    yield from wrap(heading(change), width)
    yield [Segment("─" * width, theme.DIM)]
    yield from notes(change, width)
    for part in change.hunks:
        yield from hunk(change, part, painter, width, coloured=coloured)


def heading(change: NetFile) -> Line:
    remark = captions.remark(change)
    said = [piece(_one_line(f" ({remark})"), theme.DIM)] if remark else []
    return [
        piece(_one_line(change.path), theme.BOLD),
        *said,
        *cards.counts(change.counts),
        *_mark(captions.mark(change)),
    ]


def _mark(mark: str) -> Line:
    return [Segment(f" {mark}", theme.CAUTION)] if mark else []


def notes(change: NetFile, width: int) -> Iterator[Line]:
    """Why the file is not exact, and the last calls that changed it and that no hunk will name."""
    if caution := captions.inexact(change):
        yield from paragraph(caution, width, theme.CAUTION)
    if not change.exact or not change.hunks:
        for origin in change.origins_outside_hunks[-_NAMED_CALLS:]:
            yield clip([piece(f"{origin.label} ", theme.ACCENT), piece(origin.row.title, theme.DIM)], width)
    if not change.hunks and change.exact:
        yield [Segment(captions.without_lines(change), theme.DIM)]


def hunk(change: NetFile, part: NetHunk, painter: Painter, width: int, *, coloured: bool = True) -> Iterator[Line]:
    if part.note:
        yield from paragraph(captions.later_version(part), width, theme.CAUTION)
    origins = change.origins_of(part)
    unattributed = part.unattributed
    for line in _origins(origins):
        yield clip(line, width)
    if any(unattributed):
        yield [Segment(captions.UNATTRIBUTED, theme.CAUTION), Segment(f" · {captions.NO_CALL}", theme.DIM)]
    elif not origins:
        yield [Segment("⋮", theme.DIM)]
    language = change.path if coloured and painter.colours else ""
    lines = syntax.diff([part.hunk], language, emphasis=painter.colours is not None)
    for drawn, is_unattributed in zip(lines, unattributed, strict=False):
        if drawn and is_unattributed:
            drawn.flag = captions.UNATTRIBUTED
    yield from painter.diff_lines(lines, width, digits=_digits(change))


def _digits(change: NetFile) -> int:
    last = change.hunks[-1].hunk
    return len(str(max(last.old_start or 0, last.new_start or 0) + last.text.count("\n")))


def _origins(origins: list[Origin]) -> Iterator[Line]:
    """A line for each reason, with the numbers of its calls as `show --call` takes them."""
    groups = captions.by_reason(origins)
    if len(groups) > _NAMED_REASONS:
        earlier = [origin for group in groups[: 1 - _NAMED_REASONS] for origin in group]
        yield [_numbers(earlier), Segment(" · earlier calls", theme.DIM)]
        groups = groups[1 - _NAMED_REASONS :]
    for group in groups:
        yield [_numbers(group), piece(f" · {captions.reason(group[0])}", theme.DIM)]


def _numbers(origins: list[Origin]) -> Segment:
    numbers = [origins[0].label]
    for before, origin in pairwise(origins):
        numbers.append(f"#{origin.row.number}" if origin.session == before.session else origin.label)
    if len(numbers) > _NAMED_CALLS:
        numbers[2:-2] = [f"({len(numbers) - 4:,} more)"]
    return piece(" ".join(numbers), theme.ACCENT)


def stat(changes: NetChange, width: int) -> Iterator[Line]:
    yield from sizes(changes, width)
    yield from total(changes, width)


def sizes(changes: Sequence[NetFile], width: int) -> list[Line]:
    """One line for each file, with a bar for its size."""
    names = [piece(_one_line(f"{file.source} → {file.path}" if file.source else file.path)).text for file in changes]
    numbers = [_size(file) for file in changes]
    number_cells = max(map(width_of, numbers), default=0) + 1
    name_cells = min(max(map(cells, names), default=0), max(width - number_cells - _BAR_CELLS, width // 2))
    largest = max([1, *(sum(file.counts or ()) for file in changes)])
    scale = min(min(width - name_cells - number_cells - 1, _BAR_CELLS) / largest, 1)
    lines = []
    for change, name, number in zip(changes, names, numbers, strict=True):
        named = pad([Segment(clip_start(name, name_cells))], name_cells + 1)
        lines.append(clip([*named, *pad(number, number_cells), *_bar(change.counts, scale)], width))
    return lines


def _size(change: NetFile) -> Line:
    size = cards.counts(change.counts) or [Segment(f" {change.change}", theme.DIM)]
    return [*size, *_mark(captions.mark(change))]


def _bar(counts: Counts | None, scale: float) -> Line:
    plus, minus = (n and max(int(n * scale), 1) for n in counts or (0, 0))
    return [Segment("+" * plus, theme.GOOD), Segment("-" * minus, theme.BAD)]


def total(changes: NetChange, width: int) -> Iterator[Line]:
    mark = _mark(captions.total_mark(changes))
    yield from wrap([Segment(captions.total(changes), theme.BOLD), *cards.counts(changes.counts), *mark], width)
    yield from footnotes(changes, width)


def footnotes(changes: Sequence[NetFile], width: int) -> Iterator[Line]:
    for note in captions.footnotes(changes):
        yield from paragraph(note, width, theme.DIM)


def _one_line(text: str) -> str:
    return text.replace("\n", " ")
