"""Gemini CLI: what its recordings do not already hold it to."""

import json
import shutil
from hashlib import sha256

import pytest
from support import RECORDINGS, jsonl, recording, records, run, session_of

import toolrows

HEADER = {"sessionId": "s", "projectHash": sha256(b"/repo").hexdigest()}


def said(kind, text):
    return {"id": text, "type": kind, "content": text}


def ran(tool, arguments, output, **more):
    result = [{"functionResponse": {"response": {"output": output}}}]
    made = {"id": "c", "name": tool, "args": arguments, "status": "success", "result": result, **more}
    return {"id": tool, "type": "gemini", "content": "", "toolCalls": [made]}


def test_sessions_are_found_once_and_searched_with_their_sub_agents(home):
    ignored = shutil.ignore_patterns("*.truth.json")
    project = shutil.copytree(RECORDINGS / "gemini/0.72.0/mcp-subagent", home / ".gemini/tmp/pantry", ignore=ignored)
    (project / "logs.json").write_text('[{"sessionId": "s", "type": "user", "message": "hello"}]')
    [log] = project.glob("chats/*.jsonl")
    log.with_suffix(".json").write_text(json.dumps(HEADER | {"messages": [said("user", "before it was resumed")]}))
    with log.open("a") as file:
        file.write(jsonl({"$set": {"lastUpdated": "2027-01-04T14:12:20.000Z", "summary": "Rounder cups"}}))
    assert [(found["harness"], found["title"]) for found in records("list", "--all")] == [("gemini", "Rounder cups")]
    assert records("search", "teaspoons", "--all")
    assert run("list", project).stderr == ""


def test_a_document_s_workspace_is_beside_it_or_confirmed_by_its_hash():
    assert toolrows.load(recording("gemini/0.34.0/mcp-subagent/chats/*.json")).workspace == "/home/dev/pantry"
    for path, workspace in (("/repo/src/a.py", "/repo"), ("/other/a.py", None)):
        assert session_of(HEADER, ran("read_file", {"file_path": path}, "")).workspace == workspace


@pytest.mark.parametrize(
    ("pattern", "states"),
    [
        ("0.72.0/killed-resumed", ["cut", "done"]),
        ("0.72.0/interactive", ["done", "cancelled", "cancelled", "cancelled", "done"]),
        ("0.34.0/interactive", ["done", "cancelled", "cancelled", "cancelled", "done"]),
    ],
)
def test_how_turns_end(pattern, states):
    session = toolrows.load(recording(f"gemini/{pattern}/chats/session-*"))
    assert [turn.state for turn in session.turns] == states


def test_tokens_count_once_with_a_sub_agent_s():
    [spent] = toolrows.load(recording("gemini/0.72.0/mcp-subagent/chats/session-*")).models.values()
    assert (spent.input, spent.output, spent.cached) == (9720, 348, 2680)


@pytest.mark.parametrize(
    ("report", "shown", "check"),
    [
        ("Output: ok", "ok", ("passed", None)),
        ("Output: (empty)\nExit Code: 2", "Command exited with code: 2", ("failed", 2)),
        ("Output: ok\nExit Code: 9", "ok\nExit Code: 9", ("passed", None)),
        ("Output: Exit Code: 9\nExit Code: 9", "Exit Code: 9", ("failed", 9)),
        ("Output: Error: no\nExit Code: 1", None, ("failed", 1)),
        ("Output: ok\nSignal: 9", "ok", ("failed", None)),
        ("Command: pytest\nDirectory: (root)\nOutput: ok\nError: (none)\nExit Code: 0\nSignal: 0", "ok", ("passed", 0)),
    ],
)
def test_only_the_report_says_how_a_command_ended(report, shown, check):
    output = f"{report}\nProcess Group PGID: 5"
    session = session_of(HEADER, ran("run_shell_command", {"command": "pytest"}, output, resultDisplay=shown))
    assert (session.summary()["checks"][0]["result"], session.rows[0].exit_code) == check


@pytest.mark.parametrize(
    ("removal", "rewound"),
    [
        ({"$rewindTo": "two"}, [False, True]),
        ({"$patch": {"removeIds": ["two", "B"]}}, [False, True]),
        ({"$set": {"messages": [said("user", "one"), said("gemini", "A")]}}, [False, True]),
        ({"$rewindTo": "unknown"}, [True, True]),
        ({"$rewindTo": "B"}, [False, False]),
        ({"$patch": {"removeIds": ["one", "A"]}}, [False, False]),
    ],
)
def test_the_user_went_back_only_if_a_prompt_goes_with_all_after_it(removal, rewound):
    history = [said("user", "one"), said("gemini", "A"), said("user", "two"), said("gemini", "B")]
    assert [turn.prompt.rewound for turn in session_of(HEADER, history, removal).turns] == rewound


def test_a_sub_agent_that_gave_up_has_failed():
    output = "Subagent 'mine' finished.\nTermination Reason: MAX_TURNS\nResult:\nHalf done"
    [row] = session_of(HEADER, ran("mine", {"request": "Tidy"}, output)).rows
    assert (row.title, row.outcome) == ("Sub-agent: Tidy", "error")


def test_a_sub_agent_that_never_returned_is_found_by_its_task(tmp_path):
    project = shutil.copytree(RECORDINGS / "gemini/0.72.0/mcp-subagent", tmp_path / "pantry")
    [log] = project.glob("chats/*.jsonl")
    text = log.read_text()
    log.write_text(text[: text.rindex("\n", 0, text.index('"agentId"')) + 1])
    session = toolrows.load(log)
    assert ([change.path for change in session.changes], session.turns[0].state) == (["src/units.py"], "cut")
