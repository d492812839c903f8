"""LangChain and LangGraph: its own objects, from the real package."""

import json

import pytest
from framework_runs import collected, lines
from support import messages, streamed

import toolrows


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING_V2", "false")  # it outranks LangSmith's other switches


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
