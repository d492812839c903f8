"""Takes from the SDK's objects what a reader needs. Most of them also hold the whole agent, which is left behind."""

from typing import Any

from toolrows.data.python import as_data, class_names
from toolrows.harnesses.harness import Sdk
from toolrows.harnesses.openai_agents.reader import AgentsReader
from toolrows.model.calls import Json


def _records_of(value: Any) -> list[Json] | None:
    names = class_names(value)
    if "RawResponsesStreamEvent" in names:
        return [{"type": "model_event", "event": as_data(value.data)}]
    if "RunItemStreamEvent" in names:
        return [_item(value.item)]
    if "AgentUpdatedStreamEvent" in names:
        return [{"type": "agent"}]
    if "RunItemBase" in names:
        return [_item(value)]
    if "RunResultBase" in names:
        items = [_item(item) for item in value.new_items]
        usage = [as_data(response.usage) for response in value.raw_responses]
        return [{"type": "run", "input": as_data(value.input), "items": items, "usage": usage}]
    if not type(value).__name__.endswith("StreamEvent"):
        return None
    return [{"type": type(value).__name__}]


def _item(item: Any) -> Json:
    return {
        "type": "item",
        "kind": item.type,
        "item": as_data(item.raw_item),
        "origin": as_data(getattr(item, "tool_origin", None)),
        "output": as_data(getattr(item, "output", None)),
        "target": getattr(getattr(item, "target_agent", None), "name", None),
    }


SDK = Sdk(reader=AgentsReader, records_of=_records_of)
