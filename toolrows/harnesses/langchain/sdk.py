"""Finds the messages in whatever LangGraph streams: tuples, updates by node, whole states, commands and events."""

from collections.abc import Iterator, Mapping
from typing import Any

from toolrows import limits
from toolrows.data.python import as_data, class_names, fields_of
from toolrows.harnesses.harness import Sdk
from toolrows.harnesses.langchain.reader import LangChainReader
from toolrows.model.calls import Json

_WRAPPERS = {"Command", "GraphOutput", "Overwrite"}
_KEPT = (
    "type role id content usage_metadata tool_calls invalid_tool_calls tool_call_chunks chunk_position"
    " tool_call_id status"
).split()


def _records_of(value: Any) -> list[Json] | None:
    if not isinstance(value, Mapping | tuple) and not class_names(value) & {"BaseMessage", "Interrupt", *_WRAPPERS}:
        return None
    found = list(_found_in(_news(value), limits.NESTING_LEVELS))
    if not found:
        return []
    return [{"messages": found, "thread": _thread(value)}]


def _news(value: Any) -> Any:
    """`astream_events` reports each message again for every runnable that takes it in or passes it on."""
    if not (isinstance(value, Mapping) and str(value.get("event")).startswith("on_") and "data" in value):
        return value
    if value["event"] == "on_chat_model_stream":
        return value["data"].get("chunk")
    output = value["data"].get("output")
    is_sum_of_chunks = "BaseMessageChunk" in class_names(output)
    if is_sum_of_chunks or value["event"] == "on_prompt_end":
        return None
    return output


def _thread(value: Any) -> str:
    """The path of graph nodes that the value came from. It has a `|` if it is from a graph inside another."""
    if isinstance(value, Mapping):
        value = tuple(value.values())
    if not isinstance(value, tuple):
        return ""
    for part in value:
        if isinstance(part, Mapping) and "langgraph_checkpoint_ns" in part:
            return str(part["langgraph_checkpoint_ns"])
        if isinstance(part, tuple) and part and all(isinstance(step, str) for step in part):
            return "|".join(part) + "|"
        if isinstance(part, tuple) and (inner := _thread(part)):
            return inner
    return ""


def _found_in(value: Any, levels: int) -> Iterator[Json]:
    names = class_names(value)
    if "BaseMessage" in names:
        yield _message(value)
    elif isinstance(value, Mapping) and "role" in value and "content" in value:  # LangChain takes these as messages
        yield as_data(value)
    elif "Interrupt" in names:
        yield {"type": "interrupt", "id": getattr(value, "id", None), "content": as_data(value.value)}
    elif levels and names & _WRAPPERS:
        yield from _found_in(fields_of(value), levels - 1)
    elif levels and isinstance(value, Mapping | list | tuple):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _found_in(inner, levels - 1)


def _message(message: Any) -> Json:
    """A tool's artifact and a provider's raw reply can be large, and are not for the conversation."""
    record = {name: as_data(getattr(message, name, None)) for name in _KEPT}
    record["additional_kwargs"] = {"reasoning_content": as_data(message.additional_kwargs.get("reasoning_content"))}
    record["response_metadata"] = {"model_name": as_data(message.response_metadata.get("model_name"))}
    return record


SDK = Sdk(reader=LangChainReader, records_of=_records_of)
