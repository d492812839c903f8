"""Token counts as the protocol spells them."""

from typing import Any

from toolrows.data.values import dig, integer, obj, objects, string
from toolrows.model.calls import Json
from toolrows.model.usage import Tokens

_FIGURES = ("inputTokens", "outputTokens", "cachedReadTokens", "cachedWriteTokens", "totalTokens")


def tokens_of(usage: Any, since: Any = None) -> Tokens:
    """`since` is an earlier reading, where the figures are running totals."""
    taken, given, read, stored, total = (_figure(usage, key) - _figure(since, key) for key in _FIGURES)
    # The protocol counts the cache inside the input, and some agents count it beside. The total tells which.
    beside = total >= taken + given + read + stored
    fresh = taken + stored if beside else taken - read
    return Tokens(input=max(fresh, 0), output=max(given, 0), cached=max(read, 0), cache_writes=max(stored, 0))


def model_of(result: Json) -> str:
    models = objects(dig(result, "_meta", "quota", "model_usage"))
    if len(models) != 1:
        return ""
    return string(models[0].get("model"))


def _figure(usage: Any, key: str) -> int:
    return integer(obj(usage).get(key)) or 0
