"""`codex exec --json`. Each event is a whole snapshot of one item."""

from toolrows.data.values import compact, obj, string
from toolrows.model.calls import Call, Json
from toolrows.readers import shapes
from toolrows.readers.codex import events
from toolrows.reading.collector import Collector, TextKind
from toolrows.reading.reader import Reader

_TEXTS: dict[str, TextKind] = {"agent_message": "reply", "reasoning": "reasoning"}


class StreamReader(Reader):
    harness = "codex"

    def begin(self) -> None:
        self.log.must_end = True
        self._collector = Collector(self.log)
        self._launch: list[int] = []  # a fingerprint of each event since the program started
        self._echo: list[Json] | None = None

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
            fresh, self._echo = [*self._echo, record], None
            self._launch = [hash(compact(event)) for event in fresh]
            for event in fresh:
                self._apply(event)

    def flush(self) -> None:
        self._collector.flush()

    def _apply(self, record: Json) -> None:
        log, kind = self.log, string(record.get("type"))
        if kind == "thread.started":
            log.id = log.id or string(record.get("thread_id"))
            log.start_turn()
        elif kind == "turn.started":
            if log.turn_of().state != "live":
                log.start_turn()
        elif kind == "turn.completed":
            log.spend("turn", "", shapes.usage_of(record.get("usage")))
            log.end_turn("done")
        elif kind == "turn.failed":
            log.fail(shapes.message_of(record.get("error")))
        elif kind.startswith("item."):
            self._item(obj(record.get("item")), finished=kind == "item.completed")
        elif kind != "error":  # which is also sent for a retry
            log.warnings.unknown("record", kind)

    def _item(self, item: Json, finished: bool) -> None:
        key, kind = string(item.get("id")), string(item.get("type"))
        reply = self._collector.reply(self.log.turn_of().number)
        if kind in _TEXTS:
            reply.said(key, _TEXTS[kind], string(item.get("text")), closed=finished)
            return
        if kind == "error":
            self.log.say("notice", shapes.message_of(item), None)
            return
        told = events.call_of(item) if kind in events.CALLS else events.other(item, kind)
        call = reply.call(key, Call(key, kind, {}, server=told.server, name=told.name))
        reply.arguments(key, told.arguments, closed=True)
        # A plan is complete as soon as it is sent, though its item stays open until the turn ends.
        if (finished and item.get("status") != "in_progress") or "items" in item:
            evidence = ("images", "is_error", "state", "exit_code", "details")
            self.log.answer(call, told.output or "", **{name: getattr(told, name) for name in evidence})
        elif call.output is None:
            call.full_output = told.output or call.full_output
