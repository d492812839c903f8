"""Pi: session files, whose entries form a tree, and `pi --mode json`."""

from toolrows.data.content import flatten
from toolrows.data.values import arguments_of, compact, dig, instant, integer, number, obj, objects, string
from toolrows.harnesses.pi import evidence
from toolrows.harnesses.pi.tree import Tree
from toolrows.model.calls import Call, Json, Result
from toolrows.model.usage import Tokens
from toolrows.reading.collector import Collector, Reply, TextKind
from toolrows.reading.reader import Reader

_QUIET = frozenset(
    (
        "model_change thinking_level_change context_edit label custom usage turn_start turn_end agent_settled"
        " queue_update tool_execution_start tool_execution_end"
    ).split()
)
_TEXTS: dict[str, TextKind] = {"text": "reply", "thinking": "reasoning"}
_AT_ONCE_MS = 3
_NOTICEABLE_MS = 100


class PiReader(Reader):
    harness = "pi"

    def begin(self) -> None:
        self._tree = Tree(self.transcript)
        self._collector = Collector(self.transcript)
        self._reply: Reply | None = None
        self._streamed: set[int] = set()
        self._previous: Call | None = None  # the last result of the batch that is running

    def read(self, record: Json) -> None:
        transcript, node = self.transcript, string(record.get("id")) if "parentId" in record else ""
        if node in self._tree.nodes and self._is_copy(record):
            return
        before = len(transcript.entries)
        self._entry(record, string(record.get("type")), instant(record.get("timestamp")))
        if node and node not in self._tree.nodes:
            added = transcript.entries_since(before)
            self._tree.grow(node, string(record["parentId"]), added)

    def flush(self) -> None:
        self._collector.flush()

    def close(self) -> None:
        self._collector.close()

    def _is_copy(self, record: Json) -> bool:
        return self._tree.nodes[record["id"]][0] == string(record["parentId"])

    def _entry(self, record: Json, kind: str, at: float | None) -> None:
        transcript = self.transcript
        if kind == "message":
            self._message(obj(record.get("message")), at, string(record.get("id")))
        elif kind == "session":
            transcript.id, transcript.workspace = (
                transcript.id or string(record.get("id")),
                transcript.workspace or string(record.get("cwd")) or None,
            )
        elif kind == "session_info":
            transcript.title = string(record.get("name"))
        elif kind == "compaction":
            transcript.add_compaction(string(record.get("summary")), at=at)
        elif kind == "branch_summary":
            transcript.add_message(
                "notice", "Went back to an earlier point", at=at, detail=string(record.get("summary"))
            )
        elif kind == "custom_message":
            self._message(record | {"role": "custom"}, at)
        elif kind in ("agent_start", "agent_end", "tool_execution_update") or kind.startswith("message_"):
            self._event(record, kind)
        elif kind not in _QUIET and not kind.startswith(("auto_", "compaction_")):
            transcript.warnings.unknown("record", kind)

    def _event(self, event: Json, kind: str) -> None:
        transcript, message = self.transcript, obj(event.get("message"))
        if kind == "agent_end":
            transcript.finish_turn()
        elif kind == "tool_execution_update":
            if (call := transcript.find_call(string(event.get("toolCallId")))) and call.output is None:
                call.full_output = flatten(dig(event, "partialResult", "content"))[0]  # all of it so far
                transcript.mark_changed(call)
        elif kind == "message_update":
            self._delta(obj(event.get("assistantMessageEvent")))
        elif message.get("role") == "assistant" and kind == "message_start":
            self._reply = self._collector.begin(number(message.get("timestamp")) or object())
        elif kind == "message_end" and (mark := hash(compact(message))) not in self._streamed:
            self._streamed.add(mark)
            self._message(message, None if message.get("role") == "assistant" else number(message.get("timestamp")))
        elif kind == "message_end" and message.get("role") == "assistant" and self._reply:
            self._reply.end(normally=True)
        transcript.must_end = True

    def _delta(self, event: Json) -> None:
        what, _, stage = string(event.get("type")).partition("_")
        index, reply = integer(event.get("contentIndex")), self._reply
        if reply and stage == "delta":
            reply.delta(index, string(event.get("delta")), _TEXTS.get(what))
        elif reply and stage == "end" and what in _TEXTS:
            reply.whole_text(index, _TEXTS[what], string(event.get("content")))
        elif reply and what == "toolcall" and event.get("id"):
            reply.call(index, Call(string(event["id"]), string(event.get("toolName")), ""))

    def _message(self, message: Json, at: float | None, entry_id: str = "") -> None:
        transcript, role = self.transcript, message.get("role")
        if role == "assistant":
            self._assistant(message, at)
        elif role == "toolResult":
            self._result(message, at)
        elif role == "user":
            text, images = flatten(message.get("content"))
            transcript.add_prompt(text, at=at, images=images, into=self.parent)
        elif role == "bashExecution":
            call = Call(entry_id, "bashExecution", {"command": string(message.get("command"))}, at=at, by_user=True)
            call.output, call.exit_code = string(message.get("output")), integer(message.get("exitCode"))
            call.is_error, call.state = False, "cancelled" if message.get("cancelled") else None
            transcript.add(call, into=self.parent)
        elif role in ("custom", "hookMessage"):
            if message.get("display"):
                transcript.add_message(
                    "notice",
                    "Message from an extension",
                    at=at,
                    into=self.parent,
                    detail=flatten(message.get("content"))[0],
                )
        elif role != "system":
            transcript.warnings.unknown("message", role)

    def _assistant(self, message: Json, at: float | None) -> None:
        transcript, reply, stop = self.transcript, self._reply, message.get("stopReason")
        self._reply = self._previous = None
        for index, block in enumerate(objects(message.get("content"))):
            kind = string(block.get("type"))
            if kind == "toolCall":
                call = Call(
                    string(block.get("id")), string(block.get("name")), arguments_of(block.get("arguments")), at=at
                )
                if reply:
                    arguments, call = call.arguments, reply.call(index, call)
                    reply.arguments(index, arguments, closed=True)
                else:
                    transcript.add(call, into=self.parent)
                if stop == "error":
                    transcript.add_note(
                        call, "The reply broke off, so the call did not run. Its arguments may be cut short."
                    )
            elif kind not in _TEXTS:
                transcript.warnings.unknown("block", kind)
            elif reply:
                reply.whole_text(index, _TEXTS[kind], string(block.get(kind)), at)
            elif string(block.get(kind)):
                transcript.add_message(_TEXTS[kind], block[kind], at=at, into=self.parent)
        if reply:
            reply.end(normally=True)
        usage, spender = obj(message.get("usage")), object()
        transcript.record_usage(spender, model=string(message.get("model")), tokens=_tokens(usage), into=self.parent)
        transcript.record_cost(spender, number(dig(usage, "cost", "total")))
        if stop == "error":
            transcript.fail_turn(string(message.get("errorMessage")) or "The request failed.", at=at, into=self.parent)
        elif stop == "aborted":
            transcript.interrupt_turn(at=at, into=self.parent)
        elif stop == "stop" and self.parent is None and not transcript.must_end:
            transcript.finish_turn()

    def _result(self, message: Json, at: float | None) -> None:
        text, images = flatten(message.get("content"))
        details = obj(message.get("details"))
        result = Result(
            text,
            images=images,
            is_error=message.get("isError") is True,
            ended=at,
            duration_ms=number(message.get("durationMs")),
            evidence=evidence.read(details),
        )
        call = self.transcript.add_result(string(message.get("toolCallId")), result)
        if call is None:
            return
        if call.tool.startswith("mcp__") and string(details.get("server")):
            call.server, call.name = details["server"], string(details.get("tool")) or None
        self._time_within_batch(call)
        for inner in objects(dig(message, "nestedCalls", "calls")):
            self._nested(inner, call)
        for run in objects(details.get("results")):
            child = PiReader(self.transcript, parent=call)
            for said in objects(run.get("messages")):
                child._message(said, number(said.get("timestamp")) if said.get("role") == "user" else None)

    def _time_within_batch(self, call: Call) -> None:
        """Without its own duration a call starts when the last one ended, unless a batch's results came at once."""
        previous, self._previous = self._previous, call
        if previous is None or not (call.ended and previous.ended and call.at):
            return
        if call.ended - previous.ended > _AT_ONCE_MS:
            call.at = previous.ended
        elif call.ended - call.at > _NOTICEABLE_MS:
            call.at = previous.at = None
            self.transcript.mark_changed(previous)

    def _nested(self, inner: Json, script: Call) -> None:
        call = Call(string(inner.get("id")), string(inner.get("name")), arguments_of(inner.get("arguments")))
        call.output, call.duration_ms = string(inner.get("error")), number(inner.get("durationMs"))
        call.is_error, call.notes = inner.get("status") != "ok", ("Pi keeps no output for a script's calls.",)
        call.state = None if inner.get("status") in ("ok", "error") else "cancelled"
        self.transcript.add(call, into=script)


def _tokens(usage: Json) -> Tokens:
    fresh, output, read, written = (
        integer(usage.get(key)) or 0 for key in ("input", "output", "cacheRead", "cacheWrite")
    )
    return Tokens(input=fresh + written, output=output, cached=read, cache_writes=written)
