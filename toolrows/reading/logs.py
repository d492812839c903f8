"""Finds JSON in the lines of a log, which puts a time or a job's name before each."""

import re

from toolrows.text import escapes

# A quote before the brace would mean that the line is JSON which lost its start.
_RECORD = re.compile(rb'[^"]{1,500}?(?=\{\s*"|\[\s*\{\s*"|[{\[]\s*$)')


def split_prefix(line: bytes) -> tuple[bytes, bytes]:
    """What comes before the JSON, and the JSON. The prefix is empty if the line does not seem to have both."""
    line = _without_colours(line)
    prefix = _RECORD.match(line)
    if prefix:
        return (prefix[0], line[prefix.end() :])
    return (b"", line)


def prefix_pattern(prefix: bytes) -> re.Pattern[bytes]:
    """Matches the same prefix on a later line, where its numbers have moved on."""
    return re.compile(re.sub(rb"\d+", rb"\\d+", re.escape(prefix.rstrip())))


def without_prefix(line: bytes, pattern: re.Pattern[bytes]) -> bytes:
    line = _without_colours(line)
    prefix = pattern.match(line)
    return line[prefix.end() :] if prefix else line


def _without_colours(line: bytes) -> bytes:
    if b"\x1b" in line:
        return escapes.strip(line.decode(errors="replace")).encode()
    return line
