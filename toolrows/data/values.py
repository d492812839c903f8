"""Decodes JSON, and reads decoded values without trusting their types."""

import json
from datetime import UTC, datetime
from typing import Any

import msgspec

from toolrows import limits
from toolrows.model.calls import Json
from toolrows.text.patterns import lazy

_SURROGATE = lazy("[\ud800-\udfff]")
_decode = msgspec.json.Decoder().decode
_encode = msgspec.json.Encoder().encode


def decode(data: bytes | str) -> Any:
    """Raises ValueError for damaged JSON, and RecursionError for JSON that is too deep."""
    try:
        return _decode(data)
    except ValueError:
        # The standard library also takes what harnesses really write: lone surrogates, NaN, raw controls.
        return plain(json.loads(data if isinstance(data, str) else data.decode(errors="replace"), strict=False))


def plain(value: Any) -> Any:
    """Any Python value as JSON data that can be written as UTF-8."""
    return _read_back(encodable(_write_anything(value)))


def _stand_in(value: Any) -> Any:
    if hasattr(value, "model_dump"):  # an SDK's event object
        return value.model_dump(exclude_none=True)
    if hasattr(value, "keys"):
        return dict(value)
    return str(value)


_write_anything = json.JSONEncoder(ensure_ascii=False, default=_stand_in, skipkeys=True).encode
_read_back = json.JSONDecoder(parse_constant=str).decode


def encodable(text: str) -> str:
    if text.isascii():
        return text
    return _SURROGATE.sub("\ufffd", text)


def parsed(text: str) -> Any:
    """The object or array that the text holds, or None."""
    if text[:80].lstrip().startswith(("{", "[")) and text[-80:].rstrip().endswith(("}", "]")):
        try:
            return decode(text)
        except (ValueError, RecursionError):
            pass
    return None


def arguments_of(value: Any) -> Any:
    """Arguments that came as JSON text, decoded. Any other text stays as it is."""
    if not isinstance(value, str):
        return {} if value is None else value
    data = parsed(value)
    if data is not None:
        return data
    return value if value.strip() else {}


def given_arguments(value: Any) -> Any:
    """Arguments that a program hands over."""
    return arguments_of(plain(pruned(value, limits.NESTING_LEVELS + 1)))


def compact(value: Any) -> str:
    return _encode(value).decode()


def pretty(value: Any) -> str:
    return msgspec.json.format(_encode(value), indent=2).decode()


def indented(text: str) -> str:
    """JSON text laid out, with its numbers and repeated keys as they were. Other text stays as it is."""
    try:
        data = parsed(text)
        if data is None or too_deep(data):
            return text
        return msgspec.json.format(text, indent=2)
    except ValueError:
        return text


def string(value: Any) -> str:
    return value if type(value) is str else ""


def first_string(*values: Any) -> str:
    """The first that is text and not empty."""
    for value in values:
        if type(value) is str and value:
            return value
    return ""


def obj(value: Any) -> Json:
    return value if type(value) is dict else {}


def objects(value: Any) -> list[Json]:
    if type(value) is not list:
        return []
    return [item for item in value if type(item) is dict]


def first_object(value: Any) -> Json:
    if type(value) is list and value:
        return obj(value[0])
    return {}


def integer(value: Any) -> int | None:
    if type(value) is int and abs(value) < 1 << 63:
        return value
    return None


def number(value: Any) -> float | None:
    return value if type(value) in (int, float) and abs(value) < 1e15 else None


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        if type(value) is not dict:
            return None
        value = value.get(key)
    return value


def instant(value: Any) -> float | None:
    """Epoch milliseconds, from those or from an ISO time."""
    if type(value) is not str:
        return number(value)
    try:
        moment = datetime.fromisoformat(value)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000
    except (ValueError, OverflowError):
        return None


def too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.NESTING_LEVELS):
        level = [
            inner
            for outer in level
            if type(outer) in (dict, list)
            for inner in (outer.values() if type(outer) is dict else outer)
            if type(inner) in (dict, list)
        ]
        if not level:
            return False
    return True


def pruned(value: Any, levels: int = limits.NESTING_LEVELS) -> Any:
    if type(value) not in (dict, list):
        return value
    if not levels:
        return "…"
    if type(value) is list:
        return [pruned(item, levels - 1) for item in value]
    return {key: pruned(item, levels - 1) for key, item in value.items()}
