"""Holds back the end of a text that is still arriving, if more of it could make a secret."""

from toolrows.redaction import scanner
from toolrows.redaction.copies import Copies
from toolrows.redaction.spans import SHORTEST_START

_LOOK_BACK = 400
_RANDOM = "A7B2C9D4E6F1A8B3"
# Ways in which the text could go on, each of which finishes some kinds of secret.
_ENDINGS = (
    _RANDOM * 4,
    _RANDOM.lower() * 2,
    f"{_RANDOM}@host/",
    *(f"{_RANDOM}</", "/"),  # an XML element
    *(f"{_RANDOM}.ey{_RANDOM}", f"ey{_RANDOM}", f"y{_RANDOM}"),  # a JWT
)


def settled(text: str, copies: Copies | None) -> str:
    line = text[-_LOOK_BACK:].rpartition("\n")[2]
    if not line:
        return text
    held = max(_of_known(line, copies) if copies else 0, _of_unknown(text[-_LOOK_BACK:]))
    return text[: len(text) - held]


def _of_known(line: str, copies: Copies) -> int:
    """How many of the last characters are the start of a known secret."""
    return next((n for n in range(len(line), SHORTEST_START - 1, -1) if copies.begins(line[-n:])), 0)


def _of_unknown(tail: str) -> int:
    """How many of the last characters a rule would mask, given a suitable ending."""
    possible = {span for ending in _ENDINGS for span in scanner.find(tail + ending)}
    starts = []
    if possible:
        starts = [span.start for span in possible.difference(scanner.find(tail))]
    return len(tail) - min([*starts, len(tail)])
