"""`Stream`: the same readers, fed as data arrives."""

from collections.abc import Mapping
from typing import Any

from toolrows import limits, opening
from toolrows.data import content, values
from toolrows.errors import Error
from toolrows.model.calls import Result
from toolrows.model.session import Item, Session
from toolrows.reading.sources import Source, errors_named
from toolrows.rows.assembly import Assembly


class Stream:
    """Reads a transcript or a model API's events while they are being produced. The format is recognised by content."""

    def __init__(self, *, workspace: str | None = None, redact: bool = True) -> None:
        self._source = Source("the stream", opening.reader_for)
        self._source.transcript.workspace = workspace
        self._assembly = Assembly(self._source.transcript, redact)

    @property
    def session(self) -> Session:
        """All that has arrived so far. Later data does not alter a session that was already returned."""
        return self._assembly.session()

    def feed(self, chunk: bytes | str | Mapping[str, Any] | list[Any]) -> list[Item]:
        """Takes bytes or text cut anywhere, or one decoded event, request or history.

        Returns the rows and messages that are new or different. Each has a `key` that stays the same as it changes.
        """
        if self._source.closed:
            raise Error("the stream is closed")
        with errors_named(self._source.name):
            if isinstance(chunk, str | bytes | bytearray | memoryview):
                self._source.feed.framer.feed(
                    values.encodable(chunk).encode() if isinstance(chunk, str) else bytes(chunk)
                )
            else:
                self._source.feed.record(values.plain(values.pruned(chunk, limits.NESTING_LEVELS * 2)))
        self._source.pump()
        return self._assembly.refresh()

    def result(
        self, call_id: str, output: Any, *, is_error: bool | None = None, duration_ms: float | None = None
    ) -> list[Item]:
        """Supplies the result of a call that you ran, which no model API's stream holds. Returns what changed."""
        transcript = self._source.transcript
        call = transcript.find_call(call_id)
        if call is None:
            raise Error(f"the stream has no call with the id {call_id!r}")
        text, images = content.result(output)
        transcript.answer(call, Result(text, images=images, is_error=is_error, duration_ms=duration_ms))
        return self._assembly.refresh()

    def close(self) -> list[Item]:
        """Says that no more will come, so that waiting calls and a cut reply show as such. Returns what changed."""
        self._source.close()
        return self._assembly.refresh()
