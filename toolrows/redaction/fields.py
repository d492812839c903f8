"""A tool's own arguments: decoded data, in which a value's name is its key or stands in another field."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from toolrows.redaction import names, scanner, values
from toolrows.redaction.names import Strength

_VALUE_KEYS = frozenset(
    "value val values text content data default stringvalue string_value parametervalue plaintext".split()
)
# A browser tool types `text` into an `element`, and a variable has a `name`.
_NAME_KEYS = frozenset(
    "name key variable var env field label element selector header path parameterkey secretname secret_name".split()
)
_HEADERS = ("authorization", "cookie")


@lru_cache(maxsize=4096)
def is_ordinary(key: str) -> bool:
    """A key in plain words, which is no secret and says nothing of its value."""
    is_words = len(key) < 24 and key.replace("_", "").isalpha() and not values.looks_random(key)
    return is_words and key.lower() not in _VALUE_KEYS and not _is_telling(key)


def label(record: dict[str, Any], key: str, record_name: str) -> str:
    """The name that says what a field of a record holds."""
    if key.lower() not in _VALUE_KEYS:
        return key
    labels = [item for other, item in record.items() if other.lower() in _NAME_KEYS and type(item) is str]
    if record.get("type") in ("SecureString", "secret", "password", "sensitive") or record.get("sensitive") is True:
        labels.append("secret")
    return next(filter(_is_telling, [*labels, record_name]), key)


def labelled_items(items: list[Any], name: str) -> Iterator[tuple[Any, str]]:
    """In a list of arguments, an option names the one after it. So may the first of a pair."""
    if len(items) == 2 and type(items[0]) is str and " " not in items[0] and _strength(items[0]) >= Strength.TOKEN:
        yield from ((items[0], name), (items[1], items[0] if values.is_made_up(str(items[1])) else name))
        return
    option = ""
    for item in items:
        yield item, option or name
        option = ""
        if type(item) is str and item.startswith("--") and "=" not in item:
            option = item


@lru_cache(maxsize=4096)
def _is_telling(name: str) -> bool:
    return name.lower().endswith(_HEADERS) or (name.lower() != "key" and _strength(name) > Strength.NONE)


def _strength(name: str) -> Strength:
    return names.strength(name.removesuffix(" field").removesuffix(" input"))


def secrets_in(value: str, name: str) -> list[str]:
    """The parts of a field's value that its name gives away."""
    if not _is_telling(name):
        return []
    if name.lower().endswith(_HEADERS):
        header = f"{name}: {value}"
        return [header[span.start : span.end] for span in scanner.find(header)]
    value = value.rstrip("\n")
    if "\n" not in value and values.is_literal(value, name, _strength(name)):
        return [value]
    return []
