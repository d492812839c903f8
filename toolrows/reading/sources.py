"""A place that a transcript comes from. Loading pumps a source once; following pumps it again and again."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from toolrows.errors import Error
from toolrows.reading.feed import Feed, Recogniser
from toolrows.reading.files import Tail
from toolrows.reading.stores import Store
from toolrows.reading.transcript import Transcript


class Source:
    """Input that its owner hands to `feed`."""

    def __init__(self, name: str, recognise: Recogniser | None = None, path: Path | None = None) -> None:
        self.name = name
        self.transcript = Transcript()
        self.feed = Feed(self.transcript, path, recognise=recognise)
        self.ended = False  # no more input will come
        self.closed = False
        self._steps: Iterator[None] | None = None

    def pump(self) -> None:
        """Reads what is new, without waiting for more."""
        while self._step():
            pass
        self._flush()

    def pump_slice(self) -> bool:
        """Reads a little of what is new, for a view that cannot wait for all of it. False once it has caught up."""
        more = self._step()
        self._flush()
        return more

    def close(self) -> None:
        if self.closed:
            return
        self.closed = True
        with errors_named(self.name):
            self.feed.close()
        self.transcript.close()

    def _step(self) -> bool:
        steps, self._steps = self._steps or self._read(), None
        with errors_named(self.name):
            for _ in steps:
                self._steps = steps
                return True
        return False

    def _flush(self) -> None:
        with errors_named(self.name):
            self.feed.flush()

    def _read(self) -> Iterator[None]:
        """Hands what is new to the feed, yielding after each slice of it."""
        yield from ()


class FileSource(Source):
    def __init__(self, path: Path, session: str | None, recognise: Recogniser) -> None:
        super().__init__(str(path), recognise, path)
        self._session = session
        self._tail = Tail(path)

    def _read(self) -> Iterator[None]:
        for chunk in self._tail.new():
            self.feed.framer.feed(chunk)
            yield
        self.feed.refuse_if_unrecognised()
        wanted, found = self._session, self.transcript.id
        if wanted and found and not found.startswith(wanted) and wanted not in self.name:
            raise Error(f"is one session, and not {wanted!r}")


class StoreSource(Source):
    def __init__(self, store: Store, session: str | None) -> None:
        super().__init__(str(store.path))
        self._store = store
        self._session = store.choose(session)
        self.feed = Feed(self.transcript, store.path, reader=store.reader(self.transcript))

    def _read(self) -> Iterator[None]:
        for record in self._store.new_records(self._session):
            self.feed.record(record)
        yield from ()  # in one slice, as a database must not be kept open in between


@contextmanager
def errors_named(name: str) -> Iterator[None]:
    """Makes a failure one line that starts with what failed."""
    try:
        yield
    except Error as error:
        raise Error(f"{name} {error}") from None
    except FileNotFoundError:
        raise Error(f"{name}: no such file") from None
    except OSError as error:
        raise Error(f"{name} cannot be read: {(error.strerror or str(error)).lower()}") from None
