"""The thirteen rules of docs/live.md, and the forms that the model APIs take."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import RECORDINGS, card, jsonl, messages, prompt, recording, result, streamed, use

import toolrows


def sse(*events):
    return "".join(
        f"data: {event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)}\n\n" for event in events
    )


def anthropic(*pieces, reply="m1", call="t1", stop="tool_use", text=()):
    def delta(index, **delta):
        return {"type": "content_block_delta", "index": index, "delta": delta}

    return [
        {"type": "message_start", "message": {"id": reply, "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *(delta(0, type="text_delta", text=piece) for piece in text),
        {
            "type": "content_block_start",
            "index": 1,
            "content_block": {"type": "tool_use", "id": call, "name": "add", "input": {}},
        },
        *(delta(1, type="input_json_delta", partial_json=piece) for piece in pieces),
        {"type": "message_delta", "delta": {"stop_reason": stop}},
        {"type": "message_stop"},
    ]


def chunk(finish=None, reply="c1", **delta):
    return {"id": reply, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def chat(*pieces, reply="c1", call="t1", text=()):
    return [
        chunk(reply=reply, role="assistant"),
        *(chunk(reply=reply, content=piece) for piece in text),
        chunk(reply=reply, tool_calls=[{"index": 1, "id": call, "function": {"name": "add"}}]),
        *(
            chunk(reply=reply, tool_calls=[{"index": 1, "id": "", "function": {"arguments": piece}}])
            for piece in pieces
        ),
        chunk("tool_calls", reply),
    ]


def item(stage, call="t1", index=1, **more):
    return {
        "type": f"response.output_item.{stage}",
        "output_index": index,
        "item": {"type": "function_call", "call_id": call, "name": "add", **more},
    }


def responses(*pieces, text=(), snapshot=None, output=()):
    return [
        {"type": "response.created", "response": {"id": "r1"}},
        *({"type": "response.output_text.delta", "output_index": 0, "delta": piece} for piece in text),
        item("added", arguments=""),
        *({"type": "response.function_call_arguments.delta", "output_index": 1, "delta": piece} for piece in pieces),
        item("done", arguments="".join(pieces) if snapshot is None else snapshot),
        {"type": "response.completed", "response": {"id": "another", "output": list(output)}},
    ]


def gemini(*pieces, text=()):
    return [
        {"event_type": "interaction.created", "interaction": {"id": "i1"}},
        *({"event_type": "step.delta", "index": 0, "delta": {"type": "text", "text": piece}} for piece in text),
        {
            "event_type": "step.start",
            "index": 1,
            "step": {"type": "function_call", "id": "t1", "name": "add", "arguments": {}},
        },
        *(
            {"event_type": "step.delta", "index": 1, "delta": {"type": "arguments_delta", "arguments": piece}}
            for piece in pieces
        ),
        {"event_type": "interaction.completed", "interaction": {"status": "requires_action"}},
    ]


def snapshot(text, part="p"):
    return {
        "type": "message.part.updated",
        "properties": {"part": {"type": "text", "id": part, "messageID": "m", "sessionID": "s", "text": text}},
    }


def delta(text, part="p"):
    return {
        "type": "message.part.delta",
        "properties": {"partID": part, "messageID": "m", "sessionID": "s", "delta": text},
    }


def asked(text):
    return {"role": "user", "content": text}


def calls(session):
    return [(row.id, row.arguments, row.outcome) for row in session.rows]


def said(*events):
    return messages(streamed(*events), "reply")


PROTOCOLS = pytest.mark.parametrize("protocol", [anthropic, chat, responses, gemini])
PIECES, TEXT, CALL = ('{"x": ', '"é\u2028"}'), ("ha ", "ha ", "ha"), ("t1", {"x": "é\u2028"}, "no_output")
CAPTURES = sorted(
    p for p in RECORDINGS.rglob("*") if p.name.endswith((".sse", "run.jsonl", "events.jsonl", "stream.jsonl"))
)


def test_1_a_snapshot_beats_deltas():
    assert said(snapshot(""), delta("ab"), delta("d"), snapshot("abcd")) == ["abcd"]


def test_2_later_deltas_extend_it():
    assert said(snapshot("ab"), delta("c")) == ["abc"]
    assert said(snapshot("ab"), snapshot("xy")) == ["xy"]


def test_3_an_empty_or_lagging_snapshot_erases_nothing():
    assert said(snapshot(""), delta("abc"), snapshot("ab"), snapshot("")) == ["abc"]
    assert calls(streamed(*responses(*PIECES, snapshot=""))) == [CALL]
    events = recording("opencode/1.19.5/stream.events.sse").read_bytes()
    mid_turn = json.loads(recording("opencode/1.19.5/stream.midturn.json").read_text())
    assert said(events, mid_turn) == said(events)


def test_4_one_source_per_part():
    final = [item("done", arguments="".join(PIECES))["item"]]
    assert calls(streamed(*responses('{"x', "garbage", snapshot="".join(PIECES), output=final))) == [CALL]


def test_5_parts_are_independent_and_an_early_delta_is_held():
    assert said(snapshot("a"), delta("early", "q"), snapshot("", "q"), snapshot("ab")) == ["ab", "early"]


@PROTOCOLS
def test_6_no_cut_prefix_is_complete(protocol):
    whole = sse(*protocol(*PIECES, text=TEXT)).encode()
    assert streamed(whole).complete
    for size in range(whole.index(b"\n"), len(whole) - 2):
        session = streamed(whole[:size])
        assert not session.complete
        assert all(
            row.outcome != "ok" and (row.outcome == "turn_failed" or row.arguments == CALL[1]) for row in session.rows
        )
    assert "stopped before" in streamed(whole[:-40]).warnings[-1]


@pytest.mark.parametrize("path", CAPTURES, ids=lambda path: str(path.relative_to(RECORDINGS)))
def test_6_a_harness_stream_is_complete_only_at_the_end_of_a_turn(path):
    lines = path.read_bytes().split(b"\n")
    marks = (
        b'"type":"result"',
        b'"turn.completed"',
        b'"turn.failed"',
        b'"agent_end"',
        b'"idle"',
        b'"stop"',
        b"execution.interrupted",
    )
    first_end = next((n for n, line in enumerate(lines) if any(mark in line for mark in marks)), len(lines))
    for size in range(1, first_end, max(first_end // 12, 1)):
        session = streamed(b"\n".join(lines[:size]))
        assert not session.complete or session.turns[-1].state == "failed"


def test_7_an_error_is_final():
    session = streamed(sse(*chat(*PIECES), {"error": {"message": "overloaded"}}, "[DONE]"))
    assert (session.turns[0].state, messages(session, "error"), session.rows[0].outcome) == (
        "failed",
        ["overloaded"],
        "turn_failed",
    )
    first, second = anthropic(text=["partial"])[:3], anthropic("{}", reply="m2", text=["again"])
    assert said(*first, {"type": "error", "error": {"message": "x"}}, *second) == ["partial", "again"]


def test_8_an_answer_belongs_to_its_own_turn():
    session = streamed(asked("one"), *anthropic("{}", text=["first"]), asked("two"), anthropic(reply="m2")[0])
    assert [(len(turn.rows), turn.state) for turn in session.turns] == [(1, "done"), (0, "cut")]

    def message(key, role, text, **more):
        return {
            "info": {"id": key, "role": role, "sessionID": "s", **more},
            "parts": [{"type": "text", "id": key, "text": text}],
        }

    late = streamed(
        message("u1", "user", "one"), message("u2", "user", "two"), message("a", "assistant", "first", parentID="u1")
    )
    assert [[item.text for item in turn.items] for turn in late.turns] == [["one", "first"], ["two"]]


@PROTOCOLS
def test_9_a_replay_adds_nothing(protocol):
    whole = sse(*protocol(*PIECES, text=TEXT))
    for size in [*range(whole.index("\n\n") + 2, len(whole), 17), len(whole)]:
        session = streamed(whole[:size], whole)
        assert (calls(session), messages(session, "reply"), session.complete) == ([CALL], ["ha ha ha"], True)


@pytest.mark.parametrize("path", CAPTURES, ids=lambda path: str(path.relative_to(RECORDINGS)))
def test_9_a_harness_stream_can_be_replayed(path):
    whole = path.read_bytes()
    once = streamed(whole)
    for first in (whole, whole[: whole.index(b"\n", len(whole) // 2) + 1] + b"\n"):
        twice = streamed(first, whole)
        assert (calls(twice), messages(twice, "reply")) == (calls(once), messages(once, "reply"))


def test_9_a_retried_request_does_not_repeat_its_turn():
    request = {"model": "m", "messages": [asked("one")]}
    history = [
        asked("one"),
        {
            "role": "assistant",
            "content": "ha ha ha",
            "tool_calls": [{"id": "t1", "function": {"name": "add", "arguments": "".join(PIECES)}}],
        },
    ]
    later = {"messages": [*history, {"role": "tool", "tool_call_id": "t1", "content": "3"}]}
    session = streamed(request, request, *chat(*PIECES, text=TEXT), later, later)
    assert (len(session.turns), calls(session), messages(session, "reply")) == (1, [(*CALL[:2], "ok")], ["ha ha ha"])


def test_10_equal_calls_stay_two():
    events = responses("{}")
    assert [row.id for row in streamed(*events[:-1], item("done", "t2", arguments="{}"), events[-1]).rows] == [
        "t1",
        "t2",
    ]


@pytest.mark.parametrize(
    "markup",
    [
        '<function_calls>[{"tool_name": "add", "args": {"x": 1}}]</function_calls>',
        '<\u200btool_call>{"function": {"name": "external__add", "arguments": "{\\"x\\": 1}"}}</tool_call>',
        "<tool_call>\n<function=add>\n<parameter=x>\n1\n</parameter>\n</function>\n</tool_call>",
        '<invoke name="add"><parameter name="x">1</parameter></invoke>',
        '<｜｜DSML｜｜tool_calls><｜｜DSML｜｜invoke name="add"><｜｜DSML｜｜parameter name="x" string="false">1</｜｜DSML｜｜parameter></｜｜DSML｜｜invoke></｜｜DSML｜｜tool_calls>',
    ],
)
def test_11_markup_never_shows_as_prose(markup):
    stream = toolrows.Stream()
    for event in [
        chunk(role="assistant", content="Before "),
        *(chunk(content=letter) for letter in markup + "after"),
        chunk("stop"),
    ]:
        stream.feed(event)
        assert "<" not in "".join(messages(stream.session, "reply"))
    (row,) = stream.session.rows
    assert (row.tool, row.arguments, row.outcome, messages(stream.session, "reply")) == (
        "add",
        {"x": 1},
        "no_output",
        ["Before ", "after"],
    )
    assert "did not run" in card(row)
    split = streamed(chunk(reasoning_content="Hm " + markup[:30]), chunk(content=markup[30:]), chunk("stop"))
    assert (len(split.rows), messages(split, "reasoning"), messages(split, "reply")) == (1, ["Hm "], [])


@pytest.mark.parametrize(
    "text",
    [
        '```\n<tool_call>{"name": "a"}</tool_call>\n```',
        'Write `<tool_call>{"name": "a"}</tool_call>` there',
        '<tool_call>{"name": "a"}',
        "<tool_call>{...}</tool_call>",
        '<tool_call>{"arguments": {}}</tool_call>',
        'Use {"name": "a", "arguments": {}} </tool_call>',
    ],
)
def test_11_what_is_not_a_call_stays_prose(text):
    session = streamed(asked('<tool_call>{"name": "a"}</tool_call>'), chunk(content=text), chunk("stop"))
    assert (session.rows, messages(session, "reply")) == ([], [text])


def test_12_a_terminal_event_does_not_make_a_call_whole():
    assert calls(streamed(*anthropic('{"x": 1', stop="max_tokens"))) == [("t1", '{"x": 1', "turn_failed")]
    assert calls(streamed(*anthropic(stop="max_tokens"))) == [("t1", "", "turn_failed")]
    assert calls(streamed(*anthropic())) == [("t1", {}, "no_output")]


def test_13_a_result_goes_to_the_latest_unanswered_call_with_its_id():
    stream = toolrows.Stream()
    for n in (1, 2):
        stream.feed(sse(*chat(f'{{"n": {n}}}', reply=f"c{n}", call="0")))
        assert stream.session.rows[-1].outcome == "running"
        (changed,) = stream.result("0", {"sum": n}, duration_ms=n)
        assert changed.arguments == {"n": n}
    assert [(row.output, row.duration_ms) for row in stream.session.rows] == [('{"sum":1}', 1), ('{"sum":2}', 2)]
    with pytest.raises(toolrows.Error, match="no call"):
        stream.result("1", "")


@settings(max_examples=80)
@given(
    st.sampled_from([*CAPTURES, *RECORDINGS.glob("*/*/mcp*.json*")]).filter(lambda path: ".truth" not in path.name),
    st.sampled_from([b"\n", b"\r\n", b"\r"]),
    st.data(),
)
def test_any_chunking_gives_the_same_session(path, line_end, data):
    clean = path.read_bytes()
    whole = b"\xef\xbb\xbf" + clean.replace(b"\n", line_end)
    cuts = sorted(data.draw(st.lists(st.integers(0, 12) | st.integers(0, len(whole)), max_size=30)))
    pieces = [whole[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    assert streamed(*pieces) == streamed(clean)


def test_sse_framing():
    text = ': keepalive\nid: 1\ndata:{"choices": [{"delta":\ndata: {"content": "a"}}]}  \nevent: x\n\nevent: ping\n\ndata: [DONE]'
    session = streamed(*(bytes([byte]) for byte in text.encode()))
    assert (messages(session, "reply"), session.complete, session.warnings) == (["a"], True, ())


def test_feed_returns_only_what_changed():
    stream = toolrows.Stream()
    stream.feed(jsonl(prompt("p"), use("a", "x", {})))
    (first,) = stream.feed(use("b", "x", {}))
    before = stream.session
    (second,) = stream.feed(result("b", "ok"))
    assert (first.key, first.outcome, second.outcome, before.rows[1].outcome) == (
        second.key,
        "running",
        "ok",
        "running",
    )
    assert [(row.id, row.outcome) for row in stream.close()] == [("a", "no_output")]


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        (
            [asked("p"), {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "add", "input": {}}]},
             asked([{"type": "tool_result", "tool_use_id": "a", "content": "no", "is_error": True}])],
            ("Add", "error", "no"),
        ),
        (
            {"input": [asked("p"), {"type": "apply_patch_call", "call_id": "a", "operation": {"type": "create_file", "path": "n", "diff": "+x\n"}},
                       {"type": "apply_patch_call_output", "call_id": "a", "status": "completed", "output": "ok"}]},
            ("Edit n", "ok", "ok"),
        ),
        (
            [{"type": "user_input", "content": "p"}, {"type": "function_call", "id": "a", "name": "add", "arguments": {}},
             {"type": "user_input", "content": [{"type": "function_result", "call_id": "a", "result": {"sum": 1}}]}],
            ("Add", "ok", '{"sum":1}'),
        ),
        (
            {"object": "response", "output": [{"type": "mcp_call", "id": "a", "server_label": "github", "name": "find", "arguments": "{}", "error": "no"}]},
            ("Find", "error", "no"),
        ),
        (
            {"type": "interaction.completed", "interaction": {"steps": [{"type": "google_search_call", "queries": ["q"]}, {"type": "google_search_result", "sources": ["s"]}]}},
            ('Web search: "q"', "ok", '["s"]'),
        ),
    ],
)  # fmt: skip
def test_stored_histories(history, expected, tmp_path):
    (tmp_path / "h.json").write_text(json.dumps(history, indent=2))
    session = toolrows.load(tmp_path / "h.json")
    assert ([(row.title, row.outcome, row.output) for row in session.rows], len(session.turns)) == ([expected], 1)


def test_chat_servers_that_stray_from_the_protocol():
    whole = [chunk(tool_calls=[{"function": {"name": "add", "arguments": f'{{"n": {n}}}'}}]) for n in (1, 2)]
    session = streamed(chunk(role="assistant"), *whole, chunk("tool_calls"), chunk(role="assistant", content=""))
    assert ([row.arguments for row in session.rows], session.complete) == ([{"n": 1}, {"n": 2}], True)


def test_a_long_id_that_only_counts_does_not_name_a_conversation():
    def name(path):
        read = {"name": "read_file", "arguments": json.dumps({"path": path})}
        messages = [
            {"role": "user", "content": "yes"},
            {
                "role": "assistant",
                "tool_calls": [{"id": "functions.read_file:0", "type": "function", "function": read}],
            },
            {"role": "tool", "tool_call_id": "functions.read_file:0", "content": "text"},
        ]
        return re.search(r'data-conversations="(\w+)', toolrows.to_html(toolrows.load(messages)))[1]

    assert name("a.py") == name("a.py") != name("b.py")
