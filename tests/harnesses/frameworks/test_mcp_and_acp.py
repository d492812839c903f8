"""MCP and the Agent Client Protocol: their own objects, from the real packages."""

import json
import subprocess
import sys

import pytest
from framework_runs import finished, lines
from support import RECORDINGS, card, streamed

import toolrows


def test_no_framework_is_imported_or_its_reader_loaded_for_a_file():
    code = "import sys, toolrows; toolrows.load(sys.argv[1]); print(*sys.modules)"
    path = next(RECORDINGS.glob("claude/*/*/stream.jsonl"))
    modules = subprocess.check_output([sys.executable, "-c", code, path], text=True).split()
    folders = tuple(f"toolrows.harnesses.{name}." for name in ("acp", "openai_agents", "pydantic_ai", "langchain"))
    assert [name for name in modules if name.startswith((*folders, "pydantic", "claude_agent_sdk"))] == []


def test_results_of_a_real_mcp_server():
    from mcp import Client
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError

    server = MCPServer("shop", log_level="CRITICAL")

    @server.tool()
    def read_log(name: str) -> str:
        if name != "api":
            raise ToolError("no such log")
        return "Error: disk full"

    async def results():
        async with Client(server) as client:
            return [await client.call_tool("read_log", {"name": name}) for name in ("api", "web")]

    found, missing = finished(results())
    assert (toolrows.row("t", {}, found).outcome, toolrows.row("t", {}, found).output) == ("ok", "Error: disk full")
    stream = toolrows.Stream()
    stream.call("c1", "mcp__shop__read_log", {"name": "web"})
    for output in (missing, missing.model_dump(), missing.model_dump(by_alias=True)):
        (row,) = stream.result("c1", output) or stream.session.rows
        assert (row.outcome, "no such log" in card(row), "isError" in row.output) == ("error", True, False)


def test_an_mcp_results_image_and_data():
    from mcp.types import CallToolResult, ImageContent, TextContent

    content = [TextContent(type="text", text="One row"), ImageContent(type="image", data="AAAA", mimeType="image/png")]
    row = toolrows.row("t", {}, CallToolResult(content=content, structuredContent={"total": 41}))
    assert (len(row.call.images), "One row" in card(row), "41" in row.output) == (1, True, True)


@pytest.mark.parametrize("path", sorted(RECORDINGS.glob("acp/*/live.jsonl")), ids=lambda path: path.parent.name)
def test_the_acp_sdks_notifications_equal_their_json(path):
    from acp.schema import SessionNotification

    bodies = [json.loads(line).get("params", {}) for line in path.read_bytes().splitlines()]
    bodies = [body for body in bodies if "update" in body]
    notifications = [SessionNotification.model_validate(body) for body in bodies]
    expected = [row.to_dict() for row in streamed(*bodies).rows]
    assert [row.to_dict() for row in toolrows.load(notifications).rows] == expected
    updates = [notification.update for notification in notifications]  # which do not name their session
    assert [row.to_dict() for row in toolrows.load(updates).rows] == [one | {"session": None} for one in expected]


def test_the_acp_sdks_requests_and_responses():
    from acp import schema

    no = schema.PermissionOption(option_id="no", name="No", kind="reject_once")
    session = streamed(
        schema.PromptRequest(session_id="s", prompt=[schema.TextContentBlock(text="Push")]),
        schema.ToolCallStart(tool_call_id="c1", title="`git push`", kind="execute"),
        schema.RequestPermissionRequest(
            session_id="s", tool_call=schema.ToolCallUpdate(tool_call_id="c1"), options=[no]
        ),
        schema.RequestPermissionResponse(outcome=schema.AllowedOutcome(outcome="selected", option_id="no")),
        schema.PromptResponse(stop_reason="end_turn"),
        close=False,
    )
    assert (session.title, lines(session), session.complete) == ("Push", [("git push", "declined", None)], True)


def test_a_frameworks_object_that_is_no_part_of_a_conversation():
    from agents import Agent
    from mcp.types import CallToolResult

    for value, name in ((Agent(name="A"), "agents.agent.Agent"), (CallToolResult(content=[]), "CallToolResult")):
        with pytest.raises(toolrows.Error, match=name):
            toolrows.Stream().feed(value)
