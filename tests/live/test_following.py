import json
import shutil
import sqlite3
import time
from contextlib import suppress

import pytest
from support import append, call, jsonl, prompt, recording, reply, result, run, running, use

HISTORY = recording("pi/0.73.1/history.jsonl")


def test_a_growing_file(tmp_path):
    path = tmp_path / "s.jsonl"
    path.write_text(jsonl(prompt("first")))
    with running("show", path, "--follow") as shown:
        shown.wait_for("first")
        half = jsonl(use("1", "Bash", {"command": "make"}))
        with path.open("a") as file:
            print(half[:30], end="", file=file, flush=True)
            print(half[30:], end="", file=file, flush=True)
        assert "(running)" in shown.wait_for("make")
        append(path, result("1", "done"))
        assert shown.wait_for("make") == "$ make\n"
        path.write_text(jsonl(prompt("truncated")))
        shown.wait_for("No longer in the transcript: “first”")
        shown.wait_for("┃ truncated")
        (tmp_path / "new").write_text(jsonl(prompt("replaced and longer than what was there before")))
        while (tmp_path / "new").exists():
            with suppress(PermissionError):  # Windows refuses in the moment that the file is being read
                (tmp_path / "new").replace(path)
        shown.wait_for("┃ replaced")
        shown.press_ctrl_c()
        assert shown.process.wait() == 130
        assert not [line for line in shown.seen if "skipped" in line or "Traceback" in line]


def test_a_sub_agents_file_is_followed_too(tmp_path):
    path, folder = tmp_path / "s1.jsonl", tmp_path / "s1/subagents"
    path.write_text(jsonl(prompt("p"), use("t", "Agent", {"description": "Look"})))
    with running(path, "-f") as shown:
        shown.wait_for("Sub-agent: Look")
        folder.mkdir(parents=True)
        (folder / "agent-a.meta.json").write_text('{"toolUseId": "t"}')
        append(folder / "agent-a.jsonl", call("1", "Read", {"file_path": "inner.py"}))
        assert shown.wait_for("inner.py") == "  ≡ Read inner.py\n"


def test_a_pipe_shows_rows_before_it_ends():
    with running() as shown:
        shown.send(
            jsonl({"type": "system", "subtype": "init", "session_id": "s"}, call("1", "Read", {"file_path": "a"}))
        )
        shown.wait_for("Read a")
        shown.send(jsonl(reply("so far"), use("2", "Read", {"file_path": "b"})))
        shown.process.stdin.close()
        shown.wait_for("The stream stopped before the end")
        assert shown.process.wait() == 0


def test_a_database(tmp_path):
    path = shutil.copy(recording("opencode/2.2.5/opencode.db"), tmp_path)
    db = sqlite3.connect(path, isolation_level=None)
    db.execute("pragma journal_mode = wal")
    (session,) = db.execute("select id from session_v2 where title = 'Two streamed turns'").fetchone()

    def message(status):
        state = {"status": status, "input": {"command": "new command"}, "content": []}
        return json.dumps(
            {"time": {"created": 1}, "content": [{"type": "tool", "id": "new", "name": "shell", "state": state}]}
        )

    with running(path, "--session", session, "--follow") as shown:
        shown.wait_for("ha ha")
        db.execute(
            "insert into session_message values ('m', ?, 'assistant', 9999, 2e12, 2e12, ?)",
            [session, message("running")],
        )
        assert "(running)" in shown.wait_for("new command")
        db.execute(
            "update session_message set data = ?, time_updated = time_updated + 1 where id = 'm'",
            [message("completed")],
        )
        assert shown.wait_for("new command") == "$ new command\n"
        assert sum("Edit greet.py" in line for line in shown.seen) == 1


def test_a_pipe_that_never_pauses_is_live_too():
    with running() as shown:
        shown.send(jsonl(call("1", "Read", {"file_path": "a"})))
        for _ in range(1500):
            if not shown.lines.empty():
                break
            shown.send("\n")
            time.sleep(0.02)
        assert "Read a" in shown.lines.get_nowait()


def before_the_rewind():
    """The history up to the entry that goes back to an earlier one, and the rest."""
    lines = HISTORY.read_text().splitlines(keepends=True)
    records = [json.loads(line) for line in lines]
    at = next(n for n in range(2, len(lines)) if records[n]["parentId"] != records[n - 1]["id"])
    return "".join(lines[:at]), "".join(lines[at:])


def rewound_lines(lines):
    """The Rewound line, and those inside its fold."""
    return [line.strip() for line in lines if line.startswith(("› Rewound", "│"))]


@pytest.mark.parametrize("options", [[], ["--fold"]])
def test_a_rewind_in_a_pipe_is_announced(options):
    start, rest = before_the_rewind()
    with running(*options) as shown:
        shown.send(start)
        shown.wait_for("› Worked" if options else "Edit ")
        assert not rewound_lines(shown.seen)
        shown.send(rest)
        assert "Rewound: " in shown.wait_for("Rewound")
        if not options:
            assert shown.wait_for("Edit ").startswith("│ ✎ Edit ")


def test_following_folds_as_showing_does():
    expected = [line for line in run(HISTORY, "--fold").stdout.splitlines(keepends=True) if "›" in line]
    with running(HISTORY, "--follow", "--fold") as shown:
        assert [shown.wait_for("›") for _ in expected] == expected
    assert any("Rewound" in line for line in expected)


def test_in_a_log_each_call_is_under_its_own_sub_agent_and_each_sub_agent_is_closed():
    with running() as shown:
        shown.send(jsonl(prompt("go"), *(use(name, "Agent", {"description": name}) for name in ("one", "two"))))
        for agent, path in [("one", "a"), ("two", "b"), ("one", "c")]:
            records = call(path, "Read", {"file_path": path})
            shown.send(jsonl([record | {"parent_tool_use_id": agent} for record in records]))
            assert shown.wait_for(f"≡ Read {path}") == f"  ≡ Read {path}\n"
            assert shown.seen[-2].endswith(f"Sub-agent: {agent} (running)\n")
        shown.send(jsonl(result("two", "Done"), result("one", "Done")))
        assert [shown.wait_for("◆ Sub-agent") for _ in range(2)] == ["◆ Sub-agent: one\n", "◆ Sub-agent: two\n"]


def test_a_last_line_without_its_end_shows_in_a_pipe():
    with running() as shown:
        shown.send(jsonl(prompt("first"), reply("no line end")).rstrip())
        shown.wait_for("no line end")
