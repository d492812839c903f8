"""What a search looks at: the words that a page shows for a call or message, without its labels.

The templates mark a label with `data-ui`. A test holds these texts to the ones that they draw.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from toolrows.model import blocks
from toolrows.model.blocks import Prose
from toolrows.model.calls import Message
from toolrows.model.changes import Counts, Hunk
from toolrows.model.session import Item, Row
from toolrows.rows import titles, views
from toolrows.text import escapes, matching, prose

_JSON_ESCAPE = re.compile(r'\\u[0-9a-fA-F]{4}|\\["\\/nt]')


class Match(NamedTuple):
    text: str
    start: int
    end: int


class _Typed(NamedTuple):
    """A prompt, in which only code is Markdown."""

    markdown: str


_Piece = str | Prose | _Typed  # Markdown is slow to parse, so that is left until it is needed


def find(item: Item, query: str, *, on_page: bool = False) -> Match | None:
    """The first place where a call or message holds the text.

    It may also be as the transcript wrote it, such as in a link's address, unless it has to be `on_page`.
    """
    if on_page:
        pieces = chain(_first_view(item), _line(item), _raw_view(item))
    else:
        pieces = chain(_as_written(item), _first_view(item), _line(item))
    wanted = matching.folded(query)
    for piece in pieces:
        if isinstance(piece, str) or prose.may_show(piece.markdown, query):
            text = _shown(piece)
            if wanted in matching.folded(text):
                return Match(matching.composed(text), *next(matching.spans(text, query)))
    return None


def of_card(item: Item) -> tuple[str, str]:
    """The text of its first view, and of Raw."""
    return _joined(_first_view(item)), _joined(_raw_view(item))


def _joined(pieces: Iterable[_Piece]) -> str:
    return escapes.visible("\n".join(map(_shown, pieces)))


def _shown(piece: _Piece) -> str:
    if isinstance(piece, str):
        return piece
    return prose.shown(piece.markdown, typed=isinstance(piece, _Typed))


def _line(item: Item) -> Iterator[_Piece]:
    """What shows while it is closed."""
    if isinstance(item, Row):
        yield from (item.title, _counts(item.counts), *titles.tags(item))
    elif item.kind == "prompt":
        yield _Typed(item.text)
    elif item.kind == "reply":
        yield Prose(item.text)
    elif item.kind == "reasoning":
        yield titles.gist(item)
    else:
        yield escapes.strip(item.text)


def _first_view(item: Item) -> Iterator[_Piece]:
    if isinstance(item, Message):
        if item.kind == "reasoning" or item.detail:
            yield Prose(item.detail or item.text)
        return
    view = views.first(item)
    if view.path and not isinstance(view.blocks[0], blocks.Diff):
        yield view.caption
    for block in view.blocks:
        yield from _in_block(block)


def _raw_view(item: Item) -> Iterator[_Piece]:
    if isinstance(item, Row):
        for block in views.raw(item).blocks:
            yield from _in_block(block)


def _in_block(block: blocks.Block | blocks.Value | blocks.Chips) -> Iterator[_Piece]:
    match block:
        case blocks.Text(exact=True) | blocks.Code() | blocks.Note():
            yield block.text
        case blocks.Text() | blocks.Failure():
            yield escapes.strip(block.text)
        case blocks.Terminal():
            yield from (block.command, escapes.strip(block.output), block.footer)
        case blocks.Fields():
            for field in block.fields:
                yield from _in_block(field.value)
        case blocks.Value():
            yield _value(block)
        case blocks.Chips():
            yield " ".join(block.texts)
        case blocks.Prose():
            yield block
        case blocks.Diff():
            yield " ".join(filter(None, (block.name, block.remark, _counts(block.counts))))
            yield from map(_without_signs, block.hunks) if block.hunks else [block.empty]
        case blocks.Records():
            for record in block.records:
                yield from _in_record(record)
        case blocks.Checklist():
            yield from (step for step, _ in block.steps)


def _in_record(record: blocks.Record) -> Iterator[_Piece]:
    yield record.marker
    yield f"{record.title} {_value(record.badge)}" if record.badge else record.title
    yield record.detail
    yield " ".join(f"{label} {_value(value)}" for label, value in record.extras)
    if record.rest:
        yield from _in_block(record.rest)


def _value(value: blocks.Value) -> str:
    """A time is shown in the reader's zone, so only Raw has it for certain."""
    return "" if value.style == "time" else value.text


def _counts(counts: Counts | None) -> str:
    return " ".join(f"{sign}{count}" for sign, count in zip("+-", counts or (0, 0), strict=True) if count)


def _without_signs(hunk: Hunk) -> str:
    return "\n".join([line[1:].removesuffix("\r") for line in hunk.text.split("\n")])


def _as_written(item: Item) -> Iterator[str]:
    if isinstance(item, Message):
        yield from map(escapes.strip, (item.text, item.detail))
        return
    yield from map(escapes.strip, _values(item.arguments))
    output = item.output or ""
    if output.startswith(("{", "[")) and "\\" in output:
        yield escapes.strip(_unescaped(output))
    yield escapes.strip(output)
    for file in item.files:
        yield from (hunk.text for hunk in file.hunks)


def _values(data: Any) -> Iterator[str]:
    if type(data) in (dict, list):
        for value in data.values() if type(data) is dict else data:
            yield from _values(value)
    elif data is not None:
        yield str(data)


def _unescaped(output: str) -> str:
    """JSON output with its escapes undone, as its card shows it."""
    text = _JSON_ESCAPE.sub(lambda found: str(json.loads(f'"{found[0]}"')), output)
    return text.encode(errors="replace").decode()
