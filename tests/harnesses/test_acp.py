"""The Agent Client Protocol, beyond the recordings' truths: one direction, unknown agents and the rest of the protocol."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import RECORDINGS, card, jsonl, messages, session_of, streamed

import toolrows

LIVE = sorted(RECORDINGS.glob("acp/*/live.jsonl"))
EACH_AGENT = pytest.mark.parametrize("path", LIVE, ids=lambda path: path.parent.name)


def log(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def request(number, method, session="s1", **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": {"sessionId": session, **params}}


def response(number, **result):
    return {"jsonrpc": "2.0", "id": number, "result": result}


def update(what, session="s1", **fields):
    params = {"sessionId": session, "update": {"sessionUpdate": what, **fields}}
    return {"jsonrpc": "2.0", "method": "session/update", "params": params}


def ask(number, words, session="s1"):
    return request(number, "session/prompt", session, prompt=[{"type": "text", "text": words}])


def say(words, session="s1"):
    return update("agent_message_chunk", session, content={"type": "text", "text": words})


def tool(call_id="c1", status="completed", output=None, **fields):
    if output is not None:
        fields["content"] = [{"type": "content", "content": {"type": "text", "text": output}}]
    return update("tool_call", toolCallId=call_id, status=status, **fields)


def diff(path, old, new, **more):
    return {"type": "diff", "path": path, "oldText": old, "newText": new, **more}


def hello(name="newcomer", version=1):
    return response(0, protocolVersion=version, agentInfo={"name": name, "version": "1.0"})


def is_agents(message):
    if "method" in message:
        return message["method"] in ("session/update", "session/request_permission")
    return "outcome" not in message.get("result", {"outcome": "the client's error"})


def facts(session):
    return [(row.id, row.outcome, row.exit_code, row.counts) for row in session.rows]


@EACH_AGENT
def test_a_log_reads_the_same_a_message_at_a_time(path):
    live, stored = streamed(*log(path)), toolrows.load(path)
    assert [row.to_dict() for row in live.rows] == [row.to_dict() for row in stored.rows]
    assert messages(live, "reply") == messages(stored, "reply")
    declined = "cancelled" if path.parent.name in ("codex-2.14.1", "opencode-2.2.5") else "done"  # these two stop there
    assert [turn.state for turn in stored.turns] == [*["done"] * 2, *[declined] * 2, *["cancelled"] * 2, "done"]
    assert stored.warnings == ()


@EACH_AGENT
def test_the_agents_side_is_enough(path):
    whole, alone = toolrows.load(path), streamed(jsonl(list(filter(is_agents, log(path)))))
    stopped = ("declined", "cancelled")  # which of the two it was, some agents' words do not say
    for true, read in zip(facts(whole), facts(alone), strict=True):
        assert read == true or (true[1] in stopped and read[1] in stopped)
    assert len(alone.turns) == 7


@EACH_AGENT
def test_an_agent_is_known_by_its_updates_alone(path):
    updates = [message["params"] for message in log(path) if message.get("method") == "session/update"]
    ran = [one[:3] for one in facts(toolrows.load(path)) if one[1] in ("ok", "error")]
    assert set(ran) <= {one[:3] for one in facts(streamed(*updates))}


def test_the_clients_side_gives_the_prompts():
    session = streamed(jsonl([message for message in log(LIVE[4]) if not is_agents(message)]))
    assert (len(messages(session, "prompt")), messages(session, "error"), session.rows) == (7, [], [])


@pytest.mark.parametrize("path", LIVE, ids=lambda path: path.parent.name)
def test_a_replay_has_only_the_prompts_that_were_typed(path):
    assert messages(toolrows.load(path.with_name("load.jsonl")), "prompt") == messages(toolrows.load(path), "prompt")


def test_a_history_that_the_log_has_shown_is_not_shown_again():
    session = streamed(LIVE[0].read_text(), LIVE[0].with_name("load.jsonl").read_text())
    assert facts(session) == facts(toolrows.load(LIVE[0]))


@pytest.mark.parametrize("agent", ["claude", "copilot", "gemini", "opencode-1", "opencode-2", "qwen"])
def test_edits_reach_the_net_change(agent):
    changes = toolrows.load(next(RECORDINGS.glob(f"acp/{agent}*/live.jsonl"))).changes
    scale = next(change for change in changes if change.path == "scale.py")
    assert (scale.exact, scale.added, scale.removed) == (True, 2, 3)


def test_a_commands_card_has_only_what_it_printed():
    for path in LIVE:
        row = next(row for row in toolrows.load(path).rows if "python3 scale.py" in card(row))
        ending = card(row).rpartition("flour 750.0")[2]
        assert ending in ("", " exit 0") or "whether this succeeded is unknown" in ending
        assert ("unknown" in ending) == path.parent.name.startswith("gemini")
        assert "Directory:" not in card(row)


def test_running_totals_become_a_turns_tokens():
    session = toolrows.load(next(RECORDINGS.glob("acp/copilot*/live.jsonl")))
    assert [turn.usage for turn in session.turns[:2]] == [(16800, 560, 0), (9600, 320, 0)]


@pytest.mark.parametrize(("total", "usage"), [(110, (20, 10, 80)), (190, (100, 10, 80))])
def test_cached_tokens_count_once(total, usage):
    figures = {"inputTokens": 100, "outputTokens": 10, "cachedReadTokens": 80, "totalTokens": total}
    assert session_of(ask(1, "p"), response(1, stopReason="end_turn", usage=figures)).turns[0].usage == usage


@pytest.mark.parametrize(
    ("fields", "title", "kind"),
    [
        ({"kind": "fetch", "title": "Fetching example.com"}, "Fetching example.com", "other"),
        ({"kind": "execute", "title": "Tests", "rawInput": {"command": ["pytest", "-k", "a b"]}}, "pytest -k 'a b'", "shell"),
        ({"kind": "execute", "title": "`make test`"}, "make test", "shell"),
        ({"kind": "read", "title": "Look", "locations": [{"path": "a.py"}]}, "Read a.py", "read"),
        ({"kind": "delete", "title": "Tidy", "locations": [{"path": "a.py"}]}, "Delete a.py", "edit"),
        ({"kind": "move", "title": "Move a to b", "locations": [{"path": "a"}, {"path": "b"}]}, "Move a to b", "edit"),
        ({"title": "send_invoice", "rawInput": {"to": "Ada"}}, "Send invoice Ada", "other"),
        ({"title": 'send_invoice({"to": "Ada"})'}, 'Send invoice {"to": "Ada"}', "other"),
        ({"title": "x", "name": "mcp__linear__get_issue", "kind": "read", "rawInput": {"id": "A-1"}}, "Get issue A-1", "mcp"),
        ({}, "Tool call", "other"),
    ],
)  # fmt: skip
def test_an_unknown_agent_reads_well(fields, title, kind):
    (row,) = session_of(hello(), tool(**fields)).rows
    assert (row.title, row.kind, row.outcome) == (title, kind, "ok")


def test_a_part_of_a_file_that_was_replaced_everywhere_has_no_counts():
    edit = tool(kind="edit", rawInput={"old_string": "a", "replace_all": True}, content=[diff("f", "a", "b")])
    assert session_of(hello(), edit).rows[0].counts is None


def test_codex_names_a_renamed_files_source_only_as_a_location():
    content = [diff("new.py", "a\n", "b\n", _meta={"kind": "update"})]
    edit = tool(kind="edit", content=content, locations=[{"path": "old.py"}, {"path": "new.py"}])
    (file,) = session_of(hello("codex-acp"), edit).rows[0].files
    assert (file.change, file.source, file.path) == ("renamed", "old.py", "new.py")


def test_a_command_that_the_client_runs():
    (row,) = session_of(
        ask(1, "p"),
        request(1, "terminal/create", command="pytest", args=["-q"]),
        response(1, terminalId="t"),
        tool(status="in_progress", kind="execute", title="Run", content=[{"type": "terminal", "terminalId": "t"}]),
        request(2, "terminal/output", terminalId="t"),
        response(2, output="1 failed", exitStatus={"exitCode": 1}),
        update("tool_call_update", toolCallId="c1", status="completed"),
    ).rows
    assert (row.title, row.output, row.exit_code, row.outcome) == ("pytest -q", "1 failed", 1, "error")


@pytest.mark.parametrize(
    ("method", "answer", "fields", "outcome"),
    [
        ("terminal/output", {"output": "..", "exitStatus": {"exitCode": None, "signal": "SIGKILL"}}, {}, "error"),
        ("terminal/wait_for_exit", {"exitCode": None, "signal": "SIGKILL"}, {}, "error"),
        ("terminal/release", {}, {"_meta": {"terminal_exit": {"exit_code": None, "signal": "SIGKILL"}}}, "error"),
        ("terminal/release", {}, {"rawOutput": {"exitCode": 0, "signal": 9}}, "error"),
        ("terminal/wait_for_exit", {"exitCode": 0, "signal": None}, {}, "ok"),
        ("terminal/release", {}, {"rawOutput": {"signal": "strong"}}, "ok"),
    ],
)
def test_a_command_that_a_signal_ended_failed(method, answer, fields, outcome):
    [row] = session_of(
        hello(),
        ask(1, "p"),
        tool(status="in_progress", kind="execute", title="Run", content=[{"type": "terminal", "terminalId": "t"}]),
        request(2, method, terminalId="t"),
        response(2, **answer),
        update("tool_call_update", toolCallId="c1", status="completed", **fields),
    ).rows
    assert row.outcome == outcome
    assert ("Ended by signal" in card(row)) == (outcome == "error")


def test_an_error_belongs_to_the_side_that_asked():
    error = {"jsonrpc": "2.0", "id": 1, "error": {"code": -32603, "message": "Out of credit"}}
    start = [hello(), ask(1, "p"), request(1, "fs/read_text_file", path="a"), error]
    assert session_of(start, response(1, stopReason="end_turn")).turns[0].state == "done"
    failed = session_of(start, error)
    assert (failed.turns[0].state, messages(failed, "error")) == ("failed", ["Out of credit"])


def test_a_log_that_stops_mid_turn_is_cut():
    session = session_of(hello(), ask(1, "p"), tool(status="in_progress", title="Wait a while"))
    assert (session.turns[0].state, session.rows[0].outcome) == ("cut", "no_output")


def test_an_edit_that_beat_the_cancellation_counts():
    (row,) = session_of(
        ask(1, "p"),
        tool(status="in_progress", kind="edit", content=[diff("f", "a\n", "b\n")]),
        {"jsonrpc": "2.0", "method": "session/cancel", "params": {"sessionId": "s1"}},
        update("tool_call_update", toolCallId="c1", status="completed"),
    ).rows
    assert (row.outcome, row.counts) == ("ok", (1, 1))


def test_sessions_and_reused_ids_stay_apart():
    session = session_of(
        [hello(), ask(1, "one"), ask(2, "two", "s2"), say("A", "s1"), say("B", "s2")],
        [tool(title="First call"), response(2, stopReason="end_turn"), response(1, stopReason="end_turn")],
        [ask(3, "three"), tool(title="Second call"), response(3, stopReason="max_tokens")],
    )
    said = [[getattr(item, "title", None) or item.text for item in turn.items] for turn in session.turns]
    assert said[:2] == [["one", "A", "First call"], ["two", "B"]]
    assert said[2] == ["three", "Second call", "The reply was stopped early (max tokens)"]
    assert session.complete


def test_a_sub_agents_calls_nest():
    def claude(call_id, name, **meta):
        return tool(call_id, name=name, _meta={"claudeCode": {"toolName": name, **meta}})

    session = session_of(claude("a", "Task"), claude("b", "Read", parentToolUseId="a"))
    assert [row.parent_id for row in session.rows] == [None, "a"]


def test_a_secret_in_a_title_or_diff_is_masked():
    token = "ghp_" + "a1B2" * 9
    session = session_of(tool(title=f"Fetch {token}"), tool("c2", kind="edit", content=[diff("f", None, token)]))
    assert token not in toolrows.to_markdown(session) + str(toolrows.to_html(session))


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (hello(version=2), "version 2 of the Agent Client Protocol"),
        (update("state_update", state="running"), "version 2 of the Agent Client Protocol"),
        ({"type": "system", "subtype": "init", "session_id": "s", "qwen_code_version": "1"}, "Qwen Code's own format"),
        ({"jsonrpc": "2.0", "id": 0, "result": {"protocolVersion": "2025-06-18"}}, "not a transcript"),
    ],
)  # fmt: skip
def test_what_cannot_be_read_is_named(record, message):
    with pytest.raises(toolrows.Error, match=message):
        session_of(record)


def test_a_client_may_offer_version_2_to_an_agent_of_version_1():
    assert (
        session_of(request(0, "initialize", protocolVersion=2), hello(), tool(title="Go on")).rows[0].title == "Go on"
    )


def scrambled(value, choose):
    if choose(st.integers(0, 25)) == 0:
        return choose(st.sampled_from([None, 7, "", "x", [], [1], {}, {"a": []}, True]))
    if isinstance(value, dict):
        return {key: scrambled(inner, choose) for key, inner in value.items()}
    return [scrambled(inner, choose) for inner in value] if isinstance(value, list) else value


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(LIVE), st.integers(8, 130), st.data())
def test_values_of_the_wrong_type_lose_no_later_call(path, start, data):
    records = log(path)
    damaged = [scrambled(record, data.draw) for record in records[start : start + 6]]
    session = session_of(records[:2], damaged, ask(99, "p"), tool("last", title="The last call"))
    assert session.rows[-1].id == "last"
