import pytest
from support import call, prompt, reply, session_of, use

TESTS = {"command": "pytest"}


def states(*records):
    return [turn.state for turn in session_of(*records).turns]


def stopping(reason):
    record = reply("Next I will")
    record["message"]["stop_reason"] = reason
    return record


def codex(*payloads):
    meta = {"type": "session_meta", "payload": {"id": "s", "cwd": "/repo"}}
    start = [{"type": "task_started"}, {"type": "user_message", "message": "go"}]
    return [meta, *({"type": "event_msg", "payload": payload} for payload in (*start, *payloads))]


def acp(reason):
    asked = {"sessionId": "s", "prompt": [{"type": "text", "text": "go"}]}
    return [
        {"jsonrpc": "2.0", "id": 1, "method": "session/prompt", "params": asked},
        {"jsonrpc": "2.0", "id": 1, "result": {"stopReason": reason}},
    ]


@pytest.mark.parametrize("last", [[], use("t", "Bash", TESTS), call("t", "Bash", TESTS), stopping("tool_use")])
def test_a_stored_session_that_stops_midway_is_cut(last):
    assert states(prompt("go"), last) == ["cut"]


def test_a_reply_ends_a_turn_that_has_no_mark_of_its_end():
    assert states(prompt("go"), call("t", "Bash", TESTS), reply("Done.")) == ["done"]


def test_a_turn_that_was_killed_stays_cut_when_the_session_is_resumed():
    assert states(prompt("go"), use("t", "Bash", TESTS), prompt("again"), reply("Done.")) == ["cut", "done"]


def test_a_result_may_come_after_the_next_prompt():
    asked, answered = call("t", "Bash", TESTS)
    assert states(prompt("go"), asked, prompt("also"), answered, reply("Done.")) == ["done", "done"]


@pytest.mark.parametrize(("phase", "state"), [("commentary", "cut"), ("final_answer", "done")])
def test_what_codex_says_along_the_way_is_no_answer(phase, state):
    assert states(codex({"type": "agent_message", "message": "Well.", "phase": phase})) == [state]


@pytest.mark.parametrize(
    ("records", "why"),
    [
        (acp("refusal"), "refused"),
        (acp("max_turn_requests"), "too many"),
        ([prompt("go"), stopping("max_tokens")], "max"),
    ],
)
def test_a_limit_or_a_refusal_fails_the_turn(records, why):
    summary = session_of(records).summary()
    assert summary["state"] == "failed"
    assert why in summary["error"]


def test_work_after_a_limit_takes_the_turn_up_again():
    assert states(prompt("go"), stopping("max_tokens"), reply("Done.")) == ["done"]


@pytest.mark.parametrize(("printed", "result"), [("", "unknown"), ("1 failed in 0.1s", "failed")])
def test_a_command_with_no_exit_status_has_not_succeeded(printed, result):
    update = {
        "sessionUpdate": "tool_call",
        "toolCallId": "run_shell_command__1",
        "kind": "execute",
        "title": "pytest",
        "status": "completed",
        "content": [{"type": "content", "content": {"type": "text", "text": printed}}],
    }
    asked, ended = acp("end_turn")
    told = {"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": "s", "update": update}}
    assert [check["result"] for check in session_of(asked, told, ended).summary()["checks"]] == [result]
