"""The OpenAI Agents SDK: its own objects, from the real package."""

from framework_runs import collected, finished, lines
from support import messages, streamed

import toolrows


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
