"""LangChain's messages and chunks, as objects or as JSON, however LangGraph wraps them."""

from toolrows.data.values import first_object, obj
from toolrows.harnesses.harness import Format, Harness, deferred
from toolrows.model.calls import Json


def _is_message(record: Json) -> bool:
    if "lc" in record and "kwargs" in record:
        return True
    fields = obj(record.get("data")) or record
    return "additional_kwargs" in fields and "content" in fields


def _is_record(record: Json) -> bool:
    return _is_message(record) or _is_message(first_object(record.get("messages")))


HARNESS = Harness(
    name="langchain",
    label="LangChain",
    packages=("langchain_core", "langgraph"),
    formats=(Format(recognises=_is_record, reader=deferred("langchain.reader", "LangChainReader")),),
    borrows_tools=True,
    sdk=deferred("langchain.sdk", "SDK"),
)
