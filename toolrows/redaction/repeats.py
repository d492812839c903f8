"""An edit's arguments repeat the lines of its diff, without the lines around them that gave a value away."""

import re
from collections import defaultdict
from collections.abc import Collection

from toolrows.redaction.masker import Masker, places
from toolrows.redaction.rule import line_before
from toolrows.redaction.spans import MASK, Span, hide, occurrences

_WORD = re.compile(r"[^\W\d_]+")
_WORD_GOES_ON = re.compile(r"/|[.-]?\w")  # as in a path


class Repeats(Masker):
    """Goes over a row again, and masks a value wherever it follows the same word as where it was masked.

    A password such as `postgres` is also a word, so it is left in a path, or as the value of another setting.
    """

    def __init__(self, first: Masker) -> None:
        super().__init__()
        self._words_before: defaultdict[str, set[str]] = defaultdict(set)  # by value
        for text, span in first.hidden_at:
            self._words_before[text[span.start : span.end]].add(_word_before(text, span))

    def text(self, text: str, secrets: Collection[str] = ()) -> str:
        masks = {position for mask in occurrences(MASK, text) for position in range(mask.start, mask.end)}
        found = places(self._words_before, text)
        spans = [span for span in found if span.start not in masks and self._is_repeat(text, span)]
        if not spans:
            return text
        shown, count = hide(text, spans)
        self.count += count
        self.times_hidden += 1
        return shown

    def _is_repeat(self, text: str, span: Span) -> bool:
        word = _word_before(text, span)
        known = self._words_before[text[span.start : span.end]]
        if word and word in known:
            return True
        if _WORD_GOES_ON.match(text, span.end):
            return False
        # An edit's text can start anywhere in a line: at the value, or inside the word before it.
        return any(whole.endswith(word) or not whole for whole in known)


def _word_before(text: str, span: Span) -> str:
    """On the same line, which in a script or in JSON starts after an escape."""
    words = _WORD.findall(line_before(text, span.start).rpartition("\\n")[2])
    return words[-1] if words else ""
