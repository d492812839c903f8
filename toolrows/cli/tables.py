"""Sessions and search hits as terminal lines."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain
from typing import TYPE_CHECKING

from rich.segment import Segment

from toolrows.finding.catalogue import Found, short_ids
from toolrows.model.session import Row
from toolrows.rows import captions
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.conversation import ROW_CELLS, Writer, digits_for
from toolrows.writers.terminal.segments import Line, beside, cells, clip, clip_start, pad, piece, width_of

if TYPE_CHECKING:
    from toolrows.finding.search import Hit

_WIDE_ENOUGH_FOR_YEARS = 80


def _when(found: Found) -> str:
    moment = datetime.fromtimestamp(found.modified)
    return f"{moment:%Y-%m-%d %H:%M}"


def sessions(listed: Iterable[Found], width: int) -> Iterator[Line]:
    everything = list(listed)
    width = min(width, ROW_CELLS)
    short = short_ids([found.id for found in everything])
    projects = {found.workspace: captions.project(found.workspace) for found in everything}
    project_cells = min(max(map(cells, projects.values())), width // 6)
    harness_cells = max(len(found.harness) for found in everything)
    for found in everything:
        when = _when(found)
        if width < _WIDE_ENOUGH_FOR_YEARS:
            when = when.partition("-")[2]
        line = [Segment(when + "  ", theme.DIM), piece(found.harness.ljust(harness_cells + 2))]
        line += pad(clip([piece(projects[found.workspace], theme.CODE)], project_cells), project_cells + 2)
        yield beside([*line, piece(found.title)], [piece(short[found.id], theme.DIM)], width)


def heading(found: Found, width: int) -> list[Line]:
    facts = " · ".join(filter(None, (found.id, found.harness, captions.project(found.workspace), _when(found))))
    return [clip([piece(captions.title(found.title), theme.BOLD)], width), clip([piece(facts, theme.DIM)], width)]


def hits(results: Iterable[tuple[Found, list["Hit"]]], writer: Writer, width: int) -> Iterator[Line]:
    width = min(width, ROW_CELLS)
    for position, (found, found_hits) in enumerate(results):
        if position:
            yield []
        yield from heading(found, width)
        writer.digits = digits_for(hit.item for hit in found_hits if isinstance(hit.item, Row))
        yield from chain.from_iterable(_hit(hit, writer, width) for hit in found_hits)


def _hit(hit: "Hit", writer: Writer, width: int) -> Iterator[Line]:
    turn = [Segment(f"  turn {hit.turn:<3} ", theme.DIM)]
    indent = width_of(turn) + writer.digits + 3  # under the row's title
    if isinstance(hit.item, Row):
        yield [*turn, *writer.line(hit.item, width - width_of(turn))]
    else:
        yield [*pad(turn, indent), Segment(hit.label)]
    before = clip_start(piece(hit.before).text, max((width - indent - cells(hit.found)) // 2, 2))
    yield clip(
        [Segment(" " * indent), Segment(before, theme.DIM), piece(hit.found, theme.MATCH), piece(hit.after, theme.DIM)],
        width,
    )
