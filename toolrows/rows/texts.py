"""What a search looks at."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from toolrows.model.session import Item, Row
from toolrows.text import escapes

_JSON_ESCAPE = re.compile(r'\\u[0-9a-fA-F]{4}|\\["\\/nt]')


@lru_cache(maxsize=64)
def pattern(query: str) -> re.Pattern[str]:
    """Matches the text as it is written, in any case."""
    return re.compile(re.escape(query), re.IGNORECASE)


def find(item: Item, query: str) -> re.Match[str] | None:
    """The first place where a call or message holds the text."""
    search = pattern(query).search
    for text in searchable(item):
        if found := search(escapes.strip(text)):
            return found
    return None


def searchable(item: Item) -> Iterator[str]:
    """Each text of a call or message that its card can show. Colour codes are still in them."""
    if not isinstance(item, Row):
        yield from (item.text, item.detail)
        return
    yield from _values(item.arguments)
    output = item.output or ""
    if output.startswith(("{", "[")) and "\\" in output:
        yield _unescaped(output)
    yield output
    for file in item.files:
        yield from (hunk.text for hunk in file.hunks)


def _values(data: Any) -> Iterator[str]:
    if type(data) in (dict, list):
        for value in data.values() if type(data) is dict else data:
            yield from _values(value)
    elif data is not None:
        yield str(data)


def _unescaped(output: str) -> str:
    """JSON output with its escapes undone, as its card shows it."""
    text = _JSON_ESCAPE.sub(lambda found: str(json.loads(f'"{found[0]}"')), output)
    return text.encode(errors="replace").decode()
