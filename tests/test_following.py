import json
import shutil
import signal
import sqlite3
import time

from support import append, call, jsonl, prompt, recording, reply, result, running, use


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
        shown.wait_for("┃ truncated")
        (tmp_path / "new").write_text(jsonl(prompt("replaced and longer than what was there before")))
        (tmp_path / "new").replace(path)
        shown.wait_for("┃ replaced")
        shown.process.send_signal(signal.SIGINT)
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
