"""Keeps work that is done again and again to a small share of the time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Pace:
    """After each run, the work rests for long enough that it takes at most `share` of the time."""

    def __init__(self, *, share: float = 0.05) -> None:
        self._share = share
        self._due = 0.0

    @property
    def seconds_left(self) -> float:
        return max(self._due - time.monotonic(), 0.0)

    @property
    def is_due(self) -> bool:
        return not self.seconds_left

    @contextmanager
    def timed(self) -> Iterator[None]:
        began = time.thread_time()
        try:
            yield
        finally:
            self._due = max(self._due, time.monotonic() + (time.thread_time() - began) / self._share)
