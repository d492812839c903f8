"""Reads a result's text as data, and recognises the shapes in which tools report failure."""

import re
from typing import Any

from toolrows.data.content import flatten, is_block_list
from toolrows.data.values import compact, dig, obj, parsed, string
from toolrows.text import escapes

_FAILURE = re.compile(r"<tool_use_error>|(?i:error:|fatal:|MCP error|error (?:executing|calling|running)\b)")
_ENVELOPE_KEYS = {"content", "isError", "structuredContent", "_meta"}


def opened(text: str) -> tuple[Any, str]:
    """The result's data, or None, and its text, both without the MCP wrapper."""
    data = parsed(text)
    record = obj(data)
    if is_block_list(data):
        text = flatten(data)[0]
    elif record.keys() == {"result"} and type(record["result"]) is str:
        text = record["result"]
    elif record.keys() <= _ENVELOPE_KEYS and is_block_list(record.get("content")) and not record.get("isError"):
        text = flatten(record["content"])[0]
    else:
        return data, text
    return parsed(text), text


def record_failure(data: Any) -> str | None:
    """The message of an `error` or `isError` record."""
    record = obj(data)
    error = record.get("error")
    if error is True:
        return string(record.get("message")) or "The tool reported an error."
    if type(error) is dict and error:
        return string(error.get("message")) or compact(error)
    if string(error).strip():
        return string(error)
    if record.get("isError") is True:
        return flatten(record.get("content"))[0] or "The tool reported an error."
    return None


def holds_failure_record(text: str) -> bool:
    return record_failure(opened(text)[0]) is not None


def reads_as_failure(text: str) -> bool:
    return bool(_FAILURE.match(escapes.strip(opened(text)[1].lstrip()[:200]).lstrip()))


def error_message(error: Any) -> str:
    """The words of an error that a format gives as text or as an object."""
    found = string(error) or string(dig(error, "message")) or string(dig(error, "data", "message"))
    return found or string(dig(error, "name")) or "The request failed."
