"""Calls and results as the model APIs spell them. Codex and Omnigent store the same items."""

from typing import Any

from toolrows.data import content
from toolrows.data.values import arguments_of, compact, dig, integer, obj, objects, string
from toolrows.model.calls import Call, Json, Result

# Blocks and items that the SDKs declare, and that hold no conversation.
QUIET = frozenset(
    (
        "additional_tools compaction_trigger configuration_update container_upload current_time_reminder fallback"
        " item_reference mcp_list_tools mcp_tool_listing reasoning_deadline redacted_thinking"
        " tool_addition tool_removal"
    ).split()
)
# Why a reply can stop before its end.
EARLY_STOPS = (
    "content_filter incomplete length max_output_tokens max_tokens model_context_window_exceeded refusal"
    " schema_enforcement_failed server_timeout"
).split()

_CALL_ENDINGS = ("_call", "tool_use", "program", "mcp_approval_request")
_ARGUMENT_KEYS = ("arguments", "input", "operation", "action")
_OWN_ARGUMENTS = ("queries", "code", "revised_prompt", "actions")
_SERVER_RUN = ("mcp_call", "web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call")


def call_of(item: Json) -> Call | None:
    """The call that an item holds. Its arguments are as they came: text may be cut, or not JSON at all."""
    kind = string(item.get("type"))
    inner = obj(item.get("function")) or obj(item.get("custom"))
    if not (inner or kind.endswith(_CALL_ENDINGS)):
        return None
    holder = inner or item
    arguments = _first_given(holder, _ARGUMENT_KEYS)
    if arguments is None:
        arguments = {name: item[name] for name in _OWN_ARGUMENTS if item.get(name)}
    call = Call(string(item.get("call_id") or item.get("id")), string(holder.get("name")), arguments)
    if not call.tool and kind not in ("function_call", "function"):
        call.tool = kind.removesuffix("_call")
    call.server = string(item.get("server_name") or item.get("server_label")) or None
    if kind == "mcp_approval_request":
        call.notes = ("This only asks for approval. If that is given, the call is a row of its own.",)
    return call


def _first_given(item: Json, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if (value := item.get(key)) is not None:
            return value
    return None


def is_free_text(item: Json) -> bool:
    return item.get("type") in ("custom_tool_call", "custom")


def whole_call(item: Json) -> Call | None:
    call = call_of(item)
    if call and not is_free_text(item):
        call.arguments = arguments_of(call.arguments)
    return call


def own_result(item: Json) -> Result | None:
    """The outcome that a call run by the provider carries in itself."""
    status = item.get("status", "completed")
    error = item.get("error")
    if item.get("type") not in _SERVER_RUN or (status not in ("completed", "failed") and not error):
        return None
    if picture := content.image("image/png", string(item.get("result"))):
        return Result("", images=(picture,), is_error=False)
    found = error or item.get("output") or item.get("outputs") or item.get("results") or ""
    if type(found) is not str:
        found = compact(found)
    return Result(found, is_error=status == "failed" or bool(error))


def answered_id(item: Json) -> str:
    """The id of the call that a result is for."""
    given = item.get("tool_use_id") or item.get("tool_call_id") or item.get("call_id")
    return string(given or item.get("approval_request_id"))


def result_of(item: Json) -> Result | None:
    kind = string(item.get("type"))
    if kind == "mcp_approval_response":
        return _approval(item)
    is_result = kind.endswith(("_result", "_output")) and kind not in ("model_output", "search_result")
    if not is_result and item.get("role") not in ("tool", "function"):
        return None
    value = _first_given(item, ("content", "output", "result", "tools", "sources"))
    if kind == "shell_call_output" and (runs := objects(value)):
        return _shell_result(runs)
    if kind.endswith("_tool_result") and (hosted := _hosted_result(obj(value))):
        return hosted
    is_blocks = type(value) is not list or all(obj(block).get("type") in content.BLOCK_TYPES for block in value)
    text, images = content.flatten(value) if is_blocks else (compact(value), ())
    is_error = None
    if kind.endswith("tool_result") or "is_error" in item:
        is_error = item.get("is_error") is True or string(dig(value, "type")).endswith("_error")
    elif kind in ("apply_patch_call_output", "program_output"):
        is_error = item.get("status") in ("failed", "incomplete")
    return Result(text, images=images, is_error=is_error)


def _approval(item: Json) -> Result:
    if item.get("approve") is True:
        return Result("Approved.", is_error=False)
    return Result(string(item.get("reason")), state="declined")


def _hosted_result(record: Json) -> Result | None:
    """What one of the tools that Anthropic runs returned, where that is more than data."""
    kind = string(record.get("type"))
    if (code := integer(record.get("return_code"))) is not None:
        printed = "\n".join(filter(None, (string(record.get("stdout")), string(record.get("stderr")))))
        return Result(printed, is_error=code != 0, exit_code=code)
    if kind == "advisor_result":
        return Result(string(record.get("text")), is_error=False)
    if kind == "advisor_redacted_result":
        return Result("[encrypted]", is_error=False)
    if kind.endswith("_view_result") and record.get("file_type") == "text":
        return Result(string(record.get("content")), is_error=False)
    return None


def _shell_result(runs: list[Json]) -> Result:
    text = "".join(string(run.get("stdout")) + string(run.get("stderr")) for run in runs)
    codes = [integer(dig(run, "outcome", "exit_code")) for run in runs]
    exit_code = next((code for code in codes if code != 0), 0)
    return Result(text, is_error=exit_code != 0, exit_code=exit_code)


def reasoning_of(item: Json) -> str:
    return "\n\n".join(filter(None, (content.flatten(item.get(key))[0] for key in ("summary", "content"))))
