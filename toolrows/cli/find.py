"""`list` and `search`."""

import os
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from toolrows import api
from toolrows.cli import output, sources
from toolrows.data import values
from toolrows.errors import Error, UsageError
from toolrows.finding.catalogue import Found
from toolrows.finding.listing import record
from toolrows.model.calls import Json
from toolrows.model.session import Row, Session
from toolrows.rows.filters import Filter
from toolrows.text import words
from toolrows.writers import records

if TYPE_CHECKING:
    from toolrows.finding.search import Hit

T = TypeVar("T")


def _sessions(options: Namespace, folder: str | None, *, titled: bool) -> Iterator[Found]:
    searched = sources.catalogue(options, folder, options.all, titled=titled)
    searched.uses_all_cores = titled  # a search's own threads have them
    return sources.sessions_in(searched)


def listing(options: Namespace) -> None:
    sessions = _sessions(options, options.folder, titled=not options.file)
    if options.file:
        sessions = _changing(options, sessions)
    if options.json:
        output.stream(records.lines(map(record, sessions)))
    elif listed := list(sessions):
        from toolrows.cli import tables
        from toolrows.cli.terminal import Terminal

        terminal = Terminal(options)
        terminal.page(tables.sessions(listed, terminal.size.columns))


def _changing(options: Namespace, sessions: Iterable[Found]) -> Iterator[Found]:
    from toolrows.finding.search import candidates, changed_file, file_clue

    wanted = Filter(files=tuple(os.path.abspath(path) if path.startswith("..") else path for path in options.file))
    matches = _matching(options, candidates(sessions, file_clue(wanted)), lambda session: changed_file(session, wanted))
    return (found for found, _ in matches)


def search(options: Namespace) -> None:
    if not options.text.strip():
        raise UsageError("there is no text to search for")
    results = _results(options, values.encodable(options.text))
    if options.json:
        output.stream(records.lines(_hit_record(found, hit) for found, hits in results for hit in hits))
        return
    from toolrows.cli import tables
    from toolrows.cli.terminal import Terminal

    terminal = Terminal(options)
    terminal.page(tables.hits(results, terminal.writer(), terminal.size.columns))


def _hit_record(found: Found, hit: "Hit") -> Json:
    item = hit.item
    if isinstance(item, Row):
        what: Json = {"kind": "call", "call_id": item.id, "call_number": item.number, "call_title": item.title}
    else:
        what = {"kind": item.kind, "call_id": None, "call_number": None, "call_title": None}
    return {**record(found), "turn": hit.turn, **what, "snippet": hit.before + hit.found + hit.after}


def _results(options: Namespace, query: str) -> Iterable[tuple[Found, list["Hit"]]]:
    from toolrows.finding.search import candidates, hits

    if not sources.is_one(options):
        sessions = _sessions(options, options.source, titled=False)
        scanned = candidates(sessions, query, is_shown=True)
        return _matching(options, scanned, lambda session: list(hits(session, query)))
    source = sources.source_of(options)
    session = api.read_all(source, options.redact)
    if found_hits := list(hits(session, query)):
        return [(_described(session, source.name), found_hits)]
    output.tell("no match in 1 session")
    return []


def _described(session: Session, name: str) -> Found:
    path = Path(name)
    is_file = os.path.exists(name)
    return Found(
        id=session.id or path.stem,
        harness=session.harness,
        path=path if is_file else Path("-"),
        workspace=session.workspace,
        title=session.title,
        modified=path.stat().st_mtime if is_file else time.time(),
    )


def _matching(
    options: Namespace, sessions: Iterable[tuple[Found, bool]], examine: Callable[[Session], T]
) -> Iterator[tuple[Found, T]]:
    """The sessions in which `examine` finds something. Only those that are paired with True are read."""
    progress = output.Progress()
    scanned = 0
    matched = False
    for scanned, (found, possible) in enumerate(sessions, 1):
        # Once there are hits, a pager may have the screen.
        if not matched:
            progress.show(f"searching… {words.count(scanned, 'session')}")
        if not possible:
            continue
        try:
            session = api.read_all(sources.opened(options, found.path, found.session), options.redact)
        except Error as error:
            output.tell(str(error))
            continue
        if result := examine(session):
            progress.clear()
            matched = True
            yield replace(found, title=session.title), result
    if not matched:
        progress.clear()
        output.tell(f"no match in {words.count(scanned, 'session')}")
