"""`blame`, and `diff --git RANGE` over all of the project's sessions."""

import os
import posixpath
import re
import shlex
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from toolrows import api
from toolrows.cli import output, sources
from toolrows.errors import Error
from toolrows.finding import search
from toolrows.finding.catalogue import short_ids
from toolrows.model.net import NetChange
from toolrows.model.session import Session
from toolrows.opening import open_store
from toolrows.redaction import boundary
from toolrows.repository import comparison, differences, ranges
from toolrows.repository.blame import BlamedFile, BlamedLine
from toolrows.repository.git import Repository
from toolrows.repository.sessions import Sessions
from toolrows.rows import captions
from toolrows.text import words

_NAMES_TO_LOOK_FOR = 300  # nearly every session has one of more, so all are loaded
_LINES = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", re.DOTALL)


def blame(options: Namespace) -> None:
    path, wanted = _file_and_lines(options.file)
    repository = Repository()
    file = BlamedFile(repository, path)
    sessions = _sessions_naming(file.names, repository, options)
    lines = file.lines(sessions)
    if wanted:
        if wanted.start > len(lines):
            raise Error(f"{path} has {words.count(len(lines), 'line')}")
        lines = [line for line in lines if line.number in wanted]
    if options.json:
        from toolrows.writers import records

        output.stream(records.lines(line.to_dict() for line in lines))
    else:
        _draw(file.path, lines, options, explains=wanted is not None and len(wanted) == 1)
    if repository.is_shallow:
        output.tell("this is a shallow clone, so older lines are given to its first commit")


def _file_and_lines(given: str) -> tuple[str, range | None]:
    found = _LINES.fullmatch(given)
    if not found or os.path.lexists(given):
        return given, None
    wanted = range(int(found[2]), int(found[3] or found[2]) + 1)
    if not wanted or wanted.start < 1:
        raise Error(f"{given} names no lines; they count from 1, as in {found[1]}:12-40")
    return found[1], wanted


def _draw(path: str, lines: list[BlamedLine], options: Namespace, *, explains: bool) -> None:
    from toolrows.cli.terminal import Terminal
    from toolrows.writers.terminal import blame as drawing

    terminal = Terminal(options)
    width = terminal.size.columns
    author = lines[0].author if explains else None
    if author:
        command = _command_to_open(author.session, author.origin.row.number, options)
        terminal.page(drawing.explained(path, lines[0], terminal.writer(author.session.workspace), command, width))
    else:
        terminal.page(drawing.listing(path, lines, terminal.painter(tinted=False), width))


def _command_to_open(session: Session, number: int, options: Namespace) -> str:
    if not options.source and session.id:
        where = [session.id]
    elif session.path and open_store(Path(session.path)):
        where = [session.path, "--session", session.id]
    else:
        where = [session.path or "-"]
    return shlex.join(["toolrows", "show", *where, "--call", str(number)])


def branch_changes(options: Namespace) -> NetChange:
    repository = Repository()
    compared = ranges.named(repository, options.git)
    found = differences.over(repository, compared)
    paths = {path for one in found for path in (one.old_path, one.path)}
    sessions = _sessions_naming(paths, repository, options)
    changes = comparison.net_change(repository, compared, found, sessions)
    authors = sorted((sessions.authors[key] for file in changes for key in file.origins), key=lambda one: one.seconds)
    for name, session in {author.origin.session: author.session for author in authors}.items():
        changes.notes.append(f"{name}  {session.harness_label} · {captions.title(session.title)}")
    return changes


def _sessions_naming(paths: Iterable[str], repository: Repository, options: Namespace) -> Sessions:
    """There is no index. A session is loaded only if its bytes hold the name of one of the files."""
    if sources.is_one(options):
        loaded = [sources.load(options)]
    else:
        searched = sources.catalogue(options, options.source, titled=False)
        names = sorted({posixpath.basename(path) for path in paths})
        loaded = []
        if len(names) > _NAMES_TO_LOOK_FOR:
            names = [""]
        for found, is_possible in search.candidates(searched.sessions(), *names) if names else ():
            try:
                if is_possible:
                    loaded.append(api.read_all(sources.opened(options, found.path, found.session), options.redact))
            except Error as error:
                output.tell(str(error))
    # A session that gave no secret away has nothing to add to the rules.
    concealers = [session.concealer for session in loaded if session.concealer and session.masked]
    if options.redact and not concealers:
        concealers = [boundary.concealer(options.redact)]
    return Sessions(loaded, repository, concealers, short_ids([session.id for session in loaded]))
