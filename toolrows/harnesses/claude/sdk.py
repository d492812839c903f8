"""The Claude Agent SDK parses `stream-json` into dataclasses. This turns them back into those records."""

from typing import Any

from toolrows.data.python import as_data, class_names, fields_of
from toolrows.data.values import objects, string
from toolrows.harnesses.claude.reader import ClaudeReader
from toolrows.harnesses.harness import Sdk
from toolrows.model.calls import Call, Json

_TYPES = {
    "UserMessage": "user",
    "AssistantMessage": "assistant",
    "ResultMessage": "result",
    "StreamEvent": "stream_event",
    "RateLimitEvent": "rate_limit_event",
}
_STOPPED = "The user doesn't want to proceed"
_BLOCKS = {
    "TextBlock": "text",
    "ThinkingBlock": "thinking",
    "ToolUseBlock": "tool_use",
    "ToolResultBlock": "tool_result",
    "ServerToolUseBlock": "server_tool_use",
    "ServerToolResultBlock": "server_tool_result",
}


class SdkReader(ClaudeReader):
    def read(self, record: Json) -> None:
        super().read(record)
        if record.get("terminal_reason") == "aborted_tools":
            self._mark_interrupted(
                {string(one.get("tool_use_id")) for one in objects(record.get("permission_denials"))}
            )

    def _mark_interrupted(self, refused: set[str]) -> None:
        """An interrupted call is worded as a refused one, and the SDK drops the mark that tells them apart."""
        for call in self.transcript.turn_of().entries:
            if isinstance(call, Call) and call.id not in refused and (call.output or "").startswith(_STOPPED):
                call.state = "cancelled"
                self.transcript.mark_changed(call)


def _records_of(message: Any) -> list[Json] | None:
    fields = fields_of(message)
    name = type(message).__name__
    if fields is None or not name.endswith(("Message", "Event")):
        return None
    if "SystemMessage" in class_names(message):
        return [as_data(message.data) | {"type": "system", "subtype": message.subtype}]
    if name == "SessionMessage":  # a stored session's, which has the record's own fields
        return [as_data(fields)]
    content = fields.pop("content", None)
    record = as_data(fields) | {"type": _TYPES.get(name, name)}
    record["modelUsage"] = record.pop("model_usage", None)
    if content is not None:
        inner = {key: record.get(key) for key in ("model", "usage", "stop_reason")}
        record["message"] = inner | {"id": record.get("message_id"), "content": _content(content)}
    return [{key: value for key, value in record.items() if value is not None}]


def _content(content: Any) -> Any:
    if isinstance(content, str):
        return content
    return [{"type": _BLOCKS.get(type(block).__name__, type(block).__name__)} | as_data(block) for block in content]


SDK = Sdk(reader=SdkReader, records_of=_records_of)
