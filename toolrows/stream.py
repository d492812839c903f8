"""`Stream`: the same readers, fed as data arrives."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from toolrows import opening
from toolrows.assembly.assembly import Assembly
from toolrows.data import results, values
from toolrows.errors import Error
from toolrows.model.calls import Call, Message, Withdrawal
from toolrows.model.display import Items
from toolrows.model.session import Item, Session
from toolrows.objects import Intake
from toolrows.reading.sources import Source, errors_named
from toolrows.redaction import chosen


class Stream:
    """Reads a transcript, a model API's events or a framework's objects while they are being produced."""

    def __init__(self, *, workspace: str | None = None, redact: bool = True, hide: Iterable[str] = ()) -> None:
        self._source = Source("the stream", opening.reader_for)
        self._source.transcript.workspace = workspace
        self._assembly = Assembly(self._source.transcript, chosen.with_texts(redact, hide))
        self._intake = Intake(self._source.feed)

    @property
    def session(self) -> Session:
        """All that has arrived so far. Later data does not alter a session that was already returned."""
        if not self._source.closed:
            self._source.pump()
        return self._assembly.session()

    def feed(self, chunk: object) -> list[Item]:
        """Takes bytes or text cut anywhere, one decoded event, request or history, or a framework's own object.

        Returns the rows and messages that are new or different. Each has a `key` that stays the same as it changes.
        One that is no longer there comes a last time, as an empty message that is `withdrawn`.
        Raises `Error` for an object of a type that it cannot read, and can then still be fed.
        """
        self._require_open()
        with errors_named(self._source.name):
            if isinstance(chunk, str | bytes | bytearray | memoryview):
                self._source.feed.framer.feed(
                    values.encodable(chunk).encode() if isinstance(chunk, str) else bytes(chunk)
                )
            else:
                self._intake.take(chunk)
        self._source.transcript.may_postpone = True
        try:
            self._source.pump()
            return self._changed()
        finally:
            self._source.transcript.may_postpone = False

    def call(self, call_id: str | int, name: str, arguments: Any = None) -> list[Item]:
        """Adds a call that you are about to run, or gives a waiting one new arguments. Returns what changed."""
        self._require_open()
        transcript = self._source.transcript
        told = Call(values.encodable(str(call_id)), values.encodable(name), values.given_arguments(arguments))
        waiting = transcript.find_call(told.id)
        if waiting and waiting.state == "running":
            waiting.tool = told.tool
            waiting.arguments = told.arguments
            transcript.mark_changed(waiting)
        else:
            transcript.add(told)
        return self._changed()

    def result(
        self, call_id: str | int, output: Any, *, is_error: bool | None = None, duration_ms: float | None = None
    ) -> list[Item]:
        """Supplies the result of a call that you ran, which no model API's stream holds. Returns what changed."""
        transcript = self._source.transcript
        call = transcript.find_call(values.encodable(str(call_id)))
        if call is None:
            raise Error(f"the stream has no call with the id {call_id!r}")
        result = results.given(output)
        flag = result.is_error if is_error is None else is_error
        transcript.answer(call, replace(result, is_error=flag, duration_ms=duration_ms, evidence=call.evidence))
        return self._changed()

    def close(self) -> list[Item]:
        """Says that no more will come, so that waiting calls and a cut reply show as such. Returns what changed."""
        self._source.close()
        return self._changed()

    def _changed(self) -> list[Item]:
        found = self._assembly.refresh()
        return Items([*found.changed, *map(_withdrawal, found.withdrawn)])

    def _require_open(self) -> None:
        if self._source.closed:
            raise Error("the stream is closed")


def _withdrawal(item: Item) -> Withdrawal:
    entry = item if isinstance(item, Message) else item.call
    kind = item.kind if isinstance(item, Message) else "notice"
    return Withdrawal(kind, "", key=entry.key, turn=entry.turn, parent=entry.parent, identity=entry.identity)
