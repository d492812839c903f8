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


def _is_record(record: Json) -> bool:
    # Qwen Code's own stream and session files resemble Claude Code's, and would be misread.
    if "qwen_code_version" in record or ("sessionId" in record and dig(record, "message", "parts")):
        raise Error("is in Qwen Code's own format; toolrows reads Qwen Code only through the Agent Client Protocol")
    return _is_message(record)


HARNESS = Harness(
    name="acp",
    label="ACP agent",
    formats=(Format(recognises=_is_record, reader=deferred("acp.reader", "AcpReader")),),
    packages=("acp",),
    sdk=deferred("acp.sdk", "SDK"),
)
