"""What a script's source says that it will call and print, and what its printed text then says about each call."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from toolrows import limits
from toolrows.data.values import compact, obj, parsed
from toolrows.model.calls import Json

UNKNOWN = object()  # a value that the source does not settle
WHOLE = ""  # in place of a field's name: all that the call returned
TRIMMED = "output.trim()"
_NUMBER_FIELDS = ("exit_code", "session_id")


class Returned(Struct, frozen=True):
    """What a call returned, or one field of that."""

    call: int
    field: str = WHOLE


class AsJson(Struct, frozen=True):
    value: Any


class Joined(Struct, frozen=True):
    """A text made of several values."""

    parts: list[Any]


class Planned(Struct, frozen=True, kw_only=True):
    tool: str
    arguments: Any
    prints_before: int | None  # how many texts the script prints before this call, if that is certain


class Plan(Struct, kw_only=True):
    calls: list[Planned] = []
    prints: list[Any] = []
    prints_more: bool = False  # others may follow those
    may_call_more: bool = False
    reached_limit: bool = False


class TooLarge(Exception):
    """Following the script any further would pass a limit."""


def member(value: Any, key: Any) -> Any:
    """What `value[key]` is, as far as the source settles it."""
    if isinstance(value, Returned) and not value.field and type(key) is str:
        return Returned(value.call, key)
    if type(value) is dict and type(key) is str:
        return value.get(key, UNKNOWN)
    if type(value) is list and type(key) is int and 0 <= key < len(value):
        return value[key]
    if type(value) is list and key == "length":
        return len(value)
    return UNKNOWN


def joined(pieces: list[Any]) -> Any:
    """The pieces as one text, which stays in parts unless all of them are known."""
    flat: list[Any] = []
    for piece in pieces:
        if isinstance(piece, Joined):
            flat += piece.parts
        else:
            flat.append(piece)
    flat = [str(part) if type(part) is int else part for part in flat]
    if all(type(part) is str for part in flat):
        return "".join(flat)
    return Joined(flat)


def is_literal(value: Any) -> bool:
    waiting = [value]
    for _ in range(limits.SCRIPT_STEPS):  # a list that holds another many times over is larger than its source
        if not waiting:
            return True
        value = waiting.pop()
        if type(value) in (list, dict):
            waiting += value.values() if type(value) is dict else value
        elif value is not None and type(value) not in (str, int, bool):
            return False
    raise TooLarge


def returned_values(plan: Plan, printed: list[str], *, completed: bool) -> dict[int, Json]:
    """The fields that were printed, by call. Codex keeps each printed text apart, unless it had to cut them."""
    expected = len(plan.prints)
    is_cut = len(printed) == 1 < expected and printed[0].startswith("Warning: truncated output")
    if is_cut or (completed and len(printed) < expected) or (not plan.prints_more and len(printed) > expected):
        return {}
    found: dict[int, Json] = {}
    for value, text in zip(plan.prints, printed, strict=False):
        for returned, seen in _in_text(value, text):
            found.setdefault(returned.call, {})[returned.field] = seen
    return found


def _in_text(value: Any, text: str) -> Iterator[tuple[Returned, Any]]:
    if isinstance(value, Returned):
        if value.field not in _NUMBER_FIELDS:
            yield value, text
        elif re.fullmatch(r"-?\d{1,15}", text):
            yield value, int(text)
    elif isinstance(value, Joined):
        yield from _in_pieces(value.parts, text)
    else:
        if isinstance(value, AsJson):
            value = value.value
        data = parsed(text)
        if data is None and (quoted := parsed(f"[{text}]")):
            data = quoted[0]
        if data is not None:
            yield from _in_data(value, data)
        elif isinstance(value, Returned):  # JSON that was cut
            yield value, text


def _in_data(value: Any, data: Any) -> Iterator[tuple[Returned, Any]]:
    if isinstance(value, Returned):
        yield value, compact(data) if value.field == WHOLE and type(data) is not str else data
    elif type(value) is dict:
        for key in value.keys() & obj(data).keys():
            yield from _in_data(value[key], data[key])
    elif type(value) is list and type(data) is list and len(value) == len(data):
        for inner, seen in zip(value, data, strict=True):
            yield from _in_data(inner, seen)


def _in_pieces(parts: list[Any], text: str) -> Iterator[tuple[Returned, Any]]:
    """Fixed words and numbers are taken off both ends. What is left is one value, or it cannot be divided."""
    found: list[tuple[Any, str]] = []
    first, last = 0, len(parts)
    while first < last and (seen := _fixed_piece(parts[first], text, at_end=False)) is not None:
        found.append((parts[first], seen))
        first = first + 1
        text = text[len(seen) :]
    while first < last and (seen := _fixed_piece(parts[last - 1], text, at_end=True)) is not None:
        found.append((parts[last - 1], seen))
        last = last - 1
        text = text[: len(text) - len(seen)]
    if last - first == 1:
        found.append((parts[first], text))
    for part, seen in found:
        if type(part) is not str:
            yield from _in_text(part, seen)


def _fixed_piece(part: Any, text: str, *, at_end: bool) -> str | None:
    if type(part) is str:
        is_there = text.endswith(part) if at_end else text.startswith(part)
        return part if is_there else None
    if not (isinstance(part, Returned) and part.field in _NUMBER_FIELDS):
        return None
    number = r"(?:-?\d{1,15}|undefined|null)"
    if at_end:
        seen = re.search(number + r"\Z", text[-20:])
    else:
        seen = re.match(number, text)
    return seen[0] if seen else None
