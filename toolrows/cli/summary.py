"""`summary`, of one session or of a folder of them."""

import os
import sys
from argparse import Namespace
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from toolrows import api
from toolrows.cli import output, sources
from toolrows.errors import Error
from toolrows.model.calls import Json
from toolrows.review.findings import Summary
from toolrows.review.summary import summarise

if TYPE_CHECKING:
    from toolrows.finding.catalogue import Found
    from toolrows.review.glance import Glance

_CHECK_FAILED = 3
_HINT = "--full shows all of this; toolrows show --call N opens a call"


def summary(options: Namespace) -> int:
    if sources.is_many(options):
        return _of_many(options)
    found = summarise(sources.load(options))
    with suppress(BrokenPipeError):  # `--check` holds for a reader that leaves early too
        _write(found, options)
    output.remarks(found.session)
    return _CHECK_FAILED if options.check and found.fails_gate else 0


def _write(found: Summary, options: Namespace) -> None:
    if options.format == "json":
        from toolrows.writers import records

        output.stream(records.lines([found.to_dict()]))
    elif options.format == "text":
        from toolrows.cli.terminal import Terminal
        from toolrows.writers.terminal.summary import lines

        terminal = Terminal(options)
        width, height = terminal.size
        if terminal.interactive and not options.full:
            terminal.write(line for line, _ in lines(found, width, height, hint=_HINT))
        else:
            # In a pipe, a wrapped path or link could not be found or copied.
            wraps = terminal.interactive or "COLUMNS" in os.environ
            terminal.page(line for line, _ in lines(found, width if wraps else sys.maxsize))
    else:
        from toolrows.writers.markdown.report import report

        output.stream([report(found).encode()])


def _of_many(options: Namespace) -> int:
    from toolrows.cli import batch

    results = list(batch.each(partial(_read, options), batch.sessions(options), doing="Reading"))
    read = [result for result in results if result]
    if not read:
        raise Error(f"{options.source} holds no session that could be read")
    with suppress(BrokenPipeError):
        _write_many([glance for glance, _ in read], [record for _, record in read], options)
    if options.check and any(glance.fails_gate for glance, _ in read):
        return _CHECK_FAILED
    if options.check and len(read) < len(results):
        raise Error("not every session could be checked")
    return 0


def _read(options: Namespace, found: "Found") -> "tuple[Glance, Json]":
    from toolrows.cli import batch
    from toolrows.review.glance import glance

    summed = summarise(api.read_all(sources.opened(options, found.path, found.session), options.redact))
    record = summed.to_dict() if options.format == "json" else {}
    return glance(summed, found.id, batch.folder_of(found, options)), record


def _write_many(glances: "list[Glance]", records: list[Json], options: Namespace) -> None:
    if options.format == "json":
        from toolrows.writers.records import lines

        output.stream(lines(records))
    elif options.format == "text":
        from toolrows.cli import tables
        from toolrows.cli.terminal import Terminal
        from toolrows.writers.terminal.glances import table

        terminal = Terminal(options)
        width = terminal.size.columns if terminal.interactive and not options.full else None
        terminal.page(table(glances, tables.short_ids([glance.id for glance in glances]), width))
    else:
        from toolrows.writers.markdown.report import table as markdown_table

        output.stream([markdown_table(glances).encode()])
