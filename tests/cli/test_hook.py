"""`toolrows hook`, given what Claude Code and Codex give a Stop hook."""

import json

import pytest
from commands import bash, write
from rollouts import asked, event, function
from support import jsonl, prompt, reply, run

FAILED = "FAILED test_calc.py::test_add - assert -1 == 3\n1 failed in 0.01s"


@pytest.fixture
def hook(tmp_path):
    def answer(*records, words=(), **payload):
        path = tmp_path / "session.jsonl"
        path.write_text(jsonl(*records))
        given = {"transcript_path": str(path), "hook_event_name": "Stop", "stop_hook_active": False, **payload}
        return json.loads(run("hook", *words, stdin=json.dumps(given)).stdout)

    return answer


def test_the_line_is_about_the_last_turn_alone(hook):
    first = [prompt("One"), write("/repo/a", "1\n2\n3\n"), bash("ruff check", "Found 1 error.", 1), reply("Done.")]
    second = [prompt("Two"), write("/repo/b"), bash("pytest", "1 passed in 0.01s"), reply("Done.")]
    assert hook(*first, *second, words=["--block"]) == {
        "systemMessage": "toolrows: Finished · tests passed · 1 file +1"
    }


def test_the_turn_is_finished_before_its_end_is_written(hook):
    assert hook(prompt("Look"), bash("ls")) == {"systemMessage": "toolrows: Finished"}
    opening = {"type": "session_meta", "payload": {"id": "s", "cwd": "/repo"}}
    looked = function("exec_command", {"cmd": "ls"}, "Process exited with code 0\nOutput:\na")
    assert hook(opening, event("task_started"), asked("Look"), looked) == {"systemMessage": "toolrows: Finished"}


def test_a_failing_check_sends_the_agent_back_only_when_asked_and_only_once(hook):
    records = [prompt("Fix"), bash("pytest -q", FAILED, 1), reply("All done.")]
    line = {"systemMessage": "toolrows: Finished · 1 check failing"}
    answer = hook(*records, words=["--block"])
    assert "- pytest -q\n  Its output said: FAILED test_calc.py::test_add - assert -1 == 3\n" in answer.pop("reason")
    assert answer == {**line, "decision": "block"}
    assert hook(*records) == line
    assert hook(*records, words=["--block"], stop_hook_active=True) == line
    assert hook(*records, words=["--block"], hook_event_name="UserPromptSubmit") == line


def test_the_reason_holds_no_secret(hook):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    answer = hook(prompt("Fix"), bash(f"GH_TOKEN={token} pytest", FAILED, 1), reply("Done."), words=["--block"])
    assert ("pytest" in answer["reason"], token in answer["reason"]) == (True, False)


@pytest.mark.parametrize(
    ("words", "payload", "said"),
    [
        (["--blok"], "{}", "unrecognized arguments: --blok"),
        (["--hide"], "{}", "expected one argument"),
        ([], "", "expected a Stop hook's JSON"),
        ([], "[1", "expected a Stop hook's JSON"),
        (["--block"], '{"transcript_path": null}', "not saved"),
        (["--block"], '{"transcript_path": "/absent.jsonl"}', "absent.jsonl"),
        (["--block"], '{"transcript_path": "a\\u0000b"}', "toolrows: "),
    ],
)
def test_whatever_is_wrong_is_told_with_a_status_of_zero(words, payload, said):
    answer = json.loads(run("hook", *words, stdin=payload).stdout)
    assert (list(answer), said in answer["systemMessage"]) == (["systemMessage"], True)
