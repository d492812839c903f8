"""Spreads work over the machine's cores.

Workers only save time: a job whose worker dies or stays silent is done by this process. The standard library's pool
cannot do that, as it can neither take a job back nor stop a worker.
"""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, cast

from toolrows import limits

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

T = TypeVar("T")
Job = Callable[[], T]  # it and its result pass between processes, so both must be picklable

FORKS = sys.platform == "linux"  # elsewhere fork is missing or unsafe
_MOST_PAGE_WORKERS = 7
# The input that is worth a first worker, and each further one. A worker that is not forked is slow to start.
_FIRST_WORKER_BYTES = 300_000 if FORKS else 8_000_000
_NEXT_WORKER_BYTES = 4_000_000
_MANY_JOBS_BYTES = 8_000_000
_SWITCH_SECONDS = 0.0005


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Task(Generic[T]):
    """A job, which belongs to whoever claims it first."""

    def __init__(self, job: Job[T]) -> None:
        self.job = job
        self.results: list[T] = []  # empty until the job is done
        self.released = Event()  # set once its claimant has finished or failed
        self._claim = Lock()
        self._due = 0.0

    def claim(self) -> bool:
        self._due = self._due or time.monotonic() + limits.WORKER_SECONDS
        return self._claim.acquire(blocking=False)

    def attempt(self, run: Callable[[Job[T]], T]) -> None:
        """Unless it is claimed already."""
        if self.claim():
            try:
                self.results.append(run(self.job))
            finally:
                self.released.set()

    def wait(self) -> None:
        """Until it is released or overdue."""
        self.released.wait(self._due - time.monotonic())


class Workers:
    """Up to `wanted` other processes, which share a queue of jobs with this one.

    They start before a session is read and are sent only their jobs, so none holds a copy of it. Each runs
    `prepare` in the meantime. With two `lanes`, a worker's next job is on its way while it works.
    """

    def __init__(
        self,
        wanted: int = 0,
        report: Callable[[str], None] | None = None,
        *,
        prepare: Job[None] | None = None,
        lanes: int = 1,
    ) -> None:
        self._report = report
        self._queue: SimpleQueue[Task[Any] | None] = SimpleQueue()  # None ends a feeder
        self._tasks: list[Task[Any]] = []
        started = [_start_worker(prepare, lanes) for _ in range(min(wanted, cores() - 1))]
        self._processes = [process for process, _ in started]
        self._connections = [connection for _, connections in started for connection in connections]
        for lane in self._connections:  # only now, as a process with threads cannot safely fork
            Thread(target=self._feed, args=[lane], daemon=True).start()
            sys.setswitchinterval(_SWITCH_SECONDS)  # the feeders must not wait for this thread

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """A job that a worker has begun may be writing a file, so it is given its time."""
        try:
            for task in [task for task in self._tasks if not task.claim()]:
                task.wait()
        finally:
            for process in self._processes:
                process.kill()
                process.join()
            for _lane in self._connections:
                self._queue.put(None)

    def start(self, job: Job[T]) -> Task[T]:
        task = Task(job)
        self._tasks.append(task)
        self._queue.put(task)
        return task

    def results(self, tasks: Iterable[Task[T]]) -> Iterator[T]:
        """In the order given."""
        for task in tasks:
            task.attempt(_run_here)
            self._work_during(task)
            task.wait()
            if task.results:
                yield task.results.pop()
                continue
            if self._report:
                self._report("a worker process did not answer, so its work is done again")
            yield task.job()

    def _work_during(self, awaited: Task[T]) -> None:
        with suppress(Empty):
            while not awaited.released.is_set() and (task := self._queue.get_nowait()):
                task.attempt(_run_here)

    def _feed(self, connection: "Connection") -> None:
        """Keeps one lane busy, until anything goes wrong."""

        def run_there(job: Job[Any]) -> Any:
            connection.send(job)
            return connection.recv()

        with connection, suppress(Exception):
            connection.recv()  # no job waits for a worker that is still starting
            while task := self._queue.get():
                task.attempt(run_there)


def workers_for_page(input_bytes: int, report: Callable[[str], None], prepare: Job[None]) -> Workers:
    if input_bytes < _FIRST_WORKER_BYTES:
        return Workers()
    wanted = min(1 + input_bytes // _NEXT_WORKER_BYTES, _MOST_PAGE_WORKERS)
    # Of a few jobs, one that waits in a lane could have been done sooner here.
    return Workers(wanted, report, prepare=prepare, lanes=2 if input_bytes > _MANY_JOBS_BYTES else 1)


def _run_here(job: Job[T]) -> T:
    return job()


def _start_worker(prepare: Job[None] | None, lanes: int) -> tuple["BaseProcess", Sequence["Connection"]]:
    from multiprocessing import get_context

    context = get_context("fork") if FORKS else get_context("spawn")
    pipes = [context.Pipe() for _ in range(lanes)]
    ours, theirs = [pipe[0] for pipe in pipes], [pipe[1] for pipe in pipes]
    process = context.Process(target=_work, args=[theirs, prepare], daemon=True)
    process.start()
    for connection in theirs:
        connection.close()
    return process, ours


def _work(connections: Sequence["Connection"], prepare: Job[None] | None) -> None:
    """A worker's life. It ends quietly if a job fails: the parent then runs that job, and meets the error itself."""
    from multiprocessing.connection import wait

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every worker, and only the parent should answer it
    Thread(target=_end_with_parent, daemon=True).start()
    try:
        if prepare:
            prepare()
        for lane in connections:
            lane.send("ready")
        while True:
            for connection in cast("list[Connection]", wait(connections)):
                connection.send(connection.recv()())
    finally:
        os._exit(1)


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
