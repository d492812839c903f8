"""OpenAI Responses."""

from collections import Counter
from typing import Any

from toolrows.data.content import flatten
from toolrows.data.values import integer, obj, objects, string
from toolrows.harnesses.apis import items
from toolrows.harnesses.apis.protocol import Protocol
from toolrows.model.calls import Json
from toolrows.reading.collector import Reply, TextKind

_TEXTS: dict[str, TextKind] = {
    "output_text": "reply",
    "refusal": "reply",
    "reasoning_text": "reasoning",
    "reasoning_summary_text": "reasoning",
}
_ARGUMENTS = {
    "function_call_arguments": "arguments",
    "mcp_call_arguments": "arguments",
    "custom_tool_call_input": "input",
}


class Responses(Protocol):
    def reset(self) -> None:
        self._position = -1  # the last sequence number
        self._items: dict[str, Any] = {}  # output index, by item id
        self._is_compacted = False

    def read(self, event: Json, kind: str) -> None:
        response = obj(event.get("response"))
        position = integer(event.get("sequence_number"))
        _, what, stage = [*kind.split(".", 2), ""][:3]
        if what == "created":
            self.begin(response.get("id"), response.get("model"))
        elif position and position <= self._position:  # a resumed stream overlaps
            return
        self._position, reply = position or self._position, self.current()
        index = event.get("output_index", self._items.get(string(event.get("item_id")), event.get("item_id")))
        if what == "output_item":
            self._item(reply, index, obj(event.get("item")), whole=stage == "done")
        elif what in _TEXTS:
            key = index, what == "reasoning_summary_text", event.get("summary_index", event.get("content_index", 0))
            reply.delta(key, string(event.get("delta")), _TEXTS[what])
            if stage == "done":
                reply.whole_text(key, _TEXTS[what], string(event.get("text") or event.get("refusal")))
        elif what in _ARGUMENTS:
            reply.delta(index, string(event.get("delta")))
            reply.snapshot(index, string(event.get(_ARGUMENTS[what])))
        elif what in ("apply_patch_call_operation_diff", "shell_call_command") and stage == "delta":
            self._grow(reply, index, event)
        elif what == "failed":
            self.fail(response.get("error"))
        elif what in ("completed", "incomplete"):
            self._final_output(reply, objects(response.get("output")))
            self.count(response.get("usage"))
            self.finish(what)

    def _grow(self, reply: Reply, index: Any, event: Json) -> None:
        """These deltas build one value inside the arguments, rather than their JSON."""
        part = reply.part(index)
        piece = string(event.get("delta"))
        arguments = part.whole = dict(obj(part.whole))
        if "command_index" in event:
            commands = list(arguments.get("commands") or ())
            position = integer(event["command_index"]) or 0
            commands[position : position + 1] = ["".join(commands[position : position + 1]) + piece]
            arguments["commands"] = commands
        else:
            arguments["diff"] = string(arguments.get("diff")) + piece

    def _item(self, reply: Reply, index: Any, item: Json, whole: bool) -> None:
        self._items[string(item.get("id"))] = index
        if told := items.call_of(item):
            arguments = told.arguments
            call = reply.call(index, told, items.is_free_text(item))
            if type(arguments) is str and not whole:  # the deltas may repeat these, so they must not be added to
                reply.part(index).before = max(reply.part(index).before, arguments, key=len)
            else:
                reply.arguments(index, arguments, closed=whole and item.get("status") != "incomplete")
            if whole and (result := items.own_result(item)):
                self.transcript.answer(call, result)
        elif whole and (result := items.result_of(item)):
            self.transcript.add_result(items.answered_id(item), result)
        elif whole and item.get("type") == "compaction":
            if not self._is_compacted:  # the final output gives it again
                self.transcript.add_compaction("", into=reply.place)
            self._is_compacted = True
        elif whole and item.get("type") not in (None, "message", "reasoning", *items.QUIET):
            self.transcript.warnings.unknown("block", item.get("type"))
        elif whole:
            kind = _text_kind(item)
            for field in ("summary", "content"):
                for position, block in enumerate(objects(item.get(field))):
                    reply.whole_text((index, field == "summary", position), kind, flatten([block])[0])

    def _final_output(self, reply: Reply, output: list[Json]) -> None:
        """Its order and ids may differ from the stream's: calls are found by call id, and texts by their rank."""
        ranks: Counter[str] = Counter()
        for position, item in enumerate(output):
            kind = "call" if items.call_of(item) else _text_kind(item)
            streamed = _streamed_indexes(reply, kind)
            guess = f"final {position}"
            if kind != "call" and ranks[kind] < len(streamed):
                guess = streamed[ranks[kind]]
            if item.get("summary") or item.get("content"):
                ranks[kind] += 1
            self._item(reply, self._items.get(string(item.get("id")), guess), item, whole=True)


def _text_kind(item: Json) -> TextKind:
    if item.get("type") == "reasoning":
        return "reasoning"
    return "reply"


def _streamed_indexes(reply: Reply, kind: str) -> list[Any]:
    """The output index of each item that has text of this kind. A text's key is a tuple that starts with it."""
    indexes = (key[0] for key, part in reply.parts.items() if type(key) is tuple and part.kind == kind)
    return list(dict.fromkeys(indexes))
