"""Calls, results and token counts as the model APIs spell them. Codex and Omnigent store the same shapes."""

from typing import Any

from msgspec import Struct

from toolrows.data import content
from toolrows.data.values import arguments_of, compact, dig, integer, obj, objects, string
from toolrows.model.calls import Call, Image, Json
from toolrows.model.session import Usage

_ARGUMENT_KEYS = ("arguments", "input", "operation", "action")
_OWN_ARGUMENTS = ("queries", "code", "revised_prompt")
_SERVER_RUN = ("mcp_call", "web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call")
# What each figure adds to (input, output, cached). Some APIs count cached tokens inside the input, and some beside it.
_TOKEN_COUNTS = {
    **dict.fromkeys(("input_tokens", "prompt_tokens", "total_input_tokens", "cache_creation_input_tokens"), (1, 0, 0)),
    **dict.fromkeys(("input", "cacheWrite", "write"), (1, 0, 0)),
    **dict.fromkeys(("output_tokens", "completion_tokens", "total_output_tokens", "output"), (0, 1, 0)),
    **dict.fromkeys(("cache_read_input_tokens", "cacheRead", "read"), (0, 0, 1)),
    **dict.fromkeys(("cached_tokens", "cached_input_tokens", "total_cached_tokens"), (-1, 0, 1)),
}


class Result(Struct):
    call_id: str
    text: str
    images: tuple[Image, ...]
    is_error: bool | None
    exit_code: int | None = None

    @property
    def evidence(self) -> dict[str, Any]:
        return {"images": self.images, "is_error": self.is_error, "exit_code": self.exit_code}


def call_of(item: Json) -> Call | None:
    """The call that an item holds. Its arguments are as they came: text may be cut, or not JSON at all."""
    kind = string(item.get("type"))
    inner = obj(item.get("function")) or obj(item.get("custom"))
    if not (inner or kind.endswith(("_call", "tool_use"))):
        return None
    holder = inner or item
    key = next((key for key in _ARGUMENT_KEYS if key in holder), None)
    arguments = holder[key] if key else {name: item[name] for name in _OWN_ARGUMENTS if item.get(name)}
    call = Call(string(item.get("call_id") or item.get("id")), string(holder.get("name")), arguments)
    call.tool = call.tool or ("" if kind in ("function_call", "function", "") else kind.removesuffix("_call"))
    call.server = string(item.get("server_name") or item.get("server_label")) or None
    return call


def is_free_text(item: Json) -> bool:
    return item.get("type") in ("custom_tool_call", "custom")


def whole_call(item: Json) -> Call | None:
    call = call_of(item)
    if call and not is_free_text(item):
        call.arguments = arguments_of(call.arguments)
    return call


def own_result(item: Json) -> Result | None:
    """The outcome that a call run by the provider carries in itself."""
    status, error = item.get("status", "completed"), item.get("error")
    if item.get("type") not in _SERVER_RUN or (status not in ("completed", "failed") and not error):
        return None
    if picture := content.image("image/png", string(item.get("result"))):
        return Result("", "", (picture,), False)
    found = error or item.get("output") or item.get("outputs") or item.get("results")
    return Result(
        "", found if type(found) is str else compact(found) if found else "", (), status == "failed" or bool(error)
    )


def result_of(item: Json) -> Result | None:
    kind = string(item.get("type"))
    if item.get("role") != "tool" and (not kind.endswith(("_result", "_output")) or kind == "model_output"):
        return None
    value = next((item[key] for key in ("content", "output", "result", "tools", "sources") if key in item), None)
    is_blocks = type(value) is not list or all(obj(block).get("type") in content.BLOCK_TYPES for block in value)
    text, images = content.flatten(value) if is_blocks else (compact(value), ())
    result = Result(
        string(item.get("tool_use_id") or item.get("tool_call_id") or item.get("call_id")), text, images, None
    )
    if kind.endswith("tool_result") or "is_error" in item:
        result.is_error = item.get("is_error") is True or string(dig(value, "type")).endswith("_error")
    elif kind == "apply_patch_call_output":
        result.is_error = item.get("status") == "failed"
    elif kind == "shell_call_output" and (runs := objects(value)):
        result.text = "".join(string(run.get("stdout")) + string(run.get("stderr")) for run in runs)
        codes = [integer(dig(run, "outcome", "exit_code")) for run in runs]
        result.exit_code = next((code for code in codes if code != 0), 0)
        result.is_error = result.exit_code != 0
    return result


def reasoning_of(item: Json) -> str:
    return "\n\n".join(filter(None, (content.flatten(item.get(key))[0] for key in ("summary", "content"))))


def usage_of(figures: Any) -> Usage | None:
    if not obj(figures):
        return None
    totals = [0, 0, 0]
    inner = figures.get("input_tokens_details") or figures.get("prompt_tokens_details") or figures.get("cache")
    for key, value in (obj(inner) | figures if inner else figures).items():
        if type(value) is int and (signs := _TOKEN_COUNTS.get(key)):
            totals = [totals[0] + signs[0] * value, totals[1] + signs[1] * value, totals[2] + signs[2] * value]
    return Usage(*totals) if any(totals) else None


def message_of(error: Any) -> str:
    found = string(error) or string(dig(error, "message")) or string(dig(error, "data", "message"))
    return found or string(dig(error, "name")) or "The request failed."
