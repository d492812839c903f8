"""The model APIs, streamed or as stored histories. A gateway sees any harness's calls in them."""

from toolrows.data.values import obj, objects, string
from toolrows.harnesses.harness import Format, Harness, deferred
from toolrows.model.calls import Json


def _is_event(record: Json) -> bool:
    return (
        string(record.get("type")).startswith(("response.", "interaction.", "step.", "message_", "content_block_"))
        or "event_type" in record
        or type(record.get("choices")) is list
        or (record.keys() <= {"error", "type", "request_id"} and "message" in obj(record.get("error")))
    )


def _is_item(item: Json) -> bool:
    if item.get("role") in ("user", "assistant", "tool", "system", "developer"):
        return True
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
