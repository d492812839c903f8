"""Outcomes, titles and diffs on the records that people really have."""

import json

import pytest
from rollouts import completed, function, rollout
from support import call, session_of

import toolrows

PI_HEADER = {"type": "session", "id": "p1", "cwd": "/repo"}


def pi_call(name, arguments, text, **more):
    block = {"type": "toolCall", "id": "a", "name": name, "arguments": arguments}
    ended = {"role": "toolResult", "toolCallId": "a", "content": [{"type": "text", "text": text}], **more}
    records = [{"type": "message", "message": m} for m in ({"role": "assistant", "content": [block]}, ended)]
    return session_of(PI_HEADER, records).rows[0]


@pytest.mark.parametrize(
    ("output", "outcome"),
    [
        ("X Pull request requires approval from a code owner", "error"),
        ("Permission to use the API is missing", "error"),
        ("Exit code 1\nThis command requires approval", "error"),
        ("This command requires approval", "declined"),
        ("Permission to use Bash with command rm x has been denied.", "declined"),
    ],
)
def test_a_command_s_words_are_not_claude_s_refusal(output, outcome):
    assert session_of(call("a", "Bash", {"command": "gh"}, output, True)).rows[0].outcome == outcome


@pytest.mark.parametrize("words", ["Blocked by user", "Operation aborted", "The migration was not executed: locked"])
def test_nor_pi_s(words):
    assert pi_call("bash", {"command": "x"}, f"{words}\n\nCommand exited with code 1", isError=True).outcome == "error"


@pytest.mark.parametrize(("code", "outcome"), [(0, "ok"), (1, "error")])
@pytest.mark.parametrize("words", ["patch rejected: stale", "aborted by user"])
def test_nor_codex_s(words, code, outcome):
    told = completed("CommandExecution", id="exec-1", command=["x"], exit_code=code, aggregated_output=words)
    assert rollout(told).rows[0].outcome == outcome


def test_codex_s_automatic_reviewer_declines():
    refusal = 'exec_command failed: CreateProcess { message: "Rejected(\\"This action was rejected\\")" }'
    assert rollout(function("exec_command", {"cmd": "rm x"}, refusal)).rows[0].outcome == "declined"


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ({"error": ["title is required"]}, True),
        ({"error": 404}, True),
        ({"content": [{"type": "text", "text": "no"}], "is_error": True}, True),
        ({"error": 0, "id": 1}, False),
        ({"error": []}, False),
    ],
)
def test_error_records(output, failed):
    assert toolrows.row("mcp__x__y", {}, json.dumps(output)).failed is failed


@pytest.mark.parametrize(
    "command",
    [
        ["powershell.exe", "-NoProfile", "-Command", "git status"],
        ["C:\\Program Files\\PowerShell\\7\\pwsh.exe", "-Command", "git status"],
        ["cmd.exe", "/d", "/c", "git status"],
        "\"C:\\\\Program Files\\\\PowerShell\\\\7\\\\pwsh.exe\" -Command 'git status'",
        "/bin/zsh -lc 'git status'",
    ],
)
def test_the_shell_around_a_command_is_not_its_title(command):
    assert rollout(function("shell", {"command": command}, "")).rows[0].title == "git status"


def test_calls_that_share_an_id_are_each_a_row():
    same = [record | {"uuid": str(n)} for n, record in enumerate(call("x", "Bash", {"command": "ls"}) * 2)]
    assert len(session_of(same).rows) == 2
    assert len(session_of(same, same).rows) == 2
    state = {"status": "completed", "input": {"filePath": "a"}, "output": ""}
    parts = [{"id": name, "type": "tool", "callID": "x", "tool": "read", "state": state} for name in "ab"]
    message = {"info": {"id": "m", "role": "assistant"}, "parts": parts}
    assert len(session_of({"info": {"id": "ses_1"}, "messages": [message, message]}).rows) == 2


def test_old_pi_diffs_are_numbered_from_their_changed_lines():
    diff = "     ...\n   1 a\n   2 b\n+723 c\n 723 d\n     ...\n   1 e\n-801 f\n+802 g"
    row = pi_call("edit", {"path": "a.py"}, "Successfully replaced text in a.py.", details={"diff": diff})
    assert [(hunk.old_start, hunk.new_start) for hunk in row.files[0].hunks] == [(721, 721), (800, 801)]


def test_omnigent_may_hold_pi_s_whole_result():
    whole = {
        "content": [{"type": "text", "text": "Successfully replaced text in a."}],
        "details": {"diff": "-1 x\n+1 y\n+2 z"},
    }
    stored = {"record_type": "item", "call_id": "c"}
    session = session_of(
        stored
        | {"type": "function_call", "name": "edit", "arguments": '{"path": "a", "oldText": "x", "newText": "y"}'},
        stored | {"type": "function_call_output", "output": json.dumps(whole)},
    )
    assert session.rows[0].counts == (2, 1)


def test_tools_that_the_provider_runs():
    content = [
        {"type": "server_tool_use", "id": "a", "name": "bash_code_execution", "input": {"command": "pytest"}},
        {"type": "bash_code_execution_tool_result", "tool_use_id": "a", "content": {"stderr": "no", "return_code": 1}},
        {
            "type": "server_tool_use",
            "id": "b",
            "name": "text_editor_code_execution",
            "input": {"path": "a", "old_str": "a", "new_str": "b"},
        },
        {"type": "text_editor_code_execution_tool_result", "tool_use_id": "b", "content": {}},
    ]
    ran, edited = session_of({"role": "assistant", "content": content}).rows
    assert (ran.title, ran.outcome, ran.exit_code, ran.output, edited.counts) == ("pytest", "error", 1, "no", (1, 1))


def test_approvals_programs_and_batches_of_actions_are_rows():
    session = session_of(
        {
            "input": [
                {"role": "user", "content": "go"},
                {
                    "type": "mcp_approval_request",
                    "id": "a",
                    "server_label": "github",
                    "name": "merge_pr",
                    "arguments": "{}",
                },
                {"type": "mcp_approval_response", "approval_request_id": "a", "approve": False},
                {"type": "program", "call_id": "p", "code": "text(1)"},
                {"type": "program_output", "call_id": "p", "result": "1"},
                {"type": "computer_call", "call_id": "c", "actions": [{"type": "click"}, {"type": "type"}]},
            ]
        }
    )
    assert [(row.title, row.outcome) for row in session.rows] == [
        ("Merge PR", "declined"),
        ("Script: text(1)", "ok"),
        ("Use computer: click, type", "no_output"),
    ]
    assert not session.warnings


def test_the_older_function_call():
    called = {"role": "assistant", "function_call": {"name": "get_tide", "arguments": "{}"}}
    answered = {"role": "function", "name": "get_tide", "content": "high"}
    for first in (called, {"choices": [{"delta": called, "finish_reason": "function_call"}]}):
        assert [(row.title, row.output) for row in session_of(first, answered).rows] == [("Get tide", "high")]
