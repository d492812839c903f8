"""Measures, clips and wraps lines of segments. All transcript text enters through `piece`, which disarms it."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style

from toolrows.text import escapes

Line = list[Segment]


def piece(text: str, style: Style | None = None) -> Segment:
    if not text.isprintable():
        text = escapes.visible(text).replace("\t", "    ")
    return Segment(text, style)


class Icon(str):
    """One of our own marks, as opposed to the same character in a transcript."""


def icon(mark: str, style: Style | None) -> Segment:
    return Segment(Icon(f"{mark} "), style)


def cells(text: str) -> int:
    if text.isascii():
        return len(text)
    return cell_len(text)


def text_of(line: Line) -> str:
    return "".join([segment.text for segment in line])


def width_of(line: Line) -> int:
    return sum([cells(segment.text) for segment in line])


def clip(line: Line, width: int) -> Line:
    if width_of(line) <= width:
        return line
    clipped: Line = []
    room = max(width - 1, 0)
    for segment in line:
        if cells(segment.text) > room:
            return [*clipped, Segment(set_cell_size(segment.text[: room * 4], room) + "…", segment.style)]
        clipped.append(segment)
        room -= cells(segment.text)
    return clipped


def clip_start(text: str, width: int) -> str:
    """Keeps the end, which for a path is its file's name."""
    if cells(text) <= width:
        return text
    text = text[-width:] if width > 0 else ""
    while text and cells(text) >= width:
        text = text[1:]
    return "…" + text


def pad(line: Line, width: int, style: Style | None = None) -> Line:
    return [*line, Segment(" " * (width - width_of(line)), style)]


def beside(left: Line, right: Line, width: int) -> Line:
    """`right` at the edge, and as much of `left` as fits."""
    if not right:
        return clip(left, width)
    room = width - width_of(right)
    return [*pad(clip(left, room - 2), room), *right]


def split(segments: Iterable[Segment]) -> list[Line]:
    lines: list[Line] = [[]]
    for segment in segments:
        if "\n" not in segment.text:
            lines[-1].append(segment)
        else:
            first, *others = segment.text.split("\n")
            lines[-1].append(Segment(first, segment.style))
            lines += [[Segment(text, segment.style)] for text in others]
    return lines


def wrap(line: Line, width: int, at_words: bool = True) -> list[Line]:
    text = line[0].text if len(line) == 1 else text_of(line)
    width = max(width, 4)
    if len(text) <= width and cells(text) <= width:
        return [line]
    wrapped = []
    index = 0
    offset = 0  # where line[index] starts in the text
    for start, end in _breaks(text, width, at_words):
        part = []
        while index < len(line) and offset < end:
            segment = line[index]
            part.append(Segment(segment.text[max(start - offset, 0) : end - offset], segment.style))
            if offset + len(segment.text) > end:
                break
            index = index + 1
            offset = offset + len(segment.text)
        wrapped.append(part)
    return wrapped


def _breaks(text: str, width: int, at_words: bool) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        end = min(start + width, len(text))
        while (excess := cells(text[start:end]) - width) > 0:
            end -= (excess + 1) // 2
        if at_words and end < len(text):
            space = text.rfind(" ", start + width // 3, end + 1)
        else:
            space = -1
        if space < 0:
            yield start, end
            start = end
        else:
            yield start, space
            start = space + 1


def paragraph(text: str, width: int, style: Style | None = None) -> list[Line]:
    return [part for line in split([piece(text, style)]) for part in wrap(line, width)]


def hang(first: Line, lines: Iterable[Line], rest: Line | None = None) -> Iterator[Line]:
    """`first` before the first line, and `rest`, or as many blanks, before the others."""
    if rest is None:
        rest = [Segment(" " * width_of(first))]
    for line in lines:
        yield [*first, *line]
        first = rest
