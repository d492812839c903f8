"""Tells a JSON session that was damaged from a JSON file that never was one, such as `package.json`."""

import json
import re
from pathlib import Path

from toolrows.errors import Error
from toolrows.opening import reader_for
from toolrows.reading import files
from toolrows.reading.feed import Feed
from toolrows.reading.transcript import Transcript

_HALF_A_VALUE = re.compile(r"[\w.+\\-]*\s*")  # as much of a number, a `true` or an escape as a cut can leave
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[][{}]')
_CLOSERS = {"{": "}", "[": "]"}


def may_be_damaged_session(path: Path) -> bool:
    """One that is cut off may have lost what marks it as a session, so it always counts.

    Any other fault counts only after such a mark, since settings often have comments or spare commas.
    """
    try:
        data = files.whole(path)
    except (Error, OSError):
        return True
    text = data.decode(json.detect_encoding(data), errors="replace")
    try:
        json.loads(text, strict=False, parse_int=str)  # `int` refuses a very long number
    except json.JSONDecodeError as fault:
        is_cut = fault.msg.startswith("Unterminated string") or _HALF_A_VALUE.fullmatch(text, fault.pos)
        return bool(is_cut) or _is_session(_closed(text[: fault.pos]))
    except RecursionError:
        pass
    return False


def _closed(start: str) -> str:
    """The start of a JSON value, up to its last bracket, with those that are still open closed."""
    closers = []
    end = 0
    for token in _STRING_OR_BRACKET.finditer(start):
        if token[0].startswith('"'):
            continue
        end = token.end()
        if token[0] in _CLOSERS:
            closers.append(_CLOSERS[token[0]])
        else:
            closers.pop()
    return start[:end] + "".join(reversed(closers))


def _is_session(text: str) -> bool:
    feed = Feed(Transcript(), recognise=reader_for)
    try:
        feed.framer.record(text.encode())
    except Error:  # only a format that is known can be refused
        return True
    return feed.reader is not None
