"""A run of the OpenAI Agents SDK. The model's events come as they are, and then again as the run's own items."""

from msgspec.structs import replace

from toolrows.data import results
from toolrows.data.content import flatten
from toolrows.data.values import obj, objects, string
from toolrows.harnesses.apis import items, unstreamed
from toolrows.harnesses.apis.responses import Responses
from toolrows.harnesses.apis.usage import tokens_of
from toolrows.harnesses.openai_agents.tools import TABLE
from toolrows.model.actions import Action, Described
from toolrows.model.calls import Call, Json, Result
from toolrows.reading.collector import Collector
from toolrows.reading.reader import Reader
from toolrows.tools.table import sub_agent

_QUIET = ("mcp_list_tools_item", "mcp_approval_request_item", "mcp_approval_response_item")


class AgentsReader(Reader):
    harness = "openai-agents"

    def begin(self) -> None:
        self._collector = Collector(self.transcript)
        self._model = Responses(self._collector)
        self._streamed_items = False  # the model's present reply came item by item

    def read(self, record: Json) -> None:
        kind = record.get("type")
        if kind == "model_event":
            self._model_event(obj(record.get("event")))
        elif kind == "item":
            self._item(record)
        elif kind == "agent":
            if self.transcript.turns and not self.transcript.is_live:  # a new run, rather than a hand-off
                self.transcript.start_turn()
        elif kind == "run":
            self._run(record)
        else:
            self.transcript.warnings.unknown("record", kind)

    def flush(self) -> None:
        self._collector.flush()

    def close(self) -> None:
        self._collector.close()

    def _model_event(self, event: Json) -> None:
        """For models behind other APIs, the SDK gives every reply and item one made-up id. So ids are not used."""
        kind = string(event.get("type"))
        response = obj(event.get("response"))
        if kind == "error":
            self._model.fail(event.get("error") or event)
            return
        if kind == "response.created" or not (self._model.reply and self._model.reply.open):
            self._model.begin(None, response.get("model"))
            self._streamed_items = False
        self._streamed_items = self._streamed_items or kind == "response.output_item.done"
        if response:
            response["output"] = [] if self._streamed_items else objects(response.get("output"))
        if kind.startswith("response.") and kind != "response.created":
            self._model.read(event, kind)

    def _run(self, run: Json) -> None:
        if self._model.reply:
            return  # its events have told all of it
        unstreamed.read(self.transcript, {"input": run.get("input")})
        for item in objects(run.get("items")):
            self._item(item)
        for usage in objects(run.get("usage")):
            self.transcript.record_usage(object(), tokens=tokens_of(usage))

    def _item(self, record: Json) -> None:
        kind = string(record.get("kind"))
        item = obj(record.get("item"))
        if kind in _QUIET:
            return
        if kind.endswith("_output_item") and self._model.reply:
            self._model.finish()  # an application may pass on only some of the model's events
        self._collector.flush()
        if kind == "compaction_item":
            self.transcript.add_compaction("")
        elif call := items.whole_call(item):
            self._call(call, item, obj(record.get("origin")))
        elif result := items.result_of(item):
            self._result(items.answered_id(item), result, record)
        elif kind not in ("message_output_item", "reasoning_item"):
            unstreamed.read(self.transcript, item)
        elif self._model.reply is None:
            self._add_text(kind, item)

    def _add_text(self, kind: str, item: Json) -> None:
        if kind == "reasoning_item":
            self.transcript.add_message("reasoning", items.reasoning_of(item))
        else:
            self.transcript.add_message("reply", flatten(item.get("content"))[0])
            unstreamed.settle(self.transcript, None)

    def _call(self, told: Call, item: Json, origin: Json) -> None:
        call = self.transcript.find_call(told.id)
        is_known = call and (call.output is None or items.own_result(item))
        if call is None or not is_known:
            call = self.transcript.add(told)
            if result := items.own_result(item):
                self.transcript.answer(call, result)
        call.server = call.server or string(origin.get("mcp_server_name")) or None
        if origin.get("type") == "agent_as_tool":
            name = string(origin.get("agent_name"))
            call.evidence = Described(sub_agent(name))
        self.transcript.mark_changed(call)

    def _result(self, call_id: str, result: Result, record: Json) -> None:
        call = self.transcript.find_call(call_id)
        evidence = call.evidence if call else None
        if target := string(record.get("target")):
            evidence = Described(Action("Hand off to", target, icon="route"))
        if type(record.get("output")) in (dict, list) and type(record["item"].get("output")) is str:
            result = results.of_data(record["output"])  # the model is sent only Python's text for it
        # The SDK drops an MCP result's flag, so there only the words are left to judge by.
        has_signal = not (call and call.server)
        if result.is_error is None and has_signal:
            result = replace(result, is_error=any(wording.match(result.text) for _, wording in TABLE.endings))
        self.transcript.add_result(call_id, replace(result, evidence=evidence))
