"""Finds the sessions that hold a text or changed a file.

There is no index. Raw bytes are scanned first, and only a session that may match is read.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from msgspec import Struct

from toolrows.errors import Error
from toolrows.finding.catalogue import Found
from toolrows.finding.clues import Clues
from toolrows.harnesses.registry import BY_NAME
from toolrows.model.changes import FileDiff
from toolrows.model.net import NetFile
from toolrows.model.session import Item, Row, Session, walk
from toolrows.opening import open_store
from toolrows.reading import files
from toolrows.rows import polls, texts
from toolrows.rows.filters import Filter
from toolrows.text import words
from toolrows.writers.parallel import cores

_SNIPPET_CHARS = 60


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


def hits(session: Session, query: str, *, on_page: bool = False) -> Iterator[Hit]:
    """One for each call or message that holds the text. `on_page` is as for `texts.find`."""
    for turn in session.turns:
        for item in walk(polls.gathered(turn.items) if on_page else turn.items):
            if found := texts.find(item, query, on_page=on_page):
                text, start, end = found
                before = text[max(start - _SNIPPET_CHARS, 0) : start].rpartition("\n")[2].lstrip()
                after = text[end : end + 2 * _SNIPPET_CHARS].partition("\n")[0].rstrip()
                yield Hit(item, turn.number, before, text[start:end].replace("\n", " "), after)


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


def candidates(sessions: Iterable[Found], *queries: str, is_shown: bool = False) -> Iterator[tuple[Found, bool]]:
    """Each session, and whether it may hold one of the texts. RE2 frees the interpreter, so threads use every core."""
    clues = Clues(*queries, is_shown=is_shown)

    def may_hold(found: Found) -> bool:
        try:
            return clues.leave_trace_in(_raw(found)) and clues.are_in(_raw(found))
        except (OSError, Error):
            return True  # reading it will name the cause

    pending: deque[tuple[Found, Future[bool]]] = deque()
    with ThreadPoolExecutor(cores()) as pool:
        for found in sessions:
            pending.append((found, pool.submit(may_hold, found)))
            while pending and (len(pending) > 2 * cores() or pending[0][1].done()):
                yield pending[0][0], pending.popleft()[1].result()
        yield from ((found, verdict.result()) for found, verdict in pending)


def file_clue(wanted: Filter) -> str:
    """The longest literal part of the wanted file's name, which any transcript that changed it must hold."""
    if len(wanted.files) != 1:
        return ""
    name = re.split(r"[\\/]", wanted.files[0].rstrip("/\\"))[-1]
    return max(re.split(r"[*?]|\[.*\]", name), key=len)


def changed_file(session: Session, wanted: Filter) -> bool:
    """An edit that was applied counts even if it was undone later, and so does a change that a command made."""
    edited = [file for row in session.rows if row.outcome == "ok" for file in row.files]
    return _includes(edited, wanted, session) or _includes(session.changes, wanted, session)


def _includes(files: Iterable[FileDiff | NetFile], wanted: Filter, session: Session) -> bool:
    return wanted.takes_any((path for file in files for path in (file.path, file.source) if path), session.workspace)
