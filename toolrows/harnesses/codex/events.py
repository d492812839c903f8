"""Codex's events about a call. Three generations spell them differently, and each comes down to one call."""

from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from toolrows.data import results
from toolrows.data.content import flatten
from toolrows.data.values import compact, dig, integer, number, obj, string
from toolrows.harnesses.codex import wrappers
from toolrows.harnesses.codex.evidence import CodexEvidence, changed_files
from toolrows.model.calls import Call, Json, Result


def _command(event: Json) -> Call:
    cwd = string(event.get("cwd"))
    if cwd.startswith("file://"):
        cwd = unquote(cwd.removeprefix("file://"))
    call = Call("", "exec_command", {"cmd": event.get("command")} | ({"workdir": cwd} if cwd else {}))
    call.output = string(event.get("aggregated_output"))
    call.exit_code = wrappers.known_exit_code(integer(event.get("exit_code")))
    call.by_user = event.get("source") == "user_shell"
    call.evidence = CodexEvidence(from_event=True)
    return call


def _patch(event: Json) -> Call:
    changes = event.get("changes")
    files = None
    if type(changes) is dict and changes:  # the stream lists only paths
        files = changed_files(sorted(changes.items()))
    call = Call("", "apply_patch", {"changes": changes})
    call.evidence = CodexEvidence(from_event=True, is_patch=True, files=files)
    call.output = string(event.get("stdout")) + string(event.get("stderr"))
    call.is_error = event.get("success") is False or None
    return call


def _mcp(event: Json) -> Call:
    named = obj(event.get("invocation")) or event
    server = string(named.get("server"))
    tool = string(named.get("tool"))
    call = Call("", f"mcp__{server}__{tool}", named.get("arguments") or {}, server=server, name=tool)
    if app := string(event.get("app_name")):  # one server carries all of Codex's connectors
        call.server = app
        call.name = tool.rpartition(".")[2]
    outcome = obj(event.get("result"))
    result = obj(outcome.get("Ok")) or outcome
    error = outcome.get("Err") or event.get("error")
    call.output, call.images = flatten(result.get("content"))
    if structured := result.get("structuredContent") or result.get("structured_content"):
        call.output = compact(structured)
    if error:
        call.output = results.error_message(error)
    call.is_error = bool(error) or result.get("isError") is True or None
    return call


def other(event: Json, tool: str) -> Call:
    """An event that has only the call's arguments, beside its own bookkeeping."""
    arguments = {
        key: value
        for key, value in event.items()
        if key not in ("id", "call_id", "type", "status", "agents_states") and value
    }
    states = event.get("agents_states")
    call = Call(
        string(event.get("call_id") or event.get("id")), tool, arguments, output=compact(states) if states else ""
    )
    call.is_error = event.get("status") == "failed"
    return call


# These add nothing to a call that has its own item, but are the only trace of one that a script made.
IN_SCRIPTS = {
    "ImageView": "view_image",
    "WebSearch": "web_search",
    "web_search_end": "web_search",
    "CollabAgentToolCall": "collab_tool_call",
}
CALLS: dict[str, Callable[[Json], Call]] = {
    **dict.fromkeys(("exec_command_end", "CommandExecution", "command_execution"), _command),
    **dict.fromkeys(("patch_apply_end", "FileChange", "file_change"), _patch),
    **dict.fromkeys(("mcp_tool_call_end", "McpToolCall", "mcp_tool_call"), _mcp),
}


def call_of(event: Json) -> Call:
    call = CALLS[event["type"]](event)
    call.id = string(event.get("call_id") or event.get("id"))
    status = event.get("status")
    call.is_error = bool(call.is_error) or status == "failed"
    call.state = "declined" if status == "declined" else None
    call.duration_ms = _milliseconds(event.get("duration"))
    return call


def result_of(told: Call) -> Result:
    """An event's account of a call, for the call that the transcript already has."""
    return Result(
        told.output or "",
        images=told.images,
        is_error=told.is_error,
        state=told.state,
        exit_code=told.exit_code,
        evidence=told.evidence,
    )


def _milliseconds(duration: Any) -> float | None:
    seconds = number(dig(duration, "secs")) or 0
    nanoseconds = number(dig(duration, "nanos")) or 0
    return wrappers.measured(seconds * 1000 + nanoseconds / 1e6)
