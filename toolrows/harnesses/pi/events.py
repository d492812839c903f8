"""`pi --mode json`. Whole messages come at their end, and these events show them before that."""

from toolrows.data.content import flatten
from toolrows.data.values import compact, dig, integer, number, obj, string
from toolrows.harnesses.pi.messages import TEXTS, Messages
from toolrows.model.calls import Call, Json
from toolrows.reading.collector import Collector, Reply
from toolrows.reading.transcript import Transcript

KINDS = frozenset("agent_start agent_end message_start message_update message_end tool_execution_update".split())


class Events:
    def __init__(self, transcript: Transcript, messages: Messages) -> None:
        self.transcript = transcript
        self.collector = Collector(transcript)
        self._messages = messages
        self._reply: Reply | None = None
        self._ended: set[int] = set()  # a fingerprint of each message, in case the stream is replayed
        self._run_has_prompt = False

    def read(self, event: Json, kind: str) -> None:
        message = obj(event.get("message"))
        if kind == "message_update":
            self._add_delta(obj(event.get("assistantMessageEvent")))
        elif kind == "message_start" and message.get("role") == "assistant":
            self._reply = self.collector.begin(number(message.get("timestamp")) or object())
        elif kind == "message_end":
            self._end_message(message)
        elif kind == "tool_execution_update":
            self._show_progress(event)
        elif kind == "agent_start":
            self._run_has_prompt = False
        elif kind == "agent_end":
            self.transcript.finish_turn()
        self.transcript.must_end = True

    def _add_delta(self, event: Json) -> None:
        if self._reply is None:
            return
        what, _, stage = string(event.get("type")).partition("_")
        index = integer(event.get("contentIndex"))
        if stage == "delta":
            self._reply.delta(index, string(event.get("delta")), TEXTS.get(what))
        elif stage == "end" and what in TEXTS:
            self._reply.whole_text(index, TEXTS[what], string(event.get("content")))
        elif what == "toolcall" and event.get("id"):
            self._reply.call(index, Call(string(event["id"]), string(event.get("toolName")), ""))

    def _end_message(self, message: Json) -> None:
        role = message.get("role")
        mark = hash(compact(message))
        is_replayed = "timestamp" in message and mark in self._ended
        self._ended.add(mark)
        if role == "assistant":
            streamed = self._reply
            self._reply = None
            if not is_replayed:
                self._messages.add_reply(message, at=None, streamed=streamed)
            elif streamed:
                streamed.end(normally=True)
        elif not is_replayed:
            if role == "user" and self._run_has_prompt:  # it was typed during the run, which was not cut
                self.transcript.finish_turn()
            self._run_has_prompt |= role == "user"
            self._messages.add(message, at=number(message.get("timestamp")))

    def _show_progress(self, event: Json) -> None:
        call = self.transcript.find_call(string(event.get("toolCallId")))
        if call and call.output is None:
            call.full_output = flatten(dig(event, "partialResult", "content"))[0]  # all of it so far
            self.transcript.mark_changed(call)
