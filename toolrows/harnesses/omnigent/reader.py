"""Omnigent: `omnigent session export`, and pages of a session's items."""

from toolrows.data.content import flatten
from toolrows.data.values import arguments_of, number, obj, objects, string
from toolrows.harnesses.apis import items
from toolrows.model.calls import Call, Json, Result
from toolrows.reading.reader import Reader

_ROUTING_KEYS = ("model", "applied", "rationale", "agent", "harness", "scope")


class OmnigentReader(Reader):
    harness = "omnigent"

    def begin(self) -> None:
        self._seen: set[str] = set()
        self._active = ""
        self._response = ""
        self._model = ""

    def read(self, record: Json) -> None:
        transcript, kind = self.transcript, record.get("record_type", "item")
        if kind == "session_meta":
            transcript.id, transcript.title = string(record.get("id")), string(record.get("title"))
            transcript.workspace = string(record.get("workspace")) or None
            self._active, self._model = string(record.get("active_response_id")), string(record.get("llm_model"))
        elif kind != "item":
            transcript.warnings.unknown("record", kind)
        elif "type" in record:
            self._item(record)
        else:
            page = objects(record.get("data") or record.get("messages"))
            times = [number(item.get("created_at")) or 0 for item in page]
            for item in reversed(page) if page and times[0] > times[-1] else page:
                self._item(item)

    def close(self) -> None:
        # The export says which response was still going on.
        self.transcript.left_running = bool(self._active) and self._active == self._response

    def _item(self, item: Json) -> None:
        transcript, kind, item_id = self.transcript, item.get("type"), string(item.get("id"))
        if item_id and item_id in self._seen:  # pages can overlap
            return
        self._seen.add(item_id)
        self._response = string(item.get("response_id"))
        at = (number(item.get("created_at")) or 0) * 1000 or None  # whole seconds: too coarse to time a call
        if kind == "message":
            self._message(item, at)
        elif kind == "reasoning":
            transcript.add_message("reasoning", items.reasoning_of(item), at=at)
        elif kind == "function_call":
            call = Call(
                string(item.get("call_id")), string(item.get("name")), arguments_of(item.get("arguments")), at=at
            )
            if (namespace := string(item.get("namespace"))).startswith("mcp__"):
                call.server, call.name = namespace[5:].strip("_"), call.tool
            transcript.add(call)
        elif kind == "function_call_output":
            if answered := transcript.find_call(string(item.get("call_id"))):
                transcript.answer(answered, Result(flatten(item.get("output"))[0]))
            else:
                transcript.warnings.add("a result has no call")
        elif kind == "native_tool":
            inner = obj(item.get("item"))
            call = items.whole_call(inner) or Call("", string(inner.get("type")), inner)
            result = items.own_result(inner) or Result("", is_error=False)
            call.id, call.at = call.id or item_id, at
            transcript.answer(transcript.add(call), result)
        elif kind == "routing_decision":
            transcript.add(
                Call(item_id, kind, {key: item[key] for key in _ROUTING_KEYS if key in item}, at=at, output="")
            )
        elif kind == "error" and item.get("level") != "info":
            transcript.fail_turn(
                "\n".join(filter(None, (string(item.get(k)) for k in ("title", "message", "cause", "remediation")))),
                at=at,
            )
        elif kind == "error":
            transcript.add_message("notice", string(item.get("message")), at=at)
        elif kind == "compaction":
            transcript.add_compaction(flatten(item.get("summary"))[0], at=at)
        elif kind not in ("slash_command", "terminal_command", "resource_event"):
            transcript.warnings.unknown("record", kind)

    def _message(self, item: Json, at: float | None) -> None:
        text, images = flatten(item.get("content"))
        if item.get("is_meta"):
            return
        if item.get("role") == "user":
            self.transcript.add_prompt(text, at=at, images=images)
            self.transcript.record_usage("", model=self._model)
        else:
            self.transcript.add_message("reply", text, at=at)
        if item.get("interrupted"):
            self.transcript.interrupt_turn(at=at)
