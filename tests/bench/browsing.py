"""Times `toolrows browse` from outside, on a pseudo-terminal."""

import fcntl
import os
import pty
import select
import statistics
import struct
import termios
import time
from contextlib import contextmanager

from bench import machine

COLUMNS, LINES = 120, 40
QUIET_SECONDS = 0.15
# Moving, opening, failures, expanding everything, paging through cards, and the far end.
KEYS = [*"jjj\rjj\rr\r]]]nnnzjj", *"e" + " " * 12, *"G" + "b" * 6, *"eg"]


class Screen:
    def __init__(self, descriptor):
        self.descriptor = descriptor

    def read(self, patience):
        ready, _, _ = select.select([self.descriptor], [], [], patience)
        return os.read(self.descriptor, 1 << 16) if ready else b""

    def wait_for(self, text):
        seen = b""
        while text.encode() not in seen:
            if not (more := self.read(120)):
                raise SystemExit(f"browse never showed {text!r}")
            seen = seen[-100:] + more

    def settle(self):
        """When the screen last changed."""
        last = None
        while self.read(QUIET_SECONDS if last else 4 * QUIET_SECONDS):
            last = time.perf_counter()
        return last

    def answer(self, key):
        """Seconds from a key to the last byte that it causes, or None if it changes nothing."""
        began = time.perf_counter()
        os.write(self.descriptor, key.encode())
        last = self.settle()
        return last and last - began


@contextmanager
def browsing(command, path):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", LINES, COLUMNS, 0, 0))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = machine.start(*command, "browse", path, "--theme", "dark", **streams)
    try:
        yield Screen(ours)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def first_screen(command, path):
    """Seconds from starting the process to the first turn on screen."""
    began = time.perf_counter()
    with browsing(command, path) as screen:
        screen.wait_for("Turn 1")
        return time.perf_counter() - began


def keys(command, path):
    """Seconds until all is read; then the median and the slowest answer to a key."""
    began = time.perf_counter()
    with browsing(command, path) as screen:
        screen.wait_for("turn 1 of")
        loaded = time.perf_counter() - began
        screen.settle()
        waits = [wait for wait in map(screen.answer, KEYS) if wait]
    return loaded, statistics.median(waits), max(waits)
