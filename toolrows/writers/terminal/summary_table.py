"""Many sessions as a table, one line each."""

from collections.abc import Iterator, Sequence

from rich.segment import Segment

from toolrows.verdict.summary_line import HEADINGS, SummaryLine
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.segments import Line, cells, clip, clip_start, pad, piece

_LEFT_ALIGNED = 2  # the other columns are numbers
_SHORTEST_NAME = 20


def table(sessions: Sequence[SummaryLine], ids: dict[str, str], width: int | None) -> Iterator[Line]:
    """`ids` shortens each id. With a `width`, columns give way from the right, to leave room for the names."""
    sizes = {
        column: max(len(heading), *(len(session.cells[column].text) for session in sessions))
        for column, heading in enumerate(HEADINGS)
        if any(session.cells[column].text for session in sessions)
    }
    id_cells = max(2, *(cells(piece(ids[session.id]).text) for session in sessions))
    folder_cells = max(cells(piece(session.folder).text) for session in sessions)
    if width:
        id_cells = min(id_cells, width // 5)
        folder_cells = min(folder_cells, width // 5)
        room = width - id_cells - folder_cells - _SHORTEST_NAME
        while len(sizes) > 2 and sum(sizes.values()) + 2 * len(sizes) > room:
            sizes.popitem()
    heading = "".join(_aligned(HEADINGS[column], column, size) for column, size in sizes.items())
    heading += "Id".ljust(id_cells + 2)
    if folder_cells:
        folder_cells = max(folder_cells, len("Folder"))
        heading += "Folder".ljust(folder_cells + 2)
    heading += "Title"
    lines = [[Segment(heading, theme.BOLD)]]
    for session in sessions:
        line = []
        for column, size in sizes.items():
            cell = session.cells[column]
            style = None if cell.tone == "plain" else theme.TONES[cell.tone]
            line.append(Segment(_aligned(cell.text, column, size), style))
        line += pad(clip([piece(ids[session.id], theme.DIM)], id_cells), id_cells + 2)
        if folder_cells:
            folder = clip_start(piece(session.folder.replace("\n", " ")).text, folder_cells)
            line += pad([Segment(folder, theme.CODE)], folder_cells + 2)
        lines.append([*line, piece(session.title)])
    if width:
        return (clip(line, width) for line in lines)
    return iter(lines)


def _aligned(text: str, column: int, size: int) -> str:
    if column < _LEFT_ALIGNED:
        return text.ljust(size) + "  "
    return text.rjust(size) + "  "
