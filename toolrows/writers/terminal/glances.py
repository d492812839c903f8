"""Many sessions as a table, one line each."""

from collections.abc import Iterator, Sequence

from rich.segment import Segment

from toolrows.review.glance import HEADINGS, Glance
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.lines import Line, cells, clip, clip_start, pad, piece

_LEFT_ALIGNED = 2  # the other columns are numbers
_SHORTEST_NAME = 20


def table(glances: Sequence[Glance], ids: dict[str, str], width: int | None) -> Iterator[Line]:
    """`ids` shortens each id. With a `width`, columns give way from the right, to leave room for the names."""
    sizes = {
        column: max(len(heading), *(len(glance.cells[column].text) for glance in glances))
        for column, heading in enumerate(HEADINGS)
        if any(glance.cells[column].text for glance in glances)
    }
    id_cells = max(2, *(cells(piece(ids[glance.id]).text) for glance in glances))
    folder_cells = max(cells(piece(glance.folder).text) for glance in glances)
    if width:
        id_cells, folder_cells = min(id_cells, width // 5), min(folder_cells, width // 5)
        while (
            len(sizes) > 2 and sum(sizes.values()) + 2 * len(sizes) + id_cells + folder_cells + _SHORTEST_NAME > width
        ):
            sizes.popitem()
    folder_cells = folder_cells and max(folder_cells, len("Folder"))
    heading = "".join(_aligned(HEADINGS[column], column, size) for column, size in sizes.items())
    heading += "Id".ljust(id_cells + 2) + ("Folder".ljust(folder_cells + 2) if folder_cells else "") + "Title"
    lines = [[Segment(heading, theme.BOLD)]]
    for glance in glances:
        line = []
        for column, size in sizes.items():
            cell = glance.cells[column]
            line.append(
                Segment(_aligned(cell.text, column, size), None if cell.tone == "plain" else theme.TONES[cell.tone])
            )
        line += pad(clip([piece(ids[glance.id], theme.DIM)], id_cells), id_cells + 2)
        if folder_cells:
            folder = clip_start(piece(glance.folder.replace("\n", " ")).text, folder_cells)
            line += pad([Segment(folder, theme.CODE)], folder_cells + 2)
        lines.append([*line, piece(glance.title)])
    return (clip(line, width) if width else line for line in lines)


def _aligned(text: str, column: int, size: int) -> str:
    return (text.ljust(size) if column < _LEFT_ALIGNED else text.rjust(size)) + "  "
