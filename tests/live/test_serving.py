import json
import re
import socket
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
import pytest
from support import append, call, jsonl, prompt, reply, run, running, words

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
def events(client, position=None, kinds=("turns",)):
    """From this position on, or else from that of a page which is loaded now."""

    def parsed(lines):
        event = {}
        for line in lines:
            name, _, value = line.partition(": ")
            event[name] = event.get(name, "") + value
            if not line:
                if event.get("event") in kinds:
                    yield event
                event = {}

    position = position or re.search('data-position="(.*?)"', client.get("/sessions/s1").text)[1]
    with client.stream("GET", "/sessions/s1/events", headers={"Last-Event-ID": position}) as response:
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


def test_a_session_that_is_served_alone_is_listed_by_its_title(tmp_path):
    (tmp_path / "s1.jsonl").write_text(jsonl(prompt("Mend the greeting"), reply("Done")))
    with running("serve", tmp_path / "s1.jsonl") as server:
        address = server.wait_for("http://127.0.0.1:").strip()
        assert "Mend the greeting" in httpx.get(f"{address}&list=1", trust_env=False, timeout=30).text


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
    other.write_bytes(b"\x1f\x8b is not gzip")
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
    with events(client, "from-another-server") as stream:
        assert re.findall('data-call-id="(.)"', next(stream)["data"]) == ["1", "2", "3"]


def test_a_long_sessions_first_page_has_only_its_top_and_the_rest_follows(served):
    client, path, _ = served
    append(path, *([prompt(f"Task {n}"), *call(f"c{n}", "Bash", {"command": "ls"}, "x" * 4_000)] for n in range(800)))
    page = client.get("/sessions/s1").text
    numbers = re.findall('data-call-id="c(\\d+)"', page)
    assert 0 < len(numbers) < 300
    assert re.search('<div id="page"[^>]* data-partial', page)
    assert re.search('<section id="verdict"[^>]* hidden', page)  # it waits for the whole session
    with events(client, re.search('data-position="(.*?)"', page)[1], kinds=("turns", "status")) as stream:
        while (event := next(stream))["event"] == "turns":
            numbers += re.findall('data-call-id="c(\\d+)"', event["data"])
    assert list(dict.fromkeys(numbers)) == [str(n) for n in range(800)]
    assert json.loads(event["data"]) == {"state": "live", "text": "Live", "turns": 801}


def test_the_search_of_all_sessions_covers_titles_and_reaches_every_result(served):
    client, path, _ = served
    for n in range(60):
        path.with_name(f"t{n}.jsonl").write_text(jsonl(prompt("Hi"), *(reply(f"haystack {m}") for m in range(7))))
    append(path, {"type": "custom-title", "customTitle": "The Haystack", "sessionId": "s1"})
    found = words(client.get("/", params={**client.params, "q": "haystack"}).text)
    assert ("61 sessions" in found, "The Haystack" in found) == (True, True)
    assert (found.count("7 matches"), found.count("and 2 more")) == (60, 60)


def test_a_client_that_reads_nothing_holds_up_no_one(served):
    client, path, _ = served
    with socket.create_connection((client.base_url.host, client.base_url.port)) as stuck, events(client) as stream:
        stuck.sendall(f"GET /sessions/s1/events?{client.params} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        for n in range(12):
            append(path, reply(f"{'x' * 1_000_000} end{n}"))
            assert f"end{n}" in next(stream)["data"]


def test_a_stream_ends_by_saying_that_the_server_stopped(served):
    client, _, server = served
    with events(client, kinds=("status",)) as stream:
        next(stream)
        server.press_ctrl_c()
        assert [json.loads(event["data"])["text"] for event in stream] == ["The server was stopped."]
    assert server.process.wait() == 130


def test_a_source_that_cannot_be_served(tmp_path):
    (tmp_path / "notes.txt").write_text("Some notes.\n")
    assert "is not a transcript" in run("serve", tmp_path / "notes.txt", status=1).stderr


def test_the_help_offers_only_what_can_be_served():
    assert "stdin" not in run("serve", "--help").stdout
    assert "toolrows show" in run("serve", "-", status=2).stderr


def test_a_served_page_names_nobody_even_before_git_gave_the_address(served):
    client, path, _ = served
    append(path, prompt("Mail ann@corp.test the log in /home/ann/.cache"))
    assert "Mail ann@corp.test the log in ~/.cache" in client.get("/sessions/s1").text
    with events(client) as coming:
        append(path, prompt("Who?"), call("2", "Bash", {"command": "git log"}, "Author: Ann <ann@corp.test>"))
        assert any("Mail [redacted] the log in ~/.cache" in event["data"] for event in coming)


@pytest.mark.parametrize("filler", [0, 29, 30], ids=["whole", "cut in its last part", "cut after its dot"])
def test_a_title_has_no_authors_address_in_a_list_of_sessions(filler, served, tmp_path_factory):
    client, path, _ = served
    title = f"{'x ' * filler}bo@c.de annie@corp.test about it"
    log = call("1", "Bash", {"command": "git log"}, "Author: Ann <annie@corp.test>")
    path.write_text(jsonl(prompt(title), log))
    site = tmp_path_factory.mktemp("site")
    run("export", path.parent, "-o", site)
    for listed in (client.get("/").text, (site / "index.html").read_text("utf-8")):
        assert ("bo@c.de [redacted]" in listed, "annie@" in listed) == (True, False)
    assert "Nothing found" in client.get("/", params={**client.params, "q": "annie@"}).text
