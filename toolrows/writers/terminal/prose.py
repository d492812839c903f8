"""Markdown as terminal lines. rich's own renderer pads every line, centres headings, and is several times slower."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.segment import Segment
from rich.style import Style

from toolrows.text import escapes, prose
from toolrows.writers import syntax
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.segments import Line, hang, pad, paragraph, piece, split, width_of, wrap

if TYPE_CHECKING:
    from markdown_it.token import Token

_EMPHASIS = {"strong": theme.BOLD, "em": theme.ITALIC, "s": Style(strike=True), "link": theme.LINK}
_BAR = [Segment("│ ", theme.DIM)]
_GAP = Segment("  ")


def render(text: str, width: int, coloured: bool, style: Style | None = None, typed: bool = False) -> list[Line]:
    text = escapes.line_ends(escapes.strip(text)).strip("\n")
    if typed or prose.is_plain(text):
        return paragraph(text, width, style)
    return list(_blocks(prose.parser().parse(text), width, coloured, style))


def _children(tokens: Sequence["Token"]) -> Iterator[tuple["Token", Sequence["Token"]]]:
    """Each token of the outermost level, with those inside it."""
    start = 0
    for index, token in enumerate(tokens):
        if token.level == tokens[0].level and token.nesting <= 0:
            yield tokens[start], tokens[start + 1 : index]
            start = index + 1


def _blocks(
    tokens: Sequence["Token"], width: int, coloured: bool, style: Style | None, tight: bool = False
) -> Iterator[Line]:
    for position, (token, inside) in enumerate(_children(tokens)):
        if position and not tight:
            yield []
        if token.type in ("paragraph_open", "heading_open"):
            line = _inline(inside, theme.BOLD + style if token.type == "heading_open" else style)
            yield from (part for one in split(line) for part in wrap(one, width))
        elif token.type.endswith("list_open"):
            for item, content in _children(inside):
                marker = f"{item.info}. " if item.info else "• "
                lines = list(_blocks(content, width - len(marker), coloured, style, tight=True))
                yield from hang([Segment(marker, theme.DIM)], lines or [[]])
        elif token.type == "blockquote_open":
            yield from hang(_BAR, _blocks(inside, width - 2, coloured, style), _BAR)
        elif token.type == "table_open":
            yield from _table(inside, width, style)
        elif token.type == "hr":
            yield [Segment("─" * min(width, 24), theme.DIM)]
        else:
            for spans in syntax.fenced(token.content, token.info, coloured):
                code = [piece(text, theme.code(name)) for name, text in spans]
                yield from ([_GAP, *part] for part in wrap(code, width - 2, at_words=False))


def _inline(tokens: Sequence["Token"], base: Style | None) -> Line:
    line = []
    styles = [base]
    address = ""
    for token in (child for holder in tokens for child in holder.children or ()):
        kind, _, edge = token.type.rpartition("_")
        if edge == "open":
            styles.append(_layered(styles[-1], _EMPHASIS[kind]))
            if token.markup == "autolink":
                address = ""
            else:
                address = str(token.attrs.get("href", address))
        elif edge == "close":
            styles.pop()
            if kind == "link" and prose.is_link(address):
                line.append(piece(f" ({address})", theme.DIM))
        elif token.type == "code_inline":
            line.append(piece(token.content, _layered(styles[-1], theme.CODE)))
        elif token.type == "image":
            line.append(piece(prose.image_label(token), theme.DIM))
        elif token.type.endswith("break"):
            line.append(Segment("\n"))
        else:
            line.append(piece(token.content, styles[-1]))
    return line


def _layered(below: Style | None, above: Style) -> Style:
    return above if below is None else below + above


def _table(tokens: Sequence["Token"], width: int, style: Style | None) -> Iterator[Line]:
    rows = [
        [_inline(cell, theme.BOLD + style if part.tag == "thead" else style) for _, cell in _children(cells)]
        for part, inside in _children(tokens)
        for _, cells in _children(inside)
    ]
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=False)]
    room = width - 2 * (len(widths) - 1)
    limit = width
    while limit > 4 and sum(min(one, limit) for one in widths) > room:
        limit -= 1
    widths = [min(one, limit) for one in widths]
    for position, row in enumerate(rows):
        wrapped = [wrap(cell, size) for cell, size in zip(row, widths, strict=False)]
        for depth in range(max(map(len, wrapped))):
            padded = (
                pad(cell[depth] if depth < len(cell) else [], size + 2)
                for cell, size in zip(wrapped, widths, strict=False)
            )
            yield from wrap([segment for cell in padded for segment in cell][:-1], width)
        if not position:
            yield [Segment("─" * min(sum(widths) + 2 * (len(widths) - 1), width), theme.DIM)]
