"""Reads a program's objects as JSON data, without importing the packages that they come from."""

from binascii import b2a_base64
from collections.abc import Mapping
from enum import Enum
from typing import Any

from toolrows import limits

SCALARS = (str, int, float, type(None))


def package_of(kind: type) -> str:
    return kind.__module__.partition(".")[0]


def class_names(value: Any) -> set[str]:
    """The names of an object's class and of its bases."""
    return {kind.__name__ for kind in type(value).__mro__}


def fields_of(value: Any) -> dict[str, Any] | None:
    """A dataclass's public fields, as they are."""
    import dataclasses  # reading a file should not pay for it

    if not dataclasses.is_dataclass(value) or isinstance(value, type):
        return None
    names = [field.name for field in dataclasses.fields(value) if not field.name.startswith("_")]
    return {name: getattr(value, name, None) for name in names}


def as_data(value: Any, enclosing: tuple[int, ...] = ()) -> Any:
    """Dataclasses and Pydantic models become mappings, bytes become base64, and other objects their text."""
    if isinstance(value, Enum):
        return as_data(value.value, enclosing)
    if isinstance(value, SCALARS):
        return value
    if isinstance(value, bytes):
        return b2a_base64(value, newline=False).decode()
    if id(value) in enclosing or len(enclosing) > limits.NESTING_LEVELS * 2:
        return "…"
    enclosing += (id(value),)
    if isinstance(value, list | tuple | set | frozenset):
        return [as_data(item, enclosing) for item in value]
    fields = _mapping(value)
    if fields is None:
        return str(value)
    return {str(key): as_data(item, enclosing) for key, item in fields.items()}


def _mapping(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, type):
        return None
    if hasattr(value, "model_dump"):
        dumped = value.model_dump(exclude_none=True)
        if isinstance(dumped, Mapping):
            return dumped
        return {"value": dumped}
    if callable(getattr(value, "keys", None)):
        return dict(value)
    return fields_of(value)
