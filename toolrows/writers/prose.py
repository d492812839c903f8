"""The Markdown dialect that every writer reads. Raw HTML in it is text."""

import re
from functools import cache
from typing import TYPE_CHECKING

from toolrows import limits

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_SYNTAX = re.compile(r"[`*\[|\\]|~~|<[a-z]+:|&#?\w+;|\b_|\n(?:[-+#>=\t]|\d+[.)]| )")
_LINK = re.compile(r"(?i)https?://|mailto:")


def is_plain(text: str, typed: bool = False) -> bool:
    """Whether the parser can be skipped: there is no syntax in the text, or too much text."""
    return len(text) > limits.MARKDOWN_CHARS or not ("`" in text if typed else _SYNTAX.search("\n" + text))


def is_link(url: str) -> bool:
    return bool(_LINK.match(url))


@cache
def parser(typed: bool = False) -> "MarkdownIt":
    """What a person `typed` stays as typed, apart from code: a pasted log or `__init__` is not emphasis."""
    from markdown_it import MarkdownIt

    if typed:
        return MarkdownIt("zero").enable(["backticks", "fence"])
    # A link definition would vanish from the text.
    return MarkdownIt("js-default", {"breaks": True, "maxNesting": 40}).disable("reference")
