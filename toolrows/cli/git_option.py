"""`--git`, which several commands have."""

import os
from argparse import Namespace

from toolrows.errors import UsageError
from toolrows.model.session import Session

_NARROWING = ("turn", "call", "failed", "tool", "kind", "grep")


def prepare(options: Namespace, *, is_live: bool = False) -> None:
    """Sets `options.reviewer`, and refuses at once what git cannot answer."""
    if options.git is None:
        return
    from toolrows.repository.reviewer import reviewer

    # RANGE may be left out, so in `--git run.jsonl` the parser has taken the source for it.
    if options.source is None and (options.git == "-" or _is_transcript(options.git)):
        options.source = options.git
        options.git = ""
    if any(getattr(options, name, None) for name in _NARROWING):
        raise UsageError("git knows no turns or calls, so --git cannot be narrowed to them")
    if options.all:
        raise UsageError("--git is about this repository, and --all about every project")
    options.reviewer = reviewer(options.git, is_live=is_live)


def _is_transcript(word: str) -> bool:
    """A branch may share its name with a folder, but hardly with a file that has an ending."""
    return os.path.isfile(word) and "." in os.path.basename(word)


def suggest(session: Session, options: Namespace) -> None:
    """Adds a footnote to a net change that git could make exact."""
    if options.git is not None or session.filtered or not session.changes.inexact:
        return
    from toolrows.finding.projects import Project

    project = Project()
    if (project.root / ".git").exists() and project.holds(session.workspace):
        session.changes.notes.append("With --git, every file is exact.")
