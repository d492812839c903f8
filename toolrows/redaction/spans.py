"""Where a secret is in a text, and the text without it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

MASK = "[redacted]"
SHORTEST_START = 3  # of a secret; fewer characters tell nothing, and begin too many words


class Span(NamedTuple):
    """Never more than one line, so that diffs and numbered reads keep their shape."""

    start: int
    end: int
    continues: bool = False  # it is part of a secret that another span counts
    mask: str = MASK


def occurrences(value: str, text: str) -> Iterator[Span]:
    end = 0
    while (start := text.find(value, end)) >= 0:
        end = start + len(value)
        yield Span(start, end)


def cut_short(value: str, text: str) -> Span | None:
    """Where a text that ends in an ellipsis has the start of the value before it."""
    end = len(text) - 1
    for length in range(min(len(value), end), SHORTEST_START - 1, -1):
        if text.endswith(value[:length], 0, end):
            return Span(end - length, end, continues=True)
    return None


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
