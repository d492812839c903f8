"""`export` and `gallery`."""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from toolrows import api
from toolrows.cli import documents, git_option, output, sources
from toolrows.errors import UsageError
from toolrows.model.session import Session
from toolrows.reading.sources import Source
from toolrows.rows import captions
from toolrows.writers.parallel import workers_for_page

_FORMATS = {"html": "html", "htm": "html", "md": "md", "markdown": "md", "json": "json"}


def export(options: Namespace) -> None:
    target = Path(options.output)
    ending = format_of(target)
    kind = _FORMATS.get(options.format) or ending
    if options.git is not None and kind == "json":
        raise UsageError("the JSON export is the transcript's own; `toolrows diff --git --json` has git's changes")
    if options.git is not None and options.file:
        raise UsageError("git knows no turns or calls; `toolrows diff --git --file` narrows its changes to a file")
    git_option.prepare(options)
    if not ending and options.output != "-" and sources.is_many(options):
        from toolrows.cli.site import export_site

        target = export_site(options, target, kind or "html")
    elif options.all or options.since is not None:
        raise UsageError("many sessions make a site, so give -o the name of a folder")
    else:
        _export_one(options, target, kind or ("html" if options.output == "-" else None))
    if options.open and options.output != "-":
        output.browse(target.resolve().as_uri())


def format_of(target: Path) -> str | None:
    return _FORMATS.get(target.suffix[1:].lower())


def _export_one(options: Namespace, target: Path, kind: str | None) -> None:
    if kind is None:
        raise UsageError(f"cannot tell the format of {target}; end it in .html, .md or .json, or give --format")
    source = sources.source_of(options)
    if kind != "html":
        session = sources.chosen(options).exported(api.read_all(source, options.redact))
        written = documents.prepared(session, kind)
        pieces = documents.render(written, kind, options.editor, mark_failed=options.mark_failed)
        _write(options, target, source, pieces)
    else:
        session = _export_page(options, target, source)
    for remark in captions.remarks(session):  # it may be shared, so what was masked matters too
        output.tell(remark)


def _export_page(options: Namespace, target: Path, source: Source) -> Session:
    from toolrows.writers.html import page

    wanted = sources.chosen(options)
    with workers_for_page(source.size, output.tell, page.warm_up) as workers:
        session = documents.prepared(wanted.exported(api.read_all(source, options.redact)), "html")
        link = page.editor_link(options.editor, session) if options.editor else None
        _write(options, target, source, page.pieces(session, link, workers=workers, mark_failed=options.mark_failed))
    return session


def _write(options: Namespace, target: Path, source: Source, pieces: Iterable[bytes]) -> None:
    if options.output == "-":
        output.stream(pieces)
    else:
        documents.refuse_inputs(target, source.transcript.inputs)
        output.save(target, pieces)


def gallery(options: Namespace) -> None:
    from toolrows.gallery.site import pages

    for name, html in pages():
        output.save(Path(options.output) / name, [html.encode()])
    output.tell(f"wrote {Path(options.output) / 'index.html'}")
