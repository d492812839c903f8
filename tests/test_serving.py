import re
import signal
import socket
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
import pytest
from support import append, call, jsonl, prompt, reply, run, running

import toolrows


@pytest.fixture
def served(tmp_path):
    path = tmp_path / "s1.jsonl"
    path.write_text(
        jsonl(prompt("Hello"), call("1", "Bash", {"command": "env"}, "DB_PASSWORD=hunter2\nneedle"), reply("Done"))
    )
    with running("serve", tmp_path) as server:
        address = urlsplit(server.wait_for("http://127.0.0.1:").strip())
        token = address.query.removeprefix("token=")
        with httpx.Client(
            base_url=f"http://{address.netloc}", params={"token": token}, trust_env=False, timeout=30
        ) as client:
            yield client, path, server


@contextmanager
def events(client, position=None):
    def parsed(lines):
        event = {}
        for line in lines:
            name, _, value = line.partition(": ")
            event[name] = event.get(name, "") + value
            if not line:
                yield from [event] * ("event" in event and event["event"] != "overview")
                event = {}

    with client.stream(
        "GET", "/sessions/s1/events", headers={"Last-Event-ID": position} if position else {}
    ) as response:
        assert response.headers["x-accel-buffering"] == "no"
        yield parsed(response.iter_lines())


def test_list_search_page_and_cards(served):
    client, path, _ = served
    assert "Hello" in client.get("/").text
    assert "<mark>needle</mark>" in client.get("/", params={**client.params, "q": "NEEDLE"}).text
    assert "Nothing found" in client.get("/", params={**client.params, "q": "hunter2"}).text
    page = client.get("/sessions/s1").text
    assert ('data-call-id="1"' in page, "needle" in page) == (True, False)
    assert "DB_PASSWORD=[redacted]\nneedle" in client.get(f"/sessions/s1/cards/{toolrows.load(path).rows[0].key}").text
    assert list(path.parent.iterdir()) == [path]


def test_the_guards(served):
    client, path, _ = served
    for address in ("/", "/sessions/s1", "/sessions/s1/events", "/nowhere"):
        assert client.get(address, params={"token": "wrong"}).status_code == 401
        assert client.get(address, headers={"Host": "example.com"}).status_code == 400
    for address in ("/sessions/none", f"/sessions/{str(path).replace('/', '%2F')}", "/sessions/s1/cards/99"):
        assert client.get(address).status_code == 404
    other = path.with_name("s2.jsonl")
    other.write_text(jsonl(prompt("Soon broken", sessionId="s2")))
    client.get("/")
    other.write_text("x" * 100_000)
    broken = client.get("/sessions/s2")
    assert (broken.status_code, broken.text) == (422, "This session cannot be read.")


def test_updates_hold_only_what_changed_and_resume(served):
    client, path, _ = served
    with events(client) as stream:
        append(path, call("2", "Read", {"file_path": "two"}))
        first = next(stream)
    assert re.findall('data-call-id="(.)"', first["data"]) == ["2"]
    append(path, call("3", "Read", {"file_path": "three"}))
    with events(client, first["id"]) as stream:
        assert re.findall('data-call-id="(.)"', next(stream)["data"]) == ["3"]
        path.write_text(jsonl(prompt("Another")))
        assert next(stream)["event"] == "reload"


def test_a_client_that_reads_nothing_holds_up_no_one(served):
    client, path, _ = served
    with socket.create_connection((client.base_url.host, client.base_url.port)) as stuck, events(client) as stream:
        stuck.sendall(f"GET /sessions/s1/events?{client.params} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        for n in range(12):
            append(path, reply(f"{'x' * 1_000_000} end{n}"))
            assert f"end{n}" in next(stream)["data"]


def test_a_stream_ends_with_an_error_event_when_the_server_stops(served):
    client, _, server = served
    with events(client) as stream:
        server.process.send_signal(signal.SIGINT)
        assert [(event["event"], event["data"]) for event in stream] == [("error", "The server was stopped.")]
    assert server.process.wait() == 130


def test_a_source_that_cannot_be_served(tmp_path):
    (tmp_path / "notes.txt").write_text("Some notes.\n")
    assert "is not a transcript" in run("serve", tmp_path / "notes.txt", status=1).stderr
