"""Copilot CLI's diffs. They look like git's, but count the nothing after a file's final newline as one more line."""

import re

from toolrows.diffs import compare, patches
from toolrows.model.changes import FileDiff, Hunk
from toolrows.text import paths
from toolrows.text.patterns import lazy

_SIDES = lazy(r"^--- (?:a/)?(.*)\n\+\+\+ (?:b/)?(.*)$", re.MULTILINE)
_NO_FILE = "/dev/null"
_CONTEXT_LINES = 3


def files_in(diff: str) -> list[FileDiff]:
    files = []
    for section in ("\n" + diff).split("\ndiff --git ")[1:]:
        if sides := _SIDES.search(section):
            hunks = patches.hunks(section.rstrip("\n")) if "\n@@ " in section else []
            files.append(_file(_absolute(sides[1]), _absolute(sides[2]), hunks))
    return files


def _absolute(path: str) -> str:
    """The prefix `a/` has taken the place of the path's own first slash."""
    return path if paths.is_absolute(path) else "/" + path


def _file(old_path: str, new_path: str, hunks: list[Hunk]) -> FileDiff:
    if old_path == _NO_FILE:
        return compare.with_basis(compare.whole(new_path, "added", _side(hunks, "+")), creates=True)
    if new_path == _NO_FILE:
        return compare.whole(old_path, "deleted", _side(hunks, "-"))
    if hunks:
        hunks = _without_overlaps(hunks)
        hunks[-1:] = _with_true_end(hunks[-1])
    if old_path != new_path:
        return compare.counted(new_path, "renamed", hunks, source=old_path)
    return compare.counted(new_path, "modified", hunks)


def _side(hunks: list[Hunk], sign: str) -> str:
    """The old or the new text. Joining its lines gives a final newline just where the file has one."""
    lines = [line for hunk in hunks for line in hunk.text.split("\n")]
    return "\n".join(line[1:] for line in lines if line.startswith((" ", sign)))


def _without_overlaps(hunks: list[Hunk]) -> list[Hunk]:
    """Each hunk has its full context, even where that runs into the next one. Such hunks are joined."""
    groups: list[tuple[Hunk, list[str]]] = []  # the first hunk of each, and all of its lines
    next_line = 0  # of the old file
    for hunk in hunks:
        lines = hunk.text.split("\n")
        start = hunk.old_start or 0
        overlap = next_line - start
        next_line = start + sum(not line.startswith("+") for line in lines)
        if not groups or not start or overlap <= 0:
            groups.append((hunk, lines))
            continue
        joined = groups[-1][1]
        while overlap and joined and joined[-1].startswith(" "):
            joined.pop()
            overlap -= 1
        while overlap and lines and lines[0].startswith(" "):
            del lines[0]
            overlap -= 1
        joined += lines
    return [Hunk("\n".join(lines), first.old_start, first.new_start) for first, lines in groups]


def _with_true_end(last: Hunk) -> list[Hunk]:
    lines = last.text.split("\n")
    has_full_context = all(line.startswith(" ") for line in lines[-_CONTEXT_LINES:])
    if has_full_context or lines[-1] == " ":  # the last line of context may be no line, or one without a newline
        return [Hunk("\n".join(lines[:-1]), last.old_start, last.new_start)]
    # The context ran out, so this is the end of the file, and a side of it has no final newline.
    ending = compare.versions("", _side([last], "-"), _side([last], "+"))
    old_shift = (last.old_start or 1) - 1
    new_shift = (last.new_start or 1) - 1
    return [
        Hunk(hunk.text, (hunk.old_start or 1) + old_shift, (hunk.new_start or 1) + new_shift) for hunk in ending.hunks
    ]
