"""Omnigent: `omnigent session export`, and pages of a session's items."""

from msgspec.structs import replace

from toolrows.data.content import flatten, is_block_list
from toolrows.data.values import arguments_of, number, obj, objects, parsed, string
from toolrows.harnesses.apis import items
from toolrows.harnesses.apis.usage import tokens_of
from toolrows.harnesses.pi import messages as pi_messages
from toolrows.model.calls import Call, Image, Json, Result
from toolrows.reading import notices
from toolrows.reading.reader import Reader

_ROUTING_KEYS = ("model", "applied", "rationale", "agent", "harness", "scope")
_PI_RESULT_KEYS = {"content", "details", "isError", "structuredContent", "usage", "terminate"}


class OmnigentReader(Reader):
    harness = "omnigent"

    def begin(self) -> None:
        self._seen: set[str] = set()
        self._active = ""
        self._response = ""
        self._model = ""
        self._typed: Call | None = None
        self._totals: dict[str, Json] = {}  # each session's tokens by model, its sub-agents' included

    def read(self, record: Json) -> None:
        transcript = self.transcript
        kind = record.get("record_type", "item")
        if kind == "session_meta":
            self._read_session(record)
        elif kind != "item":
            transcript.warnings.unknown("record", kind)
        elif "type" in record:
            self._item(record)
        else:
            page = objects(record.get("data") or record.get("messages"))
            times = [number(item.get("created_at")) or 0 for item in page]
            if page and times[0] > times[-1]:
                page = page[::-1]
            for item in page:
                self._item(item)

    def close(self) -> None:
        # The export says which response was still going on.
        self.transcript.left_running = bool(self._active) and self._active == self._response
        if not self.transcript.turns:
            return
        for session, models in self._totals.items():
            for model, figures in models.items():  # they are not told by turn, so the last one has them all
                self.transcript.record_side_usage((session, model), model=model, tokens=tokens_of(figures))

    def _read_session(self, session: Json) -> None:
        transcript = self.transcript
        if transcript.id and session.get("id") != transcript.id:
            notices.add_session_break(transcript)
        transcript.id = transcript.id or string(session.get("id"))
        transcript.title = transcript.title or string(session.get("title"))
        transcript.workspace = transcript.workspace or string(session.get("workspace")) or None
        transcript.record_cost(string(session.get("id")), number(session.get("total_cost_usd")))
        self._active = string(session.get("active_response_id"))
        self._model = string(session.get("llm_model"))
        self._totals[string(session.get("id"))] = obj(session.get("usage_by_model"))

    def _item(self, item: Json) -> None:
        transcript = self.transcript
        kind = item.get("type")
        item_id = string(item.get("id"))
        if item_id and item_id in self._seen:  # pages can overlap
            return
        self._seen.add(item_id)
        self._response = string(item.get("response_id"))
        at = (number(item.get("created_at")) or 0) * 1000 or None  # whole seconds: too coarse to time a call
        if kind == "message":
            self._add_message(item, at)
        elif kind == "reasoning":
            transcript.add_message("reasoning", items.reasoning_of(item), at=at)
        elif kind == "function_call":
            self._add_call(item, at)
        elif kind == "function_call_output":
            self._add_output(item)
        elif kind == "native_tool":
            inner = obj(item.get("item"))
            call = items.whole_call(inner) or Call("", string(inner.get("type")), inner)
            call.id = call.id or item_id
            call.at = at
            transcript.answer(transcript.add(call), items.own_result(inner) or Result("", is_error=False))
        elif kind == "routing_decision":
            decision = {key: item[key] for key in _ROUTING_KEYS if key in item}
            transcript.add(Call(item_id, kind, decision, at=at, output=""))
        elif kind == "terminal_command":
            self._add_typed_command(item, at)
        elif kind == "slash_command":
            self._add_slash_command(item, at)
        elif kind == "error" and item.get("level") == "info":
            notices.add_text(transcript, string(item.get("message")), at=at)
        elif kind == "error":
            lines = [string(item.get(key)) for key in ("title", "message", "cause", "remediation")]
            transcript.fail_turn("\n".join(filter(None, lines)), at=at)
        elif kind == "compaction":
            transcript.add_compaction(flatten(item.get("summary"))[0], at=at)
        elif kind != "resource_event":
            transcript.warnings.unknown("record", kind)

    def _add_message(self, item: Json, at: float | None) -> None:
        text, images = flatten(item.get("content"))
        if item.get("is_meta") or item.get("subagent_return_id"):
            label = notices.REPORT if item.get("subagent_return_id") else notices.INSTRUCTIONS
            if text and self.transcript.turns:
                self.transcript.add_message("notice", label, at=at, detail=text)
        elif item.get("role") == "user":
            self._add_prompt(text, at=at, images=images)
        else:
            self.transcript.add_message("reply", text, at=at)
        if item.get("interrupted"):
            self.transcript.interrupt_turn(at=at)

    def _add_prompt(self, text: str, *, at: float | None, images: tuple[Image, ...] = ()) -> None:
        self.transcript.add_prompt(text, at=at, images=images)
        self.transcript.record_usage("", model=self._model)

    def _add_call(self, item: Json, at: float | None) -> None:
        call = Call(string(item.get("call_id")), string(item.get("name")), arguments_of(item.get("arguments")), at=at)
        if (namespace := string(item.get("namespace"))).startswith("mcp__"):
            call.server = namespace.removeprefix("mcp__").strip("_")
            call.name = call.tool
        self.transcript.add(call)
        if call.tool.endswith("turn_diff"):  # the host adds it after the answer
            self.transcript.expect_more(False)

    def _add_output(self, item: Json) -> None:
        call = self.transcript.find_call(string(item.get("call_id")))
        if call is None:
            self.transcript.warnings.add("a result has no call")
            return
        text = flatten(item.get("output"))[0]
        whole = obj(parsed(text)) if text.startswith('{"content"') else {}
        if whole.keys() <= _PI_RESULT_KEYS and "details" in whole and is_block_list(whole.get("content")):
            result = pi_messages.result_of(whole)
            # Pi's flag is kept beside its result, and not in it.
            if "isError" not in whole:
                result = replace(result, is_error=None)
            self.transcript.answer(call, result)
        else:
            self.transcript.answer(call, Result(text))

    def _add_typed_command(self, item: Json, at: float | None) -> None:
        """The command and what it printed are two items."""
        if item.get("kind") == "input":
            arguments = {"command": string(item.get("input"))}
            call = Call(string(item.get("id")), "terminal_command", arguments, at=at, by_user=True)
            self._typed = self.transcript.add(call)
            return
        printed = "\n".join(filter(None, (string(item.get("stdout")), string(item.get("stderr")))))
        if self._typed:
            self.transcript.answer(self._typed, Result(printed, is_error=False))
        else:
            notices.add_text(self.transcript, printed, at=at)
        self._typed = None

    def _add_slash_command(self, item: Json, at: float | None) -> None:
        """The model answers a skill, and a built-in command prints its own answer."""
        line = f"/{string(item.get('name'))} {string(item.get('arguments'))}".strip()
        printed = item.get("output")
        if item.get("kind") == "command" or printed:
            self.transcript.add_message("notice", line, at=at, detail=string(printed))
        else:
            self._add_prompt(line, at=at)
