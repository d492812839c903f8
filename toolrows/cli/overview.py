"""`summary` of many sessions."""

from argparse import Namespace
from contextlib import suppress
from functools import partial
from itertools import chain

from toolrows import api
from toolrows.cli import batch, output, sources
from toolrows.cli.summary import CHECK_FAILED, prepared
from toolrows.errors import Error
from toolrows.finding.catalogue import Found
from toolrows.model.calls import Json
from toolrows.verdict.summary import summarise
from toolrows.verdict.summary_line import SummaryLine


def overview(options: Namespace) -> int:
    sessions, searched = batch.sessions(options)
    results = list(batch.each(partial(_read, options), sessions, batch.names(sessions, options), doing="reading"))
    read = [result for result in results if result is not None]
    if not read:
        raise Error("no session could be read")
    shown = list(chain.from_iterable(read))
    if not shown:
        raise Error("no session has such a turn")
    with suppress(BrokenPipeError):
        _write([session for session, _ in shown], [record for _, record in shown], options)
    if not options.check:
        return 0
    if any(session.fails_gate for session, _ in shown):
        return CHECK_FAILED
    # A harness's own folders hold empty files as a matter of course.
    gaps = searched.gaps if options.source else searched.unreadable
    if gaps:  # a run that died before its first record must not pass
        raise Error(f"{gaps[0]}, so not every run could be checked")
    if len(read) < len(results):
        raise Error("not every session could be checked")
    return 0


def _read(options: Namespace, found: Found, name: str) -> list[tuple[SummaryLine, Json]]:
    """Its line and its record, or nothing if it has none of the turns that were asked for."""
    session = prepared(api.read_all(sources.opened(options, found.path, found.session), options.redact), options)
    if options.turn and not session.turns:
        return []
    summary = summarise(session)
    record = summary.to_dict() if options.format == "json" else {}
    return [(batch.line_of(summary, found, name, options), record)]


def _write(sessions: list[SummaryLine], records: list[Json], options: Namespace) -> None:
    if options.format == "json":
        from toolrows.writers.records import lines

        output.stream(lines(records))
    elif options.format == "text":
        from toolrows.cli.terminal import Terminal
        from toolrows.writers.terminal import overview

        terminal = Terminal(options)
        terminal.page(
            overview.lines(sessions, terminal.size.columns if terminal.is_sized and not options.full else None)
        )
    else:
        from toolrows.writers.markdown.overview import document

        output.stream([document(sessions).encode()])
