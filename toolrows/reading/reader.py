"""What every reader has."""

from pathlib import Path
from typing import Any, ClassVar

from toolrows.model.calls import Call, Json
from toolrows.reading.transcript import Transcript


class Reader:
    harness: ClassVar[str]
    shape: ClassVar[Any] = Any  # a TypedDict of the keys worth decoding, where records hold much else

    def __init__(self, transcript: Transcript, path: Path | None = None, parent: Call | None = None) -> None:
        self.transcript = transcript
        self.path = path  # where companion files can be looked for
        self.parent = parent  # set when this reads a sub-agent's records
        transcript.harness = transcript.harness or self.harness
        self.begin()

    def begin(self) -> None:
        """Sets up the reader's own state."""

    def read(self, record: Json) -> None:
        raise NotImplementedError

    @staticmethod
    def splits_document(head: Json) -> bool:
        """Whether the items of the empty list that ends this record can follow it, each as a record of its own."""
        return False

    def look_beside(self, path: Path) -> None:
        """Takes what the harness keeps outside the file at `path`, such as the session's name or its workspace."""

    def flush(self) -> None:
        """Called when no more input is at hand, to bring the transcript up to date."""

    def close(self) -> None:
        """Called once, after the last flush."""
