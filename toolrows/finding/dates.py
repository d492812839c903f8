"""When a session was last active, by its own records: a copy or a checkout gives its file another date."""

import os
from collections.abc import Iterator
from pathlib import Path

from toolrows.data.values import dig, instant, parsed
from toolrows.model.session import Row, items_in
from toolrows.opening import reader_for
from toolrows.reading import files
from toolrows.reading.feed import Feed
from toolrows.reading.transcript import Transcript

_TAIL_BYTES = 4_096
_LINES_TRIED = 50
_LATEST_MOMENT = 1e14  # beyond this, a time cannot be written as a date


def last_activity(path: Path) -> float:
    """In epoch seconds. Only a session that records no time at all is dated by its file."""
    moment = _last_timestamp(path) or _latest_entry(path)
    if moment and 0 < moment < _LATEST_MOMENT:
        return moment / 1000
    return path.stat().st_mtime


def _last_timestamp(path: Path) -> float | None:
    for _, line in zip(range(_LINES_TRIED), _lines_backwards(path), strict=False):
        if moment := instant(dig(parsed(line.decode(errors="replace")), "timestamp")):
            return moment
    return None


def _lines_backwards(path: Path) -> Iterator[bytes]:
    if files.is_packed(path):
        yield from reversed(files.whole(path).rsplit(b"\n", _LINES_TRIED))
        return
    with path.open("rb", buffering=0) as file:
        end = os.fstat(file.fileno()).st_size
        size = _TAIL_BYTES
        rest = b""
        while end:
            start = file.seek(max(end - size, 0))
            rest, *lines = (file.read(end - start) + rest).split(b"\n")
            yield from reversed(lines)
            end = start
            size = size * 4
        yield rest


def _latest_entry(path: Path) -> float | None:
    """A format with no time on each line has to be read through."""
    transcript = Transcript()
    feed = Feed(transcript, recognise=reader_for)
    for chunk in files.chunks(path):
        feed.framer.feed(chunk)
    feed.close()
    entries = list(transcript.entries.values())
    if transcript.finished:
        entries = [item.call if isinstance(item, Row) else item for item in items_in(transcript.finished.turns)]
    return max((entry.at for entry in entries if entry.at), default=None)
