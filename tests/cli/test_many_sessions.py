"""Across sessions: `--since`, `summary --all`, `calls FOLDER`, `toolrows.sessions`, and the command to resume."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from datetime import UTC, date, datetime, timedelta

import pytest
from commands import bash, write
from support import COMMAND, ROOT, call, jsonl, prompt, reply, run

import toolrows

NARROW = {"COLUMNS": "80"}


def turn(text, *work, days=1, tokens=1000, model="opus", minute=0):
    """Its records, dated so many days ago."""
    day = datetime.now(UTC).replace(hour=0, minute=minute, second=0, microsecond=0) - timedelta(days=days)
    answer = reply("Done.")
    answer["message"] |= {"id": f"m-{text}", "model": model, "usage": {"input_tokens": tokens, "output_tokens": 0}}
    records = [json.loads(line) for line in jsonl(prompt(text), *work, answer).splitlines()]
    return [{**record, "timestamp": (day + timedelta(seconds=n)).isoformat()} for n, record in enumerate(records)]


def cost(dollars):
    return [{"type": "cost-state", "totalCostUSD": dollars, "startTime": 1}]


def uuid(number):
    return f"{number}{number}aaaaaa-0000-4000-8000-000000000000"


@pytest.fixture
def store(home):
    def stored(number, *records, cwd="/srv/shop", path=None):
        path = path or home / f".claude/projects/p/{uuid(number)}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            jsonl([{**one, "sessionId": uuid(number), "cwd": str(cwd)} for part in records for one in part])
        )
        return path

    return stored


def squeezed(*words, **settings):
    return [" ".join(line.split()) for line in run(*words, **settings).stdout.splitlines()]


def records(*words, **settings):
    return [json.loads(line) for line in run(*words, "--json", **settings).stdout.splitlines()]


def test_a_week_at_a_glance(store):
    store(1, turn("Add a cart", write("/srv/shop/a"), bash("pytest", "1 passed in 1s")), cost(1.5))
    store(2, turn("Fix " + "the checkout " * 6, bash("pytest", "1 failed in 1s", 1), days=2, tokens=3000))
    store(3, turn("Write a post", days=3, model="haiku"), cwd="/srv/blog")
    store(4, turn("Too old", days=9))
    printed = run("summary", "--all", "--since", "7d", "--check", env=NARROW, status=3).stdout
    assert max(map(len, printed.splitlines())) <= 80
    assert [re.sub(r"\w{3} \d\d ", "DAY ", " ".join(line.split())) for line in printed.splitlines() if line] == [
        "3 sessions · 1 with problems",
        "shop Lines Time Tokens Cost",
        "✓ DAY claude Add a cart +1 -0 5s 1k $1.50",
        "✗ DAY claude Fix the checkout the checkout the… 3s 3k",
        "1 check failing · 22aaaaaa",
        "blog",
        "DAY claude Write a post 1s 1k",
        "By project Sessions Time Tokens Cost",
        "shop 2 8s 4k $1.50 for 1",
        "blog 1 1s 1k",
        "All projects 3 9s 5k $1.50 for 1",
        "By model In Out Cached",
        "opus 4k",
        "haiku 1k",
        "1 of 3 sessions recorded a cost.",
    ]


@pytest.mark.parametrize("call_id", ["toolu_01AbCdEfGhIjKlMnOpQr", "e3958a26-1f13-476a-8f8e-dd70f67a58c3"])
def test_what_a_fork_inherits_counts_once(call_id, store):
    read = call(call_id, "Read", {"file_path": "/srv/shop/a"})
    store(1, turn("Look", read), turn("Chat", minute=1), cost(2), turn("Later", minute=2), cost(3))
    # This fork's copy of the first turn has a new time, and its running cost starts from its origin's.
    store(2, turn("Look", read, minute=5), turn("Chat", minute=1), turn("Own", minute=6, tokens=500), cost(2.25))
    lines = squeezed("summary", "--all")
    assert "shop 2 6s 3.5k $3.25" in lines
    assert "2k tokens that forks or copies repeat are counted once." in lines


def test_runs_of_one_task_are_no_forks_and_show_what_differs(store, tmp_path):
    for number, (folder, model) in enumerate([("one", "opus"), ("two", "opus"), ("three", "haiku")]):
        look = call("item_0", "Read", {"file_path": "/a"})
        path = tmp_path / "runs" / folder / "a-rather-long-name-for-a-transcript.jsonl"
        store(number, turn("Fix it", look, model=model, minute=number), path=path)
    lines = squeezed("summary", tmp_path, env={"COLUMNS": "70"})
    assert [line.partition("Fix it ")[2] for line in lines[3:6]] == [
        "haiku three 3s 1k",
        "opus two 3s 1k",
        "opus one 3s 1k",
    ]
    assert "shop 3 9s 3k" in lines


def test_one_title_in_two_projects_needs_no_room_to_tell_them_apart(store):
    store(1, turn("Fix it", model="opus"), cwd="/srv/shop")
    store(2, turn("Fix it", model="a-model-with-a-long-name"), cwd="/srv/blog")
    assert len(re.findall(r"Fix it {2,4}1s", run("summary", "--all").stdout)) == 2


def test_a_sites_index_explains_the_mark_on_inexact_lines(store, tmp_path):
    def index():
        run("export", "--all", "-o", tmp_path / "site")
        return (tmp_path / "site/index.html").read_text("utf-8")

    store(1, turn("Add", write("/srv/shop/a")))
    assert "Lines marked" not in index()
    store(2, turn("Patch", write("/srv/shop/a"), bash("sed -i s/a/b/ /srv/shop/b")))
    assert re.search(r"(?s)>\+1 -0\*<.*Lines marked \* are not exact", index())


def test_a_repository_is_one_project_and_namesakes_are_two(store, home):
    (home / "a/shop/.git").mkdir(parents=True)
    for number, folder in enumerate(["a/shop", "a/shop/.claude/worktrees/gone", "b/shop"]):
        store(number, turn(f"Task {number}"), cwd=home / folder)
    assert {"a/shop 2 2s 2k", "b/shop 1 1s 1k"} <= set(squeezed("summary", "--all"))
    assert [one["title"] for one in records("summary", "--since", "7d", cwd=home / "a/shop")] == ["Task 0", "Task 1"]


def test_since_goes_by_records_and_opens_no_old_file(store):
    store(1, turn("New needle"))
    store(2, turn("Copied needle", days=30))
    unopened = store(3, turn("Unopened needle"))
    os.utime(unopened, (0, time.time() - 30 * 86_400))
    week_ago = date.today() - timedelta(days=7)
    for when in ("7d", "1w", "168h", str(week_ago)):
        assert [one["title"] for one in records("list", "--all", "--since", when)] == ["New needle"]
    assert [one["id"] for one in records("search", "needle", "--all", "--since", "7d")] == [uuid(1)]
    for when in ("7d", week_ago, timedelta(days=7), datetime.now(UTC) - timedelta(days=7)):
        assert [one.title for one in toolrows.sessions(since=when)] == ["New needle"]


def test_since_says_what_is_wrong(store, tmp_path):
    path = store(1, turn("Old", days=30))
    assert "neither a date" in run("list", "--since", "soon", status=2).stderr
    assert "many sessions" in run("summary", path, "--since", "7d", status=2).stderr
    assert "name of a folder" in run("export", "--since", "7d", "-o", tmp_path / "a.html", status=2).stderr
    assert "no session that recent" in run("summary", "--all", "--since", "7d", status=1).stderr


def test_sessions_in_python_are_those_of_list(store, home):
    store(1, turn("Shop", bash("ls")), cwd=home / "shop")
    store(2, turn("Blog", days=2), cwd=home / "blog")
    assert toolrows.sessions() == records("list", "--all")
    [found] = toolrows.sessions(home / "shop")
    assert (found.id, found["harness"], [row.title for row in found.load().rows]) == (uuid(1), "claude", ["ls"])


def test_each_call_of_a_folder_names_its_session(store, home):
    folder = store(1, turn("One", bash("ls"), bash("make", code=2))).parent
    fork = store(2, turn("Two", bash("pwd"), days=2))
    fork.write_text(fork.read_text().replace(uuid(2), uuid(1), 1))  # its first record has its origin's id
    asked = {"role": "assistant", "content": [{"type": "tool_use", "id": "t", "name": "look", "input": {}}]}
    (folder / "no-id.json").write_text(json.dumps([{"role": "user", "content": "Hi"}, asked]))
    said = [(one["session"], one["title"]) for one in records("calls", folder)]
    assert said == [("no-id", "Look"), (uuid(1), "ls"), (uuid(1), "make"), (uuid(2), "pwd")]
    assert [one["title"] for one in records("calls", "--all", "--failed")] == ["make"]
    lines = squeezed("calls", folder, "--failed")
    assert (lines[0], lines[1].startswith(uuid(1)), "make" in lines[2]) == ("One", True, True)


@pytest.mark.skipif(sys.platform == "win32", reason="a Windows console is not asked for its background")
def test_the_terminal_is_asked_for_its_background_once_for_all_sessions(store):
    for number in range(3):
        folder = store(number, turn("Build", bash("make", code=2))).parent
    in_its_own_terminal = [sys.executable, "-c", "import pty, sys; pty.spawn(sys.argv[1:])"]
    words = [*in_its_own_terminal, *COMMAND, "calls", folder, "--failed", "--no-pager"]
    shown = subprocess.check_output(words, stdin=subprocess.DEVNULL)
    assert (shown.count(b"\x1b]11;?"), shown.count(b"Build")) == (1, 3)


def test_the_manuals_pandas_example(store):
    pytest.importorskip("pandas")  # `make windows` goes without
    store(1, turn("One", bash("ls"), bash("pwd")))
    store(2, turn("Two", bash("ls")))
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/sessions.md").read_text(), re.DOTALL)[1], names)
    assert names["table"].groupby("session").size().to_dict() == {uuid(1): 2, uuid(2): 1}


def test_the_command_to_resume(store, home):
    (home / "my shop").mkdir()
    path = store(1, turn("One"), cwd=home / "my shop")
    assert squeezed("summary", path, cwd=home / "my shop")[-1] == f"Resume: claude --resume {uuid(1)}"
    command = run("summary", path, "--full").stdout.rpartition("Resume: ")[2]
    assert shlex.split(command) == ["cd", str(home / "my shop"), "&&", "claude", "--resume", uuid(1)]


@pytest.mark.parametrize(
    ("given", "shown"), [("a; rm -rf ~", "claude --resume 'a; rm -rf ~'\n"), ("--print", ""), ("a\nrm", "")]
)
def test_an_id_stays_an_id(given, shown):
    printed = run("summary", "-", stdin=jsonl(prompt("Hi", sessionId=given), reply("Hello."))).stdout
    assert printed.partition("Resume: ")[2] == shown


def test_a_session_without_the_chosen_turn_is_left_out(store):
    store(1, turn("One", days=2), turn("Two"))
    store(2, turn("Short"))
    assert [record["id"] for record in records("summary", "--all", "--turn", "2", "--check")] == [uuid(1)]
    assert "no session has such a turn" in run("summary", "--all", "--turn", "3", status=1).stderr


@pytest.mark.parametrize("narrowing", [["--failed"], ["--turn", "2"]])
def test_a_filter_that_leaves_nothing_does_not_make_a_session_look_killed(store, tmp_path, narrowing):
    store(1, turn("Look", bash("ls")))
    run("export", "--all", *narrowing, "--format", "md", "-o", tmp_path / "site")
    index = (tmp_path / "site/index.html").read_text(encoding="utf-8")
    assert not re.search(r"<tr data-bad|>\s*cut\s*<|with problems", index)
    (page,) = (tmp_path / "site").glob("*.md")
    assert "so there is no verdict" in page.read_text(encoding="utf-8")


def test_a_hidden_name_is_not_in_the_headings_of_calls(store):
    store(1, turn("Look", bash("ls")), cwd="/srv/acme")
    assert "acme" not in run("calls", "--all", "--hide", "acme").stdout
