"""`browse`."""

import os
import sys
from argparse import Namespace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from toolrows.cli import git_option, sources
from toolrows.cli.terminal import Terminal
from toolrows.errors import Error, UsageError
from toolrows.model.session import Session
from toolrows.opening import reader_for

if TYPE_CHECKING:
    from toolrows.browse.app import Browser
    from toolrows.browse.settings import Scope
    from toolrows.browse.snapshots import Opener

_NEEDS_TERMINAL = "browse needs a terminal, for its keys and its screen; `toolrows show` prints"


def browse(options: Namespace) -> int | None:
    if find_spec("textual") is None:
        raise Error("browsing needs one more package: pip install 'toolrows[browse]'")
    if not (Terminal(options).interactive and sys.stderr.isatty()):
        raise UsageError(_NEEDS_TERMINAL)
    piped = None if sys.stdin.isatty() else _take_keyboard()
    if options.source == "-" and piped is None:
        raise UsageError("nothing is piped in")
    # Textual reads this as it is imported. It draws only after a change, but then waits for its next frame.
    os.environ.setdefault("TEXTUAL_FPS", "500")
    from toolrows.browse import app

    browser = browser_for(options, piped)
    if problem := app.run(browser):
        raise Error(problem)
    return browser.return_code


def _take_keyboard() -> int:
    """Textual reads keys from standard input, so the terminal goes there. Returns where the pipe now is."""
    try:
        piped = os.dup(0)
        os.dup2(os.open(os.ttyname(1), os.O_RDWR), 0)
    except (OSError, AttributeError):  # Windows has no `ttyname`
        raise UsageError(_NEEDS_TERMINAL) from None
    return piped


def browser_for(options: Namespace, piped: int | None = None) -> "Browser":
    from toolrows.browse.app import Browser
    from toolrows.browse.settings import Settings

    git_option.prepare(options, is_live=True)
    settings = Settings(
        painter=Terminal(options).painter(tinted=True),
        redact=options.redact,
        open_source=partial(sources.opened, options),
        export=partial(_export, mark_failed=options.mark_failed),
        mark_failed=options.mark_failed,
    )
    return Browser(_start(options, piped), settings)


def _start(options: Namespace, piped: int | None) -> "Opener | list[Scope]":
    """One session, or the lists to choose one from."""
    from toolrows.browse.settings import Scope

    if piped is not None and options.source in (None, "-") and not (options.session or options.all):
        from toolrows.reading.pipes import PipeSource

        return lambda: sources.with_options(PipeSource(reader_for, descriptor=piped), options)
    if sources.is_url(options):
        return lambda: sources.with_options(sources.attached(options), options)
    if sources.is_one(options):
        return partial(sources.opened, options, *sources.located(options))
    if options.source:
        return [Scope(Path(options.source).resolve().name, partial(sources.catalogue, options, options.source))]
    project = Scope("This project", partial(sources.catalogue, options))
    everything = Scope("All projects", partial(sources.catalogue, options, everywhere=True))
    if options.all:
        return [everything, project]
    return [project, everything]


def _export(session: Session, target: Path, *, mark_failed: bool) -> None:
    from toolrows.cli import documents, export, output

    if (kind := export.format_of(target)) is None:
        raise Error("end the name in .html, .md or .json")
    output.save(target, documents.render(documents.prepared(session, kind), kind, None, mark_failed=mark_failed))
