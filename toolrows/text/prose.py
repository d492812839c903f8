"""The Markdown dialect that every writer and search reads. Raw HTML in it is text."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from toolrows import limits
from toolrows.text import escapes, matching
from toolrows.text.patterns import lazy

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore
    from markdown_it.token import Token

_SYNTAX = re.compile(r"[`*\[|\\]|~~|<[^\s<>]+[:@]|&#?\w+;|_(?<!\w_)|\n(?:[-+#>=\t ]|\d+[.)])")
_INLINE_SYNTAX = re.compile(r"[\n`*_~\[\\<&]")
# Raw HTML is left out, and so are link definitions, which would vanish from the text.
_RULES = (
    "table code fence blockquote hr list heading lheading"
    " newline escape backticks strikethrough emphasis link image autolink entity"
).split()
_NOT_LETTERS = lazy(r"[\W_]+")
_CHANGES_LETTERS = lazy(r"\]\(|&#?\w+;")  # a link or an image, and an entity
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

    markdown = MarkdownIt("zero", {"breaks": True, "maxNesting": limits.MARKDOWN_LEVELS}).enable(
        ["backticks", "fence"] if typed else _RULES
    )
    markdown.core.ruler.after("block", "depth", _as_code_if_too_deep)
    markdown.core.ruler.at("inline", _inline)
    return markdown


def _as_code_if_too_deep(state: "StateCore") -> None:
    """The parser drops whatever lies deeper than its limit."""
    from markdown_it.token import Token

    if any(token.level >= limits.MARKDOWN_LEVELS - 1 for token in state.tokens):
        state.tokens[:] = [Token("fence", "code", 0, content=state.src, block=True)]


def _inline(state: "StateCore") -> None:
    """Most list items, cells and headings are bare words, for which the inline parser is all overhead."""
    from markdown_it.token import Token

    for token in state.tokens:
        if token.type == "inline" and _INLINE_SYNTAX.search(token.content):
            token.children = _parsed_inline(token.content, state)
        elif token.type == "inline":
            token.children = [Token("text", "", 0, content=token.content)]


def _parsed_inline(text: str, outer: "StateCore") -> list["Token"]:
    from toolrows.text.emphasis import InlineState

    state = InlineState(text, outer.md, outer.env, [])
    outer.md.inline.tokenize(state)
    for rule in outer.md.inline.ruler2.getRules(""):
        rule(state)
    return state.tokens


def image_label(token: "Token") -> str:
    """What stands for an image, which is never fetched."""
    return f"[image: {token.content or str(token.attrs['src'])[:200]}]"


def shown(text: str, typed: bool = False) -> str:
    """The words that a reader sees, with each block on a line of its own."""
    text = escapes.strip(text)
    if is_plain(text, typed):
        return text
    return "".join(_words_of(parser(typed).parse(text)))


def _words_of(tokens: Iterable["Token"]) -> Iterator[str]:
    for token in tokens:
        if token.type == "image":
            yield image_label(token)
        elif token.children:
            yield from _words_of(token.children)
        else:
            yield token.content
        if token.block or token.type.endswith("break"):
            yield "\n"


def may_show(text: str, query: str) -> bool:
    """A quick test that spares most parsing, since most syntax is only punctuation."""
    if _CHANGES_LETTERS.search(text):
        return True
    return _letters(query) in _letters(escapes.strip(text))


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", matching.folded(text))
