"""Finds the end of a JSON document that is laid out over many lines, by its indentation."""

import re
from collections.abc import Callable

from toolrows import limits
from toolrows.errors import Error

_EXPORT_HEAD = re.compile(rb'\{\n([ \t]+)"info": \{\n.*?\n\1\},\n\1"messages": \[(?=\n)', re.DOTALL)
_HEAD_BYTES = 1 << 20


class Document:
    """A session export is passed on a message at a time: it can be huge, and a cut one still has a beginning."""

    def __init__(self, opening: bytes, emit: Callable[[bytes], None]) -> None:
        self.buffer = bytearray(opening)
        self._emit = emit
        self._end = b"\n]" if opening.startswith(b"[") else b"\n}"
        self._message_end = b""
        self._scanned = 0

    @property
    def in_messages(self) -> bool:
        return bool(self._message_end)

    def feed(self, chunk: bytes) -> bytes | None:
        """Returns what follows the document, once it has ended."""
        self.buffer += chunk
        buffer, look = self.buffer, max(self._scanned - 32, 0)
        end = buffer.find(self._end, look) if self.in_messages or buffer[2:3].isspace() or buffer[3:4].isspace() else -1
        beyond = len(buffer) - end if end >= 0 else 0  # bytes from the document's last line on
        head_end = min(len(buffer) - beyond, _HEAD_BYTES)
        may_start = not self.in_messages and buffer.find(b'"messages": [', look, head_end) >= 0
        if may_start and (head := _EXPORT_HEAD.match(buffer, 0, head_end)):
            self._message_end, look = b"\n" + bytes(head[1]) * 2 + b"}", 0
            self._emit(self._cut(head.end()) + b"]}")
        while self.in_messages and (end := buffer.find(self._message_end, look, len(buffer) - beyond)) >= 0:
            self._emit(self._cut(end + len(self._message_end)).removeprefix(b","))
            look = 0
        if beyond:
            last = self._cut(len(buffer) - beyond + 2)
            if not self.in_messages:
                self._emit(last)
            return bytes(buffer)
        self._scanned = len(buffer)
        if self._scanned > limits.RECORD_BYTES:
            raise Error(f"holds one JSON value over {limits.RECORD_BYTES // limits.MB} MB, which is past the limit")
        return None

    def _cut(self, end: int) -> bytes:
        data = bytes(self.buffer[:end])
        del self.buffer[:end]
        return data
