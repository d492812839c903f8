"""`Stream.feed` looks only at what is new. What it returns must still be what reading everything would give."""

import json

from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import call, prompt, result, streamed, use

import toolrows

PROSE = "Some ordinary words, with `code` and a < sign in them.\n"
TOKEN = "gh" + "p_" + "a1B2c3D4e5" * 3 + "F6g7H8"
KEY = "-----BEGIN PRIV" + "ATE KEY-----\n" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n" * 14
WRITTEN_CALL = '<tool_call>{"name": "lookup", "arguments": {"q": "x"}}</tool_call>'
PASSAGES = [PROSE * 13, "word " * 140, "\n\n\n", TOKEN + " ", KEY, WRITTEN_CALL, "```\n", "<tool_", "<tool_call>"]


def delta(**fields):
    return {"id": "r", "choices": [{"delta": fields}]}


def arguments(piece):
    return delta(tool_calls=[{"index": 0, "id": "c", "function": {"name": "Write", "arguments": piece}}])


@settings(max_examples=10)
@given(st.lists(st.sampled_from(PASSAGES), min_size=2, max_size=5), st.integers(25, 90))
@example(["<tool_call>", PROSE * 13], 11)
@example([KEY, PROSE * 13, TOKEN + " ", "word " * 140], 37)
def test_a_long_reply_is_at_each_delta_what_it_would_be_if_it_came_whole(passages, size):
    text, stream, drawn = PROSE * 24 + "".join(passages), toolrows.Stream(), {}
    for end in range(size, len(text) + size, size):
        drawn.update((item.key, item) for item in stream.feed(delta(content=text[end - size : end])))
        whole = streamed(delta(content=text[:end]), close=False).turns[0].items
        assert tuple(drawn[item.key] for item in whole) == whole


def test_very_long_arguments_are_returned_less_often_but_nothing_is_lost():
    text = json.dumps({"file_path": "a.txt", "content": "line\n" * 4_000})
    stream = toolrows.Stream()
    returned = [stream.feed(arguments(text[start : start + 10])) for start in range(0, len(text), 10)]
    assert all(returned[:200])
    assert sum(map(bool, returned)) < len(returned) / 4
    assert stream.session.rows[0].arguments == json.loads(text)
    (row,) = stream.feed(delta()) or returned[-1]
    assert row.arguments == json.loads(text)


def test_a_sub_agent_comes_with_each_of_its_calls_until_it_has_very_many():
    stream = toolrows.Stream()
    stream.feed(prompt("go"))
    stream.feed(use("agent", "Agent", {"description": "Look", "prompt": "look"}))
    sizes = []
    for number in range(1_200):
        for record in call(str(number), "Read", {"file_path": "a"}):
            changed = stream.feed(record | {"parent_tool_use_id": "agent"})
        sizes += [len(row.children) for row in changed if row.id == "agent"]
    assert sizes[:1_000] == list(range(1, 1_001))
    assert len(sizes) < 1_100
    assert len(stream.session.rows) == 1_201
    (agent,) = stream.feed(result("agent", "Found it"))
    assert [row.outcome for row in agent.children] == ["ok"] * 1_200
