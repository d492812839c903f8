"""The Claude Agent SDK parses `stream-json` into dataclasses. This turns them back into those records."""

from typing import Any

from toolrows.data.python import as_data, class_names, fields_of
from toolrows.harnesses.claude.reader import ClaudeReader
from toolrows.harnesses.harness import Sdk
from toolrows.model.calls import Json

_TYPES = {
    "UserMessage": "user",
    "AssistantMessage": "assistant",
    "ResultMessage": "result",
    "StreamEvent": "stream_event",
    "RateLimitEvent": "rate_limit_event",
}
_BLOCKS = {
    "TextBlock": "text",
    "ThinkingBlock": "thinking",
    "ToolUseBlock": "tool_use",
    "ToolResultBlock": "tool_result",
    "ServerToolUseBlock": "server_tool_use",
    "ServerToolResultBlock": "server_tool_result",
}


def _records_of(message: Any) -> list[Json] | None:
    fields, name = fields_of(message), type(message).__name__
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


SDK = Sdk(reader=ClaudeReader, records_of=_records_of)
