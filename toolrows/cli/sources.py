"""From SOURCE, or its absence, to something to read."""

import os
import stat
from argparse import Namespace
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from toolrows import api
from toolrows.cli import output
from toolrows.data import values
from toolrows.errors import Error, UsageError
from toolrows.harnesses.registry import HARNESSES
from toolrows.model.session import Session
from toolrows.opening import open_source, open_store, reader_for
from toolrows.reading.sources import Source
from toolrows.rows.filters import Filter, call_span
from toolrows.text import paths

if TYPE_CHECKING:
    from toolrows.finding.catalogue import Catalogue, Found

_A_PAUSE_SECONDS = 0.15
AnySource = TypeVar("AnySource", bound=Source)


def is_url(options: Namespace) -> bool:
    return str(options.source).startswith(("http://", "https://"))


def chosen(options: Namespace) -> Filter:
    return Filter(
        failed=options.failed,
        tools=tuple(options.tool),
        kinds=tuple(options.kind),
        files=tuple(options.file),
        texts=tuple(options.grep),
        turns=tuple(options.turn),
        calls=call_span(options.call or ""),
        keeps_title=bool(options.title),
    )


def catalogue(
    options: Namespace, folder: str | None = None, everywhere: bool = False, *, titled: bool = True
) -> "Catalogue":
    """To find a title can take a reading of the whole session, so ask for them only if they will be shown."""
    from toolrows.finding.catalogue import Catalogue, usual_places
    from toolrows.finding.projects import Project

    if folder is None:
        searched = Catalogue(usual_places(), None if everywhere else Project(), options.redact)
    elif os.path.exists(folder):
        report = output.tell if os.path.isfile(folder) else None
        searched = Catalogue([Path(folder)], project=None, redact=options.redact, report=report)
    else:
        raise Error(f"{folder}: no such file or folder")
    searched.since = options.since or 0
    searched.finds_titles = titled
    return searched


def sessions_in(searched: "Catalogue") -> Iterator["Found"]:
    """Newest first. With none at all, the error says where they were looked for."""
    sessions = searched.sessions()
    if newest := next(sessions, None):
        for problem in searched.unreadable:
            output.tell(problem)
        return chain([newest], sessions)
    if searched.unreadable:
        raise Error(searched.unreadable[0])
    places = "".join(f"\n  {root}" for root in searched.roots)
    none = "found no session that recent" if searched.since else "found no session"
    if searched.project:
        raise Error(f"{none} for {searched.project.root} (try `toolrows list --all`). Looked in:{places}")
    raise Error(f"{none}. Looked in:{places}")


def find(options: Namespace) -> "Found":
    """The session that an id names, or without one the project's newest. It has no title yet."""
    from toolrows.finding.catalogue import resolve

    if wanted := options.source or options.session:
        if os.path.dirname(wanted) or "." in wanted:
            raise Error(f"{wanted}: no such file")
        return resolve(wanted, catalogue(options, everywhere=True))
    return next(sessions_in(catalogue(options, titled=False)))


def piped(options: Namespace, waits: bool = True) -> Source | None:
    """Standard input, if it is the source. Unless this `waits`, it is read only until it lags."""
    try:
        mode = os.fstat(0).st_mode
    except OSError:
        mode = 0
    redirected = stat.S_ISFIFO(mode) or stat.S_ISREG(mode) or stat.S_ISSOCK(mode)
    if options.source != "-" and (options.source or options.session or not redirected):
        return None
    from toolrows.reading.pipes import PipeSource

    source = with_options(PipeSource(reader_for), options)
    source.patience = _A_PAUSE_SECONDS
    source.pump()
    while not source.ended and (waits or source.transcript.is_empty):
        source.pump()
    source.patience = 0
    # A script or an editor often gives its commands an empty pipe.
    if options.source != "-" and not source.received:
        return None
    return source


def attached(options: Namespace) -> Source:
    """A harness's server, at the address that is the source."""
    attach = next(harness.attach for harness in HARNESSES if harness.attach)
    return attach(options.source, options.session, output.tell)


def located(options: Namespace) -> tuple[Path, str | None]:
    if is_url(options):
        raise Error("a server can only be shown as it runs: use `toolrows show URL`")
    if options.source and os.path.lexists(options.source):
        return Path(options.source), options.session
    found = find(options)
    return found.path, found.session


def is_many(options: Namespace) -> bool:
    """Whether a folder, a store, `--all` or `--since` asks for many sessions, and no one of them is chosen."""
    if not (options.source or options.session):
        return options.all or options.since is not None
    if not options.session and os.path.exists(options.source) and _holds_many(Path(options.source)):
        return True
    if options.since is not None:
        raise UsageError("--since chooses among many sessions; give it a folder or a store, or no source")
    return False


def _holds_many(path: Path) -> bool:
    return path.is_dir() or open_store(path) is not None


def is_one(options: Namespace) -> bool:
    """Whether one session is named."""
    return bool(options.source or options.session) and not is_many(options)


def opened(options: Namespace, path: Path, session: str | None) -> Source:
    return with_options(open_source(path, session), options)


def with_options(source: AnySource, options: Namespace) -> AnySource:
    """Applies `--title`, `--workspace` and `--git`, for the commands that have them."""
    source.transcript.given_reviewer = options.reviewer
    source.transcript.given_title = values.encodable(options.title or "")
    if workspace := options.workspace:
        if not paths.is_absolute(workspace):
            workspace = os.path.abspath(workspace)
        source.transcript.workspace = values.encodable(workspace)
    return source


def source_of(options: Namespace) -> Source:
    return piped(options) or opened(options, *located(options))


def load(options: Namespace) -> Session:
    return api.read_all(source_of(options), options.redact)
