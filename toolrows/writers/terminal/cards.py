"""Draws a call's card, with one function for each kind of block."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from msgspec import Struct
from rich.segment import Segment
from rich.style import Style

from toolrows import limits
from toolrows.diffs import drawn_lines
from toolrows.model import blocks
from toolrows.model.calls import Image
from toolrows.model.changes import Counts
from toolrows.rows import previews
from toolrows.text import escapes, words
from toolrows.writers import syntax
from toolrows.writers.terminal import prose, theme
from toolrows.writers.terminal.segments import (
    Line,
    cells,
    clip,
    clip_start,
    hang,
    icon,
    pad,
    paragraph,
    piece,
    split,
    wrap,
)

T = TypeVar("T")
_LABEL_CELLS = 20


def counts(changed: Counts | None) -> Line:
    added, removed = changed or (0, 0)
    line = []
    if added:
        line.append(Segment(f" +{added}", theme.GOOD))
    if removed:
        line.append(Segment(f" -{removed}", theme.BAD))
    return line


class Painter(Struct):
    colours: str | None = None  # rich's name for the terminal's colour system
    theme: str = "dark"
    full: bool = False
    shows_all: str = "--full"  # what the reader can use to see the rest of a preview

    def view(self, view: blocks.View, width: int, coloured: bool) -> Iterator[Line]:
        labels = [cells(f.label) for block in view.blocks if isinstance(block, blocks.Fields) for f in block.fields]
        column = min(max(labels, default=0), _LABEL_CELLS, width // 3)
        if view.caption and view.name and not view.path:
            yield from paragraph(view.caption, width, theme.DIM)
        for block in view.blocks:
            yield from self.block(block, width, coloured and self.colours is not None, column)

    def block(self, block: blocks.Block, width: int, coloured: bool, column: int | None = None) -> Iterable[Line]:
        match block:
            case blocks.Heading():
                return [[Segment(block.text, theme.BOLD)]]
            case blocks.Fields():
                return self._fields(block, width, column)
            case blocks.Records():
                return (line for record in block.records for line in self._record(record, width))
            case blocks.Checklist():
                return (
                    line
                    for text, tone in block.steps
                    for line in hang([icon(theme.STEPS[tone], theme.TONES[tone])], paragraph(text, width - 2))
                )
            case blocks.Text():
                return self._text(block.text, width, exact=block.exact)
            case blocks.Code():
                return self._code(block, width, coloured)
            case blocks.Prose():
                lines = prose.render(block.markdown, width, coloured)
                shown, more = self._first(lines, limits.TERMINAL_PREVIEW_LINES, width)
                return shown + more
            case blocks.Diff():
                return self._diff(block, width, coloured)
            case blocks.Terminal():
                return self._terminal(block, width)
            case blocks.Failure():
                return hang([icon("✗", theme.BAD)], self._text(block.text, width - 2, theme.BAD))
            case blocks.Note():
                return paragraph(block.text, width, theme.DIM)
        return image(block, width)

    def hidden(self, extent: str, width: int) -> list[Line]:
        """The line that ends a preview."""
        return [clip([Segment(f"… {extent} ({self.shows_all} shows all)", theme.DIM)], width)]

    def _first(self, lines: list[T], limit: int, width: int) -> tuple[list[T], list[Line]]:
        """The lines to show, and the line that says how many are left."""
        if self.full or len(lines) <= limit:
            return lines, []
        return lines[:limit], self.hidden(words.count(len(lines) - limit, "more line"), width)

    def _cut(self, text: str, width: int) -> tuple[str, list[Line]]:
        """The part to show, and the line that says what is left."""
        limit = limits.TERMINAL_PREVIEW_LINES
        if self.full:
            end = len(text)
        else:
            end = previews.cut(text, limit, limit * 200)
        if end >= len(text):
            return text, []
        return text[:end], self.hidden(previews.extent(text, end), width)

    def _text(self, text: str, width: int, style: Style | None = None, exact: bool = False) -> Iterator[Line]:
        if not exact:
            text = escapes.line_ends(text)
        shown, more = self._cut(text.rstrip("\n"), width)
        runs = [(shown, escapes.PLAIN)] if exact else escapes.coloured(shown)
        for line in split(piece(run, style if look is escapes.PLAIN else theme.recorded(look)) for run, look in runs):
            yield from wrap(line, width, at_words=not exact)
        yield from more

    def _code(self, block: blocks.Code, width: int, coloured: bool) -> Iterator[Line]:
        shown, more = self._cut(block.text.replace("\r\n", "\n"), width)
        lines = syntax.colour(shown.split("\n"), block.language if coloured else "")
        first = block.first_line
        digits = 0 if first is None else len(str(first + len(lines))) + 1
        for number, spans in enumerate(lines, first or 1):
            wrapped = wrap([piece(text, theme.code(name)) for name, text in spans], width - digits, at_words=False)
            yield from hang([Segment(f"{number} ".rjust(digits), theme.DIM)] if digits else [], wrapped)
        yield from more

    def _terminal(self, block: blocks.Terminal, width: int) -> Iterator[Line]:
        if block.command:
            command = self._text(block.command, width - 2, theme.BOLD, exact=True)
            yield from hang([Segment(block.prompt + " ", theme.DIM)], command)
        if block.output:
            yield from self._text(block.output, width)
        if block.footer:
            yield [Segment(block.footer, theme.TONES[block.tone])]

    def _diff(self, block: blocks.Diff, width: int, coloured: bool) -> Iterator[Line]:
        remark = [piece(f" {block.remark}", theme.DIM)] if block.remark else []
        yield from wrap([piece(block.name, theme.BOLD), *remark, *counts(block.counts)], width)
        limit = sys.maxsize if self.full else limits.PREVIEW_LINES
        lines = syntax.diff(block.hunks, block.path if coloured else "", shown=limit)
        if not lines:
            yield [Segment(block.empty, theme.DIM)]
        shown, more = self._first(lines, limit, width)
        yield from self.diff_lines(shown, width)
        yield from more

    def diff_lines(self, lines: list[drawn_lines.Line | None], width: int, *, digits: int = 0) -> Iterator[Line]:
        """`digits` is the least width of a line number, which lines up hunks that are drawn apart."""
        old = max((line.old or 0 for line in lines if line), default=0)
        new = max((line.new or 0 for line in lines if line), default=0)
        sizes = [max(len(str(highest)), digits) if highest else 0 for highest in (old, new)]
        tinted = self.colours in theme.TINTING_SYSTEMS
        for line in lines:
            if line is None:
                yield [Segment("⋮".rjust(sizes[0]), theme.DIM)]
                continue
            gutter = "".join(f"{n or '':>{size}} " for n, size in zip((line.old, line.new), sizes, strict=True) if size)
            ground = theme.diff("", line.sign, self.theme, self.colours)
            room = width - len(gutter) - 2
            spans = line.spans or [("", line.text)]
            code = [piece(text, theme.diff(name, line.sign, self.theme, self.colours)) for name, text in spans]
            parts = wrap(code, room, at_words=False)
            if tinted and ground:
                parts = [pad(part, room, ground) for part in parts]
            first = [Segment(gutter, theme.DIM), Segment(line.sign + line.flag, ground)]
            yield from hang(first, parts, [Segment(" " * len(gutter)), Segment("  ", ground)])

    def _fields(self, block: blocks.Fields, width: int, column: int | None) -> Iterator[Line]:
        if column is None:
            column = min(max((cells(f.label) for f in block.fields), default=0), width // 3)
        room = width - column - 2
        for field in block.fields:
            label = [piece(field.label.replace("\n", " "), theme.DIM)]
            value = field.value
            if isinstance(value, blocks.Value):
                lines: Iterable[Line] = wrap([_value(value)], room)
            elif isinstance(value, blocks.Chips):
                lines = paragraph(", ".join(value.texts), room)
            else:
                lines = self.block(value, room, coloured=False)
            if cells(label[0].text) > column:
                yield from wrap(label, width)
                label = []
            yield from hang(pad(label, column + 2), lines)

    def _record(self, record: blocks.Record, width: int) -> Iterator[Line]:
        marker = [piece(record.marker + " ", theme.DIM)] if record.marker else []
        room = width - len(record.marker) - 1
        title = [piece(record.title)]
        if record.badge:
            title += [Segment(" "), _value(record.badge)]
        lines = wrap(title, room)
        if record.detail:
            lines += paragraph(record.detail, room, theme.DIM)
        extras = [part for label, value in record.extras for part in (piece(f"  {label} ", theme.DIM), _value(value))]
        if extras:
            lines += wrap([piece(extras[0].text[2:], theme.DIM), *extras[1:]], room)
        if record.rest:
            lines += self._fields(record.rest, room, None)
        return hang(marker, lines)


def _value(value: blocks.Value) -> Segment:
    if value.style == "badge":
        return piece(f"[{value.text}]", theme.TONES[value.tone])
    return piece(value.text.replace("\n", " "), {"muted": theme.DIM, "link": theme.LINK}.get(value.style))


def image(picture: Image, width: int) -> list[Line]:
    size = words.amount(len(picture.data) * 3 // 4)
    return [[Segment(clip_start(f"[{picture.media_type}, {size}B]", width), theme.DIM)]]
