"""Private keys, masked line by line. A key that was cut has only one of its two marks."""

from binascii import a2b_base64
from collections.abc import Iterator

from toolrows.redaction import values
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import Rule
from toolrows.redaction.spans import Span

_KEY_CHARS = 16_000
_MARK = r"-----(?:BEGIN|END) [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|Private-Lines: \d+"
_MARK_HERE = Pattern(_MARK)
# A diff's own `+` is left, so a line's first `+` is too.
_LINE = Pattern(r"(?:(?<![\\\w/])|(?<=\\n))[A-Za-z0-9/][A-Za-z0-9+/]{23,}={0,2}")
_SHORT_LINE = Pattern(
    r"""(?:\\+[nr]|[\s"',+-]|\d{1,9}[→:|\t]){1,30}+(?P<value>[A-Za-z0-9/][A-Za-z0-9+/]{1,22}={0,2})"""
    r"""(?=[\r\n"'\\]| -----|-----|\Z)"""
)
_ENCODED = Pattern(r"[A-Za-z0-9+/]{60,}={0,2}")
# More than this between two lines, and the second is no part of the key. Headers may stand before the first.
_GAP_CHARS = 200


def _key(text: str, position: int) -> Iterator[Span]:
    mark = _MARK_HERE.match(text, position)
    if not mark:
        return
    if "END" in mark[0][:8]:
        start = max(position - _KEY_CHARS, 0)
        previous = text.rfind("-----", start, position)
        if previous < 0 or "PRIVATE KEY" not in text[max(previous - 20, 0) : previous]:
            lines = _lines(text, max(start, previous), position)
            if lines and position - lines[-1].end < _GAP_CHARS:
                yield from _as_one(text, lines)
    else:
        following = text.find("-----", mark.end(), mark.end() + _KEY_CHARS)
        lines = _lines(text, mark.end(), following if following >= 0 else mark.end() + _KEY_CHARS)
        if lines and lines[0].start - mark.end() < _GAP_CHARS:
            yield from _as_one(text, lines)


def _lines(text: str, start: int, end: int) -> list[Span]:
    found = _LINE.finditer(text, start, end)
    return [Span(*line.span(), continues=True) for line in found if _is_encoded(line[0])]


def _is_encoded(line: str) -> bool:
    """Padding in a key comes out as a run of one letter."""
    return values.looks_random(line) or "AAAA" in line or len(line) in (64, 70)


def _as_one(text: str, lines: list[Span]) -> Iterator[Span]:
    yield lines[0]._replace(continues=False)
    yield from lines[1:]
    if last := _SHORT_LINE.match(text, lines[-1].end):
        yield Span(*last.span("value"), continues=True)


def _encoded_key(text: str, position: int) -> Iterator[Span]:
    """A whole PEM file in base64, as Kubernetes stores one. A certificate is not secret."""
    found = _ENCODED.match(text, position)
    if found and b"PRIVATE KEY" in a2b_base64(found[0][:60]):
        yield Span(*found.span())


RULES = (Rule(_MARK, _key), Rule("LS0tLS1CRUdJTi", _encoded_key))
