"""Token counts as the model APIs spell them. Claude Code and Codex pass them on as they are."""

from collections.abc import Hashable
from typing import Any

from toolrows.data.values import integer, number, obj, objects, string
from toolrows.model.usage import Tokens
from toolrows.reading.transcript import Place, Transcript

# Anthropic bills these steps of a request, but leaves them out of its figures.
_UNCOUNTED_STEPS = ("advisor_message", "compaction")
_MEANINGS = {
    **dict.fromkeys(("total_input_tokens", "prompt_tokens", "input_tokens"), "input"),
    **dict.fromkeys(("total_output_tokens", "completion_tokens", "output_tokens"), "output"),
    **dict.fromkeys(
        ("cached_tokens", "cached_input_tokens", "prompt_cache_hit_tokens", "total_cached_tokens"), "cached inside"
    ),
    **dict.fromkeys(("cache_write_tokens", "cache_write_input_tokens"), "written inside"),
    "cache_read_input_tokens": "cached beside",
    "cache_creation_input_tokens": "written beside",
    "total_thought_tokens": "thoughts",
}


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
    counts = {_MEANINGS[key]: count for key in _MEANINGS if key in figures and (count := integer(figures[key]))}
    # Anthropic counts what the cache took or gave beside the input. The others count it inside.
    written_beside = counts.get("written beside", 0)
    cached_inside = counts.get("cached inside", 0)
    return Tokens(
        input=counts.get("input", 0) + written_beside - cached_inside,
        output=counts.get("output", 0) + counts.get("thoughts", 0),  # Gemini alone counts thoughts apart
        cached=counts.get("cached beside", cached_inside),
        cache_writes=counts.get("written inside", written_beside),
    )
