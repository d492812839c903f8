"""`export` and `gallery`."""

import os
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from toolrows import api
from toolrows.cli import output, sources
from toolrows.errors import Error, UsageError
from toolrows.model.session import Session
from toolrows.readers.opencode.stores import open_store
from toolrows.writers.parallel import cores

_FORMATS = {"html": "html", "htm": "html", "md": "md", "markdown": "md", "json": "json"}


def export(options: Namespace) -> None:
    target = Path(options.output)
    ending = _FORMATS.get(target.suffix[1:].lower())
    kind = _FORMATS.get(options.format) or ending
    many = options.source and not options.session and os.path.exists(options.source)
    if (
        many
        and not ending
        and options.output != "-"
        and (os.path.isdir(options.source) or open_store(Path(options.source)))
    ):
        from toolrows.cli.site import export_site

        target = export_site(options, target, kind or "html")
    else:
        _export_one(options, target, kind or ("html" if options.output == "-" else None))
    if options.open and options.output != "-":
        output.browse(target.resolve().as_uri())


def _export_one(options: Namespace, target: Path, kind: str | None) -> None:
    if kind is None:
        raise UsageError(f"cannot tell the format of {target}; end it in .html, .md or .json, or give --format")
    source = sources.source_of(options)
    session = sources.chosen(options).session(api.read_all(source, options.redact))
    if options.output == "-":
        output.stream(render(session, kind, options.editor, cores()))
    else:
        refuse_inputs(target, source.log.inputs)
        output.save(target, render(session, kind, options.editor, cores()))
    output.remarks(session)


def refuse_inputs(target: Path, inputs: Iterable[Path | int]) -> None:
    """An input is a file, a folder with all that is in it, or a file descriptor."""
    for given in inputs:
        inside = isinstance(given, Path) and given.is_dir() and target.resolve().is_relative_to(given.resolve())
        if inside or (target.exists() and os.path.exists(given) and os.path.samestat(target.stat(), os.stat(given))):
            raise Error(f"{target} is an input, and is not written over")


def render(session: Session, kind: str, editor: str | None, workers: int) -> Iterable[bytes]:
    if kind == "json":
        from toolrows.writers.records import document

        return [document(session)]
    if kind == "md":
        from toolrows.writers.markdown import to_markdown

        return [to_markdown(session).encode()]
    from toolrows.writers.html import page

    return page.pieces(session, page.editor_link(editor, session) if editor else None, workers=workers)


def gallery(options: Namespace) -> None:
    from toolrows.gallery.site import pages

    for name, html in pages():
        output.save(Path(options.output) / name, [html.encode()])
    output.tell(f"wrote {Path(options.output) / 'index.html'}")
