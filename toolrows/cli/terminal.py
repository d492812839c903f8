"""What the terminal can do, and a pager for what does not fit on it."""

import os
import re
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import IO

from toolrows import system
from toolrows.writers.terminal import screen, theme
from toolrows.writers.terminal.cards import Painter
from toolrows.writers.terminal.conversation import Writer
from toolrows.writers.terminal.segments import Line

_PIPE_SIZE = (120, 40)
_BATCH_LINES = 200
_ANSWER_SECONDS = 0.2
_LINKING_PROGRAMS = ("iTerm.app", "WezTerm", "vscode", "ghostty", "Hyper")
_LINKING_VARIABLES = ("WT_SESSION", "KITTY_WINDOW_ID", "VTE_VERSION", "KONSOLE_VERSION", "ALACRITTY_WINDOW_ID")


class Terminal:
    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.interactive = system.stdout_is_terminal() and os.environ.get("TERM") != "dumb"
        self.encoding = (sys.stdout.encoding or "ascii").lower()
        self.colours: str | None = None
        suits_colour = self.interactive and not os.environ.get("NO_COLOR")
        if options.color == "always" or (options.color == "auto" and suits_colour):
            from rich.console import Console

            self.colours = Console(force_terminal=True, legacy_windows=False).color_system or "standard"

    @property
    def size(self) -> os.terminal_size:
        width, height = shutil.get_terminal_size(_PIPE_SIZE)
        return os.terminal_size((max(width, 20), height))

    @property
    def is_sized(self) -> bool:
        """Whether its width is known, and not only a default for pipes."""
        return self.interactive or "COLUMNS" in os.environ

    def writer(self, workspace: str | None = None) -> Writer:
        options = self.options
        expands = options.expand or options.full or options.raw
        painter = self.painter(tinted=bool(expands or options.failed or options.call))
        writer = Writer(
            painter, workspace=workspace, raw=options.raw, folds=options.fold, mark_failed=options.mark_failed
        )
        if expands:
            writer.opens = "all"
        elif options.failed:
            writer.opens = "failed"
        linking = os.environ.get("TERM_PROGRAM") in _LINKING_PROGRAMS or any(map(os.environ.get, _LINKING_VARIABLES))
        writer.links = bool(self.colours and self.interactive and linking)
        return writer

    def painter(self, *, tinted: bool) -> Painter:
        """The terminal is asked for its background only if some lines will be `tinted`."""
        background = self.options.theme or theme.background()
        if not background and tinted and self.colours and self.interactive:
            background = _ask_background()
        return Painter(self.colours, background or "dark", full=self.options.full)

    def encode(self, lines: Iterable[Line]) -> bytes:
        text = "".join([screen.text(line, self.colours) for line in self.printable(lines)])
        return text.encode(self.encoding, "replace")

    def printable(self, lines: Iterable[Line]) -> Iterable[Line]:
        if self.encoding.startswith("utf"):
            return lines
        return screen.limited_to(self.encoding, lines)

    def write(self, lines: Iterable[Line], sink: IO[bytes] | None = None) -> None:
        sink = sink or sys.stdout.buffer
        sink.write(self.encode(lines))
        sink.flush()

    def page(self, lines: Iterable[Line]) -> None:
        """The first screen is shown before the rest is drawn."""
        rest = iter(lines)
        first = list(islice(rest, self.size.lines))
        with self._sink(paged=len(first) == self.size.lines) as sink:
            self.write(first, sink)
            while batch := list(islice(rest, _BATCH_LINES)):
                self.write(batch, sink)

    @contextmanager
    def _sink(self, paged: bool) -> Iterator[IO[bytes] | None]:
        command = os.environ.get("TOOLROWS_PAGER", os.environ.get("PAGER", "less"))
        program = system.command_words(command)[:1]
        if not (paged and self.interactive and self.options.pager and program and shutil.which(program[0])):
            yield sys.stdout.buffer
            return
        import signal
        import subprocess

        settings = os.environ | {"LESS": os.environ.get("LESS", "FX") + " -R"}
        with (
            suppress(BrokenPipeError),
            subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, env=settings) as pager,
        ):
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the pager's now
            assert pager.stdin
            with system.writer(pager.stdin.fileno()) as pipe:
                yield pipe


def _ask_background() -> str:
    """Asks for the background colour. A second query, which every terminal answers, shows when to stop waiting."""
    answer = b""
    if sys.platform != "win32":
        import select
        import termios
        import tty

        with suppress(OSError, termios.error), open("/dev/tty", "r+b", buffering=0) as device:
            settings = termios.tcgetattr(device)
            try:
                tty.setcbreak(device.fileno(), termios.TCSANOW)
                device.write(b"\x1b]11;?\x1b\\\x1b[c")
                while not re.search(rb"\[\?[\d;]*c", answer) and select.select([device], [], [], _ANSWER_SECONDS)[0]:
                    answer += device.read(64) or b"[?c"
            finally:
                termios.tcsetattr(device, termios.TCSANOW, settings)
    levels = re.search(rb"rgb:([0-9a-f]{2})\w*/([0-9a-f]{2})\w*/([0-9a-f]{2})", answer)
    if levels and sum(int(level, 16) for level in levels.groups()) > 384:
        return "light"
    return "dark"
