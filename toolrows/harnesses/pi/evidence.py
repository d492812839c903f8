"""What Pi records beside a result's text."""

import re

from toolrows.data.values import string
from toolrows.diffs import compare, patches
from toolrows.model.calls import Evidence, Json
from toolrows.model.changes import Hunk

_GAP = re.compile(r"\n +\.\.\.(?=\n|\Z)")
_NUMBER = r" {0,8}(\d{1,9})(?: |(?=\n|\Z))"
_FIRST_CHANGE = re.compile(rf"\n([+-]){_NUMBER}")
_NUMBERS = {f"\n{sign}": re.compile(rf"\n{re.escape(sign)}{_NUMBER}") for sign in " +-"}  # a fixed start is fast


class PiEvidence(Evidence, frozen=True, kw_only=True):
    hunks: tuple[Hunk, ...] = ()


def read(details: Json) -> PiEvidence | None:
    if "patch" not in details and "diff" not in details:
        return None
    hunks = patches.hunks(string(details.get("patch"))) or _numbered_hunks(string(details.get("diff")))
    return PiEvidence(hunks=tuple(hunks))


def _numbered_hunks(diff: str) -> list[Hunk]:
    """Pi's display diff: sign, line number, text, with `...` for a gap.

    Old releases number the leading context from 1 wherever it is, so only the numbers of changed lines are trusted.
    """
    hunks: list[Hunk] = []
    shift = 0  # lines added so far, less those removed
    for block in _GAP.split("\n" + diff):
        change = _FIRST_CHANGE.search(block)
        if change is None:
            continue
        start = int(change[2]) - block.count("\n", 0, change.start())
        old_start = start - shift if change[1] == "+" else start
        for sign, number in _NUMBERS.items():
            block = number.sub(sign, block)
        hunks.append(Hunk(block[1:].removesuffix("\n"), old_start, old_start + shift))
        added, removed = compare.count(hunks[-1:])
        shift += added - removed
    return hunks
