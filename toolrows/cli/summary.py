"""`summary`, of one session or of a folder of them."""

import sys
from argparse import Namespace
from contextlib import suppress
from itertools import chain

from msgspec.structs import replace

from toolrows.cli import git_option, output, sources
from toolrows.errors import Error
from toolrows.model.session import Session
from toolrows.redaction import sharing
from toolrows.rows.filters import Filter
from toolrows.verdict.record import Summary
from toolrows.verdict.summary import summarise

CHECK_FAILED = 3
_MARKDOWN = ("md", "markdown")
_BRIEF_LINES = 40
_NOTICE_LINES = 3  # of those, the most that notices on stderr may take
_PIPE_CELLS = 200
_HINT = "--full shows all of this; toolrows show --call N opens a call"


def summary(options: Namespace) -> int:
    git_option.prepare(options)
    if sources.is_many(options):
        from toolrows.cli.overview import overview

        return overview(options)
    session = prepared(sources.load(options), options)
    if options.turn and not session.turns:
        raise Error("the session has no such turn")
    found = summarise(session)
    if options.format == "text":
        git_option.suggest(found.session, options)
    with suppress(BrokenPipeError):  # `--check` holds for a reader that leaves early too
        _write(found, options)
    output.remarks(found.session, absences=True)
    if options.check and found.fails_gate:
        return CHECK_FAILED
    return 0


def prepared(session: Session, options: Namespace) -> Session:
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
        from toolrows.finding.resuming import resume_command
        from toolrows.writers.terminal.summary import lines, resuming

        terminal = Terminal(options)
        width, height = terminal.size
        if not terminal.is_sized:
            # In a pipe, a wrapped or clipped path or link could not be found or copied.
            width = sys.maxsize if options.full else _PIPE_CELLS
        last = resuming(resume_command(found.session), width)
        if options.full:
            terminal.page(chain((line for line, _ in lines(found, width)), [[], *last] if last else []))
        else:
            most = min(height - 1, _BRIEF_LINES) if terminal.interactive else _BRIEF_LINES  # the shell needs a line
            most -= len(output.remarks_on(found.session, absences=True)[:_NOTICE_LINES]) + len(last)
            terminal.write(chain((line for line, _ in lines(found, width, most, hint=_HINT)), last))
    else:
        from toolrows.writers.markdown.report import report

        output.stream([report(found, full=options.full).encode()])
