"""Stores a page's long texts once. Where Raw repeats the lines of the first view, it only points at them.

`writeOut`, in page/cards.js, puts the lines back when the card opens.
"""

import re

from markupsafe import Markup
from msgspec import Struct

from toolrows.model.blocks import Block, Code, Terminal, Text, View
from toolrows.rows import previews
from toolrows.writers.html import spans

_WORTHWHILE_CHARS = 500
_PREAMBLE_LINES = 12  # a wrapper may come before the text
_MARGIN = re.compile(r"( *\d{1,9})(\D{1,2})")


class Repeat(Struct):
    """Stands in Raw for a `Text` block, as its preview, the rest, and their sizes in words."""

    head: Markup
    rest: Markup
    extent: str


class _Copy(Struct):
    """Where the first view's lines are among Raw's, and the attributes that describe any numbers before them."""

    start: int
    end: int
    margin: str = ""


def raw_blocks(first: View, raw: View) -> list[Block | Repeat]:
    original = _original(first)
    if len(original) < _WORTHWHILE_CHARS or "\r" in original or "\x1b" in original:  # these two are not shown as such
        return list(raw.blocks)
    lines = original.split("\n")
    blocks: list[Block | Repeat] = []
    for block in raw.blocks:
        if isinstance(block, Text) and len(block.text) >= len(original):
            blocks.append(_repeat(block.text, lines) or block)
        else:
            blocks.append(block)
    return blocks


def _original(view: View) -> str:
    """The last listing or output of a view, as it is shown."""
    for block in reversed(view.blocks):
        if isinstance(block, Code):
            return block.text
        if isinstance(block, Terminal):
            return block.output.rstrip("\n")
        if isinstance(block, Text):
            if block.exact:
                return block.text
            return block.text.rstrip("\n")
    return ""


def _repeat(text: str, original: list[str]) -> Repeat | None:
    lines = text.split("\n")
    cut = previews.cut(text)
    copy = _find(original, lines)
    if copy is None or text[cut : cut + 1] not in ("", "\n"):
        return None
    shown = text.count("\n", 0, cut) + 1
    rest = ""
    if shown < len(lines):
        rest = "\n" + _pointing(lines, shown, len(lines), copy)
    return Repeat(Markup(_pointing(lines, 0, shown, copy)), Markup(rest), previews.extent(text, cut))


def _find(original: list[str], lines: list[str]) -> _Copy | None:
    for start, line in enumerate(lines[:_PREAMBLE_LINES]):
        if not line.endswith(original[0]):
            continue
        end = start + len(original)
        if lines[start:end] == original:
            return _Copy(start, end)
        if margin := _MARGIN.fullmatch(line.removesuffix(original[0])):
            first = int(margin[1])
            width = len(margin[1])
            mark = margin[2]
            if lines[start:end] == [f"{str(n).rjust(width)}{mark}{text}" for n, text in enumerate(original, first)]:
                attributes = Markup(' data-number="{}" data-width="{}" data-mark="{}"').format(first, width, mark)
                return _Copy(start, end, attributes)
    return None


def _pointing(lines: list[str], start: int, end: int, copy: _Copy) -> str:
    """HTML for some of Raw's lines, with an empty element in place of those that are copies."""
    low, high = max(start, copy.start), min(end, copy.end)
    if low >= high:
        return spans.escape("\n".join(lines[start:end]))
    pointer = f'<span data-repeat="{low - copy.start} {high - copy.start}"{copy.margin}></span>'
    return "\n".join([*map(spans.escape, lines[start:low]), pointer, *map(spans.escape, lines[high:end])])
