"""Gets a file's own text back from the listing that a read tool printed."""

import re

from toolrows.model.actions import FileText

_NUMBER = re.compile(r"\n {0,8}(\d{1,9})(?:→|\t|: ?|\| ?)")


def source(listing: str, read: FileText, remarks: list[re.Pattern[str]]) -> tuple[str, int | None, str]:
    """The text, the number of its first line if that is sure, and the tool's closing remark."""
    text, remark = listing, ""
    if (
        (start := text.rfind("\n\n")) >= 0
        and "\n" not in text[start + 2 :]
        and any(one.match(text, start + 2) for one in remarks)
    ):
        text, remark = text[:start], text[start + 3 : -1]
    first = _NUMBER.match("\n" + text[:24])
    if not read.numbered:
        return text, read.first_line, remark
    if not first:
        return text, None, remark
    bare, count = _NUMBER.subn("\n", "\n" + text.rstrip("\n"))
    if count != bare.count("\n"):  # the numbers stop part-way, so they are left in
        return text, None, remark
    return bare[1:], int(first[1]), remark
