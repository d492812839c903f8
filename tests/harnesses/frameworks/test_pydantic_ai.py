"""Pydantic AI: its own objects, from the real package."""

import pytest
from framework_runs import collected, finished, lines
from support import messages, streamed

import toolrows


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
