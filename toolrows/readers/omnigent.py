"""Omnigent: `omnigent session export`, and pages of a session's items."""

from toolrows.data.content import flatten
from toolrows.data.values import arguments_of, number, obj, objects, string
from toolrows.model.calls import Call, Json
from toolrows.readers import shapes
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
        log, kind = self.log, record.get("record_type", "item")
        if kind == "session_meta":
            log.id, log.title = string(record.get("id")), string(record.get("title"))
            log.workspace = string(record.get("workspace")) or None
            self._active, self._model = string(record.get("active_response_id")), string(record.get("llm_model"))
        elif kind != "item":
            log.warnings.unknown("record", kind)
        elif "type" in record:
            self._item(record)
        else:
            items = objects(record.get("data") or record.get("messages"))
            newest_first = items and (number(items[0].get("created_at")) or 0) > (
                number(items[-1].get("created_at")) or 0
            )
            for item in reversed(items) if newest_first else items:
                self._item(item)

    def close(self) -> None:
        # The export says which response was still going on.
        self.log.left_running = bool(self._active) and self._active == self._response

    def _item(self, item: Json) -> None:
        log, kind, item_id = self.log, item.get("type"), string(item.get("id"))
        if item_id and item_id in self._seen:  # pages can overlap
            return
        self._seen.add(item_id)
        self._response = string(item.get("response_id"))
        at = (number(item.get("created_at")) or 0) * 1000 or None  # whole seconds: too coarse to time a call
        if kind == "message":
            self._message(item, at)
        elif kind == "reasoning":
            log.say("reasoning", shapes.reasoning_of(item), at)
        elif kind == "function_call":
            call = Call(
                string(item.get("call_id")), string(item.get("name")), arguments_of(item.get("arguments")), at=at
            )
            if (namespace := string(item.get("namespace"))).startswith("mcp__"):
                call.server, call.name = namespace[5:].strip("_"), call.tool
            log.add(call)
        elif kind == "function_call_output":
            if answered := log.find(string(item.get("call_id"))):
                log.answer(answered, flatten(item.get("output"))[0])
            else:
                log.warnings.add("a result has no call")
        elif kind == "native_tool":
            inner = obj(item.get("item"))
            call = shapes.whole_call(inner) or Call("", string(inner.get("type")), inner)
            result = shapes.own_result(inner) or shapes.Result("", "", (), False)
            call.id, call.at = call.id or item_id, at
            log.answer(log.add(call), result.text, **result.evidence)
        elif kind == "routing_decision":
            log.add(Call(item_id, kind, {key: item[key] for key in _ROUTING_KEYS if key in item}, at=at, output=""))
        elif kind == "error" and item.get("level") != "info":
            log.fail(
                "\n".join(filter(None, (string(item.get(k)) for k in ("title", "message", "cause", "remediation")))), at
            )
        elif kind == "error":
            log.say("notice", string(item.get("message")), at)
        elif kind == "compaction":
            log.compact(flatten(item.get("summary"))[0], at)
        elif kind not in ("slash_command", "terminal_command", "resource_event"):
            log.warnings.unknown("record", kind)

    def _message(self, item: Json, at: float | None) -> None:
        text, images = flatten(item.get("content"))
        if item.get("is_meta"):
            return
        if item.get("role") == "user":
            self.log.prompt(text, at, images)
            self.log.spend("", self._model, None)
        else:
            self.log.say("reply", text, at)
        if item.get("interrupted"):
            self.log.interrupt(at)
