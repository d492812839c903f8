"""`codex exec --json`. Each event is a whole snapshot of one item."""

from toolrows.data import results
from toolrows.data.values import compact, obj, string
from toolrows.harnesses.apis.usage import tokens_of
from toolrows.harnesses.codex import events, markup
from toolrows.model.calls import Call, Json
from toolrows.model.usage import Tokens
from toolrows.reading.collector import Collector, TextKind
from toolrows.reading.reader import Reader

_TEXTS: dict[str, TextKind] = {"agent_message": "reply", "reasoning": "reasoning"}


class StreamReader(Reader):
    harness = "codex"

    def begin(self) -> None:
        self.transcript.must_end = True
        self._collector = Collector(self.transcript)
        self._launch: list[int] = []  # a fingerprint of each event since the program started
        self._echo: list[Json] | None = None
        self._thread = ""
        self._totals: dict[str, Tokens] = {}  # by thread

    def read(self, record: Json) -> None:
        """Item ids restart with each launch, so only its events tell a replay from a resumed thread."""
        mark = hash(compact(record))
        if record.get("type") == "thread.started":
            self._echo = []
        if self._echo is None:
            self._launch.append(mark)
            self._apply(record)
        elif self._launch[len(self._echo) : len(self._echo) + 1] == [mark]:
            self._echo.append(record)
            if len(self._echo) == len(self._launch):
                self._echo = None
        else:
            fresh = [*self._echo, record]
            self._echo = None
            self._launch = [hash(compact(event)) for event in fresh]
            for event in fresh:
                self._apply(event)

    def flush(self) -> None:
        self._collector.flush()

    def _apply(self, record: Json) -> None:
        transcript = self.transcript
        kind = string(record.get("type"))
        if kind == "thread.started":
            self._thread = string(record.get("thread_id"))
            transcript.id = transcript.id or self._thread
            transcript.start_turn()
        elif kind == "turn.started":
            if transcript.turn_of().state != "live":
                transcript.start_turn()
        elif kind == "turn.completed":
            self._record_total(tokens_of(record.get("usage")))
            transcript.finish_turn()
        elif kind == "turn.failed":
            transcript.fail_turn(results.error_message(record.get("error")))
        elif kind.startswith("item."):
            self._item(obj(record.get("item")), finished=kind == "item.completed")
        elif kind != "error":  # which is also sent for a retry
            transcript.warnings.unknown("record", kind)

    def _record_total(self, total: Tokens) -> None:
        """The figures are the thread's so far. Where they fall, a resumed thread has started its count again."""
        earlier = self._totals.get(self._thread, Tokens())
        self._totals[self._thread] = total
        self.transcript.record_usage("turn", tokens=total if earlier.beyond(total) else total.beyond(earlier))

    def _item(self, item: Json, finished: bool) -> None:
        key = string(item.get("id"))
        kind = string(item.get("type"))
        reply = self._collector.reply(self.transcript.turn_of().number)
        if kind in _TEXTS:
            text = "\n\n".join(filter(None, markup.split_reply(string(item.get("text")))))
            reply.whole_text(key, _TEXTS[kind], text, closed=finished)
            return
        if kind == "error":
            self.transcript.add_message("notice", results.error_message(item))
            return
        if kind in events.CALLS:
            told = events.call_of(item)
        else:
            told = events.other(item, kind)
        call = reply.call(key, Call(key, kind, {}, server=told.server, name=told.name))
        reply.arguments(key, told.arguments, closed=True)
        # A plan is complete as soon as it is sent, though its item stays open until the turn ends.
        if (finished and item.get("status") != "in_progress") or "items" in item:
            self.transcript.answer(call, events.result_of(told))
        elif call.output is None:
            call.full_output = told.output or call.full_output
