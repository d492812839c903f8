"""Where a secret is in a text, and the text without it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

MASK = "[redacted]"


class Span(NamedTuple):
    """Never more than one line, so that diffs and numbered reads keep their shape."""

    start: int
    end: int
    continues: bool = False  # a further line of the secret before it
    mask: str = MASK


def occurrences(value: str, text: str) -> Iterator[Span]:
    end = 0
    while (start := text.find(value, end)) >= 0:
        end = start + len(value)
        yield Span(start, end)


def hide(text: str, spans: Iterable[Span]) -> tuple[str, int]:
    """The text with a mask in place of each span, and the number of secrets. Spans that overlap become one."""
    pieces: list[str] = []
    position = count = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end, not span.continues, span.mask)):
        if span.start >= position:
            pieces += (text[position : span.start], span.mask)
            count += not span.continues
        position = max(position, span.end)
    return "".join(pieces) + text[position:], count
