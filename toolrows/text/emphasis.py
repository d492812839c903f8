"""Emphasis in Chinese, Japanese and Korean, which put no space around it.

CommonMark lets `**` close after punctuation only if a space or more punctuation follows, and open likewise. Here a
character of those scripts, on either side of the marks, does as well.
"""

import unicodedata

from markdown_it.rules_inline.state_inline import Scanned, StateInline


class InlineState(StateInline):
    def scanDelims(self, start: int, canSplitWord: bool) -> Scanned:
        scanned = super().scanDelims(start, canSplitWord)
        end = start + scanned.length
        before = self.src[start - 1] if start else " "
        after = self.src[end] if end < self.posMax else " "
        # Underscores cannot split a word, so `名前_一_二` stays a name.
        if not canSplitWord or not (_is_east_asian(before) or _is_east_asian(after)):
            return scanned
        return Scanned(can_open=not after.isspace(), can_close=not before.isspace(), length=scanned.length)


def _is_east_asian(character: str) -> bool:
    is_wide = unicodedata.east_asian_width(character) in ("W", "F", "H")
    is_emoji = unicodedata.category(character) == "So"
    return is_wide and not is_emoji
