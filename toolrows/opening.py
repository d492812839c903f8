"""From a path or a record to the source or reader that suits it."""

from collections.abc import Callable
from pathlib import Path

from toolrows import saved
from toolrows.errors import Error
from toolrows.harnesses.registry import HARNESSES
from toolrows.model.calls import Json
from toolrows.reading.reader import Reader
from toolrows.reading.sources import FileSource, Source, StoreSource, errors_named
from toolrows.reading.stores import Store

SourceOpener = Callable[[Path, str | None], Source]  # as `open_source`


def reader_for(record: Json) -> type[Reader] | None:
    """The reader of the format that a record is in."""
    if reader := saved.reader_for(record):
        return reader
    for harness in HARNESSES:
        for known in harness.formats:
            if known.recognises(record):
                return known.reader()
    return None


def open_store(path: Path) -> Store | None:
    for harness in HARNESSES:
        if store := harness.open_store(path):
            return store
    return None


def open_source(path: Path, session: str | None = None) -> Source:
    with errors_named(str(path)):
        if store := open_store(path):
            return StoreSource(store, session)
        if path.is_dir():
            raise Error("is a folder, not a transcript")
        return FileSource(path, session, reader_for)
