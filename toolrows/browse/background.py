"""Slow work, done in a thread so that keys are answered meanwhile."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from textual.widget import Widget
from textual.worker import get_current_worker

from toolrows.errors import Error

T = TypeVar("T")


def start(
    owner: Widget,
    name: str,
    work: Callable[[], Iterable[T | None]],
    *,
    each: Callable[[T], None] | None = None,
    failed: Callable[[str], None] | None = None,
) -> None:
    """Hands each thing that `work` yields, other than None, to the interface's own thread.

    The work stops at its next yield once its owner is gone, or once other work of the same name has started.
    """

    def run() -> None:
        worker = get_current_worker()

        def deliver(news: Callable[[], None]) -> None:
            if not worker.is_cancelled:
                news()

        try:
            for result in work():
                if worker.is_cancelled:
                    return
                if each and result is not None:
                    owner.call_later(deliver, partial(each, result))
        except Error as error:
            if failed is None:
                raise
            owner.call_later(deliver, partial(failed, str(error)))

    owner.run_worker(run, name=name, group=name, exclusive=True, thread=True)
