"""A place that a transcript comes from. Loading pumps a source once; following pumps it again and again."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from toolrows.errors import Error
from toolrows.readers.feed import Feed
from toolrows.readers.opencode.stores import Store, open_store
from toolrows.reading.files import Tail
from toolrows.reading.transcript import Transcript


class Source:
    """Input that its owner hands to `feed`."""

    def __init__(self, name: str, path: Path | None = None) -> None:
        self.name = name
        self.log = Transcript()
        self.feed = Feed(self.log, path)
        self.ended = False  # no more input will come
        self.closed = False

    def pump(self) -> None:
        """Reads what is new, without waiting for more."""
        with named(self.name):
            self._read()
            self.feed.flush()

    def close(self) -> None:
        if self.closed:
            return
        self.closed = True
        with named(self.name):
            self.feed.close()
        self.log.close()

    def _read(self) -> None:
        pass


class FileSource(Source):
    def __init__(self, path: Path, session: str | None) -> None:
        super().__init__(str(path), path)
        self._session = session
        self._tail = Tail(path)

    def _read(self) -> None:
        for chunk in self._tail.new():
            self.feed.framer.feed(chunk)
        self.feed.insist()
        if (
            self._session
            and self.log.id
            and not self.log.id.startswith(self._session)
            and self._session not in self.name
        ):
            raise Error(f"is one session, and not {self._session!r}")


class StoreSource(Source):
    def __init__(self, store: Store, session: str | None) -> None:
        from toolrows.readers.opencode.reader import OpenCodeReader

        super().__init__(str(store.path), store.path)
        self._store = store
        self._session = store.choose(session)
        self._reader = OpenCodeReader(self.log, store.path)
        self.feed = Feed(self.log, store.path, self._reader)

    def _read(self) -> None:
        if self._store.changed():
            sessions = [self._session]
            for session in sessions:  # grows as sub-agents come to light
                for record in self._store.records(session):
                    self.feed.record(record)
                sessions += [child for child in self._reader.children if child not in sessions]


@contextmanager
def named(name: str) -> Iterator[None]:
    """Makes a failure one line that starts with what failed."""
    try:
        yield
    except Error as error:
        raise Error(f"{name} {error}") from None
    except FileNotFoundError:
        raise Error(f"{name}: no such file") from None
    except OSError as error:
        raise Error(f"{name} cannot be read: {(error.strerror or str(error)).lower()}") from None


def open_source(path: Path, session: str | None = None) -> Source:
    with named(str(path)):
        if store := open_store(path):
            return StoreSource(store, session)
        if path.is_dir():
            raise Error("is a folder, not a transcript")
        return FileSource(path, session)
