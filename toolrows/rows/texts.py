"""What a search looks at."""

import json
import re
from collections.abc import Iterator
from typing import Any

from toolrows.model.session import Item, Row

_JSON_ESCAPE = re.compile(r'\\u[0-9a-fA-F]{4}|\\["\\/nt]')


def searchable(item: Item) -> Iterator[str]:
    """Each text of a call or message that its card can show. Colour codes are still in them."""
    if not isinstance(item, Row):
        yield from (item.text, item.detail)
        return
    yield from _values(item.arguments)
    output = item.output or ""
    yield output
    if output.startswith(("{", "[")) and "\\" in output:
        yield _unescaped(output)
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
