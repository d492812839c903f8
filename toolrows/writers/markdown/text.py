"""Transcript text, made to stay text in Markdown."""

import re
from html import escape

from toolrows.model.changes import Counts
from toolrows.text import escapes

_PUNCTUATION = re.compile(r"[\\`*_\[\]<>|~&#!$@]")


def counts(changed: Counts | None) -> str:
    return " ".join(f"{sign}{n}" for sign, n in zip("+-", changed or (), strict=False) if n)


def html(text: str) -> str:
    """Within a line of HTML, where a blank line would hand the rest to the Markdown parser."""
    return escape(text).replace("\n", " ").replace("\r", " ")


def inline(text: str) -> str:
    line = _PUNCTUATION.sub(r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(?:(\d+)(?=[.)])|(?=[-+=]))", lambda start: (start[1] or "") + "\\", line)


def fence(text: str, language: str = "") -> str:
    text = escapes.line_ends(text)
    marks = "```"
    if marks in text:
        marks = max(re.findall("`{3,}", text), key=len) + "`"
    if not language.isalnum():
        language = ""
    return f"{marks}{language}\n{text}\n{marks}"


def code(text: str) -> str:
    """A code span, in which GitHub links no name, number or address."""
    line = escapes.visible(" ".join(text.split()))
    if not line:
        return ""
    marks = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    if "`" in line:
        return f"{marks} {line} {marks}"
    return f"{marks}{line}{marks}"


def html_code(text: str, *, in_table: bool = False) -> str:
    """The same within a line of HTML. In a table's cell Markdown is still read, so its marks become entities."""
    line = escapes.visible(" ".join(text.split()))
    if in_table:
        inside = re.sub(r"[^\w\s/,-]|_", lambda mark: f"&#{ord(mark[0])};", line)
    else:
        inside = html(line)
    return f"<code>{inside}</code>"
