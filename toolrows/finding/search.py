"""Finds text in sessions, with no index. Raw bytes are scanned first, and only a session that may match is read."""

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import re2
from msgspec import Struct

from toolrows.errors import Error
from toolrows.finding.catalogue import Found
from toolrows.model.session import Item, Row, Session, walk
from toolrows.readers.codex.threads import rollouts
from toolrows.readers.opencode.stores import open_store
from toolrows.reading import files
from toolrows.text import escapes, words
from toolrows.writers.parallel import cores

_SNIPPET_CHARS = 60
_NEEDLE_CHARS = 200
_OVERLAP_BYTES = 8_192
# How a transcript names a sub-agent's session, or an earlier file of its own.
_REFERENCE = r'(?:"agentId|"agent_thread_id|"agent_id\\|"history_base":\{"thread_id)": ?\\?"([\w-]+)'


class Hit(Struct):
    item: Item
    turn: int
    before: str
    found: str
    after: str

    @property
    def label(self) -> str:
        return self.item.title if isinstance(self.item, Row) else words.capitalised(self.item.kind)


def hits(session: Session, query: str) -> Iterator[Hit]:
    """One for each call or message that holds the text, in any case."""
    pattern = re.compile(re.escape(query), re.IGNORECASE)
    for turn in session.turns:
        for item in walk(turn.items):
            if found := next(filter(None, (pattern.search(escapes.strip(text)) for text in _texts(item))), None):
                text, (start, end) = found.string, found.span()
                before = text[max(start - _SNIPPET_CHARS, 0) : start].rpartition("\n")[2].lstrip()
                after = text[end : end + 2 * _SNIPPET_CHARS].partition("\n")[0].rstrip()
                yield Hit(item, turn.number, before, found[0].replace("\n", " "), after)


def _texts(item: Item) -> Iterator[str]:
    if not isinstance(item, Row):
        yield from (item.text, item.detail)
        return
    pending = [item.arguments]
    while pending:
        value = pending.pop()
        if type(value) in (dict, list):
            pending += reversed(value.values() if type(value) is dict else value)
        elif value is not None:
            yield str(value)
    output = item.output or ""
    yield output
    if output.startswith(("{", "[")) and "\\" in output:
        yield _unescaped(output)
    yield from (hunk.text for file in item.files for hunk in file.hunks)


def _unescaped(output: str) -> str:
    """JSON output with its escapes undone, as its card shows it."""
    return (
        re.sub(r'\\u[0-9a-fA-F]{4}|\\["\\/nt]', lambda found: str(json.loads(f'"{found[0]}"')), output)
        .encode(errors="replace")
        .decode()
    )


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
    return r"(?:\\+|\\+u005c)" if character == "\\" else f"(?:{'|'.join(spellings)})"


def _sieve(query: str) -> Any:
    # Colour codes may fall between words, and are not part of the text that is searched.
    colour = r"(?:\\+u001b\[[0-9;]*[a-z])*"
    spelled = [_spelling(character) for character in query[:_NEEDLE_CHARS]]
    pattern = "".join(one if one.isalnum() else f"{colour}{one}{colour}" for one in spelled).removeprefix(colour)
    return re2.compile(f"(?i){pattern}".encode())


def _file_bytes(path: Path) -> Iterator[bytes]:
    last = b""
    for chunk in files.chunks(path):
        yield from (last + chunk[:_OVERLAP_BYTES], chunk) if last else (chunk,)
        last = chunk[-_OVERLAP_BYTES:]


def _raw(found: Found) -> Iterator[bytes]:
    """The session's own bytes, then those of the sub-agents and earlier files that it names."""
    if found.in_store and (store := open_store(found.path)):
        parents = {info["id"]: info.get("parentID") for info in store.sessions()}
        family = [found.id]
        for session in family:
            yield from store.texts(session)
            family += [child for child, parent in parents.items() if parent == session and child not in family]
        return
    folder = found.path.with_suffix("")
    paths = [
        found.path,
        *(
            p
            for p in (*folder.glob("subagents/*.jsonl"), *folder.glob("tool-results/*.txt"))
            if files.inside(folder, p)
        ),
    ]
    named: set[str] = set()
    for path in paths:
        for chunk in _file_bytes(path):
            yield chunk
            for name in {match[1].decode() for match in _reference().finditer(chunk)} - named:
                named.add(name)
                beside = files.inside(path.parent, path.with_name(f"agent-{name}.jsonl"))
                others = rollouts(path, name) if found.harness == "codex" else [beside] if beside else []
                paths += [other for other in others if other not in paths]


@cache
def _reference() -> Any:
    return re2.compile(_REFERENCE.encode())


def sift(sessions: Iterable[Found], query: str) -> Iterator[tuple[Found, bool]]:
    """Each session, and whether it may hold the text. RE2 lets go of the interpreter, so threads use every core."""
    sieve = _sieve(query)

    def may_hold(found: Found) -> bool:
        try:
            return any(map(sieve.search, _raw(found)))
        except (OSError, Error):
            return True  # reading it will name the cause

    pending: deque[tuple[Found, Future[bool]]] = deque()
    with ThreadPoolExecutor(cores()) as pool:
        for found in sessions:
            pending.append((found, pool.submit(may_hold, found)))
            while pending and (len(pending) > 2 * cores() or pending[0][1].done()):
                yield pending[0][0], pending.popleft()[1].result()
        yield from ((found, verdict.result()) for found, verdict in pending)
