"""What is known of a file's lines during a stretch of time in which every change to it is accounted for."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from toolrows.diffs.compare import changed_blocks, with_ends
from toolrows.model.changes import Replacement
from toolrows.model.history import KnownText, Splice

_WRITTEN = -1
_UNSEEN = "\0\n"


class Contradiction(Exception):
    """The evidence cannot be true of the file as we know it."""


class Unplaced(Exception):
    """The edit may be right, but nothing says where in the file it is."""


class Block(NamedTuple):
    """A hunk as its two sides. `at` is the index of its first old line."""

    at: int
    old: list[str]
    new: list[str]
    reaches_end: bool


class KnownLines:
    """A line that is first shown late is filled in at the start too, as no step has touched it since."""

    def __init__(self, text: str | None = None, *, placed: bool = True) -> None:
        self.lines: list[str | None] = list(with_ends(text or ""))
        self.ends = text is not None and placed
        self.placed = placed
        self._start = self.lines[:]
        self._origins = list(range(len(self.lines)))  # each line's index in `_start`
        self._joined = text  # the lines as one text, kept for as long as edits come as replacements
        self._newline_is_guessed = False
        self._crlf = "\r\n" in (text or "")

    def copy(self) -> "KnownLines":
        twin = KnownLines()
        vars(twin).update(vars(self))
        twin.lines = self.lines[:]
        twin._start = self._start[:]
        twin._origins = self._origins[:]
        return twin

    def start(self) -> KnownText:
        return KnownText(tuple(self._start), ends=self.ends, placed=self.placed)

    def whole_text(self) -> str | None:
        if not self.ends or not all(self.lines):
            return None
        return "".join(cast("list[str]", self.lines))

    def is_surely(self, text: str) -> bool:
        return not self._newline_is_guessed and self.whole_text() == text

    def see(self, at: int, lines: Sequence[str | None], *, reaches_end: bool, guesses_newline: bool = False) -> None:
        self._notice_line_ends(at, lines)
        lines = self._with_own_line_ends(lines)
        self._check(at, lines, reaches_end=reaches_end, any_newline=guesses_newline or self._newline_is_guessed)
        was_known = bool(lines) and at + len(lines) <= len(self.lines) and self.lines[at + len(lines) - 1] is not None
        self._reveal(at, lines, reaches_end=reaches_end)
        if reaches_end and guesses_newline and not was_known:
            self._newline_is_guessed = True
        elif reaches_end and not guesses_newline and lines:
            self._settle_last_line(lines[-1])

    def patch(self, blocks: list[Block]) -> list[Splice]:
        """Nothing changes if any block is contradicted."""
        for block in blocks:
            self._notice_line_ends(block.at, block.old)
        blocks = [self._in_own_line_ends(block) for block in blocks]
        position = 0
        for block in blocks:
            if block.at < position:
                raise Contradiction
            self._check(block.at, block.old, reaches_end=block.reaches_end, any_newline=True)
            position = block.at + len(block.old)
        splices = []
        for block in reversed(blocks):
            self._reveal(block.at, block.old, reaches_end=block.reaches_end)
            if block.reaches_end and block.old:
                block = self._with_true_last_line(block)
            splices += self._splice(block.at, block.old, block.new)
        return splices

    def replace(self, replacement: Replacement) -> list[Splice]:
        """An edit tool insists on a single match, so one that is found among the known lines is that match."""
        old, new = replacement.old, replacement.new
        if self._crlf and "\r" not in old + new:
            old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
        text = self._joined = self._joined or "".join([line or _UNSEEN for line in self.lines])
        is_whole = self.ends and _UNSEEN[0] not in text
        if replacement.takes_newline and old + "\n" in text:
            old += "\n"
        found = _matches(text, old, whole_lines=replacement.whole_lines, every=replacement.every)
        if not found and is_whole and old and not replacement.whole_lines:
            raise Contradiction
        if not found or (not is_whole if replacement.every else len(found) > 1):
            raise Unplaced
        first = text.rfind("\n", 0, found[0]) + 1
        last = found[-1] + len(old)
        between = text[found[0] : last].replace(old, new)
        changed = text[first : found[0]] + between
        if not old.endswith("\n") or (changed and not changed.endswith("\n")):  # the rest of the line is involved
            line_end = text.find("\n", last) + 1 or len(text)
            changed = changed + text[last:line_end]
            last = line_end
        if _UNSEEN in changed or (last == len(text) and self.placed and not self.ends and changed[-1:] not in "\n"):
            raise Unplaced
        splices = self._splice(self._index_at(first, text), with_ends(text[first:last]), with_ends(changed))
        self._joined = "".join((text[:first], changed, text[last:]))
        return splices

    def _index_at(self, offset: int, text: str) -> int:
        """The index of the line that starts there, counted from the nearer end."""
        if offset * 2 < len(text):
            return text.count("\n", 0, offset)
        return len(self.lines) - text.count("\n", offset, -1) - 1

    def rewrite(self, text: str) -> list[Splice]:
        """All the lines must be known."""
        return self._splice(0, [line for line in self.lines if line], with_ends(text))

    def append(self, text: str) -> list[Splice]:
        last = self.lines[-1] if self.lines else "\n"
        if not self.ends or last is None:
            raise Unplaced
        if last.endswith("\n"):
            return self._splice(len(self.lines), [], with_ends(text))
        return self._splice(len(self.lines) - 1, [last], with_ends(last + text))

    def _check(self, at: int, lines: Sequence[str | None], *, reaches_end: bool, any_newline: bool) -> None:
        end = at + len(lines)
        if (self.ends and end > len(self.lines)) or (reaches_end and end < len(self.lines)):
            raise Contradiction
        known = self.lines[at:end]
        if known == lines:
            return
        for ours, theirs in zip(known, lines, strict=False):
            if ours is None or theirs is None or ours == theirs:
                continue
            if not (any_newline and ours.rstrip("\r\n") == theirs.rstrip("\r\n") and "\n" not in min(ours, theirs)):
                raise Contradiction

    def _reveal(self, at: int, lines: Sequence[str | None], *, reaches_end: bool) -> None:
        self._joined = None
        if not all(overlap := self.lines[at : at + len(lines)]):
            for index, ours in enumerate(overlap, at):
                if ours is None:
                    self.lines[index] = self._start[self._origins[index]] = lines[index - at]
        further = [*[None] * (at - len(self.lines)), *lines[len(overlap) :]]
        self._origins += range(len(self._start), len(self._start) + len(further))
        self._start += further
        self.lines += further
        self.ends |= reaches_end

    def _settle_last_line(self, line: str | None) -> None:
        if line is not None and self._origins[-1] != _WRITTEN:
            self.lines[-1] = self._start[self._origins[-1]] = line
        self._newline_is_guessed = False
        self._joined = None

    def _with_true_last_line(self, block: Block) -> Block:
        """A read may not show that the final newline is missing, and some kinds of diff do not either."""
        last = block.old[-1]
        if self.lines[-1] == last:
            return block
        if not last.endswith("\n"):
            self._settle_last_line(last)
            return block
        new = block.new[:]
        if new and new != block.old:  # with equal sides, the edit added the newline
            new[-1] = new[-1].rstrip("\r\n")
        return block._replace(old=[*block.old[:-1], last.rstrip("\r\n")], new=new)

    def _splice(self, at: int, old: Sequence[str], new: Sequence[str]) -> list[Splice]:
        splices = []
        self._joined = None
        for old_start, old_end, new_start, new_end in reversed(changed_blocks(old, new)):
            added = tuple(new[new_start:new_end])
            self.lines[at + old_start : at + old_end] = added
            self._origins[at + old_start : at + old_end] = [_WRITTEN] * len(added)
            splices.append(Splice(at + old_start, old_end - old_start, added))
        return splices

    # Some tools show a CRLF file without its carriage returns, and put them back when they write.

    def _notice_line_ends(self, at: int, lines: Sequence[str | None]) -> None:
        if self._crlf or not any(line and line.endswith("\r\n") for line in lines[:2]):
            return
        self._crlf = True
        self._joined = None
        pairs = zip(self.lines[at : at + len(lines)], lines, strict=False)
        if any(ours and ours != theirs and ours.replace("\n", "\r\n") == theirs for ours, theirs in pairs):
            self._start = _with_carriage_returns(self._start)
            for index, origin in enumerate(self._origins):
                if origin != _WRITTEN:
                    self.lines[index] = self._start[origin]

    def _with_own_line_ends(self, lines: Sequence[str | None]) -> Sequence[str | None]:
        if self._crlf and not any(line and line.endswith("\r\n") for line in lines):
            return _with_carriage_returns(lines)
        return lines

    def _in_own_line_ends(self, block: Block) -> Block:
        if not self._crlf:
            return block
        both = [line for line in self._with_own_line_ends(block.old + block.new) if line]
        return block._replace(old=both[: len(block.old)], new=both[len(block.old) :])


def _with_carriage_returns(lines: Sequence[str | None]) -> list[str | None]:
    return [line and line.replace("\n", "\r\n") for line in lines]


def _matches(text: str, old: str, *, whole_lines: bool, every: bool) -> list[int]:
    """Where `old` starts. Unless `every` match is wanted, two are enough to tell that there are too many."""
    found: list[int] = []
    position = text.find(old) if old else -1
    while position >= 0 and (every or len(found) < 2):
        if whole_lines and position and text[position - 1] != "\n":
            position = text.find(old, position + 1)
        else:
            found.append(position)
            position = text.find(old, position + len(old))
    return found
