"""Secrets in an edit that only the rest of its file gives away, such as a value far below `kind: Secret`."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from toolrows.diffs import edit_events, snapshots
from toolrows.model.changes import FileDiff, Replacement, Snapshot
from toolrows.redaction import patterns, scanner

_AROUND_CHARS = 8_000
_NUMBER = patterns.Pattern(r" *\d+[\t→]")
# Most edits are of code, and their files are not worth reading. These have a setting, a lone word or a jumble.
_MAY_HOLD_VALUE = (
    r"""(?m)^[-+ ][ \t]*(?:- )?"?[\w.-]+"?: +[^\s,;({]{6,}\r?$"""
    r"|^[-+][^\s,;(){}]{6,}$"
    r"""|(?:^[-+ ][ \t]*|[,;|"'\t]|[:=] ?)[\w+/]*(?:\d[A-Za-z]+\d|[a-z]\d+[A-Z]|[A-Z]\d+[a-z]|[A-Za-z]{4}\d{3})"""
)


@cache
def _gate() -> Any:
    return patterns.finder(_MAY_HOLD_VALUE)


def secrets(file: FileDiff, result: str, known_text: Callable[[str], str]) -> list[str]:
    """`result` may quote numbered lines around the edit. `known_text` is what earlier calls showed of a file."""
    diff = "\n".join([hunk.text for hunk in file.hunks])
    if file.change not in ("modified", "renamed") or not _gate().search(patterns.narrow(diff)):
        return []
    basis = edit_events.basis_of(file)
    if isinstance(basis.before, Snapshot):
        before = snapshots.text_of(basis.before)
    else:
        before = basis.before or known_text(file.source or file.path)
    lines = {line[1:].strip() for line in diff.split("\n")}
    lines.update(line[number.end() :].strip() for line in result.split("\n") if (number := _NUMBER.match(line)))
    found: list[str] = []
    for change in basis.replacements or map(Replacement.of_hunk, file.hunks):
        if (start := before.find(change.old)) >= 0:
            above, below = _around(before, start, start + len(change.old))
            for middle in (change.old, change.new):
                found += _shown(above + middle + below, lines, range(len(above), len(above) + len(middle)))
    if not found:
        return []
    # What the diff gives away by itself is masked only in its place, as a password may also be a word.
    evident = {diff[span.start : span.end] for span in scanner.find(diff)}
    return [value for value in dict.fromkeys(found) if value not in evident]


def _around(text: str, start: int, end: int) -> tuple[str, str]:
    """What is near an edit, and the file's first line, which may head a table."""
    above = text[max(start - _AROUND_CHARS, 0) : start]
    if start > _AROUND_CHARS:
        above = text[:_AROUND_CHARS].partition("\n")[0] + "\n" + above.partition("\n")[2]
    return above, text[end : end + _AROUND_CHARS]


def _shown(text: str, lines: set[str], edited: range) -> Iterator[str]:
    """The secrets that the edit touched, or whose lines it shows."""
    for span in scanner.find(text):
        line = text[: span.start].rpartition("\n")[2] + text[span.start :].partition("\n")[0]
        if (span.start < edited.stop and edited.start < span.end) or line.strip() in lines:
            yield text[span.start : span.end]
