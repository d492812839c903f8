"""What every writer says about a net change."""

from itertools import groupby

from toolrows.model.net import NetChange, NetFile, NetHunk, Origin
from toolrows.text import words

MASKED = "secrets in its lines are masked"
_PROMPT_CHARS = 200
_REMARKS = {"added": "new file", "deleted": "deleted", "written": "written whole"}


def remark(change: NetFile) -> str:
    """What happened to the file, if it was more than an edit."""
    if change.source:
        return f"renamed from {change.source}"
    return _REMARKS.get(change.change, "")


def inexact(change: NetFile) -> str:
    if change.why is None:
        return ""
    shown = ""
    if change.hunks:
        if change.counts:
            shown = " This is what is known."
        else:
            shown = " This is its text as last known."
    return f"Not exact: {change.why}.{shown}"


def without_lines(change: NetFile) -> str:
    """What to say of an exact change that has no hunks."""
    if change.source:
        return "No line changes."
    return "Empty file."


def inexact_count(changes: NetChange) -> str:
    if not changes.inexact:
        return ""
    return f"{len(changes.inexact):,} not exact"


def total(changes: NetChange) -> str:
    if changes:
        return f"{words.count(len(changes), 'file')} changed"
    return "No files changed"


def other_files(changes: NetChange) -> str:
    if not changes.ran_commands:
        return ""
    if changes:
        return "Commands may have changed other files."
    return "Commands may have changed some."


def later_version(hunk: NetHunk) -> str:
    return f"From here on, a later version of the file ({hunk.note})."


def by_prompt(origins: list[Origin]) -> list[list[Origin]]:
    return [list(group) for _, group in groupby(origins, key=lambda origin: origin.row.turn)]


def asked(origin: Origin) -> str:
    turn = f"Turn {origin.row.turn}"
    if origin.prompt:
        return f"{turn}: {words.one_line(origin.prompt.text, _PROMPT_CHARS)}"
    return turn
