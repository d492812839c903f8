"""Finds the sessions that changed a file."""

import re
from collections.abc import Iterable

from toolrows.model.changes import FileDiff
from toolrows.model.net import NetFile
from toolrows.model.session import Session
from toolrows.rows.filters import Filter


def clue(wanted: Filter) -> str:
    """Text that any transcript which changed the file must hold."""
    if len(wanted.files) != 1:
        return ""
    name = re.split(r"[\\/]", wanted.files[0].rstrip("/\\"))[-1]
    return max(re.split(r"[*?]|\[.*\]", name), key=len)


def changes(session: Session, wanted: Filter) -> bool:
    """An edit that was applied counts even if it was undone later, and so does a change that a command made."""
    edited = [file for row in session.rows if row.outcome == "ok" for file in row.files]
    return _names(edited, wanted, session) or _names(session.changes, wanted, session)


def _names(files: Iterable[FileDiff | NetFile], wanted: Filter, session: Session) -> bool:
    return wanted.takes_any((path for file in files for path in (file.path, file.source) if path), session.workspace)
