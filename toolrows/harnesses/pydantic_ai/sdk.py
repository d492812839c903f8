"""Pydantic AI's messages and events are dataclasses with the same fields as their JSON."""

from typing import Any

from toolrows.data.python import as_data, class_names
from toolrows.harnesses.harness import Sdk
from toolrows.harnesses.pydantic_ai.reader import PydanticAiReader
from toolrows.model.calls import Json


def _records_of(value: Any) -> list[Json] | None:
    names = class_names(value)
    if "AgentRunResultEvent" in names:
        return [*as_data(value.result.new_messages()), {"event_kind": value.event_kind}]
    if names & {"ModelRequest", "ModelResponse"} or hasattr(value, "event_kind"):
        return [as_data(value)]
    if hasattr(value, "all_messages"):  # a run or its result
        return list(as_data(value.all_messages()))
    # The nodes that `Agent.iter` yields.
    if "ModelRequestNode" in names:
        return [as_data(value.request)]
    if "CallToolsNode" in names:
        return [as_data(value.model_response)]
    if names & {"UserPromptNode", "End"}:
        return []
    return None


SDK = Sdk(reader=PydanticAiReader, records_of=_records_of)
