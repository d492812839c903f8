"""Reads files as they grow, and a transcript's companion files. Nothing here writes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from toolrows import limits
from toolrows.errors import Error
from toolrows.reading.feed import Feed
from toolrows.reading.reader import Reader

CHUNK = 1 << 20
NO_SUB_AGENT = "A sub-agent's transcript is not with this one, so its calls are absent."
NO_SPILL = "An output was saved whole in a file that is not with this transcript."
PACKED_ENDINGS = (".zst", ".gz")
_GZIP = b"\x1f\x8b"
_ZSTD = b"\x28\xb5\x2f\xfd"
_CHECKED_BYTES = 64
_OVERLAP_BYTES = 8_192


class Replaced(Exception):
    """The file no longer begins with what was read from it."""


def chunks(path: Path, size: int = CHUNK) -> Iterator[bytes]:
    """All of a file's content, decompressed."""
    with path.open("rb") as file:
        if file.peek(4).startswith(_ZSTD):
            yield from _within_limit(_from_zstd(file, size), "zstd")
        elif file.peek(2).startswith(_GZIP):
            yield from _within_limit(_from_gzip(file, size), "gzip")
        else:
            yield from iter(lambda: file.read1(size), b"")


def whole(path: Path) -> bytes:
    return b"".join(chunks(path)) if path.suffix in PACKED_ENDINGS else path.read_bytes()


def offsets(data: bytes, mark: bytes) -> Iterator[int]:
    position = data.find(mark)
    while position >= 0:
        yield position
        position = data.find(mark, position + len(mark))


def overlapping_chunks(path: Path) -> Iterator[bytes]:
    """A file's content for a pattern to scan: a short match is whole in at least one piece."""
    last = b""
    for chunk in chunks(path):
        if last:
            yield last + chunk[:_OVERLAP_BYTES]
        yield chunk
        last = chunk[-_OVERLAP_BYTES:]


def without_packed_copies(paths: list[Path]) -> list[Path]:
    """Where a file is there both plain and compressed, the plain one counts."""
    names = {path.name for path in paths}
    return [path for path in paths if not (path.suffix in PACKED_ENDINGS and path.stem in names)]


def _from_zstd(file: IO[bytes], size: int) -> Iterator[bytes]:
    import zstandard

    try:
        with zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True) as stream:
            yield from iter(lambda: stream.read(size), b"")
    except zstandard.ZstdError:
        raise Error("is a damaged zstd file") from None


def _from_gzip(file: IO[bytes], size: int) -> Iterator[bytes]:
    import gzip
    import zlib

    try:
        with gzip.open(file) as stream:
            yield from iter(lambda: stream.read(size), b"")
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise Error("is a gzip file that is cut off or damaged") from None


def _within_limit(unpacked: Iterator[bytes], kind: str) -> Iterator[bytes]:
    total = 0
    for chunk in unpacked:
        total += len(chunk)
        if total > limits.DECOMPRESSED_BYTES:
            raise Error(f"unpacks to over {limits.DECOMPRESSED_BYTES // limits.MB:,} MB, which is past the limit")
        yield chunk
    if not total:
        raise Error(f"is a {kind} file that is empty or cut off")


class Tail:
    """Gives each byte of a file once, however often it is asked."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._offset = 0
        self._last = b""
        self._seen: tuple[int, int, int] | None = None

    def new(self) -> Iterator[bytes]:
        if self._seen and not self.path.exists():  # for a moment, while it is being replaced
            return
        status = os.stat(self.path)
        first, self._seen, seen = self._seen is None, (status.st_ino, status.st_size, status.st_mtime_ns), self._seen
        if first:
            found = chunks(self.path)
        elif seen == self._seen:
            return
        elif seen and seen[0] != status.st_ino:
            raise Replaced
        else:
            found = self._appended()
        for chunk in found:
            self._offset += len(chunk)
            self._last = (self._last + chunk[-_CHECKED_BYTES:])[-_CHECKED_BYTES:]
            yield chunk

    def _appended(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            file.seek(self._offset - len(self._last))
            if file.read(len(self._last)) != self._last:
                raise Replaced
            yield from iter(lambda: file.read(CHUNK), b"")


def inside(root: Path, path: Path) -> Path | None:
    """The path, if it is an ordinary file that really lies in `root`, with links and `..` followed."""
    try:
        real = path.resolve()
        return path if real.is_relative_to(root.resolve()) and real.is_file() else None
    except (OSError, ValueError, RuntimeError):
        return None


def spilled(root: Path, path: Path) -> str | None:
    """The text of an output that the harness saved in a file of its own."""
    try:
        usable = inside(root, path) and path.stat().st_size <= limits.RECORD_BYTES
        return path.read_bytes().decode(errors="replace") if usable else None
    except OSError:
        return None


def first_line(root: Path, path: Path) -> str:
    if not inside(root, path) or not os.access(path, os.R_OK):
        return ""
    with path.open("rb") as file:
        return file.readline(CHUNK).decode(errors="replace")


class Companion:
    """Another file of the same session, which may still be growing."""

    def __init__(self, path: Path, reader: Reader) -> None:
        self._tail = Tail(path)
        self._feed = Feed(reader.transcript, path, reader=reader)

    def pump(self) -> None:
        with self._reporting():
            for chunk in self._tail.new():
                self._feed.framer.feed(chunk)
            self._feed.flush()

    def close(self) -> None:
        with self._reporting():
            self._feed.close()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        warnings = self._feed.transcript.warnings
        place, warnings.file = (warnings.file, warnings.line), self._tail.path.name
        try:
            yield
        except (OSError, Error, Replaced) as problem:
            warnings.add(str(problem) if isinstance(problem, Error) else "could not be read", warnings.file)
        finally:
            warnings.file, warnings.line = place
