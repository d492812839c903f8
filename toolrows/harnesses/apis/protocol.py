"""What the streaming protocols share: a reply begins, is added to, and ends or fails."""

from collections.abc import Hashable
from typing import Any

from toolrows.data import results
from toolrows.data.values import obj, string
from toolrows.harnesses.apis import items, unstreamed, usage
from toolrows.model.calls import Json
from toolrows.reading import notices
from toolrows.reading.collector import Collector, Reply


class Protocol:
    def __init__(self, collector: Collector) -> None:
        self.collector = collector
        self.transcript = collector.transcript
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
        self.reply = self.collector.begin(key)
        self.key = key
        self._usage = {}
        self.reset()
        self.transcript.resume_turn(self.reply.place)
        self.transcript.must_end = True
        self.transcript.record_usage(key, model=string(model), into=self.reply.place)
        return self.reply

    def current(self) -> Reply:
        return self.reply or self.begin(None)

    def count(self, figures: Any) -> None:
        place = self.current().place
        self._usage |= {key: value for key, value in obj(figures).items() if value}
        usage.record(self.transcript, self.key, self._usage, into=place)

    def finish(self, reason: str = "") -> None:
        reply = self.current()
        if reply.open:
            reply.end(normally=reason not in items.EARLY_STOPS)
            self.transcript.must_end = False
            if reason in items.EARLY_STOPS:
                notices.add_early_stop(self.transcript, reason, into=reply.place)
            self.transcript.expect_more(False, reply.place)  # a stream of one response is whole without any results
            unstreamed.settle(self.transcript, reply.place)

    def fail(self, error: Any) -> None:
        """An error is final, whatever came before it or follows."""
        reply = self.current()
        if not reply.failed:
            reply.end(normally=False)
            reply.failed = True
            self.transcript.must_end = False
            self.transcript.fail_turn(results.error_message(error), into=reply.place)
