"""The Python agent frameworks' own objects, from real runs of the packages against their scripted models."""

import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import RECORDINGS, ROOT, card, messages, streamed

import toolrows


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING_V2", "false")  # it outranks LangSmith's other switches


def finished(coroutine):
    """Playwright keeps a loop running in the main thread."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result(timeout=120)


def collected(events):
    async def collect():
        return [event async for event in events()]

    return finished(collect())


def lines(session):
    return [(row.title, row.outcome, row.output) for row in session.rows]


def test_no_framework_is_imported_or_its_reader_loaded_for_a_file():
    code = "import sys, toolrows; toolrows.load(sys.argv[1]); print(*sys.modules)"
    path = next(RECORDINGS.glob("claude/*/*/stream.jsonl"))
    modules = subprocess.check_output([sys.executable, "-c", code, path], text=True).split()
    folders = tuple(f"toolrows.harnesses.{name}." for name in ("acp", "openai_agents", "pydantic_ai", "langchain"))
    assert [name for name in modules if name.startswith((*folders, "pydantic", "claude_agent_sdk"))] == []


# The Claude Agent SDK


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


# The OpenAI Agents SDK


def openai_run(*, stream=True, item_id=None):
    from agents import Agent, RunConfig, Runner, function_tool
    from agents.testing import ScriptedModel, assistant_message, function_call

    @function_tool
    def read_log(name: str) -> str:
        return "Error: disk full"

    @function_tool
    def restart(service: str) -> str:
        raise RuntimeError("no such service")

    @function_tool
    def balance() -> dict:
        return {"due": 12, "paid": False}

    def call(name, call_id, /, **arguments):
        return function_call(name, arguments, call_id=call_id, item_id=item_id)

    clerk = Agent(name="Clerk", model=ScriptedModel([[assistant_message("Filed.")]]))
    billing_steps = [[call("balance", "c4"), call("file", "c5", input="File it")], [assistant_message("You owe 12.")]]
    billing = Agent(name="Billing", tools=[balance, clerk.as_tool("file", "Files")], model=ScriptedModel(billing_steps))
    steps = [
        [assistant_message("Looking."), call("read_log", "c1", name="api"), call("restart", "c2", service="api")],
        [call("transfer_to_billing", "c3")],
    ]
    triage = Agent(name="Triage", tools=[read_log, restart], handoffs=[billing], model=ScriptedModel(steps))
    config = RunConfig(tracing_disabled=True)
    if stream:
        return collected(lambda: Runner.run_streamed(triage, "Help", run_config=config).stream_events())
    return finished(Runner.run(triage, "Help", run_config=config))


OPENAI_ROWS = [
    ("Read log api", "ok", "Error: disk full"),
    ("Restart api", "error", "An error occurred while running the tool."),
    ("Hand off to Billing", "ok", '{"assistant": "Billing"}'),
    ("Balance", "ok", '{"due":12,"paid":false}'),
    ("Sub-agent: Clerk", "ok", "Filed."),
]


def test_openai_agents_events_items_and_result():
    events, result = openai_run(), openai_run(stream=False)
    items_only = [event for event in events if event.type != "raw_response_event"]
    texts_and_items = [
        event
        for event in events
        if event.type != "raw_response_event" or event.data.type == "response.output_text.delta"
    ]
    one_id = openai_run(item_id="__fake_id__")  # as for every model behind Chat Completions
    for session in map(toolrows.load, (events, items_only, texts_and_items, one_id, result.new_items, [result])):
        assert lines(session) == OPENAI_ROWS
        assert messages(session, "reply") == ["Looking.", "You owe 12."]
        assert (len(session.turns), session.complete, session.warnings) == (1, True, ())
    assert messages(toolrows.load([result]), "prompt") == ["Help"]
    assert toolrows.load(result.to_input_list()).rows[1].outcome == "error"


def test_openai_agents_rows_run_before_they_end_and_each_run_is_a_turn():
    stream = toolrows.Stream()
    seen = [item.outcome for event in openai_run() for item in stream.feed(event) if getattr(item, "id", "") == "c2"]
    assert (seen[0], seen[-1]) == ("running", "error")
    for event in openai_run():
        stream.feed(event)
    assert [len(turn.rows) for turn in stream.session.turns] == [5, 5]


def test_a_prompt_may_be_fed_before_a_run():
    session = streamed({"role": "user", "content": "Help"}, *openai_run(), {"role": "user", "content": "Thanks"})
    assert [(turn.prompt.text, len(turn.rows)) for turn in session.turns] == [("Help", 5), ("Thanks", 0)]
    assert session.harness == "openai-agents"


def test_openai_agents_refusal():
    from agents import Agent, RunConfig, Runner, function_tool
    from agents.testing import ScriptedModel, assistant_message, function_call

    @function_tool(needs_approval=True)
    def wipe() -> str:
        return "Wiped."

    async def events():
        model = ScriptedModel([[function_call("wipe", {}, call_id="c1")], [assistant_message("Left alone.")]])
        agent, config = Agent(name="A", tools=[wipe], model=model), RunConfig(tracing_disabled=True)
        paused = Runner.run_streamed(agent, "Wipe", run_config=config)
        async for event in paused.stream_events():
            yield event
        state = paused.to_state()
        state.reject(paused.interruptions[0])
        async for event in Runner.run_streamed(agent, state, run_config=config).stream_events():
            yield event

    session = streamed(*collected(events))
    assert ([row.outcome for row in session.rows], len(session.turns)) == (["declined"], 1)


# Pydantic AI


def pydantic_agent():
    from pydantic_ai import Agent, BinaryContent, ModelRetry
    from pydantic_ai.messages import ModelResponse, TextPart, ThinkingPart, ToolCallPart
    from pydantic_ai.models.function import DeltaThinkingPart, DeltaToolCall, FunctionModel

    script = [
        [ThinkingPart("Which city?"), TextPart("Looking."), ToolCallPart("weather", '{"city": "Pariss"}', "c1")],
        [ToolCallPart("weather", '{"city": 5}', "c2")],
        [ToolCallPart("weather", '{"city": "Paris"}', "c3"), ToolCallPart("radar", "{}", "c4")],
        [TextPart("It is mild.")],
    ]

    def step(history):
        return script[sum(message.kind == "response" for message in history) % len(script)]

    async def pieces(history, info):
        for index, part in enumerate(step(history)):
            if isinstance(part, ToolCallPart):
                yield {index: DeltaToolCall(part.tool_name, part.args[:1], tool_call_id=part.tool_call_id)}
                yield {index: DeltaToolCall(json_args=part.args[1:])}
            elif isinstance(part, ThinkingPart):
                yield {index: DeltaThinkingPart(content=part.content)}
            else:
                yield part.content[:3]
                yield part.content[3:]

    model = FunctionModel(lambda history, info: ModelResponse(step(history)), stream_function=pieces, model_name="m")
    agent = Agent(model, retries=3, system_prompt="Be brief.")

    @agent.tool_plain
    def weather(city: str) -> str:
        if city != "Paris":
            raise ModelRetry("Unknown city")
        return "Error: none. 18 degrees"

    @agent.tool_plain
    def radar() -> BinaryContent:
        return BinaryContent(b"\x89PNG\xff\xff\xfe", media_type="image/png")

    return agent


def pydantic_events(agent):
    async def events():
        async with agent.run_stream_events("Weather?") as run:
            async for event in run:
                yield event

    return collected(events)


def test_pydantic_ai_messages_json_events_and_nodes(tmp_path):
    agent = pydantic_agent()
    result, events = finished(agent.run("Weather?")), pydantic_events(agent)
    (tmp_path / "run.json").write_bytes(result.all_messages_json())

    async def nodes():
        async with agent.iter("Weather?") as run:
            async for node in run:
                yield node

    told_twice = [*events, *events[-1].result.all_messages()]
    for given in (result.all_messages(), [result], tmp_path / "run.json", events, told_twice, collected(nodes)):
        session = toolrows.load(given)
        assert lines(session) == [
            ("Weather Pariss", "error", "Unknown city"),
            ("Weather", "error", "city: Input should be a valid string"),
            ("Weather Paris", "ok", "Error: none. 18 degrees"),
            ("Radar", "ok", ""),
        ]
        assert session.rows[3].call.images[0].data == "iVBOR////g=="
        assert (messages(session, "reasoning"), messages(session, "reply")) == (
            ["Which city?"],
            ["Looking.", "It is mild."],
        )
        assert (len(session.turns), session.complete, session.warnings, list(session.models)) == (1, True, (), ["m"])
    assert toolrows.load([result]).turns[0].usage.output == result.usage.output_tokens


def test_pydantic_ai_histories_that_grow_and_runs_that_follow_each_other():
    agent = pydantic_agent()
    first = finished(agent.run("One"))
    second = finished(agent.run("Two", message_history=first.all_messages()))
    session = streamed(first.all_messages(), second.all_messages())
    assert [(turn.prompt.text, len(turn.rows)) for turn in session.turns] == [("One", 4), ("Two", 4)]
    assert [len(turn.rows) for turn in streamed(*pydantic_events(agent), *pydantic_events(agent)).turns] == [4, 4]


@pytest.mark.parametrize(
    ("told", "outcome"), [("failed", "error"), ("denied", "declined"), ("interrupted", "cancelled")]
)
def test_pydantic_ai_outcomes(told, outcome):
    from pydantic_ai.messages import ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart

    history = [
        ModelResponse([ToolCallPart("t", {}, "c")]),
        ModelRequest([ToolReturnPart("t", "Hm", "c", outcome=told)]),
    ]
    assert toolrows.load(history).rows[0].outcome == outcome


# LangChain and LangGraph


def graph(*script, tools=()):
    from langchain_core.language_models.fake_chat_models import FakeMessagesListChatModel
    from langchain_core.messages import AIMessage, AIMessageChunk
    from langchain_core.outputs import ChatGenerationChunk
    from langchain_core.tools import tool
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode, tools_condition

    class Streaming(FakeMessagesListChatModel):
        """LangChain's own fake models do not stream calls."""

        def _stream(self, history, *_, **__):
            message = self._generate(history).generations[0].message
            chunks = [AIMessageChunk(piece) for piece in (message.content[:3], message.content[3:])]
            for index, call in enumerate(message.tool_calls):
                text = json.dumps(call["args"])
                chunks.append(AIMessageChunk("", tool_call_chunks=[call | {"args": text[:1], "index": index}]))
                chunks.append(AIMessageChunk("", tool_call_chunks=[{"args": text[1:], "index": index}]))
            return (ChatGenerationChunk(message=chunk) for chunk in chunks)

    @tool
    def read_log(name: str) -> str:
        """Reads a log."""
        return "Error: disk full"

    @tool
    def restart(service: str) -> str:
        """Restarts a service."""
        raise RuntimeError("no such service")

    replies = [AIMessage(text, tool_calls=calls) for text, calls in script]
    model, builder = Streaming(responses=replies), StateGraph(MessagesState)
    builder.add_node("agent", lambda state: {"messages": [model.invoke(state["messages"])]})
    builder.add_node("tools", ToolNode([read_log, restart, *tools], handle_tool_errors=lambda error: str(error)))
    builder.add_edge(START, "agent").add_edge("tools", "agent").add_conditional_edges("agent", tools_condition)
    return builder.compile()


ASK = {"messages": [("user", "Help")]}
CALLS = [
    {"name": "read_log", "args": {"name": "api"}, "id": "c1"},
    {"name": "restart", "args": {"service": "api"}, "id": "c2"},
]
SCRIPT = (("Looking.", CALLS), ("The disk is full.", []))


def assert_is_the_graphs_run(session):
    assert lines(session) == [("Read log api", "ok", "Error: disk full"), ("Restart api", "error", "no such service")]
    assert messages(session, "reply") == ["Looking.", "The disk is full."]
    assert (len(session.turns), session.complete, session.warnings) == (1, True, ())


@pytest.mark.parametrize("options", [{}, {"subgraphs": True}, {"version": "v2"}], ids=str)
@pytest.mark.parametrize("mode", ["messages", "updates", "values", ["messages", "updates", "values", "tasks"]], ids=str)
def test_each_way_that_langgraph_streams(mode, options):
    assert_is_the_graphs_run(streamed(*graph(*SCRIPT).stream(ASK, stream_mode=mode, **options)))


def test_a_prompt_that_was_fed_ahead_is_not_repeated():
    assert_is_the_graphs_run(
        streamed({"role": "user", "content": "Help"}, *graph(*SCRIPT).stream(ASK, stream_mode="values"))
    )


def test_langchain_events():
    assert_is_the_graphs_run(streamed(*collected(lambda: graph(*SCRIPT).astream_events(ASK, version="v2"))))


def test_langchain_histories_and_their_json():
    from langchain_core.load import dumpd
    from langchain_core.messages import messages_to_dict

    state = graph(*SCRIPT).invoke(ASK)
    history = state["messages"]
    forms = (messages_to_dict(history), dumpd(history), [message.model_dump() for message in history])
    mixed = {"messages": [{"role": "user", "content": "Help"}, *history[1:]]}
    for session in (
        toolrows.load(history),
        streamed(state),
        streamed(mixed),
        *(streamed(json.dumps(form)) for form in forms),
    ):
        assert_is_the_graphs_run(session)
        assert messages(session, "prompt") == ["Help"]


def test_a_graph_that_a_tool_runs_nests_under_its_call():
    from langchain_core.tools import tool

    @tool
    def delegate(task: str) -> str:
        """Asks another agent."""
        return graph(*SCRIPT).invoke({"messages": [("user", task)]})["messages"][-1].content

    script = (("", [{"name": "delegate", "args": {"task": "Look"}, "id": "outer"}]), ("Done.", []))
    for mode in ("messages", "values"):
        session = streamed(*graph(*script, tools=[delegate]).stream(ASK, stream_mode=mode, subgraphs=True))
        assert [(row.id, row.parent_id) for row in session.rows] == [("outer", None), ("c1", "outer"), ("c2", "outer")]
        assert len(session.turns) == 1


def test_langchain_reasoning_usage_and_a_call_that_could_not_be_parsed():
    from langchain_core.messages import AIMessage

    usage = {"input_tokens": 100, "output_tokens": 5, "total_tokens": 105, "input_token_details": {"cache_read": 80}}
    broken = {"name": "restart", "args": '{"service": ', "id": "c1", "error": "Bad JSON"}
    content = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Trying."}]
    session = toolrows.load([AIMessage(content, invalid_tool_calls=[broken], usage_metadata=usage)])
    assert (messages(session, "reasoning"), messages(session, "reply")) == (["Hm."], ["Trying."])
    assert (lines(session), session.turns[0].usage) == ([("Restart", "error", "Bad JSON")], (20, 5, 80))


# MCP and the Agent Client Protocol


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
    for given in (notifications, [notification.update for notification in notifications]):
        assert [row.to_dict() for row in toolrows.load(given).rows] == expected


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
