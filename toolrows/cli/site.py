"""`export FOLDER -o SITE`: a file for each session and an index, made on all cores."""

import re
from argparse import Namespace
from functools import partial
from pathlib import Path

from toolrows import api
from toolrows.cli import batch, documents, output, sources
from toolrows.errors import Error
from toolrows.finding.catalogue import Found
from toolrows.finding.projects import Project
from toolrows.redaction import sharing
from toolrows.rows import captions
from toolrows.text import words
from toolrows.verdict.summary import summarise
from toolrows.writers.html import site

_INDEX = "index.html"


def export_site(options: Namespace, folder: Path, kind: str) -> Path:
    sessions, searched = batch.sessions(options)
    targets = _targets(sessions, folder, kind)
    entries = []
    results = batch.each(
        partial(_export, options, kind), sessions, targets, batch.names(sessions, options), doing="exporting"
    )
    unread = searched.dead_runs if options.source else []
    for found, result in zip(sessions, results, strict=True):
        if result is None:
            unread.append(found.path)
            continue
        entry, remarks = result
        entries.append(entry)
        for remark in remarks:
            output.tell(remark)
    if not entries:
        raise Error("no session could be exported")
    workspaces = [found.workspace for found in sessions]
    title = sharing.label(_title(options), options.redact, *workspaces)
    names = [sharing.label(_name(path, options), options.redact, *workspaces) for path in unread]
    output.save(folder / _INDEX, [site.index(title, entries, names).encode()])
    output.tell(f"wrote {words.count(len(entries), 'session')} and {folder / _INDEX}")
    return folder / _INDEX


def _title(options: Namespace) -> str:
    if options.source:
        return Path(options.source).resolve().name
    return "All projects" if options.all else Project().root.name


def _name(path: Path, options: Namespace) -> str:
    return path.relative_to(options.source).as_posix() if options.source else path.name


def _targets(sessions: list[Found], folder: Path, kind: str) -> list[Path]:
    inputs = {found.path.resolve() for found in sessions}
    targets: dict[Path, Found] = {}
    for found in sessions:
        name = re.sub(r"[^\w-]", "-", f"{found.harness}-{found.id}"[:100], flags=re.ASCII)
        target = folder / f"{name}.{kind}"
        if target in targets or target.resolve() in inputs:
            target = folder / f"{name}-{len(targets)}.{kind}"
        targets[target] = found
    return list(targets)


def _export(options: Namespace, kind: str, found: Found, target: Path, name: str) -> tuple[site.Entry, list[str]]:
    source = sources.opened(options, found.path, found.session)
    plain = sources.chosen(options).exported(api.read_all(source, options.redact))
    session = sharing.shared(plain)
    documents.refuse_inputs(target, source.transcript.inputs)
    summary = summarise(session)
    written = plain if kind == "json" else session
    pieces = documents.render(
        written, kind, options.editor, home=_INDEX, summary=summary, mark_failed=options.mark_failed
    )
    output.save(target, pieces)
    line = batch.line_of(summary, found, name, options)
    entry = site.Entry(
        href=target.name,
        summary=line,
        about=[session.harness_label, captions.project(session.workspace), line.name],
        started=session.started or found.modified * 1000,
    )
    return entry, [f"{found.path}: {text}" for text in captions.remarks(session)]
