"""`show URL`, against a stand-in that has the routes, scopes and page sizes of `opencode serve` 1.19.5 and 2.2.5."""

import json
import queue
import threading
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from support import messages, recording, run_process, running, streamed

PASSWORD = {"OPENCODE_SERVER_PASSWORD": "pw"}
OLD = {"id": "ses_old", "directory": "/home/dev/notes", "time": {"updated": 1}}
NEWER = [{"id": f"ses_new{n}", "directory": "/elsewhere", "time": {"updated": 1000 - n}} for n in range(250)]


class Server(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, is_v2):
        super().__init__(("127.0.0.1", 0), Handler)
        self.is_v2, self.url = is_v2, f"http://127.0.0.1:{self.server_port}"
        self.sessions, self.messages = [*NEWER, OLD], {}
        self.events, self.failures = queue.Queue(), 0

    def send(self, kind, **data):
        event = {"type": kind, "data": data} if self.is_v2 else {"payload": {"type": kind, "properties": data}}
        self.events.put(f"data: {json.dumps(event)}\n\n".encode())

    def prompt(self, session, message, text):
        if self.is_v2:
            item = {"type": "user", "payload": {"text": text}}
            self.send("session.inbox.enqueued", sessionID=session, inboxID=message, item=item)
        else:
            self.send("message.updated", info={"id": message, "sessionID": session, "role": "user"})
            part = {"id": "p", "sessionID": session, "messageID": message, "type": "text", "text": text}
            self.send("message.part.updated", part=part)

    def answer(self, route, query):
        kind, session, rest = [*route.strip("/").split("/"), "", ""][:3]
        if route == "/experimental/session" or (route == "/session" and self.is_v2):
            return [] if "parentID" in query else self.sessions
        if kind == "session" and rest:
            return self.messages.get(session, []) if rest == "message" else []
        return next((info for info in self.sessions if kind == "session" and info["id"] == session), None)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        server, address = self.server, urlsplit(self.path)
        route, query = address.path.removeprefix("/api"), dict(parse_qsl(address.query))
        if self.headers["Authorization"] != "Basic " + b64encode(b"opencode:pw").decode():
            self.reply(401)
        elif server.failures:
            server.failures -= 1
            self.reply(503)
        elif address.path.startswith("/api") != server.is_v2:
            self.reply(200, b"<html>", "text/html")
        elif route == ("/event" if server.is_v2 else "/global/event"):
            self.stream()
        elif (found := server.answer(route, query)) is None:
            self.reply(404)
        else:
            self.reply(200, json.dumps(self.paged(found, query)).encode())

    def paged(self, found, query):
        if not isinstance(found, list):
            return {"data": found} if self.server.is_v2 else found
        start = int(query.get("cursor", 0))
        end = start + int(query.get("limit", 50 if self.server.is_v2 else 100))
        return {"data": found[start:end], "cursor": {"next": str(end)}} if self.server.is_v2 else found[:end]

    def reply(self, status, body=b"", kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def stream(self):
        """None in the queue drops the connection, as a server that is stopped does."""
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for data in iter(self.server.events.get, None):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        self.close_connection = True

    def log_message(self, *_):
        pass


@contextmanager
def serving(release):
    with Server(is_v2=release.startswith("2")) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.events.put(None)
        server.shutdown()


def stored_messages(release):
    stored = json.loads(recording(f"opencode/{release}/stream.messages.json").read_text())
    return stored["data"][::-1] if release.startswith("2") else stored


@pytest.mark.parametrize("release", ["1.19.5", "2.2.5"])
@pytest.mark.parametrize("wanted", ["ses_old", "ses_o"])
def test_an_old_session_of_another_project_is_found_and_followed(release, wanted):
    with serving(release) as server, running("show", server.url, "--session", wanted, env=PASSWORD) as shown:
        server.prompt("ses_new0", "msg_1", "not this one")
        server.prompt("ses_old", "msg_2", "this one")
        assert shown.wait_for("this one") == "┃ this one\n"


@pytest.mark.parametrize("release", ["1.19.5", "2.2.5"])
def test_it_reconnects_and_catches_up_without_duplicates(release):
    stored = stored_messages(release)
    session = stored[0].get("info", {}).get("sessionID", "ses_1")
    with serving(release) as server:
        server.sessions, server.messages = [OLD | {"id": session}], {session: stored[:2]}
        with running("show", server.url, env=PASSWORD) as shown:
            shown.wait_for("Shorten the greeter")
            server.messages, server.failures = {session: stored}, 1
            server.events.put(None)
            server.prompt(session, "msg_z", "the last")
            shown.wait_for("the last")
    text = "".join(shown.seen)
    once = ("Shorten the greeter", "Edit greet.py +2 -3", "Write todo.txt", "connection was closed", "answered 503")
    assert [text.count(part) for part in once] == [1] * len(once)


def test_turns_that_were_undone_while_it_was_away_are_announced():
    stored = stored_messages("1.19.5")
    session = stored[0]["info"]["sessionID"]
    with serving("1.19.5") as server:
        server.sessions, server.messages = [OLD | {"id": session}], {session: stored}
        with running("show", server.url, env=PASSWORD) as shown:
            shown.wait_for("Edit greet.py")
            server.messages = {}
            server.events.put(None)
            assert "Shorten the greeter" in shown.wait_for("Rewound")


def test_it_stops_at_once_on_a_401_or_an_unknown_session():
    with serving("1.19.5") as server:
        assert run_process("show", server.url, status=1).stderr.endswith(
            "it needs a password; set OPENCODE_SERVER_PASSWORD\n"
        )
        assert (
            "refused the password" in run_process("show", server.url, status=1, env={"OPENCODE_PASSWORD": "no"}).stderr
        )
        assert (
            "has no session 'nope'"
            in run_process("show", server.url, "--session", "nope", status=1, env=PASSWORD).stderr
        )


@pytest.mark.parametrize("release", ["1.19.5", "2.2.5"])
def test_a_typed_command_shows_and_an_undo_that_was_made_final_stays_undone(release):
    session = streamed(recording(f"opencode/{release}/undo.events.sse").read_bytes())
    (typed,) = [row for row in session.rows if row.call.by_user]
    assert (typed.title, typed.output) == ("echo typed; exit 3", "typed\n")
    assert messages(session, "prompt") == ["DELEGATE", "WRITE it", "again"]
    assert [row.title.split()[0] for row in session.rows if row.rewound] == ["Write"]
    assert session.changes == []
