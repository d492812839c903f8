"""Spreads work over the machine's cores."""

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from threading import Thread
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from concurrent.futures import Future, ProcessPoolExecutor

Job = Callable[[], bytes]  # it is sent to another process, so it must be picklable

_MOST_WORKERS = 7
_FORKS = sys.platform == "linux"  # elsewhere fork is missing or unsafe
# The input that is worth a first worker, and each further one. A worker that is not forked is slow to start.
_FIRST_WORKER_BYTES = 300_000 if _FORKS else 8_000_000
_NEXT_WORKER_BYTES = 4_000_000
_SWITCH_SECONDS = 0.0005


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def process_pool(size: int) -> "ProcessPoolExecutor":
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    return ProcessPoolExecutor(size, get_context("fork" if _FORKS else "spawn"), initializer=_start_worker)


def _start_worker() -> None:
    """Ctrl-C reaches every worker, and only the parent should answer it. A worker whose parent was killed ends too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


class Task:
    """A job that is run once: by a worker, or here if no worker has taken it by the time that it is wanted."""

    def __init__(self, job: Job, future: "Future[bytes] | None") -> None:
        self._job = job
        self._future = future
        self._result: bytes | None = None

    @property
    def is_done(self) -> bool:
        return self._result is not None or (self._future is not None and self._future.done())

    def run_here(self) -> None:
        """Unless a worker has it already."""
        if self._result is None and (self._future is None or self._future.cancel()):
            self._result = self._job()

    def result(self) -> bytes:
        self.run_here()
        if self._result is None and self._future:
            return self._future.result()
        return self._result or b""


class Workers:
    """Other processes take jobs from the front of a queue, while this one takes them from the back.

    They start before a session is read and are sent only their jobs, so none holds a copy of it.
    """

    def __init__(self, input_bytes: int = 0) -> None:
        wanted = 1 + input_bytes // _NEXT_WORKER_BYTES if input_bytes >= _FIRST_WORKER_BYTES else 0
        count = min(wanted, cores() - 1, _MOST_WORKERS)
        self._pool = None
        self._queue: list[Task] = []
        if count:
            self._pool = process_pool(count)
            for _ in range(count):
                self._pool.submit(bytes)  # a pool starts its processes only when it has jobs
            sys.setswitchinterval(_SWITCH_SECONDS)  # the threads that feed the workers must not wait for this one

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def start(self, job: Job) -> Task:
        if self._pool is None:
            return Task(job, None)
        task = Task(job, self._pool.submit(job))
        self._queue.append(task)
        return task

    def results(self, tasks: Iterable[Task]) -> Iterator[bytes]:
        """In the order given."""
        for task in tasks:
            task.run_here()
            while self._queue and not task.is_done:
                self._queue.pop().run_here()
            yield task.result()
