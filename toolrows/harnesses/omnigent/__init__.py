"""Omnigent: `omnigent session export`, and pages of a session's items. It records other harnesses' calls too."""

from typing import TYPE_CHECKING

from toolrows.data.values import first_object
from toolrows.harnesses.harness import Harness
from toolrows.model.calls import Json
from toolrows.tools.table import ToolTable

if TYPE_CHECKING:
    from toolrows.reading.reader import Reader


def _is_record(record: Json) -> bool:
    item = first_object(record.get("data")) or first_object(record.get("messages")) or record
    return record.get("record_type") in ("session_meta", "item") or item.keys() >= {"response_id", "type", "created_at"}


def _reader_for(record: Json) -> "type[Reader] | None":
    if not _is_record(record):
        return None
    from toolrows.harnesses.omnigent.reader import OmnigentReader

    return OmnigentReader


def _tools() -> ToolTable:
    from toolrows.harnesses.omnigent.tools import TABLE

    return TABLE


HARNESS = Harness(
    name="omnigent", label="Omnigent", reader_for=_reader_for, tools=_tools, borrows_tools=True, own_server="omnigent"
)
