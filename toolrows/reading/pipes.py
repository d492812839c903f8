"""Input that has to be waited for. A thread waits, so that the screen can go on being drawn."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, Queue
from typing import Any

from toolrows.reading.feed import Recogniser
from toolrows.reading.files import CHUNK, decompressed, starts_packed
from toolrows.reading.sources import Source

_END = object()


class QueuedSource(Source):
    def __init__(self, name: str, recognise: Recogniser | None = None) -> None:
        super().__init__(name, recognise)
        self.patience = 0.0  # seconds that one pump may spend waiting, in all
        self.received = False
        self._queue: Queue[Any] = Queue(maxsize=64)
        self._thread = threading.Thread(target=self._fetch, daemon=True)

    def produce(self) -> Iterator[Any]:
        raise NotImplementedError

    def take(self, piece: Any) -> None:
        self.feed.framer.feed(piece)

    def _fetch(self) -> None:
        try:
            for piece in self.produce():
                self._queue.put(piece)
        except Exception as error:  # it belongs to whoever pumps
            self._queue.put(error)
        self._queue.put(_END)

    def _read(self) -> Iterator[None]:
        if self._thread.ident is None:
            self._thread.start()
        patience = self.patience
        with suppress(Empty):
            while not self.ended:
                began = time.monotonic()
                piece = self._queue.get(timeout=max(patience, 0))
                patience -= time.monotonic() - began
                if isinstance(piece, Exception):
                    raise piece
                if piece is _END:
                    self.ended = True
                else:
                    self.received = True
                    self.take(piece)
                    yield
        self.feed.framer.flush()


class PipeSource(QueuedSource):
    def __init__(self, recognise: Recogniser, descriptor: int = 0) -> None:
        super().__init__("standard input", recognise)
        self._descriptor = descriptor
        self.transcript.inputs.add(descriptor)

    def produce(self) -> Iterator[bytes]:
        pieces = iter(lambda: os.read(self._descriptor, CHUNK), b"")
        first = next(pieces, b"")
        if starts_packed(first):  # it is not being written live, so it can be taken whole
            yield from decompressed(first + b"".join(pieces))
        elif first:
            yield first
            yield from pieces
