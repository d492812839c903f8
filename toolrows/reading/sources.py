"""A place that a transcript comes from. Loading pumps a source once; following pumps it again and again."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from toolrows.errors import Error, reason_for
from toolrows.reading.feed import Feed, Recogniser
from toolrows.reading.files import Replaced, Tail, last_modified
from toolrows.reading.stores import Store
from toolrows.reading.transcript import Transcript

_RECORDS_PER_SLICE = 100
_ENTRY_BYTES = 2_000


class Source:
    """Input that its owner hands to `feed`."""

    def __init__(self, name: str, recognise: Recogniser | None = None, path: Path | None = None) -> None:
        self.name = name
        self.path = path  # with `session`, where it can be read again from its start
        self.session: str | None = None
        self.transcript = Transcript()
        self.feed = Feed(self.transcript, path, recognise=recognise)
        self.ended = False  # no more input will come
        self.closed = False
        self._steps: Iterator[None] | None = None

    @property
    def size(self) -> int:
        """Roughly how many bytes there are to read, or have been."""
        with errors_named(self.name):
            stored = self.path.stat().st_size if self.path else 0
        return max(stored, len(self.transcript.entries) * _ENTRY_BYTES)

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

    def last_written(self) -> float:
        """When the input last grew, in epoch seconds."""
        return time.time()

    def has_changed(self) -> bool:
        """Whether a source that was closed would now read differently."""
        return False

    def _step(self) -> bool:
        steps = self._steps or self._read()
        self._steps = None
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
        self.session = session
        self._tail = Tail(path)
        self._closed_at = 0.0

    def close(self) -> None:
        self._closed_at = time.time()
        super().close()

    def last_written(self) -> float:
        return last_modified(path for path in self.transcript.inputs if isinstance(path, Path))

    def has_changed(self) -> bool:
        return self._tail.has_changed() or self.last_written() > self._closed_at

    def _read(self) -> Iterator[None]:
        yield from self._tail.read_into(self.feed.framer)
        self.feed.refuse_if_unrecognised()
        wanted = self.session
        found = self.transcript.id
        if wanted and found and not found.startswith(wanted) and wanted not in self.name:
            raise Error(f"is one session, and not {wanted!r}")


class StoreSource(Source):
    session: str

    def __init__(self, store: Store, session: str | None) -> None:
        super().__init__(str(store.path), path=store.path)
        self.session = store.choose(session)
        self.feed = Feed(self.transcript, store.path, reader=store.reader(self.transcript))
        self._store = store

    def last_written(self) -> float:
        with errors_named(self.name):
            return self._store.last_written()

    def has_changed(self) -> bool:
        with errors_named(self.name):
            return any(self._store.new_records(self.session))

    def _read(self) -> Iterator[None]:
        for count, record in enumerate(self._store.new_records(self.session), start=1):
            self.feed.record(record)
            if count % _RECORDS_PER_SLICE == 0:
                yield


@contextmanager
def errors_named(name: str) -> Iterator[None]:
    """Makes a failure one line that starts with what failed."""
    try:
        yield
    except Replaced:
        raise Replaced(f"{name} was rewritten while it was being read") from None
    except Error as error:
        raise Error(f"{name} {error}") from None
    except FileNotFoundError:
        raise Error(f"{name}: no such file") from None
    except OSError as error:
        raise Error(f"{name} cannot be read: {reason_for(error)}") from None
