"""Finds the sessions that changed a file."""

import re

from toolrows.model.session import Session
from toolrows.rows.filters import Filter


def clue(wanted: Filter) -> str:
    """Text that any transcript which changed the file must hold."""
    if len(wanted.files) != 1:
        return ""
    name = re.split(r"[\\/]", wanted.files[0].rstrip("/\\"))[-1]
    return max(re.split(r"[*?]|\[.*\]", name), key=len)


def changes(session: Session, wanted: Filter) -> bool:
    """An edit that was applied counts, even if it was undone later."""
    edited = (file for row in session.rows if row.outcome == "ok" for file in row.files)
    return wanted.takes_any((path for file in edited for path in (file.path, file.source) if path), session.workspace)
