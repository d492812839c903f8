"""The Claude Agent SDK: its own objects, from the real package."""

import asyncio
import json

import pytest
from framework_runs import collected, finished
from support import RECORDINGS, ROOT, streamed

import toolrows


def claude_transport(path):
    """A recorded `stream-json`, in place of the process that the SDK would start."""
    from claude_agent_sdk import Transport

    class Recording(Transport):
        async def connect(self):
            self.requests = asyncio.Queue()

        async def write(self, data):
            self.requests.put_nowait(json.loads(data))

        async def read_messages(self):
            greeting = await self.requests.get()
            yield {"type": "control_response", "response": {"subtype": "success", "request_id": greeting["request_id"]}}
            await self.requests.get()
            for line in path.read_bytes().splitlines():
                yield json.loads(line)

        async def close(self): ...

        async def end_input(self): ...

        def is_ready(self):
            return True

    return Recording()


def claude_run(path):
    from claude_agent_sdk import query

    return collected(lambda: query(prompt="p", transport=claude_transport(path)))


def test_the_manuals_claude_example(capsys):
    page = (ROOT / "docs" / "frameworks.md").read_text()
    names = {}
    exec(page.partition("## Claude Agent SDK")[2].split("```")[1].removeprefix("python"), names)
    transport = claude_transport(RECORDINGS / "claude/2.1.358/denied-then-500/stream.jsonl")
    assert len(finished(names["run"]("p", transport=transport)).rows) == 5
    assert "colors.py" in capsys.readouterr().out


@pytest.mark.parametrize(
    "path", sorted(RECORDINGS.glob("claude/*/*/stream.jsonl")), ids=lambda path: "/".join(path.parts[-3:-1])
)
def test_the_claude_agent_sdk_equals_stream_json(path):
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    untimed = [{key: value for key, value in record.items() if key != "timestamp"} for record in records]
    objects, recorded = claude_run(path), streamed(*untimed)  # the SDK drops the times
    for session in (streamed(*objects), toolrows.load(objects)):
        assert [row.to_dict() for row in session.rows] == [row.to_dict() for row in recorded.rows]
        assert toolrows.to_markdown(session) == toolrows.to_markdown(recorded)
        assert (session.harness, session.warnings, session.cost_usd) == ("claude", (), recorded.cost_usd)


@pytest.mark.parametrize(("denials", "outcome"), [([], "cancelled"), ([{"tool_use_id": "c1"}], "declined")])
def test_the_claude_agent_sdks_interruption_is_no_refusal(denials, outcome):
    from claude_agent_sdk import AssistantMessage, ResultMessage, ToolResultBlock, ToolUseBlock, UserMessage

    session = streamed(
        AssistantMessage([ToolUseBlock("c1", "Bash", {"command": "sleep 9"})], model="m"),
        UserMessage([ToolResultBlock("c1", "The user doesn't want to proceed with this tool use.", is_error=True)]),
        ResultMessage(
            "error_during_execution", 1, 1, True, 1, "s", terminal_reason="aborted_tools", permission_denials=denials
        ),
    )
    assert session.rows[0].outcome == outcome
