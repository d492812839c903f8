"""`calls`, of one session or of many."""

from argparse import Namespace
from collections.abc import Iterable
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from toolrows import api
from toolrows.cli import output, sources
from toolrows.cli.show import drawing, narrowed
from toolrows.model.session import Row, Session
from toolrows.opening import open_store
from toolrows.rows import polls

if TYPE_CHECKING:
    from toolrows.cli.terminal import Terminal
    from toolrows.finding.catalogue import Found
    from toolrows.writers.terminal.conversation import Writer
    from toolrows.writers.terminal.segments import Line


def calls(options: Namespace) -> None:
    if _takes_many(options):
        _calls_of_many(options)
        return
    session = narrowed(options, sources.load(options))
    if options.json:
        output.stream(_records(session, options))
    else:
        terminal, writer = drawing(options, session)
        terminal.page(_call_lines(session, terminal, writer))
    output.remarks(session)


def _records(session: Session, options: Namespace) -> Iterable[bytes]:
    from toolrows.writers import records

    wanted = sources.chosen(options)
    rows = session.rows
    if wanted.picks_calls:  # the session also keeps the calls that only enclose a chosen one
        rows = [row for row in rows if wanted.takes(row, session.workspace)]
    return records.lines(row.to_dict() for row in rows)


def _call_lines(session: Session, terminal: "Terminal", writer: "Writer") -> Iterable["Line"]:
    top = (item for turn in session.turns for item in polls.gathered(turn.items) if isinstance(item, Row))
    return writer.nodes(top, terminal.size.columns, spaced=False)


def _takes_many(options: Namespace) -> bool:
    """Of a store, only the newest session is taken unless an option asks for more."""
    if not sources.is_many(options):
        return False
    return options.all or options.since is not None or open_store(Path(options.source)) is None


def _calls_of_many(options: Namespace) -> None:
    from toolrows.cli import batch

    sessions, _ = batch.sessions(options)
    results = chain.from_iterable(filter(None, batch.each(partial(_calls_of, options), sessions)))
    if options.json:
        output.stream(results)
    else:
        from toolrows.cli.terminal import Terminal

        terminal = Terminal(options)
        # Before the workers start, or each would ask the terminal for its background, for every session.
        options.theme = terminal.writer().painter.theme
        terminal.page(islice(results, 1, None))  # without the first blank line


def _calls_of(options: Namespace, found: "Found") -> list[Any]:
    """A session's records, or its lines under a blank one and a heading."""
    whole = api.read_all(sources.with_options(found.source(), options), options.redact)
    session = sources.chosen(options).session(whole)
    for remark in output.remarks_on(session, absences=False):
        output.tell(f"{found.path}: {remark}")
    if not session.rows:
        return []
    if options.json:
        return list(_records(session, options))
    from toolrows.cli import tables

    terminal, writer = drawing(options, session)
    heading = tables.heading(replace(found, title=whole.title, workspace=whole.workspace), terminal.size.columns)
    return [[], *heading, *_call_lines(session, terminal, writer)]
