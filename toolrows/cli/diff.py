"""`diff`: the net change."""

import os
import sys
from argparse import Namespace

from toolrows.cli import git_option, output, sources
from toolrows.errors import Error
from toolrows.files.net import captions
from toolrows.model.net import NetChange
from toolrows.model.session import Session
from toolrows.rows.filters import Filter, call_span
from toolrows.text import escapes, words


def diff(options: Namespace) -> None:
    git_option.prepare(options)
    session = None
    if options.git and not sources.is_one(options):
        from toolrows.cli.repository import branch_changes

        changes = branch_changes(options)
    else:
        session = _narrowed(sources.load(options), options)
        git_option.suggest(session, options)
        changes = session.changes
    workspace = session.workspace if session else os.getcwd()
    if options.file:
        wanted = Filter(files=tuple(options.file))
        changes = changes.only(
            [file for file in changes if wanted.takes_any([file.path, file.source or ""], workspace)]
        )
    if options.json:
        from toolrows.writers import records

        output.stream(records.lines(change.to_dict() for change in changes))
    elif options.patch:
        _write_patch(changes, knows_workspace=workspace is not None)
    else:
        _draw(changes, options)
    if session:
        output.remarks(session, absences=True)


def _narrowed(whole: Session, options: Namespace) -> Session:
    session = Filter(turns=tuple(options.turn), calls=call_span(options.call or ""), keeps_lines=True).session(whole)
    if whole.turns and not session.turns:
        output.tell("nothing matches the filters")
    return session


def _draw(changes: NetChange, options: Namespace) -> None:
    from toolrows.cli.terminal import Terminal
    from toolrows.writers.terminal import changes as drawing

    terminal = Terminal(options)
    width = terminal.size.columns
    if options.stat:
        terminal.page(drawing.stat(changes, width))
    else:
        terminal.page(drawing.diff(changes, terminal.painter(tinted=True), width, budgeted=not terminal.interactive))


def _write_patch(changes: NetChange, *, knows_workspace: bool) -> None:
    reasons = [captions.why_no_patch(change, knows_workspace=knows_workspace) for change in changes]
    patches = [change.patch for change, reason in zip(changes, reasons, strict=True) if change.patch and not reason]
    text = "".join(patches)
    # A patch has to keep every byte of the file, and a terminal must not be handed its control characters.
    if sys.stdout.isatty():
        text = escapes.visible(text)
    output.stream([text.encode(errors="replace")])
    sys.stdout.flush()
    for change, reason in zip(changes, reasons, strict=True):
        if reason:
            output.tell(f"left out {change.path}: {reason}")
    if changes.ran_commands:
        output.tell(captions.other_files(changes))
    if masked := sum(change.why == captions.MASKED for change in changes):
        raise Error(f"the patch lacks {words.count(masked, 'file')} with masked secrets; --no-redact includes them")
    if left_out := sum(map(bool, reasons)):
        raise Error(f"the patch lacks {words.count(left_out, 'file')}")
