"""Hands lines to rich, or turns them into text for a file or a terminal."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from rich.color import ColorSystem
from rich.segment import Segment

from toolrows.model.calls import Message
from toolrows.model.net import NetChange, NetFile
from toolrows.model.session import Row, Session, Turn
from toolrows.writers.terminal import changes, theme
from toolrows.writers.terminal.cards import Painter
from toolrows.writers.terminal.conversation import ROW_CELLS, Writer
from toolrows.writers.terminal.segments import Icon, Line

if TYPE_CHECKING:
    from rich.console import Console

_SYSTEMS = {"standard": ColorSystem.STANDARD, "256": ColorSystem.EIGHT_BIT, "truecolor": ColorSystem.TRUECOLOR}


def segments(lines: Iterable[Line]) -> Iterator[Segment]:
    for line in lines:
        yield from line
        yield Segment.line()


def renderable_segments(
    what: Session | Turn | Row | Message | NetChange | NetFile, console: "Console", width: int
) -> Iterator[Segment]:
    writer = Writer(Painter(console.color_system, theme.background() or "dark"))
    if isinstance(what, NetChange):
        return segments(changes.diff(what, writer.painter, width, budgeted=True))
    if isinstance(what, NetFile):
        return segments([*changes.file(what, writer.painter, width), *changes.footnotes([what], width)])
    if isinstance(what, Session):
        return segments(writer.session(what, width))
    if isinstance(what, Turn):
        return segments(writer.turn(what, width))
    return segments(writer.nodes([what], width, spaced=False))


def row_text(row: Row) -> str:
    """A row's one line, without the gap that sets its duration apart."""
    return " ".join(text(Writer().line(row, ROW_CELLS), None).split())


def limited_to(encoding: str, lines: Iterable[Line]) -> Iterator[Line]:
    """Icons become plain. Other text keeps each character that the encoding has."""
    lacking = {
        ord(mark): plain for mark, plain in theme.PLAIN_PUNCTUATION.items() if not mark.encode(encoding, "ignore")
    }

    def plain(text: str) -> str:
        text = text.translate(theme.PLAIN_ICONS if isinstance(text, Icon) else lacking)
        return text.encode(encoding, "replace").decode(encoding)

    return ([Segment(plain(text), style) for text, style, _ in line] for line in lines)


def text(line: Line, colours: str | None) -> str:
    if colours is None:
        return "".join([segment.text for segment in line]).rstrip() + "\n"
    system = _SYSTEMS.get(colours, ColorSystem.STANDARD)
    return "".join([style.render(run, color_system=system) if style else run for run, style, _ in line]) + "\n"
