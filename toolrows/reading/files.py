"""Reads files as they grow, and a transcript's companion files. Nothing here writes."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedReader, BytesIO
from itertools import islice
from pathlib import Path
from typing import IO

from msgspec import Struct

from toolrows import limits
from toolrows.errors import Error
from toolrows.reading.feed import Feed
from toolrows.reading.framing import Framer
from toolrows.reading.line_cutter import GZIP, ZSTD
from toolrows.reading.reader import Reader

CHUNK = 1 << 20
NO_SUB_AGENT = "A sub-agent's transcript is not with this one, so its calls are absent."
NO_SPILL = "An output was saved whole in a file that is not with this transcript."
PACKED_ENDINGS = (".zst", ".gz")
_ZSTD_STEP_BYTES = 2_048  # of packed input at a time, which can unpack to 32,768 times as much
_FIRST_SLICE_BYTES = 1 << 17
_SCANNED_BYTES = 1 << 18  # small enough to stay in a core's cache
_OVERLAP_BYTES = 4_096


class Signature(Struct, frozen=True, kw_only=True):
    inode: int
    size: int
    modified: float  # epoch seconds


class Replaced(Error):
    """The input no longer begins with what was read from it."""


def chunks(path: Path, size: int = CHUNK) -> Iterator[bytes]:
    """All of a file's content, decompressed."""
    with path.open("rb") as file:
        yield from _content(file, size)


def _content(file: BufferedReader, size: int) -> Iterator[bytes]:
    head = file.peek(len(ZSTD))
    if head.startswith(ZSTD):
        return _within_limit(_from_zstd(file), "zstd")
    if head.startswith(GZIP):
        return _within_limit(_from_gzip(file, size), "gzip")
    return iter(lambda: file.read1(size), b"")


def whole(path: Path) -> bytes:
    data = path.read_bytes()
    return b"".join(decompressed(data)) if starts_packed(data) else data


def decompressed(data: bytes) -> Iterator[bytes]:
    return _content(BufferedReader(BytesIO(data)), CHUNK)


def starts_packed(data: bytes) -> bool:
    return data.startswith((ZSTD, GZIP))


def is_packed(path: Path) -> bool:
    """Its first bytes decide, whatever it is called."""
    with path.open("rb", buffering=0) as file:
        return starts_packed(file.read(len(ZSTD)))


def unpacked_name(path: Path) -> str:
    """What the file would be called without a packed ending."""
    if path.suffix in PACKED_ENDINGS:
        return path.stem
    return path.name


def offsets(data: bytes, mark: bytes) -> Iterator[int]:
    position = data.find(mark)
    while position >= 0:
        yield position
        position = data.find(mark, position + len(mark))


def overlapping_chunks(path: Path) -> Iterator[bytes]:
    """A file's content for a pattern to scan: a short match is whole in at least one piece."""
    last = b""
    for chunk in chunks(path, _SCANNED_BYTES):
        if last:
            yield last + chunk[:_OVERLAP_BYTES]
        yield chunk
        last = chunk[-_OVERLAP_BYTES:]


def without_packed_copies(paths: list[Path]) -> list[Path]:
    """Where a file is there both plain and compressed, the plain one counts."""
    names = {path.name for path in paths}
    return [path for path in paths if path.name == unpacked_name(path) or unpacked_name(path) not in names]


def _from_zstd(file: IO[bytes]) -> Iterator[bytes]:
    """Frame by frame, because zstandard's own reader takes a cut for the end."""
    import zstandard

    decompressor = zstandard.ZstdDecompressor()
    frame = decompressor.decompressobj()
    packed = b""
    try:
        while packed := packed or file.read(_ZSTD_STEP_BYTES):
            if frame.eof:
                frame = decompressor.decompressobj()
            if unpacked := frame.decompress(packed):
                yield unpacked
            packed = frame.unused_data
    except zstandard.ZstdError:
        raise Error("is a damaged zstd file") from None
    if not frame.eof:
        raise Error("is a zstd file that is cut off")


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
        raise Error(f"is a {kind} file that is empty")


def signature(path: Path) -> Signature | None:
    """What any write to a file changes. None if there is no such file."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return None
    return Signature(inode=status.st_ino, size=status.st_size, modified=status.st_mtime)


def last_modified(paths: Iterable[Path]) -> float:
    """The latest time of those files that exist, in epoch seconds."""
    return max((found.modified for found in map(signature, paths) if found), default=0)


class Tail:
    """Gives each byte of a file once, however often it is asked."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._offset = 0
        self._first = b""
        self._last = b""
        self._seen: Signature | None = None

    def has_changed(self) -> bool:
        return signature(self.path) != self._seen

    def read_into(self, framer: Framer) -> Iterator[None]:
        """Hands over what is new, yielding after each chunk."""
        before = self._seen
        self._seen = signature(self.path)
        if before is None:
            new = _small_at_first(chunks(self.path))
        elif before == self._seen:
            return
        elif self._seen and self._seen.inode == before.inode and self._seen.size > before.size:
            new = self._appended()
        else:
            raise Replaced
        for chunk in new:
            self._offset += len(chunk)
            self._first += chunk[: limits.RECHECKED_BYTES - len(self._first)]
            self._last = (self._last + chunk[-limits.RECHECKED_BYTES :])[-limits.RECHECKED_BYTES :]
            framer.feed(chunk)
            yield
        framer.flush()

    def _appended(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            first = file.read(len(self._first))
            file.seek(self._offset - len(self._last))
            if (first, file.read(len(self._last))) != (self._first, self._last):
                raise Replaced
            yield from iter(lambda: file.read(CHUNK), b"")


def _small_at_first(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """So that a view has its first screen before a whole chunk has been read."""
    for piece in islice(pieces, 2):  # two, because the first holds only the few bytes that were peeked at
        yield from (piece[start : start + _FIRST_SLICE_BYTES] for start in range(0, len(piece), _FIRST_SLICE_BYTES))
    yield from pieces


def inside(root: Path, path: Path) -> Path | None:
    """The path, if it is an ordinary file that really lies in `root`, with links and `..` followed."""
    try:
        # On Windows, merely asking about another machine's path signs in to that machine.
        if path.absolute().drive.lower() != root.absolute().drive.lower():
            return None
        if path.is_file() and path.resolve().is_relative_to(root.resolve()):
            return path
        return None
    except (OSError, ValueError, RuntimeError):
        return None


def spilled(root: Path, path: Path) -> str | None:
    """The text of an output that the harness saved in a file of its own."""
    try:
        usable = inside(root, path) and path.stat().st_size <= limits.RECORD_BYTES
        if not usable:
            return None
        return path.read_bytes().decode(errors="replace")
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
            for _ in self._tail.read_into(self._feed.framer):
                pass
            self._feed.flush()

    def close(self) -> None:
        with self._reporting():
            self._feed.close()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        warnings = self._feed.transcript.warnings
        place = (warnings.file, warnings.line)
        warnings.file = self._tail.path.name
        try:
            yield
        except Replaced:
            raise
        except (OSError, Error) as problem:
            warnings.add(str(problem) if isinstance(problem, Error) else "could not be read", warnings.file)
        finally:
            warnings.file, warnings.line = place
