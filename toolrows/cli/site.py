"""`export FOLDER -o SITE`: a file for each session and an index, made on all cores."""

import re
import sys
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import track

from toolrows import api
from toolrows.cli import documents, output, sources
from toolrows.errors import Error
from toolrows.finding.catalogue import Found
from toolrows.opening import open_source
from toolrows.review import overview
from toolrows.rows import captions
from toolrows.text import words
from toolrows.writers import parallel
from toolrows.writers.html import index

_INDEX = "index.html"


def export_site(options: Namespace, folder: Path, kind: str) -> Path:
    searched = sources.catalogue(options, options.source)
    searched.report = output.tell
    sessions = list(sources.sessions_in(searched))
    inputs = {found.path.resolve() for found in sessions}
    targets: dict[Path, Found] = {}
    for found in sessions:
        name = re.sub(r"[^\w-]", "-", f"{found.harness}-{found.id}"[:100], flags=re.ASCII)
        target = folder / f"{name}.{kind}"
        taken = target in targets or target.resolve() in inputs
        targets[folder / f"{name}-{len(targets)}.{kind}" if taken else target] = found
    entries = []
    pool = ProcessPoolExecutor(parallel.cores(), initializer=parallel.ignore_interrupts)
    try:
        results = pool.map(partial(_export, options, kind), targets, targets.values())
        quiet = not sys.stderr.isatty()
        for entry, remarks in track(
            results, "Exporting", len(targets), console=Console(stderr=True), transient=True, disable=quiet
        ):
            entries += [entry] if entry else []
            for remark in remarks:
                output.tell(remark)
    finally:
        pool.shutdown(cancel_futures=True)
    if not entries:
        raise Error(f"{options.source} holds no session that could be exported")
    output.save(folder / _INDEX, [index.render(Path(options.source).resolve().name, entries).encode()])
    output.tell(f"wrote {words.count(len(entries), 'session')} and {folder / _INDEX}")
    return folder / _INDEX


def _export(options: Namespace, kind: str, target: Path, found: Found) -> tuple[index.Entry | None, list[str]]:
    try:
        source = open_source(found.path, found.session)
        session = sources.chosen(options).session(api.read_all(source, options.redact))
        documents.refuse_inputs(target, source.transcript.inputs)
        output.save(target, documents.render(session, kind, options.editor, workers=1, home=_INDEX))
    except Error as error:
        return None, [str(error)]
    except Exception as error:  # one bad file must not stop the rest
        return None, [f"{found.path} could not be exported ({type(error).__name__})"]
    totals = overview.overview(session)
    facts = [*index.facts(found.modified, found.harness, found.workspace), words.count(len(totals.rows), "call")]
    facts += [f"{words.count(len(totals.files), 'file')} changed"] if totals.files else []
    facts += [f"{len(totals.failures)} failed"] if totals.failures else []
    return index.Entry(target.name, session.title, facts), [
        f"{found.path}: {text}" for text in captions.remarks(session)
    ]
