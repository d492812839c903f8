"""The parts of a call that someone takes elsewhere: its command, its output, its place in a file."""

from typing import NamedTuple

from toolrows.diffs.drawn_lines import numbered
from toolrows.model.actions import Command, FileText, Script
from toolrows.model.changes import Hunk
from toolrows.model.session import Row
from toolrows.shell import parsing, reads
from toolrows.text import paths
from toolrows.tools import listings


class Place(NamedTuple):
    path: str
    line: int = 1


def command(row: Row) -> str | None:
    """What was run, as it was written."""
    content = row.action.content
    if isinstance(content, Script):
        return content.source
    if isinstance(content, Command) and content.line:
        return content.line
    return None


def output(row: Row) -> str | None:
    """The result without the harness's wrapper, and a file's text without its line numbers."""
    if row.output is None:
        return None
    content = row.action.content
    if isinstance(content, FileText) and row.outcome == "ok":
        return listings.source(row.result_text, content)[0]
    return row.result_text


def printed_files(row: Row, workspace: str | None) -> list[str]:
    """The files that a shell command reads out, as with `cat` or `sed -n`."""
    content = row.action.content
    if row.action.kind != "shell" or not isinstance(content, Command):
        return []
    folder = row.call.cwd
    if content.cwd:
        folder = paths.join(folder, content.cwd)
    return [paths.placed(path, folder, workspace) for path in reads.files_read(parsing.line_of(content))]


def place(row: Row, workspace: str | None) -> Place | None:
    """The first file that the call changed or read, at the first line that it is about."""
    if file := next((file for file in row.files if file.change != "deleted"), None):
        return Place(file.path, first_change(file.hunks[0]) if file.hunks else 1)
    if row.path and isinstance(content := row.action.content, FileText):
        return Place(row.path, content.first_line)
    named = [row.path] if row.path else printed_files(row, workspace)
    return Place(named[0]) if named else None


def first_change(hunk: Hunk) -> int:
    """The line of the new file at which a hunk's context ends."""
    context = next((count for count, line in enumerate(numbered(hunk)) if line.sign != " "), 0)
    if hunk.new_start is not None:
        return max(hunk.new_start + context, 1)
    return 1
