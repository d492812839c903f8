"""Finds text in sessions, with no index. Raw bytes are scanned first, and only a session that may match is read."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import re2
from msgspec import Struct

from toolrows.errors import Error
from toolrows.finding.catalogue import Found
from toolrows.harnesses.registry import BY_NAME
from toolrows.model.session import Item, Row, Session, walk
from toolrows.opening import open_store
from toolrows.reading import files
from toolrows.rows import texts
from toolrows.text import words
from toolrows.writers.parallel import cores

_SNIPPET_CHARS = 60
_NEEDLE_CHARS = 200


class Hit(Struct):
    item: Item
    turn: int
    before: str
    found: str
    after: str

    @property
    def label(self) -> str:
        if isinstance(self.item, Row):
            return self.item.title
        return words.capitalised(self.item.kind)


def hits(session: Session, query: str) -> Iterator[Hit]:
    """One for each call or message that holds the text, in any case."""
    for turn in session.turns:
        for item in walk(turn.items):
            if found := texts.find(item, query):
                text = found.string
                start, end = found.span()
                before = text[max(start - _SNIPPET_CHARS, 0) : start].rpartition("\n")[2].lstrip()
                after = text[end : end + 2 * _SNIPPET_CHARS].partition("\n")[0].rstrip()
                yield Hit(item, turn.number, before, found[0].replace("\n", " "), after)


def _spelling(character: str) -> str:
    """Every way that JSON, even JSON inside JSON, may write a character."""
    if character.isascii() and (character.isalnum() or character == " "):
        return character
    spellings = [str(re2.escape(character))]
    for variant in {character, character.lower(), character.upper()}:
        units = variant.encode("utf-16-be", "surrogatepass").hex()
        spellings.append("".join(rf"\\+u{units[at : at + 4]}" for at in range(0, len(units), 4)))
    if character in '"/\n\t\r':
        spellings.append(r"\\+" + json.dumps(character)[-2])
    if character == "\\":
        return r"(?:\\+|\\+u005c)"
    return f"(?:{'|'.join(spellings)})"


def _raw_pattern(query: str) -> Any:
    # Colour codes may fall between words, and are not part of the text that is searched.
    colour = r"(?:\\+u001b\[[0-9;]*[a-z])*"
    spelled = [_spelling(character) for character in query[:_NEEDLE_CHARS]]
    pattern = "".join(one if one.isalnum() else f"{colour}{one}{colour}" for one in spelled).removeprefix(colour)
    return re2.compile(f"(?i){pattern}".encode())


def _raw(found: Found) -> Iterator[bytes]:
    """The session's own bytes, then those of its sub-agents and other files."""
    if found.in_store and (store := open_store(found.path)):
        for session in store.family(found.id):
            yield from store.raw(session)
        return
    yield from files.overlapping_chunks(found.path)
    if harness := BY_NAME.get(found.harness):
        for path in harness.related_files(found.path, found.recorded_id or found.id):
            yield from files.overlapping_chunks(path)


def candidates(sessions: Iterable[Found], query: str) -> Iterator[tuple[Found, bool]]:
    """Each session, and whether it may hold the text. RE2 lets go of the interpreter, so threads use every core."""
    pattern = _raw_pattern(query)

    def may_hold(found: Found) -> bool:
        try:
            return any(map(pattern.search, _raw(found)))
        except (OSError, Error):
            return True  # reading it will name the cause

    pending: deque[tuple[Found, Future[bool]]] = deque()
    with ThreadPoolExecutor(cores()) as pool:
        for found in sessions:
            pending.append((found, pool.submit(may_hold, found)))
            while pending and (len(pending) > 2 * cores() or pending[0][1].done()):
                yield pending[0][0], pending.popleft()[1].result()
        yield from ((found, verdict.result()) for found, verdict in pending)
