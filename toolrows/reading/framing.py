"""Cuts bytes, arriving in pieces of any size, into records: JSON Lines, server-sent events or JSON documents."""

from collections.abc import Callable
from typing import Any

import msgspec

from toolrows import limits
from toolrows.data import values
from toolrows.errors import Error
from toolrows.reading.documents import Document
from toolrows.reading.warnings import Warnings

DONE = {"type": "[DONE]"}
_BOM = b"\xef\xbb\xbf"
_FOREIGN = {
    b"\xff\xfe": "is UTF-16 text, as a PowerShell redirect writes; save it as UTF-8",
    b"\xfe\xff": "is UTF-16 text; save it as UTF-8",
    b"{\x00": "is UTF-16 text; save it as UTF-8",
    b"\x1f\x8b": "is compressed with gzip; unpack it first",
    b"PK\x03\x04": "is a zip archive; unpack it first",
    b"\x28\xb5\x2f\xfd": "is compressed with zstd; give its path instead of piping it",
    b"SQLi": "is a database; give its path instead of piping it",
}
_SSE_FIELDS = (b"data:", b"event:", b"id:", b"retry:", b":")
_STRAY_BYTES = 1 << 16


class Framer:
    def __init__(self, warnings: Warnings, emit: Callable[[Any], None]) -> None:
        self.warnings = warnings
        self.emit = emit
        self.decode: Callable[[bytes], Any] = values.decode
        self.line = 0
        self._head: bytes | None = b""  # the first bytes, until there are enough to tell what they are
        self._after_cr = False
        self._partial = bytearray()
        self._skipping = False  # the rest of a record that is too large
        self._take: Callable[[bytes], None] = self._first_line
        self._data: list[tuple[int, bytes]] = []
        self._document: Document | None = None

    @property
    def unfinished(self) -> bool:
        return bool(self._partial or self._document)

    def expect(self, shape: Any) -> None:
        self.decode = msgspec.json.Decoder(shape).decode

    def feed(self, chunk: bytes) -> None:
        if self._head is not None:
            self._head += chunk
            if len(self._head) < 4:
                return
            chunk = self._start(self._head)
        if not chunk:
            return
        ends_in_cr = chunk.endswith(b"\r")
        chunk = chunk.removeprefix(b"\n") if self._after_cr else chunk
        self._after_cr = ends_in_cr
        if b"\r" in chunk:  # JSON escapes its own, so any raw one ends a line
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        while chunk:
            chunk = self._in_document(self._document, chunk) if self._document else self._in_lines(chunk)

    def close(self) -> None:
        if self._head is not None:
            self._partial += self._start(self._head)
        if self._partial and self._take == self._json_line:
            self.line += 1
            self.record(bytes(self._partial), "skipped the last line, which is cut off")
        else:
            self.feed(b"\n\n\n\n")
        self._partial.clear()
        if self._document:
            document, self._document = self._document, None
            if document.in_messages:
                self._skip("the export is cut off here")
            elif not self.record(bytes(document.buffer), ""):
                raise Error("is a JSON document that is cut off or damaged")

    def _start(self, head: bytes) -> bytes:
        self._head = None
        if cause := next((cause for magic, cause in _FOREIGN.items() if head.startswith(magic)), None):
            raise Error(cause)
        return head.removeprefix(_BOM)

    def _in_lines(self, chunk: bytes) -> bytes:
        """Returns what is left when a document begins."""
        *lines, rest = chunk.split(b"\n")
        if lines and (self._partial or self._skipping):
            lines[0] = b"" if self._skipping else bytes(self._partial + lines[0])
            self._partial, self._skipping = bytearray(), False
        for index, line in enumerate(lines):
            self.line += 1
            self._take(line)
            if self._document:
                return b"\n" + b"\n".join([*lines[index + 1 :], rest])
        if not self._skipping:
            self._partial += rest
            self._check_size()
        return b""

    def _check_size(self) -> None:
        size = len(self._partial)
        if self._take == self._first_line and size > _STRAY_BYTES and b"{" not in self._partial[:_STRAY_BYTES]:
            raise Error("is not a transcript: it does not hold JSON")
        if size > limits.RECORD_BYTES:
            self.warnings.line = self.line + 1
            self.warnings.add(f"skipped a record over {limits.RECORD_BYTES // limits.MB} MB")
            self._partial, self._skipping = bytearray(), True

    def _first_line(self, line: bytes) -> None:
        text = line.strip()
        if text.startswith(_SSE_FIELDS):
            self._take = self._event_line
            self._event_line(line)
        elif text.endswith((b"{", b"[")) and (text in (b"[", b"[{") or b'"' not in text):
            opening = text if text.startswith(b"[") else text[-1:]
            if text != opening:
                self._skip("skipped text that is not JSON")
            self._document = Document(opening, self._part)
        elif text.startswith((b"{", b"[")) and self.record(line):
            self._take = self._json_line
        elif text and not text.startswith((b"{", b"[")):
            self._skip("skipped text that is not JSON")
            if (start := text.find(b'{"')) > 0:  # a status message with no line end of its own
                self.record(text[start:], "")
            self.emit(None)

    def _json_line(self, line: bytes) -> None:
        if line and not line.isspace():
            self.record(line)

    def _event_line(self, line: bytes) -> None:
        if line.startswith(b"data:"):
            self._data.append((self.line, line[5:]))
        elif not line.strip():
            self._dispatch()
        elif not line.startswith(_SSE_FIELDS) and (start := line.find(b"data:")) > 0:
            self._data.append((self.line, line[start + 5 :]))  # a new connection began in the middle of a line

    def _dispatch(self) -> None:
        data, self._data, line = self._data, [], self.line
        if len(data) < 2 or not self.record(b"\n".join(text for _, text in data), ""):
            for self.line, text in data:
                if text.strip() and not self.record(text, ""):
                    self._skip("skipped an event that is damaged or cut off")
                    if (start := text.rfind(b"data: {")) > 0:
                        self.record(text[start + 5 :], "")
        self.line = line

    def _in_document(self, document: Document, chunk: bytes) -> bytes:
        rest = document.feed(chunk)
        if rest is not None:
            self._document = None
            self.line -= 1  # the rest of its last line is still to come
        return rest or b""

    def _part(self, data: bytes) -> None:
        self.record(data, "skipped JSON that is damaged")
        self.line += data.count(b"\n")

    def record(self, data: bytes, complaint: str = "skipped a line that is not valid JSON") -> bool:
        """Passes on one whole record. False if it is not JSON."""
        self.warnings.line = self.line
        try:
            try:
                record = self.decode(data)
            except ValueError:
                record = self._damaged(data)
        except ValueError:
            if complaint:
                self._skip(complaint)
            return False
        except RecursionError:
            self._skip("skipped a record that is nested too deeply")
        else:
            self.emit(record)
        return True

    def _damaged(self, data: bytes) -> Any:
        if data.strip() == b"[DONE]":
            return DONE
        record = values.decode(data.removeprefix(_BOM))
        if data.decode(errors="replace").encode() != data:
            self._skip("replaced bytes that are not UTF-8")
        return record

    def _skip(self, problem: str) -> None:
        self.warnings.line = self.line
        self.warnings.add(problem)
