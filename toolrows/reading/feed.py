"""Takes bytes or decoded records to the reader of their format."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from toolrows import limits
from toolrows.data.values import objects
from toolrows.errors import Error
from toolrows.model.calls import Json
from toolrows.reading.framing import Framer
from toolrows.reading.reader import Reader
from toolrows.reading.transcript import Transcript

Recogniser = Callable[[Json], type[Reader] | None]

_NOT_A_TRANSCRIPT = "is not a transcript in any format that toolrows reads"


class Feed:
    """It is given either the reader, or a way to recognise which one is needed."""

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
        self.framer = Framer(transcript.warnings, self.record)
        self._held: list[tuple[int, Json]] = []
        self._strays = 0
        if reader:
            self._choose(reader)

    def record(self, record: Any) -> None:
        """None stands for text that was not JSON, and has been reported."""
        if type(record) is not dict:
            self._odd(record)
        elif self.reader:
            try:
                self.reader.read(record)
            except Error:
                raise
            except Exception:  # one odd record must not take the session with it
                self.transcript.warnings.add("skipped a record that could not be understood")
        elif found := self._recognise(record):
            self._choose(found(self.transcript, self.path))
            held, self._held = [*self._held, (self.transcript.warnings.line, record)], []
            for self.transcript.warnings.line, earlier in held:
                self.record(earlier)
        else:
            self._held.append((self.transcript.warnings.line, record))
            self._stray()

    def flush(self) -> None:
        if self.reader:
            self.reader.flush()

    def refuse_if_unrecognised(self) -> None:
        """Refuses input that has only been something else so far, rather than waiting for more of it."""
        if self.reader is None and self._strays and not self.framer.unfinished:
            raise Error(_NOT_A_TRANSCRIPT)

    def close(self) -> None:
        self.framer.close()
        self.flush()
        if self.reader:
            self.reader.close()
        elif self._strays or self.transcript.warnings.lines():
            damage = [line for line in self.transcript.warnings.lines() if "valid JSON" in line or "damaged" in line]
            raise Error(
                f"is JSON that is cut off or damaged ({damage[0]})"
                if damage and not self._strays
                else _NOT_A_TRANSCRIPT
            )

    def _choose(self, reader: Reader) -> None:
        self.reader = reader
        self.framer.expect(reader.shape)

    def _odd(self, value: Any) -> None:
        items = objects(value)
        if items and self._recognise({"messages": items}):
            self.record({"messages": items})
        elif items and self._recognise(items[0]):  # JSON Lines gathered into one array
            for item in value:
                self.record(item)
        else:
            if value is not None or self.reader:
                self.transcript.warnings.add("skipped JSON that is not an object")
            self._stray()

    def _stray(self) -> None:
        if self.reader is None:
            self._strays += 1
            if self._strays > limits.UNRECOGNISED_RECORDS:
                raise Error(_NOT_A_TRANSCRIPT)
