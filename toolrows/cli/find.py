"""`list` and `search`."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import TYPE_CHECKING

from toolrows import api
from toolrows.cli import output, sources
from toolrows.data import values
from toolrows.errors import Error, UsageError
from toolrows.finding.catalogue import Found
from toolrows.model.calls import Json
from toolrows.model.session import Row
from toolrows.text import words
from toolrows.writers import records

if TYPE_CHECKING:
    from toolrows.finding.search import Hit

_PROGRESS_AFTER_SECONDS = 0.5


def _sessions(options: Namespace) -> Iterator[Found]:
    return sources.sessions_in(sources.catalogue(options, options.folder, options.all))


def _record(found: Found) -> Json:
    modified = datetime.fromtimestamp(found.modified).astimezone().isoformat(timespec="seconds")
    facts = {"title": found.title, "workspace": found.workspace, "modified": modified}
    return {
        "id": values.encodable(found.id),
        "harness": found.harness,
        "path": values.encodable(str(found.path)),
    } | facts


def listing(options: Namespace) -> None:
    if options.json:
        output.stream(records.lines(map(_record, _sessions(options))))
        return
    from toolrows.cli import tables
    from toolrows.cli.terminal import Terminal

    terminal = Terminal(options)
    terminal.page(tables.sessions(_sessions(options), terminal.size.columns))


def search(options: Namespace) -> None:
    if not options.text.strip():
        raise UsageError("there is no text to search for")
    results = _results(options, _sessions(options))
    if options.json:
        output.stream(records.lines(_hit_record(found, hit) for found, hits in results for hit in hits))
        return
    from toolrows.cli import tables
    from toolrows.cli.terminal import Terminal

    terminal = Terminal(options)
    terminal.page(tables.hits(results, terminal.writer(), terminal.size.columns))


def _hit_record(found: Found, hit: "Hit") -> Json:
    row = hit.item if isinstance(hit.item, Row) else None
    kind = "call" if isinstance(hit.item, Row) else hit.item.kind
    where = {"turn": hit.turn, "kind": kind, "call_id": row and row.id, "call_title": row and row.title}
    return _record(found) | where | {"snippet": hit.before + hit.found + hit.after}


def _results(options: Namespace, sessions: Iterable[Found]) -> Iterator[tuple[Found, list["Hit"]]]:
    from toolrows.finding.search import candidates, hits

    query, due, scanned, matched = values.encodable(options.text), time.monotonic() + _PROGRESS_AFTER_SECONDS, 0, False
    for scanned, (found, possible) in enumerate(candidates(sessions, query), 1):
        # Once there are hits, a pager may have the screen.
        if not matched and time.monotonic() > due:
            _progress(f"searching… {words.count(scanned, 'session')}")
            due = time.monotonic() + 0.1
        try:
            found_hits = (
                list(hits(api.load(found.path, found.session, redact=options.redact), query)) if possible else []
            )
        except Error as error:
            output.tell(str(error))
            continue
        if found_hits:
            if not matched:
                _progress("")
            matched = True
            yield found, found_hits
    if not matched:
        _progress("")
        output.tell(f"no match in {words.count(scanned, 'session')}")


def _progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{text:40}\r", end="", file=sys.stderr, flush=True)
