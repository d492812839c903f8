"""Texts that the user has chosen to hide, such as a name or a host."""

import json
import re
from collections.abc import Iterable, Iterator

from toolrows.errors import UsageError
from toolrows.redaction.spans import MASK, Span

# Whether to mask. Texts in place of `True` are masked as well as the secrets.
Redact = bool | tuple[str, ...]


def with_texts(redact: bool, texts: Iterable[str]) -> Redact:
    """From the arguments of the public functions."""
    texts = (texts,) if isinstance(texts, str) else tuple(texts)
    if texts and not redact:
        raise UsageError("no text can be hidden while masking is off")
    return texts or redact


class Chosen:
    """Finds them in any case, and as JSON and URLs write them."""

    def __init__(self, texts: Iterable[str]) -> None:
        from urllib.parse import quote  # slow to import, and seldom needed

        lines = {line.strip() for text in texts for line in text.split("\n")} - {""}  # a mask stays within its line
        if not lines:
            raise UsageError("the text to hide is empty")
        spellings = {
            spelling
            for line in lines
            for spelling in (line, json.dumps(line)[1:-1], quote(line, safe="", errors="replace"))
        }
        # A mask is matched too, so that hiding "Ted" leaves one whole.
        longest_first = sorted({MASK, *spellings}, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)), re.IGNORECASE)

    def find(self, text: str) -> Iterator[Span]:
        return (Span(*found.span()) for found in self._pattern.finditer(text) if found[0] != MASK)


def of(redact: Redact) -> Chosen | None:
    return None if isinstance(redact, bool) else Chosen(redact)
