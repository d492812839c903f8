"""`show`."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from toolrows import api
from toolrows.cli import output, sources
from toolrows.model.session import Session, items_in
from toolrows.reading.sources import Source

if TYPE_CHECKING:
    from toolrows.cli.terminal import Terminal
    from toolrows.writers.terminal.conversation import Writer


def drawing(options: Namespace, session: Session) -> tuple["Terminal", "Writer"]:
    from toolrows.cli.terminal import Terminal
    from toolrows.writers import syntax
    from toolrows.writers.terminal.conversation import digits_for

    terminal = Terminal(options)
    writer = terminal.writer(session.workspace)
    writer.digits = digits_for(session.rows)
    if terminal.colours and not terminal.interactive:  # a pager asks for lines as they are read, and needs no budget
        writer.coloured = syntax.affordable(items_in(session.turns))
    return terminal, writer


def show(options: Namespace) -> None:
    is_one_call = options.call is not None and sources.chosen(options).calls is None
    if is_one_call or options.print:
        from toolrows.cli.call import show_call

        show_call(options)
        return
    if sources.is_url(options):
        _follow(partial(sources.attached, options), options)
        return
    piped = sources.piped(options, waits=False)
    if piped and not piped.ended:
        _follow(lambda: piped, options)
        return
    if options.follow and not piped:
        _follow(partial(sources.opened, options, *sources.located(options)), options)
        return
    whole = api.read_all(piped or sources.opened(options, *sources.located(options)), options.redact)
    session = narrowed(options, whole)
    terminal, writer = drawing(options, session)
    terminal.page(writer.session(session, terminal.size.columns))
    output.remarks(session)


def _follow(open_source: Callable[[], Source], options: Namespace) -> None:
    from toolrows.cli.follow import follow

    follow(open_source, options)


def narrowed(options: Namespace, whole: Session) -> Session:
    session = sources.chosen(options).session(whole)
    if not session.turns:
        output.tell("nothing matches the filters")
    return session
