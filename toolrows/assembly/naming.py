"""Names a conversation by how it opens, so that reading it again gives the same name, and another gets another.

A prompt alone will not do, as people say "yes" more than once. So the name is made anew with each of the first items
that is complete, until one of them could belong to no other conversation.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from zlib import adler32, crc32

from toolrows.model.identity import Identity
from toolrows.model.session import Item, Row
from toolrows.text import ids

_ITEMS_LOOKED_AT = 50
_CLUES = 4
_TEXT_END_CHARS = 1_000


def rename(identity: Identity, session_id: str, items: Iterable[Item]) -> None:
    identity.session = opening = session_id
    names = []
    for clue in islice(_clues(islice(items, _ITEMS_LOOKED_AT), is_recorded=bool(session_id)), _CLUES):
        opening += "\n" + clue
        names.append(_digest(opening))
    newest_first = names[::-1] or [_digest(opening)]
    identity.names = tuple(dict.fromkeys([*newest_first, *identity.names]))


def _clues(items: Iterable[Item], *, is_recorded: bool) -> Iterator[str]:
    """Only what a later request's history repeats counts, so reasoning does not, nor the time of an API's reply."""
    has_begun = False
    for item in items:
        if isinstance(item, Row):
            if ids.is_random(item.id):
                yield item.id
                return
            if item.outcome == "running":
                return
            yield f"{item.id} {item.title}"
        elif item.kind not in ("prompt", "reply", "error"):
            continue
        elif item.kind == "prompt" and has_begun:
            return
        elif item.at and (is_recorded or item.kind == "prompt"):
            yield f"{item.at} {_sample(item.text) if item.kind == 'prompt' else ''}"
            return
        elif item.growing:
            return
        else:
            yield _sample(item.text)
        has_begun = True


def _sample(text: str) -> str:
    """The name is worked out at every event, so a long text is not read whole."""
    return f"{len(text)} {text[:_TEXT_END_CHARS]} {text[-_TEXT_END_CHARS:]}"


def _digest(text: str) -> str:
    data = text.encode(errors="replace")
    return f"{crc32(data):08x}{adler32(data) % 251:02x}"
