"""Cuts bytes, arriving in pieces of any size and in any of JSON's encodings, into lines of UTF-8."""

import codecs
import io
import json

from toolrows import limits
from toolrows.errors import Error

GZIP = b"\x1f\x8b"
ZSTD = b"\x28\xb5\x2f\xfd"
_PACKED = {
    GZIP: "is compressed with gzip; give its path instead of piping it",
    ZSTD: "is compressed with zstd; give its path instead of piping it",
    b"PK\x03\x04": "is a zip archive; unpack it first",
    b"SQLi": "is a database; give its path instead of piping it",
}
_HEAD_BYTES = 4
TOO_LONG = b"\0too long"  # stands for a line that is past the limit


class LineCutter:
    def __init__(self) -> None:
        self.partial = bytearray()  # the line that has not ended yet
        self._head: bytes | None = b""  # the first bytes, until there are enough to tell what they are
        self._decoder: codecs.IncrementalDecoder | None = None
        self._after_cr = False
        self._skipping = False

    def feed(self, chunk: bytes) -> list[bytes]:
        """The lines that this completes."""
        if self._head is not None:
            self._head += chunk
            if len(self._head) < _HEAD_BYTES:
                return []
            chunk = self._start(self._head)
        return self._split(chunk)

    def close(self) -> list[bytes]:
        """The lines of an input that was too short to have started. `partial` then holds any last one."""
        if self._head is None:
            return []
        return self._split(self._start(self._head))

    def _start(self, head: bytes) -> bytes:
        self._head = None
        for magic, cause in _PACKED.items():
            if head.startswith(magic):
                raise Error(cause)
        if (encoding := json.detect_encoding(head)) != "utf-8":
            self._decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
        return head

    def _split(self, chunk: bytes) -> list[bytes]:
        if self._decoder:
            chunk = self._decoder.decode(chunk).encode()
        if not chunk:
            return []
        after_cr = self._after_cr
        self._after_cr = chunk.endswith(b"\r")
        if after_cr:
            chunk = chunk.removeprefix(b"\n")
        if b"\r" in chunk:  # JSON escapes its own, so any raw one ends a line
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        # This finds the ends of long lines several times as fast as `split`.
        lines = [line.removesuffix(b"\n") for line in io.BytesIO(chunk)]
        rest = lines.pop() if lines and not chunk.endswith(b"\n") else b""
        if lines and (self.partial or self._skipping):
            lines[0] = TOO_LONG if self._skipping else bytes(self.partial + lines[0])
            self.partial = bytearray()
            self._skipping = False
        if not self._skipping:
            self.partial += rest
            if len(self.partial) > limits.RECORD_BYTES:
                self.partial = bytearray()
                self._skipping = True
        return lines

    @property
    def unended(self) -> bytes:
        if self._skipping:
            return TOO_LONG
        return bytes(self.partial)
