"""What a LangChain message holds."""

from collections.abc import Iterator
from typing import Any

from toolrows.data.values import dig, integer, obj, objects, string
from toolrows.harnesses.apis import items
from toolrows.model.calls import Json
from toolrows.model.usage import Tokens
from toolrows.reading.collector import TextKind

_OWN_CALLS = ("tool_use", "tool_call", "function_call", "invalid_tool_call", "custom_tool_call")
_ROLES = {"user": "human", "assistant": "ai", "developer": "system"}


def unwrapped(record: Json) -> Json:
    """A message's own fields, from the forms of `dumpd` and `messages_to_dict`."""
    return obj(record.get("kwargs")) or obj(record.get("data")) or record


def role_of(message: Json) -> str:
    role = string(message.get("role") or message.get("type")).removesuffix("MessageChunk").lower()
    return _ROLES.get(role, role)


def is_chunk(message: Json) -> bool:
    return message.get("type") == "AIMessageChunk"


def texts_of(message: Json) -> Iterator[tuple[TextKind, Any, str]]:
    """Each text's kind, its index among the content blocks, and its words."""
    yield "reasoning", None, string(dig(message, "additional_kwargs", "reasoning_content"))
    given = message.get("content")
    for block in given if type(given) is list else [given]:
        fields = obj(block)
        kind = fields.get("type")
        index = integer(fields.get("index"))
        if type(block) is str:
            yield "reply", None, block
        elif kind in ("reasoning", "thinking"):
            yield "reasoning", index, string(fields.get(kind)) or items.reasoning_of(fields)
        elif kind in ("text", "refusal"):
            yield "reply", index, string(fields.get(kind))


def with_usual_blocks(given: Any) -> Any:
    """LangChain's own media blocks call their data `base64`."""
    if type(given) is not list:
        return given
    return [block | {"data": block["base64"]} if "base64" in obj(block) else block for block in given]


def provider_blocks(message: Json) -> list[Json]:
    """The calls that the model's provider ran itself, and their results. Other calls are in `tool_calls`."""
    return [block for block in objects(message.get("content")) if block.get("type") not in _OWN_CALLS]


def tokens_of(message: Json) -> Tokens:
    usage = obj(message.get("usage_metadata"))
    read, stored = (integer(dig(usage, "input_token_details", key)) or 0 for key in ("cache_read", "cache_creation"))
    taken, given = (integer(usage.get(key)) or 0 for key in ("input_tokens", "output_tokens"))
    return Tokens(input=taken - read, output=given, cached=read, cache_writes=stored)
