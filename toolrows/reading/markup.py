"""Finds tool calls that a model wrote into its text, between tags, instead of making them."""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import Struct

from toolrows import limits
from toolrows.data.values import arguments_of, decode, first_string, obj, objects, parsed, string
from toolrows.text.patterns import lazy

_PREFIX = r"\u200b?(?:[|｜]{1,2}DSML[|｜]{1,2})?"
_NAMES = ("function_calls", "tool_calls", "tool_call", "invoke")
_OPEN = lazy(rf'<{_PREFIX}(?:(function_calls|tool_calls?)|(invoke) name="[^"\n]{{1,200}}")>')
_CLOSE = lazy(rf"</{_PREFIX}(function_calls|tool_calls?|invoke)>")
_CALL = lazy(rf'<{_PREFIX}invoke name="([^"\n]{{1,200}})">|<function=([^>\s]{{1,200}})>')
_PARAMETER = lazy(rf'<{_PREFIX}parameter(?: name="([^"\n]{{1,200}})"( string="(?:true|false)")?|=([^>\s]{{1,200}}))>')
_PARAMETER_END = lazy(rf"</{_PREFIX}parameter>")
_CODE = lazy(r"^ {0,8}(`{3,}|~{3,})|(`+)", re.MULTILINE)
_LONGEST_TAG = 240


class WrittenCall(Struct):
    name: str
    arguments: Any
    id: str = ""


class _Block(NamedTuple):
    start: int
    end: int | None  # None if the text does not close it
    calls: list[WrittenCall]


def split(text: str, growing: bool = False) -> list[str | WrittenCall]:
    """The text as prose and calls. While it is `growing`, markup that has not closed yet is held back."""
    if "<" not in text:
        return [text]
    pieces: list[str | WrittenCall] = []
    position = 0
    for start, end, calls in _blocks(text):
        if calls or (growing and end is None):
            pieces += [text[position:start], *calls]
            position = end or len(text)
            if end is None:
                return pieces
    rest = text[position:]
    if growing:
        last_tag = rest.rfind("<", max(len(rest) - _LONGEST_TAG, 0))
        if last_tag >= 0 and _may_open(rest[last_tag + 1 :]):
            rest = rest[:last_tag]
    return [*pieces, rest]


def may_hold_calls(text: str) -> bool:
    """Whether it has an opening or closing tag, even one in code."""
    return bool(_OPEN.search(text) or _CLOSE.search(text))


@lru_cache(maxsize=1)  # one piece of reasoning is asked about at each delta of the answer that follows it
def unclosed(text: str) -> int | None:
    """Where a block opens that the text does not close."""
    if "<" not in text:
        return None
    return next((start for start, end, _ in _blocks(text) if end is None), None)


def _may_open(tail: str) -> bool:
    name = tail.lstrip("\u200b|｜DSML")
    return ">" not in tail and any(known.startswith(name) or name.startswith("invoke ") for known in _NAMES)


def _blocks(text: str) -> list[_Block]:
    if not _OPEN.search(text):
        return []
    closers: dict[str, list[tuple[int, int]]] = {name: [] for name in _NAMES}
    for closer in _CLOSE.finditer(text):
        closers[closer[1]].append(closer.span())
    blocks: list[_Block] = []
    position = misses = 0
    while misses < limits.MARKUP_OPENERS and (opener := _next_opener(text, position)):
        wrapper, invoke = opener.groups()
        spans = closers[wrapper or invoke]
        body_start = opener.start() if invoke else opener.end()  # a bare `invoke` tag is itself the call
        first = bisect_right(spans, (opener.end(), 0))
        position = opener.end()
        for start, end in spans[first : first + limits.MARKUP_CLOSERS]:  # one may sit inside a JSON string
            if calls := _calls(text[body_start:start]):
                blocks.append(_Block(opener.start(), end, calls))
                position = end
                break
        else:
            misses += 1
            if first == len(spans):
                blocks.append(_Block(opener.start(), end=None, calls=[]))
    return blocks


def _next_opener(text: str, position: int) -> re.Match[str] | None:
    """Skips fenced examples and inline code."""
    opener = _OPEN.search(text, position)
    while opener and (code := _CODE.search(text, position, opener.start())):
        position = _after_code(text, code)
        if position > opener.start():
            opener = _OPEN.search(text, position)
    return opener


def _after_code(text: str, opening: re.Match[str]) -> int:
    """A fence that is not closed runs to the end of the text, and backticks that are not closed are no code."""
    fence, backticks = opening.groups()
    start = opening.end()
    if fence:
        closing = re.compile(rf"^ {{0,8}}{fence[:50]}{fence[0]}*[ \t]*$", re.MULTILINE).search(text, start)
        return closing.end() if closing else len(text)
    limit = text.find("\n", start, start + limits.CODE_SPAN_CHARS)
    if limit < 0:
        limit = start + limits.CODE_SPAN_CHARS
    close = text.find(backticks, start, limit)
    if close < 0:
        return start
    return close + len(backticks)


def _calls(body: str) -> list[WrittenCall]:
    data = parsed(body.strip())
    if data is None:
        if not body.lstrip().startswith("<"):
            return []
        return _tagged_calls(body)
    calls = []
    for item in objects(data) or objects(obj(data).get("tool_calls")) or [obj(data)]:
        fields = item | obj(item.get("function"))
        name = first_string(fields.get("name"), fields.get("tool_name"), fields.get("tool"))
        arguments = next((fields[key] for key in ("arguments", "parameters", "args") if key in fields), None)
        if name:
            calls.append(WrittenCall(name, arguments_of(arguments), string(item.get("id"))))
    return calls


def _tagged_calls(body: str) -> list[WrittenCall]:
    _, *parts = _CALL.split(body)
    calls = []
    for invoked, function, inside in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        _, *found = _PARAMETER.split(inside)
        arguments = {
            named or keyed: _value(_PARAMETER_END.split(rest)[0], as_text == ' string="true"')
            for named, as_text, keyed, rest in zip(found[::4], found[1::4], found[2::4], found[3::4], strict=True)
        }
        calls.append(WrittenCall(invoked or function, arguments))
    return calls


def _value(text: str, as_text: bool) -> Any:
    text = text.removeprefix("\n").removesuffix("\n")
    try:
        return text if as_text else decode(text)
    except (ValueError, RecursionError):
        return text
