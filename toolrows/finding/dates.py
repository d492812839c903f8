"""When a session was last active, and the time that `--since` names."""

import os
import re
import time
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from pathlib import Path

from toolrows.data.values import dig, instant, parsed
from toolrows.errors import Error
from toolrows.model.session import Row, items_in
from toolrows.opening import reader_for
from toolrows.reading import files
from toolrows.reading.feed import Feed
from toolrows.reading.transcript import Transcript

_TAIL_BYTES = 4_096
_LINES_TRIED = 50
_LATEST_MOMENT = 1e14  # beyond this, a time cannot be written as a date
_UNIT_SECONDS = {"m": 60, "h": 3_600, "d": 86_400, "w": 7 * 86_400}

When = str | date | timedelta


def moment(when: When) -> float:
    """In epoch seconds. A span counts back from now, and a date or a time with no zone is local."""
    if isinstance(when, timedelta):
        return time.time() - when.total_seconds()
    text = str(when).strip()
    if span := re.fullmatch(r"(\d{1,9}) ?([mhdw])", text):
        return time.time() - int(span[1]) * _UNIT_SECONDS[span[2]]
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        raise Error(f"{text!r} is neither a date, such as 2026-03-01, nor a span, such as 12h, 7d or 2w") from None


def last_activity(path: Path) -> float:
    """In epoch seconds, by its records if they have times: a copy or a checkout gives its file another date."""
    recorded = _last_timestamp(path) or _latest_entry(path)
    if recorded and 0 < recorded < _LATEST_MOMENT:
        return recorded / 1000
    return path.stat().st_mtime


def _last_timestamp(path: Path) -> float | None:
    for _, line in zip(range(_LINES_TRIED), _lines_backwards(path), strict=False):
        if recorded := instant(dig(parsed(line.decode(errors="replace")), "timestamp")):
            return recorded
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
