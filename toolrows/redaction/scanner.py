"""Runs the rules over a text. One pass finds all their cues, and a rule looks only at what is near its own."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from toolrows.redaction import names, patterns
from toolrows.redaction.rule import GLUE, NameRule, Rule, name_at, name_end
from toolrows.redaction.spans import Span

_CONTEXTS = (
    "assignments code echoes programs headers kubernetes labels lists neighbours private_keys prose "
    "settings sql stores structured tables tokens tuples urls"
)
_MODULES = [import_module(f"toolrows.redaction.rules.{context}") for context in _CONTEXTS.split()]
_RULES = [rule for module in _MODULES for rule in module.RULES if isinstance(rule, Rule)]
_NAME_RULES = [rule for module in _MODULES for rule in module.RULES if isinstance(rule, NameRule)]
_CUE_CHARS = 400
_STRETCH = 16_000
_SHORT = 120
_REST_OF_VALUE = re.compile(r"""[^\s"'`\\<]*""")
_IN_STRING = re.compile(r'(?:[^"\\]|\\.?)+')
_LONG = patterns.REACH - 400
_GLUE_HERE = patterns.Pattern(GLUE)


@cache
def _any_cue() -> Any:
    after_name = _either(rule.follows for rule in _NAME_RULES)
    anywhere = _either(rule.cue for rule in _RULES if not rule.starts_word)
    words = _either(rule.cue for rule in _RULES if rule.starts_word)
    return patterns.finder(rf"{names.CUE}{after_name}|{anywhere}|(?:\b|{GLUE}){words}")


def _either(sources: Iterable[str]) -> str:
    return f"(?:{'|'.join(sources)})"


@cache
def _cues() -> Any:
    return patterns.sieve(rule.cue for rule in _RULES)


@cache
def _followers() -> Any:
    return patterns.sieve(rule.follows for rule in _NAME_RULES)


def find(text: str) -> Sequence[Span]:
    """The secrets that their context gives away, in no order. They may overlap."""
    if len(text) < _SHORT:
        return _find_in_short(text)
    return _find_in_any(text)


@lru_cache(maxsize=4096)
def _find_in_short(text: str) -> Sequence[Span]:
    """Names of tools, folders and files come again and again."""
    return _find_in_any(text)


def _find_in_any(text: str) -> list[Span]:
    if text.startswith(('{"', '[{"')) and "\\n" in text:
        return [_within_string(text, span) for span in _find(_with_line_ends(text))]
    return _find(text)


def _with_line_ends(json: str) -> str:
    """The lines of a file that is quoted in JSON as real lines, with everything in its place."""
    return "\\\\".join([part.replace("\\n", "\r\n") for part in json.split("\\\\")])


def _within_string(json: str, span: Span) -> Span:
    """The last of those lines ends with its string."""
    found = _IN_STRING.match(json, span.start, span.end)
    if found:
        return span._replace(end=found.end())
    return span


def _find(text: str) -> list[Span]:
    data = patterns.narrow(text)
    search = _any_cue().search
    spans: list[Span] = []
    position = 0
    while position < len(data):
        # RE2 reads on for as long as a match might grow, so without a limit each cue could cost the whole text.
        limit = position + _STRETCH
        cue = search(data, position, limit + _CUE_CHARS)
        if not cue or (start := cue.start()) >= limit:
            position = limit
            continue
        position = max(name_end(text, start), start + 1)
        for span in _read(text, data, start):
            if span.end - span.start >= _LONG:
                span = _whole(text, span)
                position = max(position, span.end)
            spans.append(span)
    return spans


def _read(text: str, data: bytes, start: int) -> Iterator[Span]:
    glue = _GLUE_HERE.match(text, start)
    for position in (start, glue.end()) if glue else (start,):
        for index in _cues().Match(data[position : position + _CUE_CHARS]) or ():
            yield from _RULES[index].read(text, position)
    name = name_at(text, start)
    if name.strength:
        for index in _followers().Match(data[name.end : name.end + _CUE_CHARS]) or ():
            yield from _NAME_RULES[index].read(text, name)


def _whole(text: str, span: Span) -> Span:
    """A rule sees only so far. A value that filled its view runs on to the end of the word."""
    rest = _REST_OF_VALUE.match(text, span.end)
    if rest:
        return span._replace(end=rest.end())
    return span
