"""What the parts of Pydantic AI's messages hold."""

from typing import Any

from msgspec.structs import replace

from toolrows.data import content, results
from toolrows.data.values import compact, integer, obj, objects, string
from toolrows.model.calls import Image, Json, Outcome, Result
from toolrows.model.usage import Tokens

_STATES: dict[str, Outcome] = {"denied": "declined", "interrupted": "cancelled", "skipped": "cancelled"}
_URLS = ("image-url", "audio-url", "video-url", "document-url")
_FROM_URL_SAFE = str.maketrans("-_", "+/")


def result_of(part: Json) -> Result:
    """A retry is the tool's failure, and the model tries again with a new call."""
    outcome = string(part.get("outcome"))
    value = part.get("content")
    if part.get("part_kind") == "retry-prompt" or outcome == "retried":
        return Result(complaint(value), is_error=True)
    pieces = value if type(value) is list else [value]
    if any(map(_is_media, pieces)):
        text, images = text_of(pieces)
        result = Result(text, images=images)
    else:
        result = results.of_data("" if value is None else value)
    return replace(result, is_error=outcome == "failed" or result.is_error is True, state=_STATES.get(outcome))


def complaint(value: Any) -> str:
    """Text, or the errors of a validation."""
    lines = []
    for error in objects(value):
        place = ".".join(map(str, error.get("loc") or ()))
        lines.append(": ".join(filter(None, (place, string(error.get("msg")) or compact(error)))))
    return "\n".join(lines) or content.flatten(value)[0]


def text_of(value: Any) -> tuple[str, tuple[Image, ...]]:
    return content.flatten([_block(item) for item in value] if type(value) is list else value)


def _is_media(item: Any) -> bool:
    fields = obj(item)
    return (fields.get("kind") == "binary" and "media_type" in fields) or (
        fields.get("kind") in _URLS and "url" in fields
    )


def _block(item: Any) -> Any:
    kind = obj(item).get("kind")
    if kind == "binary":
        data = string(item.get("data")).translate(_FROM_URL_SAFE)
        return {"type": "file", "data": data, "media_type": item.get("media_type")}
    if kind in _URLS:
        return string(item.get("url"))
    if kind in ("text-content", "structured-content", "cache-point"):
        return string(item.get("content"))
    return item


def tokens_of(usage: Any) -> Tokens:
    taken, given, read, stored = (
        integer(obj(usage).get(f"{name}_tokens")) or 0 for name in ("input", "output", "cache_read", "cache_write")
    )
    return Tokens(input=taken - read, output=given, cached=read, cache_writes=stored)
