"""Token counts as the model APIs spell them. Claude Code and Codex pass them on as they are."""

from collections.abc import Hashable
from typing import Any

from toolrows.data.values import integer, number, obj, objects, string
from toolrows.model.usage import Tokens
from toolrows.reading.transcript import Place, Transcript

# Anthropic bills these steps of a request, but leaves them out of its figures.
_UNCOUNTED_STEPS = ("advisor_message", "compaction")


def record(transcript: Transcript, reply: Hashable, usage: Any, *, model: str = "", into: Place = None) -> None:
    transcript.record_usage(reply, model=model, tokens=tokens_of(usage), into=into)
    transcript.record_cost(reply, number(obj(usage).get("cost")))  # some gateways add it
    for position, step in enumerate(objects(obj(usage).get("iterations"))):
        if step.get("type") in _UNCOUNTED_STEPS:
            step_model = string(step.get("model")) or model
            transcript.record_side_usage((reply, position), model=step_model, tokens=tokens_of(step), into=into)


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
    cached_inside = count("cached_tokens", "cached_input_tokens", "prompt_cache_hit_tokens", "total_cached_tokens")
    given = count("input_tokens", "prompt_tokens", "total_input_tokens")
    produced = count("output_tokens", "completion_tokens", "total_output_tokens")
    return Tokens(
        input=given + written - cached_inside,
        output=produced + count("total_thought_tokens"),  # Gemini alone counts thoughts apart
        cached=count("cache_read_input_tokens") or cached_inside,
        cache_writes=written or count("cache_write_input_tokens", "cache_write_tokens"),
    )
