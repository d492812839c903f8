"""`show --follow`, a pipe that is still being written, and a server."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from toolrows.cli import output, sources
from toolrows.cli.terminal import Terminal
from toolrows.live.watch import POLL_SECONDS, Watch
from toolrows.reading.sources import Source
from toolrows.writers.terminal import screen
from toolrows.writers.terminal.conversation import ROW_CELLS
from toolrows.writers.terminal.following import Follower
from toolrows.writers.terminal.segments import Line

_FRAME_SECONDS = 0.1

Draw = Callable[[list[Line], list[Line]], None]  # lines for the scrollback, and lines to redraw


def follow(open_source: Callable[[], Source], options: Namespace) -> None:
    terminal = Terminal(options)
    watch = Watch(open_source, options.redact)
    follower = Follower(terminal.writer(), sources.chosen(options), redraws=terminal.interactive)
    with _canvas(terminal) as draw:
        try:
            _keep_drawing(watch, follower, terminal, draw)
        finally:
            draw(list(follower.finished(_width(terminal), is_last=True)), [])


def _keep_drawing(watch: Watch, follower: Follower, terminal: Terminal, draw: Draw) -> None:
    notices = _Notices()
    next_frame = 0.0
    while not watch.is_finished:
        watch.poll()
        update = watch.update()
        if update:
            follower.take(update)
        if update or time.monotonic() > next_frame:
            width = _width(terminal)
            done = list(follower.finished(width))
            going = []
            if terminal.interactive:
                going = follower.unfinished(width, max(terminal.size.lines - 2, 1))
            draw(done, going)
            notices.tell(watch)
            next_frame = time.monotonic() + _FRAME_SECONDS
        time.sleep(POLL_SECONDS)
    notices.tell(watch)


def _width(terminal: Terminal) -> int:
    return min(terminal.size.columns, ROW_CELLS)


class _Notices:
    """Tells each problem once, and each time that the source cannot be read."""

    def __init__(self) -> None:
        self._problems: set[str] = set()
        self._trouble = ""

    def tell(self, watch: Watch) -> None:
        if watch.trouble != self._trouble:
            self._trouble = watch.trouble
            if watch.trouble:
                output.tell(f"{watch.trouble}; waiting")
            else:
                output.tell(f"{watch.source.name} can be read again")
        for remark in output.remarks_on(watch.session, absences=False):
            problem = remark.rpartition(": ")[2]  # without the places, which grow in number
            if problem not in self._problems:
                self._problems.add(problem)
                output.tell(remark)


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
