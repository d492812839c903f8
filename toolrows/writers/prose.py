"""The Markdown dialect that every writer reads. Raw HTML in it is text."""

import re
from functools import cache
from typing import TYPE_CHECKING

from toolrows import limits

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore

_SYNTAX = re.compile(r"[`*\[|\\]|~~|<[^\s<>]+[:@]|&#?\w+;|_(?<!\w_)|\n(?:[-+#>=\t ]|\d+[.)])")
_INLINE_SYNTAX = re.compile(r"[\n`*_~\[\\<&]")
# Raw HTML is left out, and so are link definitions, which would vanish from the text.
_RULES = (
    "table code fence blockquote hr list heading lheading"
    " newline escape backticks strikethrough emphasis link image autolink entity"
).split()
_LINK = re.compile(r"(?i)https?://|mailto:")


def is_plain(text: str, typed: bool = False) -> bool:
    """Whether the parser can be skipped: there is no syntax in the text, or too much text."""
    if len(text) > limits.MARKDOWN_CHARS:
        return True
    if typed:
        return "`" not in text
    return not _SYNTAX.search("\n" + text)


def is_link(url: str) -> bool:
    return bool(_LINK.match(url))


@cache
def parser(typed: bool = False) -> "MarkdownIt":
    """What a person `typed` stays as typed, apart from code: a pasted log or `__init__` is not emphasis."""
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("zero", {"breaks": True, "maxNesting": 40}).enable(
        ["backticks", "fence"] if typed else _RULES
    )
    markdown.core.ruler.at("inline", _inline)
    return markdown


def _inline(state: "StateCore") -> None:
    """Most list items, cells and headings are bare words, for which the inline parser is all overhead."""
    from markdown_it.token import Token

    for token in state.tokens:
        if token.type == "inline" and _INLINE_SYNTAX.search(token.content):
            token.children = state.md.inline.parse(token.content, state.md, state.env, [])
        elif token.type == "inline":
            token.children = [Token("text", "", 0, content=token.content)]
