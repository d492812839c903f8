"""Pydantic AI's messages and events. A history may repeat what events, or an earlier history, have told."""

from collections.abc import Hashable

from toolrows.data.values import arguments_of, compact, dig, instant, obj, objects, string
from toolrows.harnesses.apis.unstreamed import awaits_reply_to, settle
from toolrows.harnesses.pydantic_ai import parts
from toolrows.model.calls import Call, Json, Message
from toolrows.reading.collector import Collector, Reply, TextKind
from toolrows.reading.reader import Reader

_TEXTS: dict[str, TextKind] = {"text": "reply", "thinking": "reasoning"}
_CALLS = ("tool-call", "builtin-tool-call")
_RESULTS = ("tool-return", "builtin-tool-return")
_SETTINGS = ("system-prompt", "instruction", "capability", "tool-availability", "model-settings")


class PydanticAiReader(Reader):
    harness = "pydantic-ai"

    def begin(self) -> None:
        self._collector = Collector(self.transcript)
        self._reply: Reply | None = None
        self._origin: Hashable = None
        self._streamed_runs: set[str] = set()
        self._seen: set[int] = set()
        self._run_ended = False

    def read(self, record: Json) -> None:
        if "event_kind" in record:
            self._event(string(record["event_kind"]), record)
        elif record.get("kind") == "request":
            self._request(record)
        elif record.get("kind") == "response":
            self._response(record)
        else:
            self.transcript.warnings.unknown("record", record.get("kind"))

    def flush(self) -> None:
        self._collector.flush()

    def close(self) -> None:
        # No event marks the end of a reply, so one whose parts have all ended is whole.
        if self._reply and all(part.closed for part in self._reply.parts.values()):
            self._end_reply()
        self._collector.close()

    # Messages

    def _is_new(self, *identity: object) -> bool:
        known = len(self._seen)
        self._seen.add(hash(compact(identity)))
        return len(self._seen) > known

    def _was_streamed(self, message: Json) -> bool:
        """Where events do not name their run, any message that follows them may be one that they have told."""
        return not self._streamed_runs.isdisjoint((string(message.get("run_id")), ""))

    def _request(self, request: Json) -> None:
        self._end_reply()
        starts_turn = True
        for part in objects(request.get("parts")):
            kind = string(part.get("part_kind"))
            at = instant(part.get("timestamp"))
            is_new = self._is_new(kind, at, part.get("tool_call_id"), part.get("content"))
            if kind == "user-prompt":
                if is_new and not self._was_streamed(request):
                    self._prompt(part, at, starts_turn)
            elif is_new:
                self._part(part, at)
            # What follows a result is a tool's own addition to it, or the rest of one prompt.
            starts_turn = starts_turn and kind.startswith(_SETTINGS)

    def _prompt(self, part: Json, at: float | None, starts_turn: bool) -> None:
        text, images = parts.text_of(part.get("content"))
        if awaits_reply_to(self.transcript, text):
            return
        if starts_turn:
            self.transcript.add_prompt(text, at=at, images=images)
            self._run_ended = False
        else:
            self.transcript.add(Message("prompt", text, at=at, images=images))

    def _response(self, response: Json) -> None:
        self._end_reply()
        at = instant(response.get("timestamp"))
        given = objects(response.get("parts"))
        if not self._is_new(at, [(part.get("tool_call_id"), part.get("content")) for part in given]):
            return
        for part in [] if self._was_streamed(response) else given:
            self._part(part, at)
        tokens = parts.tokens_of(response.get("usage"))
        self.transcript.record_usage(object(), model=string(response.get("model_name")), tokens=tokens)
        if not any(part.get("part_kind") == "tool-call" for part in given):
            settle(self.transcript, None)

    def _part(self, part: Json, at: float | None) -> None:
        kind = string(part.get("part_kind"))
        if kind in _TEXTS:
            self.transcript.add_message(_TEXTS[kind], string(part.get("content")), at=at)
        elif kind in _CALLS:
            self._call(part, at)
        elif kind in _RESULTS or (kind == "retry-prompt" and part.get("tool_name")):
            self.transcript.add_result(string(part.get("tool_call_id")), parts.result_of(part))
        elif kind in ("retry-prompt", "retry-feedback"):
            detail = parts.complaint(part.get("content"))
            self.transcript.add_message("notice", "The model was asked to try again", at=at, detail=detail)
        elif kind == "compaction":
            self.transcript.add_compaction(string(part.get("content")), at=at)
        elif kind == "file":
            text, images = parts.text_of([part.get("content")])
            self.transcript.add(Message("reply", text, at=at, images=images))
        elif not kind.startswith(_SETTINGS):
            self.transcript.warnings.unknown("part", kind)

    def _call(self, part: Json, at: float | None) -> None:
        call = Call(
            string(part.get("tool_call_id")), string(part.get("tool_name")), arguments_of(part.get("args")), at=at
        )
        known = self.transcript.find_call(call.id)
        if known is None or known.output is not None:
            self.transcript.add(call)

    # Events

    def _event(self, kind: str, event: Json) -> None:
        """Events of other kinds tell an application about the run, and add nothing to the conversation."""
        part = obj(event.get("part") or event.get("result"))
        if kind in ("part_start", "part_end"):
            self._streamed_part(event, part, whole=kind == "part_end")
        elif kind == "part_delta":
            self._delta(event.get("index"), obj(event.get("delta")))
        elif kind in ("function_tool_call", "output_tool_call", "function_tool_result", "output_tool_result"):
            self._end_reply()
            self._part(part, None)
        elif kind == "agent_run_result":
            self._end_reply()
            settle(self.transcript, None)
            self._run_ended = True

    def _streamed_part(self, event: Json, part: Json, whole: bool) -> None:
        kind = string(part.get("part_kind"))
        index = event.get("index")
        origin = compact(event.get("origin"))
        if self._reply is None or origin != self._origin or (not whole and index == 0 and not event.get("origin")):
            self._end_reply()
            if self._run_ended and not self.transcript.is_live:
                self.transcript.start_turn()
            self._reply = self._collector.begin(object())
            self._origin = origin
            self._run_ended = False
            self._streamed_runs.add(string(dig(event, "origin", "run_id")))
        if kind in _TEXTS:
            self._reply.whole_text(index, _TEXTS[kind], string(part.get("content")), closed=whole)
        elif kind in _CALLS:
            self._reply.call(index, Call(string(part.get("tool_call_id")), string(part.get("tool_name")), ""))
            self._reply.arguments(index, part.get("args"), closed=whole)
        elif not whole:
            self._part(part, None)

    def _delta(self, index: Hashable, delta: Json) -> None:
        if self._reply is None:
            return
        piece = delta.get("content_delta") or delta.get("args_delta")
        if type(piece) is dict:
            self._reply.arguments(index, obj(self._reply.part(index).whole) | piece)
        else:
            self._reply.delta(index, string(piece))

    def _end_reply(self) -> None:
        if self._reply:
            self._reply.end(normally=True)
            self._reply = None
