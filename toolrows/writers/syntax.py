"""Syntax colour, as classes that each writer paints in its own way."""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from toolrows import limits
from toolrows.diffs.drawn_lines import Line, Marks, StyledText, changed_words, numbered
from toolrows.model.actions import FileText, Script
from toolrows.model.changes import Hunk
from toolrows.model.session import Item, Row
from toolrows.text import paths

Colour = Callable[[Sequence[str], str], list[list[StyledText]]]  # as `colour` does it
MARKED = "mark"
_TEXT = itemgetter(1)

_CLASSES = {
    "Comment": "comment",
    "Keyword.Constant": "number",
    "Keyword.Type": "name",
    "Keyword": "keyword",
    "Operator.Word": "keyword",
    "Literal.Number": "number",
    "Literal": "string",
    "Name.Function": "name",
    "Name.Class": "name",
    "Name.Decorator": "name",
    "Name.Attribute": "name",
    "Name.Tag": "keyword",
    "Generic.Heading": "keyword",
    "Generic.Subheading": "keyword",
    "Generic.Inserted": "string",
    "Generic.Deleted": "number",
}
# Endings that several lexers claim, or none.
_PREFERRED = {"h": "c", "m": "objective-c", "pl": "perl", "sql": "sql", "ts": "typescript", "html": "html"}
_PREFERRED |= {"r": "r", "xml": "xml", "jsonc": "json", "mts": "typescript"}
_PREFERRED |= dict.fromkeys(("txt", "text", "mod", "s", "v"), "")


@cache
def _aliases() -> dict[str, str]:
    """Language names, file names and endings. Pygments' own search by file name imports many lexers."""
    from pygments.lexers import get_all_lexers

    known: dict[str, str] = {}
    for _, aliases, patterns, _ in get_all_lexers(plugins=False):
        if not aliases:
            continue
        for pattern in patterns:
            known.setdefault(pattern.removeprefix("*.").lower(), aliases[0])
        known.update((alias, aliases[0]) for alias in aliases)
    return known | _PREFERRED


@cache
def _lexer(alias: str) -> Any:
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(alias)


@lru_cache(maxsize=1024)
def _alias(language: str) -> str:
    name = paths.split(language)[1].lower()
    return _aliases().get(name.rpartition(".")[2], _aliases().get(name, ""))


@cache
def _class(token: Any) -> str:
    return next((name for kind, name in _CLASSES.items() if str(token).startswith(f"Token.{kind}")), "")


def colour(lines: Sequence[str], language: str) -> list[list[StyledText]]:
    """Each line's spans. Past a block's budget, or with no language, a line is one plain span."""
    return _with_plain_rest(_within_budget(lines, language), lines)


def _within_budget(lines: Sequence[str], language: str) -> list[list[StyledText]]:
    """The spans of as many of the first lines as can be coloured."""
    size = count = 0
    if language and (alias := _alias(language)):
        for line in lines:
            size += len(line) + 1
            if size > limits.HIGHLIGHT_BLOCK_CHARS or len(line) > limits.HIGHLIGHT_LINE_CHARS:
                break
            count += 1
    painted = _paint("\n".join(lines[:count]) + "\n", alias) if count else []
    return painted if len(painted) == count else []


def _with_plain_rest(painted: list[list[StyledText]], lines: Sequence[str]) -> list[list[StyledText]]:
    return painted + [[("", line)] for line in lines[len(painted) :]]


class Memory:
    """Colours a text without the lexer if it has met all of its lines, and each only ever in the same colours."""

    def __init__(self) -> None:
        self._by_language: dict[str, dict[str, list[StyledText] | None]] = {}  # None for a line that has varied

    def colour(self, lines: Sequence[str], language: str) -> list[list[StyledText]]:
        known = self._by_language.setdefault(language, {})
        remembered = [spans for line in lines if (spans := known.get(line)) is not None]
        if len(remembered) == len(lines):
            return remembered
        painted = _within_budget(lines, language)
        for line, spans in zip(lines, painted, strict=False):
            if known.setdefault(line, spans) != spans:
                known[line] = None
        return _with_plain_rest(painted, lines)


def fenced(code: str, info: str, coloured: bool) -> list[list[StyledText]]:
    """A Markdown code block, whose language is the first word after its fence."""
    return colour(code.removesuffix("\n").split("\n"), info.strip().partition(" ")[0] if coloured else "")


def _paint(text: str, alias: str) -> list[list[StyledText]]:
    """`text` ends in a newline. Blanks join the span before them, but never one from the line above."""
    lines: list[list[StyledText]] = []
    spans: list[StyledText] = []
    current = run = ""
    # Unprocessed, because the usual entry point rewrites blank lines and carriage returns.
    for _, token, piece in _lexer(alias).get_tokens_unprocessed(text):
        name = _class(token)
        if name != current and not piece.isspace():
            if run:
                spans.append((current, run))
            current, run = name, ""
        run += piece
        if "\n" in piece:
            *ended, run = run.split("\n")
            for last in ended:
                lines.append([*spans, (current, last)] if last else spans)
                spans = []
            if not run.strip():
                current = ""
    if "".join(["".join(map(_TEXT, line)) + "\n" for line in lines]) != text:  # a lexer must never change what is shown
        return []
    return lines


def diff(
    hunks: Iterable[Hunk],
    language: str,
    *,
    emphasis: bool = True,
    shown: int = sys.maxsize,
    colour: Colour | None = colour,
) -> list[Line | None]:
    """None stands for the gap between two hunks. Past the first `shown` lines, as in a preview, none is coloured."""
    result: list[Line | None] = []
    budget = limits.HIGHLIGHT_BLOCK_CHARS
    for hunk in hunks:
        lines = numbered(hunk)
        if colour and language and budget > 0:
            _colour_sides(lines[: max(shown - len(result), 0)], language, colour)
        budget -= len(hunk.text)
        if emphasis and len(result) < limits.EMPHASIS_LINES:
            for line, marks in changed_words(lines[: limits.EMPHASIS_LINES]):
                line.spans = _with_marks(line.spans or [("", line.text)], marks)
        if result:
            result.append(None)
        result += lines
    return result


def _colour_sides(lines: list[Line], language: str, colour: Colour) -> None:
    """The old text and the new are coloured apart, as each makes sense only by itself."""
    old = [line for line in lines if line.sign in " -"]
    new = [line for line in lines if line.sign in " +"]
    for side in (old, new) if any(line.sign == "-" for line in old) else (new,):
        for line, spans in zip(side, colour([line.text for line in side], language), strict=True):
            line.spans = spans


def _with_marks(spans: list[StyledText], marks: Marks) -> list[StyledText]:
    edges = [edge for mark in reversed(marks) for edge in reversed(mark)]
    result = []
    position = 0
    inside = False
    for name, text in spans:
        start = position
        position = position + len(text)
        cursor = start
        while cursor < position:
            while edges and edges[-1] <= cursor:
                edges.pop()
                inside = not inside
            end = min(edges[-1], position) if edges else position
            result.append((f"{name} {MARKED}".lstrip() if inside else name, text[cursor - start : end - start]))
            cursor = end
    return result


class _Wish(NamedTuple):
    rank: int  # diffs come first, then answers, then other code
    cost: int


def _wish(item: Item) -> _Wish | None:
    if not isinstance(item, Row):
        if "```" not in item.text:
            return None
        rank = 1
        size = sum(map(len, item.text.split("```")[1::2]))
    elif item.files:
        rank = 0
        size = sum(len(hunk.text) for file in item.files for hunk in file.hunks)
    elif isinstance(content := item.action.content, Script | FileText):
        code = content.source if isinstance(content, Script) else item.output
        rank = 2
        size = len(code or "")
    else:
        return None
    return _Wish(rank, min(size, limits.HIGHLIGHT_BLOCK_CHARS))


def affordable(items: Iterable[Item]) -> set[str]:
    """The keys of the items that one document's budget can colour."""
    wishes = [(wish, item.key) for item in items if (wish := _wish(item))]
    budget = limits.HIGHLIGHT_PAGE_CHARS
    keys = set()
    for wish, key in sorted(wishes, key=lambda pair: pair[0].rank):
        if wish.cost <= budget:
            budget -= wish.cost
            keys.add(key)
    return keys
