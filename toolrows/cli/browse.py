"""`browse`."""

import os
import sys
from argparse import Namespace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from toolrows.cli import find, sources
from toolrows.cli.terminal import Terminal
from toolrows.errors import Error, UsageError
from toolrows.model.session import Session
from toolrows.opening import open_source

if TYPE_CHECKING:
    from toolrows.browse.reading import Opener
    from toolrows.browse.settings import Scope


def browse(options: Namespace) -> None:
    if find_spec("textual") is None:
        raise Error("browsing needs one more package: pip install 'toolrows[browse]'")
    terminal = Terminal(options)
    if not (terminal.interactive and sys.stdin.isatty() and sys.stderr.isatty()):
        raise UsageError("browse needs a terminal, for its keys and its screen; `toolrows show` prints")
    # Textual reads this as it is imported. It draws only after a change, but then waits for its next frame.
    os.environ.setdefault("TEXTUAL_FPS", "500")
    from toolrows.browse import app
    from toolrows.browse.settings import Settings

    start = _start(options)
    browser = app.Browser(start, Settings(painter=terminal.painter(tinted=True), redact=options.redact, export=_export))
    if problem := app.run(browser):
        raise Error(problem)
    if browser.return_code:
        sys.exit(browser.return_code)


def _start(options: Namespace) -> "Opener | list[Scope]":
    """One session, or the lists to choose one from."""
    from toolrows.browse.settings import Scope

    if sources.is_url(options):
        return partial(sources.attached, options)
    if find.names_one_session(options):
        return partial(open_source, *sources.located(options))
    if options.source:
        return [Scope(Path(options.source).resolve().name, partial(sources.catalogue, options, options.source))]
    project = Scope("This project", partial(sources.catalogue, options))
    everything = Scope("All projects", partial(sources.catalogue, options, everywhere=True))
    return [everything, project] if options.all else [project, everything]


def _export(session: Session, target: Path) -> None:
    from toolrows.cli import documents, export, output

    if (kind := export.format_of(target)) is None:
        raise Error("end the name in .html, .md or .json")
    output.save(target, documents.render(session, kind, None, workers=1))  # a process with threads cannot fork
