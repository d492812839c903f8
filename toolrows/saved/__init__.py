"""Reads toolrows' own JSON export, which holds finished rows. `writers/records.py` writes it."""

from toolrows.model.calls import Json
from toolrows.reading.reader import Reader
from toolrows.saved.fields import FORMAT


def reader_for(record: Json) -> type[Reader] | None:
    if record.get("format") != FORMAT:
        return None
    from toolrows.saved.reader import SavedReader

    return SavedReader
