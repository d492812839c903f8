"""The one walk that masks. It goes by the model's types, so a new field is masked without being listed here."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from msgspec import Struct
from msgspec.structs import replace

from toolrows.model.calls import Call
from toolrows.model.changes import Hunk
from toolrows.model.verbatim import VERBATIM
from toolrows.redaction.masker import Masker

T = TypeVar("T")
_Walker = Callable[[Any, Masker], Any]

_TEXTLESS = (int, float, bool, type(None), Ellipsis)


def masked(value: T, masker: Masker) -> T:
    """The same object, if there is nothing in it to hide."""
    hidden = masker.times_hidden
    kind: type = type(value)
    result: T = _walker_of(kind)(value, masker)
    return result if masker.times_hidden > hidden else value


@cache
def _walker_of(kind: type) -> _Walker:
    if kind is str:
        return _text
    if kind in _TEXTLESS:
        return lambda value, masker: value
    if kind in (tuple, list, set, frozenset):
        return lambda items, masker: kind([masked(item, masker) for item in items])
    if kind is Hunk:
        return lambda hunk, masker: _with_text(hunk, masker.text(hunk.text))
    if kind is dict:
        return _mapping
    if issubclass(kind, Struct | tuple):
        return _record
    raise TypeError(f"masking cannot look into a {kind.__name__}")


def _text(text: str, masker: Masker) -> str:
    return masker.text(text)


def _mapping(mapping: dict[Any, Any], masker: Masker) -> dict[Any, Any]:
    return {masked(key, masker): masked(value, masker) for key, value in mapping.items()}


def _record(record: Any, masker: Masker) -> Any:
    """A struct or a named tuple."""
    kind: type = type(record)
    changed = {}
    for name, walker in _text_fields(kind):
        if value := getattr(record, name):
            hidden = masker.times_hidden
            result = masker.text(value) if walker is _text else walker(value, masker)  # most fields are text
            if masker.times_hidden > hidden:
                changed[name] = result
    if not changed:
        return record
    if isinstance(record, Struct):
        return replace(record, **changed)
    return record._replace(**changed)


@cache
def _text_fields(kind: type) -> list[tuple[str, _Walker]]:
    hints = get_type_hints(kind, include_extras=True)
    return [(name, _BY_TYPE.get(hint, masked)) for name, hint in hints.items() if _may_hold_text(hint)]


def _may_hold_text(hint: Any) -> bool:
    if hint in _TEXTLESS or get_origin(hint) is Literal:
        return False
    arguments = get_args(hint)
    if get_origin(hint) is Annotated:
        return VERBATIM not in arguments and _may_hold_text(arguments[0])
    return not arguments or any(map(_may_hold_text, arguments))


def _data(value: Any, masker: Masker) -> Any:
    """Decoded JSON, in which a key can give its value away."""
    return masker.value(value)


def _call(call: Call, masker: Masker) -> Call:
    """The rest of a row is made from its call, and may repeat a secret without the words that gave it away."""
    result: Call = _record(call, masker)
    masker.recall(masker.hidden)
    return result


def _hunks(hunks: tuple[Hunk, ...], masker: Masker) -> tuple[Hunk, ...]:
    """They are masked together, as a private key may begin in one and go on in the next."""
    whole = "\n".join([hunk.text for hunk in hunks])
    text = masker.text(whole)
    if text == whole:
        return hunks
    lines = iter(text.split("\n"))
    return tuple(_with_text(hunk, "\n".join(next(lines) for _ in hunk.text.split("\n"))) for hunk in hunks)


def _with_text(hunk: Hunk, text: str) -> Hunk:
    return hunk if text == hunk.text else replace(hunk, text=text, masked=True)


_BY_TYPE: dict[Any, _Walker] = {str: _text, str | None: _text, Any: _data, Call: _call, tuple[Hunk, ...]: _hunks}
