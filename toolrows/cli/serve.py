"""`serve`."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterable
from pathlib import Path

from toolrows.cli import output, sources
from toolrows.errors import Error
from toolrows.finding.catalogue import Found
from toolrows.opening import open_source, open_store
from toolrows.reading.sources import errors_named


def serve(options: Namespace) -> None:
    try:
        from toolrows.live import server
    except ModuleNotFoundError as missing:
        raise Error(f"serve needs {missing.name}; install toolrows with its extra, as toolrows[serve]") from None

    def announce(address: str) -> None:
        print(address, flush=True)
        if options.open:
            output.browse(address)

    sessions, single = _served(options)
    server.serve(server.Site(sessions, options.redact, single), options.port, announce)


def _served(options: Namespace) -> tuple[Callable[[], Iterable[Found]], bool]:
    """The sessions to serve, and whether that is a single one."""
    if not options.source and not options.session:
        return sources.catalogue(options, everywhere=options.all).sessions, False
    if not options.source or not os.path.exists(options.source):
        found = sources.find(options)
        return lambda: [found], True
    path, listed = Path(options.source), sources.catalogue(options, options.source)
    with errors_named(options.source):
        store = open_store(path)
        chosen = store.choose(options.session) if store and options.session else None
    if chosen is None and (store or path.is_dir()):
        return listed.sessions, False
    # A file that is still empty, or a sub-agent's, is not listed, but can be asked for by name.
    unlisted = Found(
        chosen or path.stem, "", store.path if store else path, None, "", path.stat().st_mtime, bool(store)
    )
    open_source(path, chosen).pump()  # to refuse now what cannot be read
    return lambda: list(listed.sessions(chosen or "")) or [unlisted], True
