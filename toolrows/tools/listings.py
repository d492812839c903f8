"""Gets a file's own text back from the listing that a read tool printed."""

import re

from toolrows.model.actions import FileText

_NUMBER = re.compile(r"\n {0,8}(\d{1,9})(?:→|\t|: ?|\| ?)")


def source(listing: str, read: FileText) -> tuple[str, int | None, str]:
    """The text, the number of its first line if that is sure, and the tool's closing remark."""
    text = listing
    remark = ""
    if read.has_remark:
        text, _, bracketed = listing.rpartition("\n\n")
        remark = bracketed[1:-1]
    if not read.numbered:
        return text, read.first_line, remark
    text, first_line = numbered_lines(text) or (text, None)
    return text, first_line, remark


def numbered_lines(listing: str) -> tuple[str, int] | None:
    """The lines without their numbers, and the first number. None unless every line has one."""
    first = _NUMBER.match("\n" + listing[:24])
    if not first:
        return None
    bare, count = _NUMBER.subn("\n", "\n" + listing.rstrip("\n"))
    if count != bare.count("\n"):
        return None
    return (bare[1:], int(first[1]))
