"""The objects of the protocol's Python SDK, which are its messages' bodies."""

from typing import Any

from toolrows.data.python import as_data
from toolrows.harnesses.acp.reader import AcpReader, as_message
from toolrows.harnesses.harness import Sdk
from toolrows.model.calls import Json


def _records_of(body: Any) -> list[Json] | None:
    if not hasattr(body, "model_dump"):
        return None
    name = type(body).__name__
    if name == "InitializeRequest":  # it has the same keys as its response
        return []
    record = as_data(body.model_dump(by_alias=True, exclude_none=True))
    if name == "CancelNotification":
        return [{"method": "session/cancel", "params": record}]
    if message := as_message(record):
        return [message]
    if name.endswith(("Request", "Response", "Notification")):
        return []
    return None


SDK = Sdk(reader=AcpReader, records_of=_records_of)
