"""Getting to one call, or a few, from the command line."""

import json

import pytest
from support import DEMO, UPDATED, call, jsonl, printed, prompt, records, reply, run, session_of, words

import toolrows

SCRIPT = "for n in 1 2; do\n\techo " + "long " * 60 + "\ndone"
OUTPUT = "".join(f"line {n}\n" for n in range(100)) + "\x1b[31mred\x1b[0m\n"


def codex(*steps):
    """Each step is a tool, its arguments, when it began and ended, how the process stood, and what it printed."""

    def item(second, **payload):
        return {"timestamp": f"2026-01-01T00:{int(second // 60):02}:{second % 60:06.3f}Z", "type": "response_item", "payload": payload}  # fmt: skip

    found = [{"timestamp": "2026-01-01T00:00:00Z", "type": "session_meta", "payload": {"id": "t", "cwd": "/repo"}}]
    for n, (name, arguments, began, ended, standing, text) in enumerate(steps):
        output = f"Chunk ID: a\nWall time: {ended - began:.4f} seconds\nProcess {standing}\nOutput:\n{text}"
        found.append(item(began, type="function_call", call_id=f"c{n}", name=name, arguments=json.dumps(arguments)))
        found.append(item(ended, type="function_call_output", call_id=f"c{n}", output=output))
    return found


RUNNING, EXITED = "running with session ID 7", "exited with code 0"
START = ("exec_command", {"cmd": "make test"}, 0, 30, RUNNING, "one\n")
POLLED = codex(
    START,
    ("exec_command", {"cmd": "cd src && sed -n 1,9p a.py", "workdir": "/repo/app"}, 31, 32, EXITED, "x\n"),
    ("write_stdin", {"session_id": 7, "chars": ""}, 33, 63, RUNNING, "two\n"),
    ("write_stdin", {"session_id": 7, "chars": ""}, 65, 70, "exited with code 2", "three\n"),
)


@pytest.fixture
def path(tmp_path):
    calls = [
        call("toolu_a", "Read", {"file_path": "a.py"}, "     1\tx = 1"),
        call("toolu_b", "Bash", {"command": SCRIPT}, OUTPUT),
    ]
    (tmp_path / "s.jsonl").write_text(jsonl(prompt("first"), reply("ok"), prompt("second"), *calls, reply("done")))
    return tmp_path / "s.jsonl"


def lines(text):
    return [" ".join(line.split()) for line in text.split("\n") if line.strip()]


def numbers(*arguments, **settings):
    return [record["number"] for record in records("calls", *arguments, **settings)]


def test_a_filtered_call_keeps_its_number_and_its_turns():
    shown = lines(run(DEMO, "--turn", "last", "--kind", "edit").stdout)
    assert shown[2] == "Turn 2 · 28s · 1 call · 77.5k tokens"
    assert shown[4:] == ["10 ✎ Edit CHANGELOG.md +1 16ms"]


def test_one_call_opens_whole_by_number_or_id(path):
    shown = run(path, "--call", "2").stdout
    assert lines(shown)[0] == "Turn 2 · Bash · toolu_b"
    assert "line 99" in shown
    assert "Read" not in shown
    assert run(path, "--call", "toolu_b").stdout == shown


def test_print_gives_the_bare_text(path):
    assert run(path, "--call", "2", "--print", "command").stdout == SCRIPT + "\n"
    assert run(path, "--call", "2", "--print", "output").stdout == OUTPUT
    assert run(path, "--call", "1", "--print", "output").stdout == "x = 1\n"


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        ("--call 3", 1, "there is no call 3; the session has 2 calls"),
        ("--call 1 --print command", 1, "call 1 (Read a.py) has no command"),
        ("--print output", 2, "--print needs --call"),
        ("--call 1 --failed", 2, "takes no filter"),
    ],
)
def test_a_call_that_cannot_be_shown_says_why(path, options, status, said):
    done = run(path, *options.split(), status=status)
    assert said in done.stderr
    assert done.stdout == ""


def test_kind_and_grep():
    assert numbers(DEMO, "--kind", "shell", "--kind", "mcp") == [1, 4, 6]
    assert numbers(DEMO, "--grep", "INDEXERROR") == [1, 4]
    assert numbers(DEMO, "--grep", "indexerror", "--kind", "shell") == [4]
    assert numbers(DEMO, "--grep", "split()[0]", "--kind", "edit") == [5]
    assert numbers("--kind", "shell", stdin=jsonl(POLLED)) == [1, 2]


def test_file_finds_what_a_command_read():
    assert numbers("--file", "/repo/app/src/a.py", stdin=jsonl(POLLED)) == [2]
    assert numbers("--file", "/repo/lib/a.py", stdin=jsonl(POLLED)) == []


def test_list_file_names_the_sessions_that_changed_it(tmp_path):
    edit = {"file_path": "/repo/src/a.py", "old_string": "x", "new_string": "y"}
    sessions = {
        "edited": call("1", "Edit", edit, UPDATED),
        "missed": call("1", "Edit", edit, "String to replace not found", True),
        "removed": call("1", "Bash", {"command": "rm src/a.py"}, ""),
        "read": call("1", "Read", {"file_path": "/repo/src/a.py"}),
    }
    for title, calls in sessions.items():
        (tmp_path / f"{title}.jsonl").write_text(jsonl(prompt(title), calls, reply("done")))
    for wanted in ("a.py", "/repo/src/a.py", "src/*.py"):
        assert {found["title"] for found in records("list", tmp_path, "--file", wanted)} == {"edited", "removed"}
    done = run("list", tmp_path, "--file", "b.py")
    assert (done.stdout, done.stderr) == ("", "toolrows: no match in 4 sessions\n")


def test_search_takes_one_session(home):
    folder = home / ".claude" / "projects" / "repo"
    folder.mkdir(parents=True)
    for name in ("aaa", "bbb"):
        said = [prompt("go", sessionId=name), *call("1", "Bash", {"command": f"echo needle {name}"}, sessionId=name)]
        (folder / f"{name}.jsonl").write_text(jsonl(said))
    piped = {"stdin": (folder / "bbb.jsonl").read_text()}
    for source, settings in (("bb", {}), (folder / "bbb.jsonl", {}), ("-", piped)):
        hits = records("search", "needle", source, **settings)
        assert [(hit["snippet"], hit["call_number"]) for hit in hits] == [("echo needle bbb", 1)]


def test_polls_show_under_their_command_with_its_whole_time_and_one_failure():
    session = session_of(POLLED)
    assert printed(session.turns[0], 44).split("\n")[1:5] == [
        "$ make test                           1m 10s",
        "  $ Wait for: make test                  30s",
        "  $ Wait for: make test                 5.0s",
        "$ cd src && sed -n 1,9p a.py            1.0s",
    ]
    assert "make test one two three exit 2" in words(toolrows.to_html(session))
    assert "$ make test\none\ntwo\nthree\n```\n\n*exit 2*" in toolrows.to_markdown(session)
    assert run("export", "-o", "-", stdin=jsonl(POLLED)).stdout.count('" data-failed') == 1
    assert run("--call", "1", "--print", "output", stdin=jsonl(POLLED)).stdout == "one\ntwo\nthree\n"


def test_each_poll_keeps_its_record():
    found = [(r["parent_id"], r["outcome"], r["duration_ms"]) for r in records("calls", stdin=jsonl(POLLED))]
    assert found == [(None, "ok", 30_000), (None, "ok", 1_000), (None, "ok", 30_000), (None, "error", 5_000)]


def test_a_late_poll_does_not_stretch_a_command():
    late = ("write_stdin", {"session_id": 7, "chars": ""}, 600, 600.25, EXITED, "")
    assert lines(printed(session_of(codex(START, late)).turns[0]))[0] == "$ make test 30s"


def test_what_follows_typed_input_stays_after_it():
    typed = ("write_stdin", {"session_id": 7, "chars": "y\n"}, 31, 32, RUNNING, "")
    poll = ("write_stdin", {"session_id": 7, "chars": ""}, 33, 35, EXITED, "")
    shown = lines(printed(session_of(codex(START, typed, poll)).turns[0]))
    assert shown == ["$ make test 30s", "$ Type into: make test 1.0s", "$ Wait for: make test 2.0s"]


def test_only_our_own_icons_get_plain_stand_ins():
    transcript = jsonl(
        call("1", "Read", {"file_path": "a"}, "x"), call("2", "Bash", {"command": "t"}, "\x1b[32m✓ \x1b[0madds ≡ — ok")
    )
    shown = run("calls", "--full", stdin=transcript, env={"PYTHONIOENCODING": "ascii"}).stdout
    assert "1 = Read a" in shown
    assert "| ? adds ? ? ok" in shown
