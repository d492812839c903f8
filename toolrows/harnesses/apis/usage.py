"""Token counts as the model APIs spell them. Claude Code and Codex pass them on as they are."""

from typing import Any

from toolrows.data.values import integer, obj
from toolrows.model.usage import Tokens


def tokens_of(usage: Any) -> Tokens:
    figures = obj(usage)
    details = obj(figures.get("input_tokens_details") or figures.get("prompt_tokens_details"))
    if details:
        figures = details | figures

    def count(*keys: str) -> int:
        for key in keys:
            if found := integer(figures.get(key)):
                return found
        return 0

    # Anthropic counts what the cache took or gave beside the input. The others count it inside.
    written = count("cache_creation_input_tokens")
    cached_inside = count("cached_tokens", "cached_input_tokens", "total_cached_tokens")
    return Tokens(
        input=count("input_tokens", "prompt_tokens", "total_input_tokens") + written - cached_inside,
        output=count("output_tokens", "completion_tokens", "total_output_tokens"),
        cached=count("cache_read_input_tokens") or cached_inside,
        cache_writes=written,
    )
