"""LangChain's messages and chunks, as objects or as JSON, however LangGraph wraps them."""

from typing import TYPE_CHECKING

from toolrows.data.values import first_object, obj
from toolrows.harnesses.harness import Harness, Sdk
from toolrows.model.calls import Json

if TYPE_CHECKING:
    from toolrows.reading.reader import Reader


def _is_message(record: Json) -> bool:
    if "lc" in record and "kwargs" in record:
        return True
    fields = obj(record.get("data")) or record
    return "additional_kwargs" in fields and "content" in fields


def _is_record(record: Json) -> bool:
    return _is_message(record) or _is_message(first_object(record.get("messages")))


def _reader_for(record: Json) -> "type[Reader] | None":
    return _sdk().reader if _is_record(record) else None


def _sdk() -> Sdk:
    from toolrows.harnesses.langchain.sdk import SDK

    return SDK


HARNESS = Harness(
    name="langchain",
    label="LangChain",
    packages=("langchain_core", "langgraph"),
    reader_for=_reader_for,
    borrows_tools=True,
    sdk=_sdk,
)
