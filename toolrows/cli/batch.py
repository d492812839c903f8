"""Reads every session of a folder or store, on all cores."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from toolrows.cli import output, sources
from toolrows.errors import Error, UsageError
from toolrows.finding.catalogue import Catalogue, Found, short_ids
from toolrows.finding.projects import main_folder
from toolrows.redaction import sharing
from toolrows.writers.parallel import Workers

if TYPE_CHECKING:
    from toolrows.verdict.record import Summary
    from toolrows.verdict.summary_line import SummaryLine

T = TypeVar("T")


def sessions(options: Namespace) -> tuple[list[Found], Catalogue]:
    """The sessions, and the catalogue, which knows where a run may have been missed."""
    if options.title:
        raise UsageError("--title names one session, and these are many")
    searched = sources.catalogue(options, options.source, options.all, titled=False)  # loading gives them anyway
    if options.source:
        searched.report = output.tell
    found = list(sources.sessions_in(searched))
    return found, searched


def names(sessions: Sequence[Found], options: Namespace) -> list[str]:
    """What a user finds each session by: its file, if that was named by hand, or else the start of its id."""
    short = short_ids([found.id for found in sessions])

    def name(found: Found) -> str:
        is_named_by_id = len(found.id) > len(short[found.id]) and found.id in str(found.path)
        if found.in_store or is_named_by_id or not options.source:
            return short[found.id]
        return found.path.relative_to(options.source).as_posix()

    return [name(found) for found in sessions]


def line_of(summary: "Summary", found: Found, name: str, options: Namespace) -> "SummaryLine":
    from toolrows.verdict.summary_line import summary_line

    home = summary.session.home
    project = main_folder(options.workspace or found.workspace or "")
    return summary_line(
        summary,
        name=sharing.label(name, options.redact, home),
        project=sharing.label(project, options.redact, home),
        modified=found.modified,
    )


def each(
    work: Callable[..., T], found: Sequence[Found], *more: Sequence[object], doing: str = ""
) -> Iterator[T | None]:
    """As `map`, with None for a session that was reported as unreadable. `work` must be picklable.

    `doing` names the work in a line of progress.
    """
    progress = output.Progress()
    try:
        with Workers(len(found) - 1, output.tell) as workers:
            tasks = [workers.start(partial(_guarded, work, *given)) for given in zip(found, *more, strict=True)]
            for done, (result, problem) in enumerate(workers.results(tasks), 1):
                if problem:
                    progress.clear()
                    output.tell(problem)
                if doing:
                    progress.show(f"{doing}… {done:,} of {len(found):,} sessions")
                yield result
    finally:
        progress.clear()


def _guarded(work: Callable[..., T], found: Found, *more: object) -> tuple[T | None, str]:
    try:
        return work(found, *more), ""
    except Error as error:
        return None, str(error)
    except Exception as error:  # one bad file must not stop the rest
        return None, f"{found.path} could not be read ({type(error).__name__})"
