"""`show --follow`, a pipe that is still being written, and a server."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from toolrows.cli import output, sources
from toolrows.cli.terminal import Terminal
from toolrows.live.watch import POLL_SECONDS, Watch
from toolrows.model.session import Item, Row
from toolrows.reading.sources import Source
from toolrows.rows import captions
from toolrows.rows.filters import Filter
from toolrows.writers.terminal import screen
from toolrows.writers.terminal.conversation import ROW_CELLS
from toolrows.writers.terminal.following import Follower
from toolrows.writers.terminal.lines import Line

_FRAME_SECONDS = 0.1

Draw = Callable[[list[Line], list[Line]], None]  # lines for the scrollback, and lines to redraw


def follow(open_source: Callable[[], Source], options: Namespace) -> None:
    terminal, watch, wanted = Terminal(options), Watch(open_source, options.redact), sources.chosen(options)
    writer = terminal.writer()
    follower, starts, drawn, told = Follower(writer, terminal.interactive), watch.starts, 0.0, set[str]()
    with _canvas(terminal) as draw:
        while not watch.source.closed:
            changed = watch.poll()
            if watch.starts != starts:
                output.tell("the file was truncated or replaced; showing it from its start")
                follower, starts = Follower(writer, terminal.interactive), watch.starts
            writer.workspace = watch.source.transcript.workspace
            last_turn = len(watch.source.transcript.turns)
            follower.take(item for item in changed if _passes(item, wanted, writer.workspace, last_turn))
            width = min(terminal.size.columns, ROW_CELLS)
            done = list(follower.finished(width, watch.live))
            if done or changed or time.monotonic() - drawn > _FRAME_SECONDS:
                draw(done, list(follower.unfinished(width))[2 - terminal.size.lines :])
                drawn = time.monotonic()
            if watch.source.closed or len(watch.source.transcript.warnings.lines()) > len(told):
                _tell_once(captions.remarks(watch.session) if watch.source.closed else watch.session.warnings, told)
            time.sleep(POLL_SECONDS)


def _tell_once(remarks: Iterable[str], told: set[str]) -> None:
    for remark in remarks:
        if (problem := remark.rpartition(": ")[2]) not in told:
            told.add(problem)
            output.tell(remark)


def _passes(item: Item, wanted: Filter, workspace: str | None, last_turn: int) -> bool:
    if not wanted.takes_turn(item.turn, last=last_turn):
        return False
    if isinstance(item, Row):
        return wanted.takes(item, workspace)
    return item.kind == "prompt" or not wanted.picks_calls


@contextmanager
def _canvas(terminal: Terminal) -> Iterator[Draw]:
    if not terminal.interactive:
        yield lambda done, _: terminal.write(done)
        return
    from rich.console import Console
    from rich.live import Live
    from rich.segment import Segments

    def renderable(lines: list[Line]) -> Segments:
        return Segments(screen.segments(terminal.printable(lines)))

    console = Console(color_system=terminal.colours)  # type: ignore[arg-type]
    with Live(console=console, auto_refresh=False, vertical_overflow="crop") as live:

        def draw(done: list[Line], going: list[Line]) -> None:
            live.update(renderable(going), refresh=not done)
            if done:
                console.print(renderable(done), crop=False, end="")

        yield draw
