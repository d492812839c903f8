"""`serve`."""

import os
from argparse import Namespace
from functools import partial
from pathlib import Path

from toolrows.cli import git_option, output, sources
from toolrows.errors import Error, UsageError
from toolrows.finding.catalogue import Found, resolve
from toolrows.opening import open_source, open_store
from toolrows.reading.sources import Source, errors_named


def serve(options: Namespace) -> None:
    try:
        from toolrows.live import server
    except ModuleNotFoundError as missing:
        raise Error(f"serve needs {missing.name}; install toolrows with its extra, as toolrows[serve]") from None

    def announce(address: str) -> None:
        print(address, flush=True)
        if options.open:
            output.browse(address)

    git_option.prepare(options, is_live=True)
    opened = partial(sources.opened, options)
    one = _one_session(options)
    if one:
        site = server.Site(lambda: [one], opened, redact=options.redact, single=True, mark_failed=options.mark_failed)
    else:
        catalogue = sources.catalogue(options, options.source, everywhere=options.all)
        site = server.Site(
            catalogue.sessions,
            opened,
            redact=options.redact,
            single=False,
            mark_failed=options.mark_failed,
            unreadable=lambda: catalogue.unreadable,
        )
    server.serve(site, options.port, announce)


def _one_session(options: Namespace) -> Found | None:
    """None if a list of sessions is to be served."""
    if options.source == "-" or sources.is_url(options):
        raise UsageError("serve takes a file, folder or store; a pipe or a server can be followed with `toolrows show`")
    if not options.source and not options.session:
        return None
    if not options.source or not os.path.exists(options.source):
        return sources.find(options)
    path = Path(options.source)
    session = None
    with errors_named(options.source):
        store = open_store(path)
        if store and options.session:
            path, session = store.path, store.choose(options.session)
    if session is None and (store or path.is_dir()):
        if not options.session:
            return None
        return resolve(options.session, sources.catalogue(options, options.source))
    _check_start(open_source(path, session or options.session))
    for found in sources.catalogue(options, options.source, titled=False).sessions(session or ""):
        return found
    # A file that is still empty, or a sub-agent's, is not listed, but can be asked for by name.
    return Found(
        id=session or path.stem,
        harness="",
        path=path,
        workspace=None,
        title="",
        modified=path.stat().st_mtime,
        in_store=bool(store),
    )


def _check_start(source: Source) -> None:
    """Refuses now what cannot be read, without waiting for all of a long session."""
    if source.pump_slice():
        source.pump_slice()  # a short file is refused only at its end, which the second slice reaches
