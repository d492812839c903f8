"""Finds the end of a JSON value that is laid out over many lines, in any way, by counting its brackets."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from itertools import compress

from toolrows import limits
from toolrows.errors import Error

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"{}[]\n'))
_STRING = re.compile(rb'"[^"\n]*"')


def is_unfinished(data: bytes) -> bool:
    """Whether these whole lines are the start of a JSON value, and only its later lines are missing."""
    text = data.decode(errors="replace") + "\n"
    try:
        json.loads(text, parse_int=str)  # `int` refuses a very long number
    except json.JSONDecodeError as error:
        return error.pos == len(text)
    except RecursionError:
        pass
    return False


def _brackets(lines: list[bytes]) -> list[bytes]:
    """Each line's brackets, without those in its strings."""
    without_escapes = b"\n".join(lines).replace(b"\\\\", b"").replace(b'\\"', b"")
    structure = without_escapes.translate(None, _NOT_STRUCTURE).replace(b'""', b"")
    return _STRING.sub(b"", structure).split(b"\n")


@lru_cache(maxsize=256)
def _depth_change(brackets: bytes) -> int:
    opened = brackets.count(b"{") + brackets.count(b"[")
    return opened - (len(brackets) - opened)


class MultilineJson:
    """Passes on the whole value, or, if `splits` says so of its head, the head and then each item of its long list.

    A session's export can be huge, and a cut one still has a beginning.
    """

    def __init__(self, emit: Callable[[bytes, bool], None], splits: Callable[[bytes], bool]) -> None:
        self.in_list = False
        self._emit = emit  # is also told whether the text is a list of items
        self._splits = splits
        self._lines: list[bytes] = []
        self._size = 0
        self._depth = 0
        self._may_split = True

    def feed(self, lines: list[bytes]) -> int | None:
        """How many of the lines were the document's, if it has ended."""
        start = 0
        brackets = _brackets(lines)
        for index in compress(range(len(lines)), brackets):  # most lines have none
            self._depth += _depth_change(brackets[index])
            if self._depth <= 0 or (self._depth == 2 and self._may_split):
                self._lines += lines[start : index + 1]
                start = index + 1
                if self._depth <= 0:
                    self._finish()
                    return start
                self._at_list_level(lines[index])
        self._lines += lines[start:]
        self._size += sum(map(len, lines))
        if self._size > limits.RECORD_BYTES:
            raise Error(f"holds one JSON value over {limits.RECORD_BYTES // limits.MB} MB, which is past the limit")
        return None

    def _at_list_level(self, line: bytes) -> None:
        if self.in_list:
            self._emit(b"[" + self._taken().rstrip(b", \t") + b"]", True)
        elif line.rstrip().endswith(b"["):
            head = b"\n".join(self._lines) + b"]}"
            self.in_list = self._may_split = self._splits(head)
            if self.in_list:
                self._taken()
                self._emit(head, False)

    def _finish(self) -> None:
        text = self._taken()
        if self.in_list:
            self._emit(b"[" + text.rstrip().removesuffix(b"}"), True)
        else:
            self._emit(text, False)

    def _taken(self) -> bytes:
        text = b"\n".join(self._lines)
        self._lines = []
        self._size = 0
        if self.in_list:
            return text.lstrip(b", \t")
        return text
