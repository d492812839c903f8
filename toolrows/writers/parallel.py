"""Spreads the rendering of a large session over the machine's cores."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
_jobs: Sequence[Callable[[], Any]] = ()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def results(jobs: Sequence[Callable[[], T]], workers: int) -> Iterator[T]:
    """Each job's result, in order. Workers are forked, so that they share the session instead of being sent it."""
    global _jobs
    workers = min(workers, len(jobs), 8)
    if workers < 2 or sys.platform != "linux":  # elsewhere fork is missing or unsafe
        yield from (job() for job in jobs)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    _jobs = jobs
    pool = ProcessPoolExecutor(workers, get_context("fork"), initializer=ignore_interrupts)
    try:
        yield from pool.map(_run, range(len(jobs)))
    finally:
        pool.shutdown(cancel_futures=True)


def ignore_interrupts() -> None:
    """Ctrl-C reaches every worker, and only the parent should answer it. A worker whose parent was killed ends too."""
    import signal
    from threading import Thread

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(index: int) -> Any:
    return _jobs[index]()
