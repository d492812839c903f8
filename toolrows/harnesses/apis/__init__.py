"""The model APIs, streamed or as stored histories. A gateway sees any harness's calls in them."""

from toolrows.data.values import first_object, obj, objects, string
from toolrows.harnesses.harness import Format, Harness, deferred
from toolrows.model.calls import Json

_EVENT_PREFIXES = ("response.", "interaction.", "step.", "message_", "content_block_")


def _is_completion(record: Json) -> bool:
    """A stream's first or last chunk may have no choice."""
    choices = record.get("choices")
    return choices == [] or not first_object(choices).keys().isdisjoint(("delta", "message", "finish_reason"))


def _is_event(record: Json) -> bool:
    return (
        string(record.get("type")).startswith(_EVENT_PREFIXES)
        or string(record.get("event_type")).startswith((*_EVENT_PREFIXES, "content.", "error"))
        or _is_completion(record)
        or (record.keys() <= {"error", "type", "request_id"} and "message" in obj(record.get("error")))
    )


def _is_item(item: Json) -> bool:
    if item.get("role") in ("user", "assistant", "tool", "system", "developer"):
        has_typed_parts = "type" in first_object(item.get("parts"))
        return has_typed_parts or not item.keys().isdisjoint(("content", "tool_calls", "function_call"))
    return string(item.get("type")).endswith(("_call", "_call_output", "user_input", "model_output"))


def _is_history(record: Json) -> bool:
    if "model" in record and type(record.get("input")) is str:
        return True
    lists = [objects(record.get(key)) for key in ("messages", "input", "steps", "output")]
    return any(_is_item(item) for items in lists for item in items)


def _is_record(record: Json) -> bool:
    return _is_event(record) or _is_item(record) or _is_history(record)


HARNESS = Harness(
    name="api",
    label="Model API",
    formats=(Format(recognises=_is_record, reader=deferred("apis.reader", "ApiReader")),),
    tools=deferred("apis.tools", "TABLE"),
    borrows_tools=True,
)
