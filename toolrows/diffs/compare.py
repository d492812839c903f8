"""Minimal line diffs, and the counts of any diff."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from itertools import compress
from operator import ne
from typing import Any

from msgspec.structs import astuple, replace

from toolrows import limits
from toolrows.model.changes import Basis, ChangeKind, Counts, FileDiff, Hunk, RecordedDiff, Replacement

NO_NEWLINE = "\\ No newline at end of file"
_CONTEXT = 2
_PLAIN_FIELDS = len(FileDiff.__struct_fields__)

ChangedBlock = tuple[
    int, int, int, int
]  # the start and end of some old lines, then those of the new lines in their place


def lines_of(text: str) -> list[str]:
    """A final newline ends the last line and adds none. Only LF splits: U+2028 is content."""
    if not text:
        return []
    return text.removesuffix("\n").split("\n")


def with_ends(text: str) -> list[str]:
    """Each line with its newline, if it has one."""
    lines = text.splitlines(keepends=True)
    if len(lines) == text.count("\n") + (text[-1:] not in "\n"):  # nothing but LF has split it
        return lines
    *ended, last = text.split("\n")
    lines = [line + "\n" for line in ended]
    if last:
        lines.append(last)
    return lines


def signed(sign: str, text: str) -> str:
    """Each line after the sign, as a hunk holds them."""
    return sign + text.removesuffix("\n").replace("\n", "\n" + sign)


def with_basis(file: FileDiff, **facts: Any) -> RecordedDiff:
    """`facts` are fields of `Basis`."""
    if isinstance(file, RecordedDiff):
        return replace(file, basis=replace(file.basis, **facts))
    return RecordedDiff(*astuple(file), basis=Basis(**facts))  # type: ignore[misc]


def without_basis(file: FileDiff) -> FileDiff:
    return FileDiff(*astuple(file)[:_PLAIN_FIELDS])


def count(hunks: Iterable[Hunk]) -> Counts:
    added = removed = 0
    for hunk in hunks:
        added += hunk.text.count("\n+") + hunk.text.startswith("+")
        removed += hunk.text.count("\n-") + hunk.text.startswith("-")
    return Counts(added, removed)


def counted(path: str, change: ChangeKind, hunks: Iterable[Hunk], source: str | None = None) -> FileDiff:
    kept = tuple(hunks)
    added, removed = count(kept)
    return FileDiff(path, change, hunks=kept, added=added, removed=removed, source=source)


def whole(path: str, change: ChangeKind, content: str) -> FileDiff:
    """A file that was added, deleted, or written over unknown content."""
    sign = {"added": "+", "deleted": "-"}.get(change, " ")
    text = signed(sign, content)
    if change == "deleted":
        hunk = Hunk(text, old_start=1)
    else:
        hunk = Hunk(text, new_start=1)
    hunks = (hunk,) if content else ()
    if change == "written":
        file = FileDiff(path, change, hunks)
    else:
        file = counted(path, change, hunks)
    if content and not content.endswith("\n"):
        file = replace(file, lacks_final_newline=True)
    if change == "deleted":
        return with_basis(file, before=content)
    return with_basis(file, after=content)


def as_added(written: FileDiff) -> FileDiff:
    """A whole file that was written, now known to be new."""
    hunks = [Hunk("+" + hunk.text[1:].replace("\n ", "\n+"), None, 1) for hunk in written.hunks]
    file = replace(counted(written.path, "added", hunks), lacks_final_newline=written.lacks_final_newline)
    if isinstance(written, RecordedDiff):
        return with_basis(file, after=written.basis.after, creates=True)
    return file


class Comparer:
    """Diffs that share one budget. Once that is spent, a change shows as a block and `exact` is false."""

    def __init__(self, cells: int) -> None:
        self.cells = cells
        self.exact = True

    def signed(self, old: Sequence[str], new: Sequence[str]) -> list[str]:
        """Every line with its sign. Within a change, removed lines come first."""
        head, tail = _equal_ends(old, new)
        before, after = old[head : len(old) - tail], new[head : len(new) - tail]
        lines = [" " + line for line in old[:head]]
        i = j = 0
        for a, b, size in [*self._shared(before, after), (len(before), len(after), 0)]:
            lines += ["-" + line for line in before[i:a]]
            lines += ["+" + line for line in after[j:b]]
            lines += [" " + line for line in before[a : a + size]]
            i = a + size
            j = b + size
        return lines + [" " + line for line in old[len(old) - tail :]]

    def _shared(self, old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
        cells = len(old) * len(new)
        if cells > self.cells:
            self.exact = False
            return []
        self.cells -= cells
        return shared_runs(old, new)

    def file(self, path: str, change: ChangeKind, hunks: Iterable[Hunk], source: str | None = None) -> FileDiff:
        kept = tuple(hunks)
        if self.exact:
            return counted(path, change, kept, source)
        return FileDiff(path, change, kept, source=source, exact=False)


def changed_blocks(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[ChangedBlock]:
    """The fewest changed lines, or one block if they are too many to compare."""
    blocks = fewest_blocks(old, new)
    if blocks is None:
        return [(0, len(old), 0, len(new))]
    return blocks


def fewest_blocks(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[ChangedBlock] | None:
    head, tail = _equal_ends(old, new)
    old_end, new_end = len(old) - tail, len(new) - tail
    # As in git, lines that only one side has stay out of the comparison, which often leaves nothing to compare.
    shared = set(old[head:old_end]).intersection(new[head:new_end])
    if not shared:
        if old_end > head or new_end > head:
            return [(head, old_end, head, new_end)]
        return []
    old_places = [index for index in range(head, old_end) if old[index] in shared]
    new_places = [index for index in range(head, new_end) if new[index] in shared]
    before, after = [old[index] for index in old_places], [new[index] for index in new_places]
    if before == after:
        runs = [(0, 0, len(before))]
    elif len(before) * len(after) > limits.FILE_DIFF_CELLS:
        return None
    else:
        runs = shared_runs(before, after)
    matches = [(old_places[a + step], new_places[b + step]) for a, b, size in runs for step in range(size)]
    blocks = []
    old_start = head
    new_start = head
    for old_index, new_index in [*matches, (old_end, new_end)]:
        if old_index > old_start or new_index > new_start:
            blocks.append((old_start, old_index, new_start, new_index))
        old_start, new_start = old_index + 1, new_index + 1
    return blocks


def _equal_ends(old: Sequence[Hashable], new: Sequence[Hashable]) -> tuple[int, int]:
    """How many lines are the same at the start, and how many more at the end."""
    shorter = min(len(old), len(new))
    head = next(compress(range(shorter), map(ne, old, new)), shorter)
    tail = next(compress(range(shorter - head), map(ne, reversed(old), reversed(new))), shorter - head)
    return head, tail


def shared_runs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int, int]]:
    """A longest common subsequence, as (start in old, start in new, length)."""
    if set(old).isdisjoint(new):
        return []
    # Given text, rapidfuzz would compare hashes.
    ids: dict[Hashable, int] = {}
    a = [ids.setdefault(item, len(ids)) for item in old]
    b = [ids.setdefault(item, len(ids)) for item in new]
    return [(run.a, run.b, run.size) for run in _lcs().editops(a, b).as_matching_blocks() if run.size]


@cache
def _lcs() -> Any:
    from rapidfuzz.distance import LCSseq  # slow to import, and stored patches never need it

    return LCSseq


def replacements(path: str, asked: Sequence[Replacement]) -> FileDiff:
    """An edit known only by its old and new texts, so without line numbers."""
    comparer = Comparer(limits.ARGUMENT_DIFF_CELLS)
    hunks: list[Hunk] = []
    for replacement in asked:
        old, new = replacement.old, replacement.new
        before, after = lines_of(old), lines_of(new)
        if before == after and old != new:  # only the final newline differs
            before, after = old.split("\n"), new.split("\n")
        hunks += _hunks(comparer.signed(before, after), numbered=False)
    if any(replacement.every for replacement in asked):
        file = FileDiff(path, "modified", tuple(hunks), each_match=True, exact=comparer.exact)
    else:
        file = comparer.file(path, "modified", hunks)
    if not all(replacement.whole_lines for replacement in asked):
        file = replace(file, new_text="\n\n".join([replacement.new for replacement in asked]))
    return with_basis(file, replacements=tuple(asked))


def versions(path: str, old: str, new: str) -> FileDiff:
    """An edit known by the whole file before and after. As in git, a missing final newline changes its line."""
    before, after = lines_of(old), lines_of(new)
    for lines, text in ((before, old), (after, new)):
        if lines and not text.endswith("\n"):
            lines[-1] += "\n" + NO_NEWLINE
    comparer = Comparer(limits.FILE_DIFF_CELLS)
    file = comparer.file(path, "modified", _hunks(comparer.signed(before, after), numbered=True))
    return with_basis(file, before=old, after=new)


def _hunks(lines: list[str], numbered: bool) -> list[Hunk]:
    spans: list[list[int]] = []
    for index, line in enumerate(lines):
        if line[0] != " ":
            if spans and index - spans[-1][1] <= 2 * _CONTEXT + 1:
                spans[-1][1] = index + 1
            else:
                spans.append([index, index + 1])
    hunks = []
    old = 1
    new = 1
    position = 0
    for first, last in spans:
        start = max(first - _CONTEXT, 0)
        old += sum(line[0] != "+" for line in lines[position:start])
        new += sum(line[0] != "-" for line in lines[position:start])
        position = start
        text = "\n".join(lines[start : last + _CONTEXT])
        hunks.append(Hunk(text, old, new) if numbered else Hunk(text))
    return hunks
