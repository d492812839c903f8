"""Reads a result's text as data, and recognises the shapes in which tools report failure."""

import re
from typing import Any

from toolrows.data.content import flatten, is_block_list
from toolrows.data.python import as_data
from toolrows.data.values import compact, dig, encodable, obj, parsed, plain, pruned, string
from toolrows.model.calls import Result
from toolrows.text import escapes

_FAILURE = re.compile(r"<tool_use_error>|(?i:error:|fatal:|MCP error|error (?:executing|calling|running)\b)")
_ENVELOPE_KEYS = {"content", "isError", "structuredContent", "_meta", "resultType"}
_WIRE_NAMES = {
    "is_error": "isError",
    "structured_content": "structuredContent",
    "meta": "_meta",
    "result_type": "resultType",
}


def given(output: Any) -> Result:
    """A result that a program hands over: text, bytes, content blocks, an MCP result or any other data."""
    if isinstance(output, bytes):
        return Result(output.decode(errors="replace"))
    if isinstance(output, str):
        return Result(encodable(str(output)))
    return of_data(plain(pruned(as_data(output))))


def of_data(data: Any) -> Result:
    envelope = {_WIRE_NAMES.get(key, key): value for key, value in obj(data).items()}
    blocks = envelope.get("content")
    is_mcp = envelope.keys() <= _ENVELOPE_KEYS and "isError" in envelope and type(blocks) is list
    if type(data) is str or is_block_list(data):
        text, images = flatten(data)
        return Result(text, images=images)
    if not is_mcp:
        return Result(compact(data))
    text, images = flatten(blocks)
    structured = envelope.get("structuredContent")
    if structured is not None and structured not in (parsed(text), {"result": text}, {"result": parsed(text)}):
        # The text is shown, and Raw has what the data adds to it.
        kept = {"content": [{"type": "text", "text": text}], "structuredContent": structured}
        text = compact(kept if text else structured)
    return Result(text, images=images, is_error=envelope["isError"] is True)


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
    if type(error) is list and any(error):
        return "\n".join(error_message(one) if string(one) or dig(one, "message") else compact(one) for one in error)
    if type(error) is int and error:  # a status code, where 0 means none
        return string(record.get("message")) or f"Error {error}"
    if record.get("isError") is True or record.get("is_error") is True:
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
