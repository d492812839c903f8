"""Omnigent: `omnigent session export`, and pages of a session's items. It records other harnesses' calls too."""

from toolrows.data.values import first_object
from toolrows.harnesses.harness import Format, Harness, deferred
from toolrows.model.calls import Json


def _is_record(record: Json) -> bool:
    item = first_object(record.get("data")) or first_object(record.get("messages")) or record
    return record.get("record_type") in ("session_meta", "item") or item.keys() >= {"response_id", "type", "created_at"}


HARNESS = Harness(
    name="omnigent",
    label="Omnigent",
    formats=(Format(recognises=_is_record, reader=deferred("omnigent.reader", "OmnigentReader")),),
    tools=deferred("omnigent.tools", "TABLE"),
    borrows_tools=True,
    own_server="omnigent",
)
