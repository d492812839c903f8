"""Pydantic AI: its messages, as objects or as JSON, and the events of a run."""

from toolrows.harnesses.harness import Format, Harness, deferred
from toolrows.model.calls import Json


def _is_record(record: Json) -> bool:
    if record.get("kind") in ("request", "response") and type(record.get("parts")) is list:
        return True
    return type(record.get("event_kind")) is str


HARNESS = Harness(
    name="pydantic-ai",
    label="Pydantic AI",
    packages=("pydantic_ai", "pydantic_graph"),
    formats=(Format(recognises=_is_record, reader=deferred("pydantic_ai.reader", "PydanticAiReader")),),
    borrows_tools=True,
    sdk=deferred("pydantic_ai.sdk", "SDK"),
)
