"""Minimal line diffs, and the counts of any diff."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from toolrows import limits
from toolrows.model.changes import Change, Counts, FileDiff, Hunk

NO_NEWLINE = "\\ No newline at end of file"
_CONTEXT = 2


def lines_of(text: str) -> list[str]:
    """A final newline ends the last line and adds none. Only LF splits: U+2028 is content."""
    return text.removesuffix("\n").split("\n") if text else []


def count(hunks: Iterable[Hunk]) -> Counts:
    added = removed = 0
    for hunk in hunks:
        added += hunk.text.count("\n+") + hunk.text.startswith("+")
        removed += hunk.text.count("\n-") + hunk.text.startswith("-")
    return Counts(added, removed)


def counted(path: str, change: Change, hunks: Iterable[Hunk], source: str | None = None) -> FileDiff:
    kept = tuple(hunks)
    return FileDiff(path, change, kept, *count(kept), source)


def whole(path: str, change: Change, content: str) -> FileDiff:
    """A file that was added, deleted, or written over unknown content."""
    sign = {"added": "+", "deleted": "-"}.get(change, " ")
    text = sign + content.removesuffix("\n").replace("\n", "\n" + sign)
    hunks = (Hunk(text, 1 if sign == "-" else None, None if sign == "-" else 1),) if content else ()
    return FileDiff(path, change, hunks) if change == "written" else counted(path, change, hunks)


def as_added(written: FileDiff) -> FileDiff:
    """A whole file that was written, now known to be new."""
    hunks = [Hunk("+" + hunk.text[1:].replace("\n ", "\n+"), None, 1) for hunk in written.hunks]
    return counted(written.path, "added", hunks)


class Comparer:
    """Diffs that share one budget. Once that is spent, a change shows as a block and `exact` is false."""

    def __init__(self, cells: int) -> None:
        self.cells = cells
        self.exact = True

    def signed(self, old: Sequence[str], new: Sequence[str]) -> list[str]:
        """Every line with its sign. Within a change, removed lines come first."""
        head, tail, shorter = 0, 0, min(len(old), len(new))
        while head < shorter and old[head] == new[head]:
            head += 1
        while tail < shorter - head and old[-1 - tail] == new[-1 - tail]:
            tail += 1
        before, after = old[head : len(old) - tail], new[head : len(new) - tail]
        lines = [" " + line for line in old[:head]]
        i = j = 0
        for a, b, size in [*self._shared(before, after), (len(before), len(after), 0)]:
            lines += ["-" + line for line in before[i:a]]
            lines += ["+" + line for line in after[j:b]]
            lines += [" " + line for line in before[a : a + size]]
            i, j = a + size, b + size
        return lines + [" " + line for line in old[len(old) - tail :]]

    def _shared(self, old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
        cells = len(old) * len(new)
        if cells > self.cells:
            self.exact = False
            return []
        self.cells -= cells
        return shared_runs(old, new)

    def file(self, path: str, change: Change, hunks: Iterable[Hunk], source: str | None = None) -> FileDiff:
        kept = tuple(hunks)
        return (
            counted(path, change, kept, source)
            if self.exact
            else FileDiff(path, change, kept, source=source, exact=False)
        )


def shared_runs(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
    """A longest common subsequence, as (start in old, start in new, length)."""
    if set(old).isdisjoint(new):
        return []
    # Given text, rapidfuzz would compare hashes.
    ids: dict[str, int] = {}
    a, b = [ids.setdefault(item, len(ids)) for item in old], [ids.setdefault(item, len(ids)) for item in new]
    return [(run.a, run.b, run.size) for run in _lcs().editops(a, b).as_matching_blocks() if run.size]


@cache
def _lcs() -> Any:
    from rapidfuzz.distance import LCSseq  # slow to import, and stored patches never need it

    return LCSseq


def replacements(path: str, pairs: Iterable[tuple[str, str]], each_match: bool = False) -> FileDiff:
    """An edit known only by its old and new texts, so without line numbers."""
    comparer = Comparer(limits.ARGUMENT_DIFF_CELLS)
    hunks: list[Hunk] = []
    for old, new in pairs:
        before, after = lines_of(old), lines_of(new)
        if before == after and old != new:  # only the final newline differs
            before, after = old.split("\n"), new.split("\n")
        hunks += _hunks(comparer.signed(before, after), numbered=False)
    if each_match:
        return FileDiff(path, "modified", tuple(hunks), each_match=True, exact=comparer.exact)
    return comparer.file(path, "modified", hunks)


def versions(path: str, old: str, new: str) -> FileDiff:
    """An edit known by the whole file before and after. As in git, a missing final newline changes its line."""
    before, after = lines_of(old), lines_of(new)
    for lines, text in ((before, old), (after, new)):
        if lines and not text.endswith("\n"):
            lines[-1] += "\n" + NO_NEWLINE
    comparer = Comparer(limits.FILE_DIFF_CELLS)
    return comparer.file(path, "modified", _hunks(comparer.signed(before, after), numbered=True))


def _hunks(lines: list[str], numbered: bool) -> list[Hunk]:
    spans: list[list[int]] = []
    for index, line in enumerate(lines):
        if line[0] != " ":
            if spans and index - spans[-1][1] <= 2 * _CONTEXT + 1:
                spans[-1][1] = index + 1
            else:
                spans.append([index, index + 1])
    hunks, old, new, position = [], 1, 1, 0
    for first, last in spans:
        start = max(first - _CONTEXT, 0)
        old += sum(line[0] != "+" for line in lines[position:start])
        new += sum(line[0] != "-" for line in lines[position:start])
        position = start
        text = "\n".join(lines[start : last + _CONTEXT])
        hunks.append(Hunk(text, old, new) if numbered else Hunk(text))
    return hunks
