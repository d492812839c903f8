"""What a program that has already imported toolrows waits for."""

import json
import time

from support import UPDATED

import toolrows

CALLS = 1_000
OUTPUT = "".join(f"tests/test_{n}.py .....\n" for n in range(20))


def _code(number, factor):
    return f"def total_{number}(items):\n    amount = sum(item.price for item in items)\n    return amount * {factor}\n"


def command(number):
    return "Bash", {"command": f"pytest -q -k case_{number}"}, OUTPUT


def read(number):
    lines = "".join(_code(number, factor) for factor in range(10)).splitlines()
    return "Read", {"file_path": "/repo/a.py"}, "".join(f"{n:6}\t{line}\n" for n, line in enumerate(lines, 1))


def edit(number):
    return "Edit", {"file_path": "/repo/a.py", "old_string": _code(number, 1), "new_string": _code(number, 2)}, UPDATED


KINDS = {"A command": command, "A read of 30 lines": read, "An edit of 3 lines": edit}


def _each(work, things):
    """The results, and the seconds for one. The first is not timed."""
    work(things[0])
    began = time.process_time()
    results = [work(thing) for thing in things[1:]]
    return results, (time.process_time() - began) / len(results)


def drawing(kind):
    """Seconds for one `row()`, and for one `to_html()`. No two calls are the same."""
    rows, making = _each(lambda call: toolrows.row(*call), [kind(number) for number in range(CALLS)])
    return making, _each(toolrows.to_html, rows)[1]


# Each gives one call and its result, as a framework's own objects.


def claude_agent_sdk(call_id, name, arguments, output):
    from claude_agent_sdk import AssistantMessage, ToolResultBlock, ToolUseBlock, UserMessage

    return AssistantMessage([ToolUseBlock(call_id, name, arguments)], "m"), UserMessage(
        [ToolResultBlock(call_id, output)]
    )


def openai_agents(call_id, name, arguments, output):
    from agents import Agent, RunItemStreamEvent, ToolCallItem, ToolCallOutputItem
    from openai.types.responses import ResponseFunctionToolCall

    agent = Agent(name="a")
    called = ResponseFunctionToolCall(type="function_call", call_id=call_id, name=name, arguments=json.dumps(arguments))
    answer = {"type": "function_call_output", "call_id": call_id, "output": output}
    return (
        RunItemStreamEvent("tool_called", ToolCallItem(agent, called)),
        RunItemStreamEvent("tool_output", ToolCallOutputItem(agent, answer, output)),
    )


def pydantic_ai(call_id, name, arguments, output):
    from pydantic_ai.messages import FunctionToolCallEvent, FunctionToolResultEvent, ToolCallPart, ToolReturnPart

    return (
        FunctionToolCallEvent(ToolCallPart(name, arguments, call_id)),
        FunctionToolResultEvent(ToolReturnPart(name, output, call_id)),
    )


def langchain(call_id, name, arguments, output):
    from langchain_core.messages import AIMessage, ToolMessage

    called = AIMessage("", tool_calls=[{"id": call_id, "name": name, "args": arguments}])
    return called, ToolMessage(output, tool_call_id=call_id)


FRAMEWORKS = {
    "Claude Agent SDK": claude_agent_sdk,
    "OpenAI Agents SDK": openai_agents,
    "Pydantic AI": pydantic_ai,
    "LangChain": langchain,
}


def feeding(framework):
    """Seconds for one `feed`."""
    events = [event for number in range(CALLS) for event in framework(f"call-{number}", *command(number))]
    stream = toolrows.Stream()
    _, seconds = _each(stream.feed, events)
    assert [row.outcome for row in stream.session.rows] == ["ok"] * CALLS
    return seconds
