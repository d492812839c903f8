"""Finds the records in lines of text: JSON Lines, server-sent events or JSON documents, bare or inside a log."""

import codecs
import json
import re
from collections.abc import Callable
from typing import Any

import msgspec

from toolrows import limits
from toolrows.data import values
from toolrows.errors import Error
from toolrows.reading import logs
from toolrows.reading.line_cutter import TOO_LONG, LineCutter
from toolrows.reading.multiline_json import MultilineJson, is_unfinished
from toolrows.reading.warnings import Warnings

DONE = {"type": "[DONE]"}
NOT_JSON = "skipped a line that is not valid JSON"
DAMAGED = "skipped JSON that is cut off or damaged"
_EVENT_FIELDS = (b"data:", b"event:", b"id:", b"retry:", b":")
_FIRST_EVENT = re.compile(rb"data: ?[{\[]")
_OPENING_LINES = 4  # so many lines must read as the start of one value before they are taken for a document


class Framer:
    def __init__(
        self, warnings: Warnings, emit: Callable[[Any], None], splits: Callable[[Any], bool], stray: Callable[[], None]
    ) -> None:
        self.warnings = warnings
        self.emit = emit
        self.decode: Callable[[bytes], Any] = values.decode
        self.line = 0
        self._splits = splits  # whether a document with this head is read an item at a time
        self._stray = stray  # told of each line of other text
        self._lines = LineCutter()
        self._events: list[tuple[int, bytes]] | None = None  # the data of the current event, once there are events
        self._opening: list[bytes] = []  # lines that may be the start of a document
        self._prefix: re.Pattern[bytes] | None = None  # what a log puts before each line of that document
        self._document: MultilineJson | None = None

    @property
    def unfinished(self) -> bool:
        return bool(self._lines.partial or self._opening or self._document)

    def expect(self, shape: Any) -> None:
        self.decode = msgspec.json.Decoder(shape).decode

    def feed(self, chunk: bytes) -> None:
        self._take(self._lines.feed(chunk))
        partial = self._lines.partial
        limit = limits.UNRECOGNISED_BYTES
        if not self.line and len(partial) > limit and b"{" not in partial[:limit]:
            raise Error("is not a transcript: it does not hold JSON")

    def flush(self) -> None:
        """At a pause, takes a record that lacks nothing but its line end, or the blank line after an event."""
        if self._events and self.record(b"\n".join(text for _, text in self._events)):
            self._events = []
        last = self._lines.partial
        if self._events or not last.endswith((b"}", b"]")):
            return
        if self._opening or self._document:
            if last.strip(b"]} \t"):  # anything but closing brackets could be the inside of a string
                return
            self._take([bytes(last)])
            last.clear()
        else:
            self.line += 1
            line = bytes(last)
            if self.record(line) or self.record(logs.split_prefix(line)[1]):
                last.clear()
        self.line -= 1  # its end is still to come

    def close(self) -> None:
        self._take(self._lines.close())
        last = self._lines.unended
        self._lines = LineCutter()
        if last.startswith(b'{"') and not self.unfinished and self._events is None:
            self.line += 1
            self.record(last, "skipped the last line, which is cut off")
        else:
            self._take([last])
        while self._opening:
            self._abandon_opening()
        if self._events:
            self._dispatch(self._events)
        if self._document:
            self._skip("the export is cut off here" if self._document.in_list else DAMAGED)
            self._document = None

    def _take(self, lines: list[bytes]) -> None:
        position = 0
        while position < len(lines):
            if self._document:
                position += self._continue_document(self._document, lines, position)
            else:
                self.line += 1
                self._take_line(lines[position])
                position += 1

    def _take_line(self, line: bytes) -> None:
        if self._opening:
            self._continue_opening(line)
        elif line.startswith(b"{") and self.record(line):
            return
        elif line is TOO_LONG:
            self._skip(f"skipped a record over {limits.RECORD_BYTES // limits.MB} MB")
        elif self._events is not None:
            self._event_line(self._events, line)
        elif _FIRST_EVENT.match(line):
            self._events = [(self.line, line[5:])]
        elif line.strip() and not line.startswith(_EVENT_FIELDS):
            self._other_line(line)

    def _other_line(self, line: bytes) -> None:
        if not line.startswith(b"{") and self.record(line):
            return
        if is_unfinished(line):
            prefix = b""
            text = line
        else:
            prefix, text = logs.split_prefix(line)
        if text is not line and self.record(text):
            return
        if text.lstrip().startswith((b"{", b"[")) and is_unfinished(text):
            self._opening = [line]
            self._prefix = logs.prefix_pattern(prefix) if prefix else None
            return
        self._skip(NOT_JSON)
        if not line.startswith(b"{"):
            self._stray()

    # Documents

    def _bare(self, lines: list[bytes]) -> list[bytes]:
        if self._prefix is None:
            return lines
        return [logs.without_prefix(line, self._prefix) for line in lines]

    def _continue_opening(self, line: bytes) -> None:
        self._opening.append(line)
        lines = self._bare(self._opening)
        text = b"\n".join(lines)
        if not is_unfinished(text):
            if self.record(text):
                self._opening = []
            else:
                self._abandon_opening()
        elif len(lines) == _OPENING_LINES:
            self._opening = []
            self._document = MultilineJson(self._document_part, self._splits_at)
            self._document.feed(lines)

    def _abandon_opening(self) -> None:
        """Its first line was only a cut record or other text, so the lines after it are read for themselves."""
        _, *others = self._opening
        self._opening = []
        self.line -= len(others)
        self._skip(NOT_JSON)
        self._take(others)

    def _continue_document(self, document: MultilineJson, lines: list[bytes], start: int) -> int:
        """Returns how many lines it took. They are offered in growing batches, as a log may hold many documents."""
        position = start
        size = 32
        while position < len(lines):
            batch = lines[position : position + size]
            used = document.feed(self._bare(batch))
            self.line += used or len(batch)
            position += used or len(batch)
            if used:
                self._document = None
                break
            size *= 2
        return position - start

    def _splits_at(self, head: bytes) -> bool:
        return self._splits(values.parsed(head.decode(errors="replace")))

    def _document_part(self, data: bytes, is_items: bool) -> None:
        if not is_items:
            self.record(data, DAMAGED)
            return
        try:
            items = values.decode(data)
        except (ValueError, RecursionError):
            self._skip(DAMAGED)
            return
        for item in items:
            self.emit(item)

    # Server-sent events

    def _event_line(self, data: list[tuple[int, bytes]], line: bytes) -> None:
        if line.startswith(b"data:"):
            data.append((self.line, line[5:]))
        elif not line.strip():
            self._dispatch(data)
        elif not line.startswith(_EVENT_FIELDS) and (start := line.find(b"data:")) > 0:
            data.append((self.line, line[start + 5 :]))  # a new connection began in the middle of a line

    def _dispatch(self, data: list[tuple[int, bytes]]) -> None:
        self._events = []
        line = self.line
        if len(data) < 2 or not self.record(b"\n".join(text for _, text in data)):
            for number, text in data:
                self.line = number
                if text.strip() and not self.record(text):
                    self._skip("skipped an event that is damaged or cut off")
                    if (start := text.rfind(b"data: {")) > 0:
                        self.record(text[start + 5 :])
        self.line = line

    # Records

    def record(self, data: bytes, complaint: str = "") -> bool:
        """Passes on one whole record. False if it is not JSON."""
        self.warnings.line = self.line
        try:
            try:
                records = [self.decode(data)]
            except ValueError:
                records = self._decode_leniently(data)
        except ValueError:
            if complaint:
                self._skip(complaint)
            return False
        except RecursionError:
            self._skip("skipped a record that is nested too deeply")
            return True
        for record in records:
            self.emit(record)
        return True

    def _decode_leniently(self, data: bytes) -> list[Any]:
        if data.strip() == b"[DONE]":
            return [DONE]
        data = data.removeprefix(codecs.BOM_UTF8)  # where files were joined, each may have had one
        if b"}{" in data:
            records = _joined_records(data)
        else:
            records = [values.decode(data)]
        if data.decode(errors="replace").encode() != data:
            self._skip("replaced bytes that are not UTF-8")
        return records

    def _skip(self, problem: str) -> None:
        self.warnings.line = self.line
        self.warnings.add(problem)


def _joined_records(data: bytes) -> list[Any]:
    """Records with no line end between them, as where a file that lacks its last one was joined to the next."""
    text = data.decode(errors="replace").strip()
    decoder = json.JSONDecoder(strict=False)
    records = []
    position = 0
    while position < len(text):
        record, position = decoder.raw_decode(text, position)
        records.append(values.plain(record))
    return records
