"""`summary`, of one session or of a folder of them."""

import os
import sys
from argparse import Namespace
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from toolrows import api
from toolrows.cli import git_option, output, sources
from toolrows.errors import Error
from toolrows.model.calls import Json
from toolrows.model.session import Session
from toolrows.redaction import sharing
from toolrows.rows.filters import Filter
from toolrows.verdict.record import Summary
from toolrows.verdict.summary import summarise

if TYPE_CHECKING:
    from toolrows.finding.catalogue import Found
    from toolrows.verdict.summary_line import SummaryLine

_CHECK_FAILED = 3
_MARKDOWN = ("md", "markdown")
_BRIEF_LINES = 40
_NOTICE_LINES = 3  # of those, the most that notices on stderr may take
_PIPE_CELLS = 200
_HINT = "--full shows all of this; toolrows show --call N opens a call"


def summary(options: Namespace) -> int:
    git_option.prepare(options)
    if sources.is_many(options):
        return _of_many(options)
    session = _prepared(sources.load(options), options)
    if options.turn and not session.turns:
        raise Error("the session has no such turn")
    found = summarise(session)
    if options.format == "text":
        git_option.suggest(found.session, options)
    with suppress(BrokenPipeError):  # `--check` holds for a reader that leaves early too
        _write(found, options)
    output.remarks(found.session, absences=True)
    if options.check and found.fails_gate:
        return _CHECK_FAILED
    return 0


def _prepared(session: Session, options: Namespace) -> Session:
    session = _chosen_turns(session, options)
    return sharing.shared(session) if options.format in _MARKDOWN else session


def _chosen_turns(session: Session, options: Namespace) -> Session:
    chosen = Filter(turns=tuple(options.turn), keeps_title=True, keeps_lines=True).session(session)
    if len(chosen.turns) < len(session.turns):
        return replace(chosen, cost_usd=None)  # it is recorded only for the whole
    return chosen


def _write(found: Summary, options: Namespace) -> None:
    if options.format == "json":
        from toolrows.writers import records

        output.stream(records.lines([found.to_dict()]))
    elif options.format == "text":
        from toolrows.cli.terminal import Terminal
        from toolrows.writers.terminal.summary import lines

        terminal = Terminal(options)
        width, height = terminal.size
        if not terminal.interactive and "COLUMNS" not in os.environ:
            # In a pipe, a wrapped or clipped path or link could not be found or copied.
            width = sys.maxsize if options.full else _PIPE_CELLS
        if options.full:
            terminal.page(line for line, _ in lines(found, width))
        else:
            most = min(height - 1, _BRIEF_LINES) if terminal.interactive else _BRIEF_LINES  # the shell needs a line
            most -= len(output.remarks_on(found.session, absences=True)[:_NOTICE_LINES])
            terminal.write(line for line, _ in lines(found, width, most, hint=_HINT))
    else:
        from toolrows.writers.markdown.report import report

        output.stream([report(found, full=options.full).encode()])


def _of_many(options: Namespace) -> int:
    from toolrows.cli import batch

    sessions, searched = batch.sessions(options)
    gaps = searched.gaps
    results = list(batch.each(partial(_read, options), sessions, doing="Reading"))
    read = [result for result in results if result]
    if not read:
        raise Error(f"{options.source} holds no session that could be read")
    with suppress(BrokenPipeError):
        _write_many([session for session, _ in read], [record for _, record in read], options)
    if options.check and any(session.fails_gate for session, _ in read):
        return _CHECK_FAILED
    if options.check and gaps:  # a run that died before its first record must not pass
        raise Error(f"{gaps[0]}, so not every run could be checked")
    if options.check and len(read) < len(results):
        raise Error("not every session could be checked")
    return 0


def _read(options: Namespace, found: "Found") -> "tuple[SummaryLine, Json]":
    from toolrows.cli import batch
    from toolrows.verdict.summary_line import summary_line

    session = _prepared(api.read_all(sources.opened(options, found.path, found.session), options.redact), options)
    summed = summarise(session)
    folder = sharing.label(batch.folder_of(found, options), options.redact, session.home)
    record = summed.to_dict() if options.format == "json" else {}
    return summary_line(summed, found.id, folder), record


def _write_many(sessions: "list[SummaryLine]", records: list[Json], options: Namespace) -> None:
    if options.format == "json":
        from toolrows.writers.records import lines

        output.stream(lines(records))
    elif options.format == "text":
        from toolrows.cli import tables
        from toolrows.cli.terminal import Terminal
        from toolrows.writers.terminal.summary_table import table

        terminal = Terminal(options)
        width = None
        if terminal.interactive and not options.full:
            width = terminal.size.columns
        terminal.page(table(sessions, tables.short_ids([session.id for session in sessions]), width))
    else:
        from toolrows.writers.markdown.report import table as markdown_table

        output.stream([markdown_table(sessions).encode()])
