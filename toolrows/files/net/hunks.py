"""Cuts a part's changed blocks into hunks, with as much context as is known."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import cast

from toolrows import limits
from toolrows.diffs.compare import NO_NEWLINE, ChangedBlock, signed
from toolrows.files.replay import WRITTEN, Part
from toolrows.model.changes import Hunk
from toolrows.model.history import FileLine, MaskedLine
from toolrows.model.net import NetHunk

_CONTEXT = 3
_UNSEEN = "[this line was not recorded]\n"


class Cut:
    def __init__(self, part: Part, blocks: list[ChangedBlock]) -> None:
        self._part = part
        self._old = part.start.lines
        self.has_masked_lines = self.has_unseen_lines = self.lacks_context = False
        self.hunks: list[NetHunk] = []
        groups = list(self._grouped(blocks))
        shown_to = 0
        for index, group in enumerate(groups):
            if index + 1 < len(groups):
                next_start = groups[index + 1][0][0]
            else:
                next_start = len(self._old)
            shown_to = self._add(group, floor=shown_to, ceiling=next_start, is_last=index + 1 == len(groups))

    def _grouped(self, blocks: list[ChangedBlock]) -> Iterator[list[ChangedBlock]]:
        group: list[ChangedBlock] = []
        for block in blocks:
            if group:
                between = self._old[group[-1][1] : block[0]]
                if len(between) > 2 * _CONTEXT or None in between:
                    yield group
                    group = []
            group.append(block)
        if group:
            yield group

    def _add(self, group: list[ChangedBlock], *, floor: int, ceiling: int, is_last: bool) -> int:
        """Returns the index of the first old line that no hunk so far shows or holds in reserve."""
        old = self._old
        part = self._part
        first, last = group[0][0], group[-1][1]
        known_above = _known(old[max(floor, first - limits.MORE_CONTEXT_LINES) : first][::-1])
        known_below = _known(old[last : min(ceiling, last + limits.MORE_CONTEXT_LINES)])
        start = first - _plain(old[first - min(known_above, _CONTEXT) : first][::-1], needed=first == 1)
        end = last + _plain(old[last : last + min(known_below, _CONTEXT)], needed=True)
        if end == last and not (last == len(old) and part.start.ends):
            self.lacks_context = True
        lines: list[str] = []
        authors: list[str | None] = []
        position = start
        for old_start, old_end, new_start, new_end in group:
            self._show(lines, authors, " ", old[position:old_start], [None] * (old_start - position))
            removers = [part.removers.get(index) for index in range(old_start, old_end)]
            self._show(lines, authors, "-", old[old_start:old_end], removers)
            self._show(lines, authors, "+", part.lines[new_start:new_end], part.authors[new_start:new_end])
            position = old_end
        self._show(lines, authors, " ", old[position:end], [None] * (end - position))
        shift_above = group[0][2] - first
        shift_below = group[-1][3] - last
        # Lines that run on to the next hunk are that one's to show.
        if not is_last and last + known_below == ceiling:
            reserve_end = end
        else:
            reserve_end = last + known_below
        self.hunks.append(
            NetHunk(
                self._hunk(lines, start, shift_above),
                tuple(authors),
                above=self._unchanged(first - known_above, start, shift_above),
                below=self._unchanged(end, reserve_end, shift_below),
                note="" if self.hunks else part.note,
            )
        )
        return max(end, reserve_end)

    def _show(
        self,
        lines: list[str],
        authors: list[str | None],
        sign: str,
        shown: Sequence[FileLine],
        keys: Sequence[str | None],
    ) -> None:
        if text := _plain_text(shown):
            lines.append(signed(sign, text))
            authors += keys
            return
        for line, key in zip(shown, keys, strict=True):
            self.has_masked_lines |= isinstance(line, MaskedLine)
            self.has_unseen_lines |= line is None
            lines.append(signed(sign, _text(line)))
            authors.append(key)
            if not _text(line).endswith("\n"):
                lines.append(NO_NEWLINE)
                authors.append(None)

    def _hunk(self, lines: list[str], start: int, shift: int) -> Hunk:
        if not self._part.start.placed:
            return Hunk("\n".join(lines))
        return Hunk("\n".join(lines), start + 1, start + 1 + shift)

    def _unchanged(self, start: int, end: int, shift: int) -> Hunk | None:
        if start >= end:
            return None
        return self._hunk([_all_signed(" ", self._old[start:end])], start, shift)


def as_written(part: Part, writer: str | None) -> tuple[NetHunk, ...]:
    """A file whose earlier text is not known: all its lines, as added ones."""
    authors = [key if origin == WRITTEN else writer for key, origin in zip(part.authors, part.origins, strict=True)]
    if not part.lines:
        return ()
    return (NetHunk(Hunk(_all_signed("+", part.lines), None, 1), tuple(authors)),)


def _all_signed(sign: str, lines: Sequence[FileLine]) -> str:
    if text := _plain_text(lines):
        return signed(sign, text)
    return "\n".join([signed(sign, _text(line)) for line in lines])


def _plain_text(lines: Sequence[FileLine]) -> str:
    """The lines as one text, which is far quicker to work on. Empty if one is unseen or masked, or lacks its end."""
    if set(map(type, lines)) != {str}:
        return ""
    text = "".join(cast("Sequence[str]", lines))
    return text if text.count("\n") == len(lines) else ""


def _text(line: FileLine) -> str:
    if isinstance(line, MaskedLine):
        return line.text
    return _UNSEEN if line is None else line


def _known(lines: Sequence[FileLine]) -> int:
    if None in lines:
        return lines.index(None)
    return len(lines)


def _plain(lines: Sequence[FileLine], *, needed: bool) -> int:
    """Context stops short of a masked line, which would keep the patch from applying."""
    count = len(list(takewhile(lambda line: not isinstance(line, MaskedLine), lines)))
    return max(count, min(len(lines), needed))
