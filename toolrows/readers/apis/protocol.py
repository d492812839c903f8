"""What the streaming protocols share: a reply begins, is added to, and ends or fails."""

from collections.abc import Hashable
from typing import Any

from toolrows.data.values import obj, string
from toolrows.model.calls import Json
from toolrows.readers import shapes
from toolrows.readers.apis import history
from toolrows.reading.collector import Collector, Reply

_LIMITS = ("max_tokens", "model_context_window_exceeded", "length", "content_filter", "incomplete")


class Protocol:
    def __init__(self, collector: Collector) -> None:
        self.collector = collector
        self.log = collector.log
        self.reply: Reply | None = None
        self.key: Hashable = None
        self._usage: Json = {}
        self.reset()

    def reset(self) -> None:
        """Sets up the protocol's own state for a new reply."""

    def read(self, event: Json, kind: str) -> None:
        raise NotImplementedError

    def done(self) -> None:
        """`[DONE]` came. It can follow a failure, so it proves nothing by itself."""

    def begin(self, reply_id: Any, model: Any = "") -> Reply:
        key = string(reply_id) or object()
        if self.reply and self.reply.open and key != self.key:
            self.reply.end(normally=False)  # a second attempt is never joined to the first
        self.reply, self.key, self._usage = self.collector.begin(key), key, {}
        self.reset()
        self.log.turn_of(self.reply.place).state = "live"
        self.log.must_end = True
        self.log.spend(key, string(model), None, self.reply.place)
        return self.reply

    def current(self) -> Reply:
        return self.reply or self.begin(None)

    def count(self, usage: Any) -> None:
        self._usage |= {key: value for key, value in obj(usage).items() if value}
        self.log.spend(self.key, "", shapes.usage_of(self._usage), self.current().place)

    def finish(self, reason: str = "") -> None:
        reply = self.current()
        if reply.open:
            reply.end(normally=reason not in _LIMITS)
            self.log.must_end = False
            if reason in _LIMITS:
                self.log.say("notice", f"The reply was stopped early ({reason.replace('_', ' ')})", None, reply.place)
            history.settle(self.log, reply.place)

    def fail(self, error: Any) -> None:
        """An error is final, whatever came before it or follows."""
        reply = self.current()
        if not reply.failed:
            reply.end(normally=False)
            reply.failed, self.log.must_end = True, False
            self.log.fail(shapes.message_of(error), None, reply.place)
