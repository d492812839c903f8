"""`browse`."""

import os
import sys
from argparse import Namespace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from toolrows.cli import sources
from toolrows.cli.terminal import Terminal
from toolrows.errors import Error, UsageError
from toolrows.model.session import Session
from toolrows.opening import open_source


def browse(options: Namespace) -> None:
    if find_spec("textual") is None:
        raise Error("browsing needs one more package: pip install 'toolrows[browse]'")
    terminal = Terminal(options)
    if not (terminal.interactive and sys.stdin.isatty() and sys.stderr.isatty()):
        raise UsageError("browse needs a terminal, for its keys and its screen; `toolrows show` prints")
    folder = options.source if options.source and os.path.isdir(options.source) and not options.session else None
    opener = None
    if not folder and (options.source or options.session):
        opener = partial(open_source, *sources.located(options))

    # Textual reads this as it is imported. It draws only after a change, but then waits for its next frame.
    os.environ.setdefault("TEXTUAL_FPS", "500")
    from toolrows.browse import app
    from toolrows.browse.settings import Settings

    settings = Settings(
        painter=terminal.painter(tinted=True),
        redact=options.redact,
        catalogue=partial(sources.catalogue, options, folder),
        export=_export,
    )
    browser = app.Browser(settings, opener, everywhere=options.all or bool(folder))
    if problem := app.run(browser):
        raise Error(problem)
    if browser.return_code:
        sys.exit(browser.return_code)


def _export(session: Session, target: Path) -> None:
    from toolrows.cli import documents, export, output

    if (kind := export.format_of(target)) is None:
        raise Error("end the name in .html, .md or .json")
    output.save(target, documents.render(session, kind, None, workers=1))  # a process with threads cannot fork
