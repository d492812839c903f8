import json
import shutil
import signal
import sqlite3
import threading
import time
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import append, call, jsonl, prompt, recording, reply, result, run, running, use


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


@contextmanager
def opencode_server(release, prefix):
    """Drops the first stream half-way, answers 503 once, and then sends a last prompt."""
    events = recording(
        f"opencode/{release}/*.events.sse" if prefix else f"opencode/{release}/stream.events.sse"
    ).read_bytes()
    messages = json.loads(recording(f"opencode/{release}/stream.messages.json").read_text())
    session = "ses_1" if prefix else messages[0]["info"]["sessionID"]
    last = {
        "type": "session.next.prompted",
        "data": {"sessionID": session, "messageID": "z", "prompt": {"text": "the last"}},
    }
    streams = [b": hello\n\n" if prefix else events[: len(events) // 2], 503, f"data: {json.dumps(last)}\n\n".encode()]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, kind, status = self.path.partition("?")[0], "application/json", 200
            if self.headers["Authorization"] != "Basic " + b64encode(b"opencode:pw").decode():
                body, status = b"", 401
            elif path == f"{prefix}/event":
                body, kind = streams.pop(0) if streams else 503, "text/event-stream"
                body, status = (b"", 503) if body == 503 else (body, 200)
            elif path == f"{prefix}/session":
                body = json.dumps([{"id": session, "directory": "/home/dev/notes"}]).encode()
            elif path == f"{prefix}/session/{session}/message":
                body = json.dumps([] if len(streams) == 2 or "cursor" in self.path else messages).encode()
            else:
                body, kind = b"<html>", "text/html"
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(("release", "prefix"), [("1.19.5", ""), ("2.2.5", "/api")])
def test_attaching_reconnects_and_catches_up_without_duplicates(release, prefix):
    with opencode_server(release, prefix) as url, running("show", url, env={"OPENCODE_SERVER_PASSWORD": "pw"}) as shown:
        shown.wait_for("the last")
    text = "".join(line for line in shown.seen if "(running)" not in line)
    assert [
        text.count(part) for part in ("Shorten the greeter", "Edit greet.py +2 -3", "Write todo.txt", "answered 503")
    ] == [1] * 4


def test_attaching_stops_at_once_on_a_401():
    with opencode_server("1.19.5", "") as url:
        assert run("show", url, status=1).stderr.endswith("it needs a password; set OPENCODE_SERVER_PASSWORD\n")
        assert "refused the password" in run("show", url, status=1, env={"OPENCODE_PASSWORD": "no"}).stderr


def test_a_pipe_that_never_pauses_is_live_too():
    with running() as shown:
        shown.send(jsonl(call("1", "Read", {"file_path": "a"})))
        for _ in range(1500):
            if not shown.lines.empty():
                break
            shown.send("\n")
            time.sleep(0.02)
        assert "Read a" in shown.lines.get_nowait()
