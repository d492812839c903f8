"""Reads every session of a folder or store, on all cores."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from toolrows.cli import output, sources
from toolrows.errors import Error, UsageError
from toolrows.finding.catalogue import Catalogue, Found
from toolrows.writers import parallel

T = TypeVar("T")


def sessions(options: Namespace) -> tuple[list[Found], Catalogue]:
    """The sessions, and the catalogue, which knows where a run may have been missed."""
    if options.title:
        raise UsageError("--title names one session, and this is a folder or store")
    searched = sources.catalogue(options, options.source)
    searched.report = output.tell
    searched.finds_titles = False  # loading each session gives its title anyway
    found = list(sources.sessions_in(searched))
    return found, searched


def folder_of(found: Found, options: Namespace) -> str:
    """Runs of one task have the same title, and are told apart by where they are."""
    root = Path(options.source)
    if found.path == root or found.path.parent == root:
        return ""
    return found.path.parent.relative_to(root).as_posix()


def each(work: Callable[..., T], found: Sequence[Found], *more: Sequence[object], doing: str) -> Iterator[T | None]:
    """As `map`, with None for a session that was reported as unreadable. `work` must be picklable."""
    pool = parallel.process_pool(min(parallel.cores(), len(found)))
    try:
        results = pool.map(partial(_guarded, work), found, *more)
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import track

            results = iter(track(results, doing, len(found), console=Console(stderr=True), transient=True))
        for result, problem in results:
            if problem:
                output.tell(problem)
            yield result
    finally:
        pool.shutdown(cancel_futures=True)


def _guarded(work: Callable[..., T], found: Found, *more: object) -> tuple[T | None, str]:
    try:
        return work(found, *more), ""
    except Error as error:
        return None, str(error)
    except Exception as error:  # one bad file must not stop the rest
        return None, f"{found.path} could not be read ({type(error).__name__})"
