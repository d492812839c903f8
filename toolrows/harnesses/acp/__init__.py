"""The Agent Client Protocol, which editors speak with agents: logs of it, and its Python SDK's objects."""

from toolrows.data.values import dig, integer, obj, string
from toolrows.errors import Error
from toolrows.harnesses.harness import Format, Harness, deferred
from toolrows.model.calls import Json


def _is_message(record: Json) -> bool:
    """MCP and language servers speak JSON-RPC too, so the envelope alone proves nothing."""
    if "jsonrpc" in record and string(record.get("method")).startswith("session/"):
        return True
    body = obj(record.get("params") or record.get("result")) or record
    if "sessionUpdate" in body or "sessionUpdate" in obj(body.get("update")):
        return True
    return "jsonrpc" in record and (integer(body.get("protocolVersion")) is not None or "stopReason" in body)


def _own_format(record: Json) -> str | None:
    """The agent whose own stream or session file this is. Those resemble other formats, and would be misread."""
    kind = string(record.get("type"))
    if (kind == "init" and "session_id" in record) or (kind == "tool_use" and "tool_id" in record):
        return "Gemini CLI"
    if "projectHash" in record and "sessionId" in record:
        return "Gemini CLI"
    if "qwen_code_version" in record or ("sessionId" in record and dig(record, "message", "parts")):
        return "Qwen Code"
    if kind.startswith(("session.", "user.", "assistant.", "tool.")) and "parentId" in record and "data" in record:
        return "Copilot CLI"
    return None


def _is_record(record: Json) -> bool:
    if agent := _own_format(record):
        raise Error(f"is in {agent}'s own format; toolrows reads {agent} only through the Agent Client Protocol")
    return _is_message(record)


HARNESS = Harness(
    name="acp",
    label="ACP agent",
    formats=(Format(recognises=_is_record, reader=deferred("acp.reader", "AcpReader")),),
    packages=("acp",),
    sdk=deferred("acp.sdk", "SDK"),
)
