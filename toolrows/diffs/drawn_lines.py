"""A diff's lines as they are drawn: numbered, and with the changed words marked."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, filterfalse, groupby
from operator import attrgetter

from msgspec import Struct

from toolrows import limits
from toolrows.diffs.compare import shared_runs
from toolrows.model.changes import Hunk

_TOKEN = re.compile(r"\w+|\s+|.")
_SIMILAR = 0.4  # the share of two lines that must be the same for their differences to be worth marking
_LOOK_AHEAD = 3

Marks = list[tuple[int, int]]  # the start and end of each changed stretch
StyledText = tuple[str, str]  # a class, which may be empty, and its text


class Line(Struct):
    sign: str  # a space, `+`, `-`, or a backslash for a remark
    text: str
    old: int | None = None
    new: int | None = None
    spans: list[StyledText] | None = None  # its text in pieces, if it has colours or marks
    flag: str = " "  # a terminal draws it after the sign


def numbered(hunk: Hunk) -> list[Line]:
    lines = []
    old = hunk.old_start
    new = hunk.new_start
    for text in hunk.text.replace("\r\n", "\n").removesuffix("\r").split("\n"):
        sign = text[:1]
        if sign == "+":
            lines.append(Line(sign, text[1:], None, new))
            new = new and new + 1
        elif sign == "-":
            lines.append(Line(sign, text[1:], old))
            old = old and old + 1
        elif sign == "\\":
            lines.append(Line(sign, text[1:]))
        else:
            lines.append(Line(" ", text.removeprefix(" "), old, new))
            old, new = old and old + 1, new and new + 1
    return lines


def changed_words(lines: Iterable[Line]) -> Iterator[tuple[Line, Marks]]:
    """Pairs each removed line with a similar added one nearby, and gives both with what differs in them."""
    removed: list[Line] = []
    for sign, group in groupby([line for line in lines if line.sign != "\\"], key=attrgetter("sign")):
        run = list(group)
        if sign == "+":
            yield from _paired(removed, run)
        removed = run if sign == "-" else []


def _paired(removed: list[Line], added: list[Line]) -> Iterator[tuple[Line, Marks]]:
    position = 0
    for old in removed:
        for offset, new in enumerate(added[position : position + _LOOK_AHEAD]):
            if max(len(old.text), len(new.text)) > limits.EMPHASIS_LINE_CHARS:
                continue
            if marks := _differences(old.text, new.text):
                yield from zip((old, new), marks, strict=True)
                position += offset + 1
                break


@lru_cache(maxsize=4096)  # a page draws a change in its call's card, and again in its turn, commit and session
def _differences(old: str, new: str) -> tuple[Marks, Marks] | None:
    """None if the lines are not alike."""
    sizes = len(old.strip()), len(new.strip())
    if min(sizes) * 4 <= max(sizes):
        return None
    enough = _SIMILAR * sum(sizes) / 2
    a, b = _tokens(old), _tokens(new)
    if len("".join(filter(_words(new).__contains__, a))) < enough:
        return None  # too little is shared even in any order
    # Shared blanks alone would cut a changed phrase into confetti.
    runs = [(i, j, n) for i, j, n in shared_runs(a, b) if i == j == 0 or n > 1 or not a[i].isspace()]
    if sum([len("".join(a[i : i + n]).strip()) for i, _, n in runs]) < enough:
        return None
    return _between(a, [(i, n) for i, _, n in runs]), _between(b, [(j, n) for _, j, n in runs])


@lru_cache(maxsize=2 * _LOOK_AHEAD)  # a line is compared with several
def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


@lru_cache(maxsize=_LOOK_AHEAD)
def _words(text: str) -> frozenset[str]:
    return frozenset(filterfalse(str.isspace, _tokens(text)))


def _between(tokens: list[str], runs: list[tuple[int, int]]) -> Marks:
    offsets = [0, *accumulate(map(len, tokens))]
    marks = []
    position = 0
    for start, size in [*runs, (len(tokens), 0)]:
        if start > position:
            marks.append((offsets[position], offsets[start]))
        position = start + size
    return marks
