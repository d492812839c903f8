"""Takes bytes or decoded records to the reader of their format."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from toolrows import limits
from toolrows.data.values import obj, objects
from toolrows.errors import Error
from toolrows.model.calls import Json
from toolrows.reading.framing import DAMAGED, NOT_JSON, Framer
from toolrows.reading.reader import Reader
from toolrows.reading.transcript import Transcript

Recogniser = Callable[[Json], type[Reader] | None]

_NOT_A_TRANSCRIPT = "is not a transcript in any format that toolrows reads"


class Feed:
    """Takes either a reader, or a function that recognises from a record which reader is needed."""

    def __init__(
        self,
        transcript: Transcript,
        path: Path | None = None,
        *,
        reader: Reader | None = None,
        recognise: Recogniser | None = None,
    ) -> None:
        self._recognise: Recogniser = recognise or (lambda record: None)
        self.transcript = transcript
        self.path = path
        self.reader: Reader | None = None
        transcript.inputs.update([path] if path else [])
        self.framer = Framer(transcript.warnings, self.record, self._splits, self._stray_line)
        self._readers: dict[type[Reader], Reader] = {}  # a program may hand over objects beside its records
        self._held: list[tuple[int, Json]] = []
        self._strays = 0
        self._stray_lines = 0
        self._was_given_reader = reader is not None
        self._records = 0
        self._not_understood = 0
        if reader:
            self._choose(reader)

    def record(self, record: Any) -> None:
        if type(record) is not dict:
            self._odd(record)
        elif self.reader:
            self._read(self.reader, record)
        elif found := self._recognise(record):
            self._choose(self._readers.get(found) or found(self.transcript, self.path))
            held = [*self._held, (self.transcript.warnings.line, record)]
            self._held = []
            for self.transcript.warnings.line, earlier in held:
                self.record(earlier)
        elif self._readers:
            self._read(next(iter(self._readers.values())), record)
        else:
            self._held.append((self.transcript.warnings.line, record))
            self._stray()

    def hand_to(self, kind: type[Reader], records: list[Json]) -> None:
        """Reads records of a known format. That format becomes the session's harness, even if another came first."""
        if kind not in self._readers:
            self.transcript.harness = kind.harness
            self._readers[kind] = kind(self.transcript, self.path)
        for record in records:
            self._read(self._readers[kind], record)

    def flush(self) -> None:
        for reader in self._readers.values():
            reader.flush()
        if self.reader and self.path:
            self.reader.look_beside(self.path)

    def refuse_if_unrecognised(self) -> None:
        """Refuses input that has only been something else so far, rather than waiting for more of it."""
        if self.reader is None and (self._strays or self._stray_lines) and not self.framer.unfinished:
            raise Error(_NOT_A_TRANSCRIPT)

    def close(self) -> None:
        self.framer.close()
        self.flush()
        for reader in self._readers.values():
            reader.close()
        if self._readers:
            self._refuse_if_foreign()
            return
        problems = self.transcript.warnings.lines()
        damage = [line for line in problems if line.endswith((NOT_JSON, DAMAGED, "cut off"))]
        if damage and not self._strays and not self._stray_lines:
            raise Error(f"is JSON that is cut off or damaged ({damage[0]})")
        if self._strays or problems:
            raise Error(_NOT_A_TRANSCRIPT)

    def _refuse_if_foreign(self) -> None:
        """Another program's format can share a record or two with one of ours."""
        if self.reader and not self._was_given_reader and 2 * self._not_understood > self._records:
            raise Error(
                f"{_NOT_A_TRANSCRIPT}: it resembles the {self.reader.harness!r} format, but {self._not_understood:,}"
                f" of its {self._records:,} records were not understood ({self.transcript.warnings.lines()[0]})"
            )

    def _splits(self, head: Any) -> bool:
        reader = self.reader or (type(head) is dict and self._recognise(head))
        return bool(reader and reader.splits_document(obj(head)))

    def _choose(self, reader: Reader) -> None:
        self.reader = self._readers[type(reader)] = reader
        self.framer.expect(reader.shape)

    def _read(self, reader: Reader, record: Json) -> None:
        transcript = self.transcript
        entries = len(transcript.entries)
        unknowns = transcript.warnings.unknowns
        try:
            reader.read(record)
        except Error:
            raise
        except Exception:  # one odd record must not take the session with it
            transcript.warnings.add("skipped a record that could not be understood")
        self._records += 1
        if transcript.warnings.unknowns > unknowns and len(transcript.entries) == entries:
            self._not_understood += 1

    def _odd(self, value: Any) -> None:
        items = objects(value)
        if items and self._recognise({"messages": items}):
            self.record({"messages": items})
        elif any(map(self._recognise, items)):  # JSON Lines gathered into one array
            for item in value:
                self.record(item)
        else:
            self.transcript.warnings.add("skipped JSON that is not an object")
            self._stray()

    def _stray(self) -> None:
        if not self._readers:
            self._strays += 1
            if self._strays > limits.UNRECOGNISED_RECORDS:
                raise Error(_NOT_A_TRANSCRIPT)

    def _stray_line(self) -> None:
        """Lines of other text have a higher limit than records, since a CI log can be long before the agent starts."""
        if self.reader is None:
            self._stray_lines += 1
            if self._stray_lines > limits.UNRECOGNISED_LINES:
                raise Error(_NOT_A_TRANSCRIPT)
