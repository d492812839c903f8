"""`show --call`: one call, whole."""

import sys
from argparse import Namespace

from msgspec.structs import replace

from toolrows.cli import output, sources
from toolrows.errors import Error, UsageError
from toolrows.files.net import origins
from toolrows.model.session import Row, Session, rows_in
from toolrows.rows import excerpts, filters, polls
from toolrows.text import escapes, words


def show_call(options: Namespace) -> None:
    if options.call is None or sources.chosen(options).calls is not None:
        raise UsageError("--print needs --call, to say which one call")
    if options.follow or sources.chosen(options).narrows:
        raise UsageError("--call names one call, so it takes no filter and cannot be followed")
    session = sources.load(options)
    row = _named(session, options.call)
    if options.print:
        _print(row, options)
    else:
        _draw(row, session, options)
    output.remarks(session)


def _named(session: Session, name: str) -> Row:
    rows = session.rows
    row = filters.named_call(rows, name)
    if row is None:
        raise Error(f"there is no call {name}; the session has {words.count(len(rows), 'call')}")
    turn = next(turn for turn in session.turns if turn.number == row.turn)
    return next(shown for shown in rows_in(polls.gathered(turn.items)) if shown.key == row.key)


def _print(row: Row, options: Namespace) -> None:
    """A pipe gets the text exactly. On a terminal, its escapes would act."""
    result = row.output if options.raw else excerpts.output(row)
    text = excerpts.command(row) if options.print == "command" else result
    if text is None:
        raise Error(f"call {row.number} ({row.title}) has no {options.print}")
    if sys.stdout.isatty():
        text = escapes.visible(escapes.strip(text))
    if text and not text.endswith("\n"):
        text += "\n"
    output.stream([text.encode()])


def _draw(row: Row, session: Session, options: Namespace) -> None:
    from toolrows.cli.terminal import Terminal
    from toolrows.writers.terminal.conversation import digits_for

    terminal = Terminal(options)
    writer = terminal.writer(session.workspace)
    writer.digits = digits_for(rows_in([row]))
    origin = origins.of(session, {row.key})[row.key]
    terminal.page(writer.call(replace(origin, row=row), terminal.size.columns))
