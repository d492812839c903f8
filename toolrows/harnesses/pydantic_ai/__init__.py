"""Pydantic AI: its messages, as objects or as JSON, and the events of a run."""

from typing import TYPE_CHECKING

from toolrows.harnesses.harness import Harness, Sdk
from toolrows.model.calls import Json

if TYPE_CHECKING:
    from toolrows.reading.reader import Reader


def _is_record(record: Json) -> bool:
    if record.get("kind") in ("request", "response") and type(record.get("parts")) is list:
        return True
    return type(record.get("event_kind")) is str


def _reader_for(record: Json) -> "type[Reader] | None":
    return _sdk().reader if _is_record(record) else None


def _sdk() -> Sdk:
    from toolrows.harnesses.pydantic_ai.sdk import SDK

    return SDK


HARNESS = Harness(
    name="pydantic-ai",
    label="Pydantic AI",
    packages=("pydantic_ai", "pydantic_graph"),
    reader_for=_reader_for,
    borrows_tools=True,
    sdk=_sdk,
)
