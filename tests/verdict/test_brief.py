"""What the short summary says, and what it leaves to `--full`."""

import re

from commands import bash, codex_session, run_of, summary_of, write
from support import DEMO, call, jsonl, prompt, records, reply, run, unpacked, use

import toolrows


def brief(*given, options=()):
    text = run("summary", *options, stdin=jsonl(*given)).stdout
    return [" ".join(line.split()) for line in text.splitlines()]


def test_a_cut_session_says_where_it_stops():
    given = prompt("Ship it"), bash("pytest"), reply("Pushing."), use("p", "Bash", {"command": "git push"})
    lines = brief(*given)
    assert "✗ Killed or still running at call 2 · tests passed" in lines
    assert {"#2 ends at git push", "last said Pushing."} <= set(lines)


def test_one_check_speaks_for_its_kind():
    given = run_of(*(bash(f"pytest t{n}.py") for n in range(5)), bash("pytest"), bash("ruff check"))
    assert [line for line in brief(*given) if line.startswith("#")] == [
        "#6 tests passed pytest",
        "#7 lint passed ruff check",
    ]
    assert "#1 tests passed pytest t0.py" in brief(*given, options=["--full"])


def test_it_gives_the_request_the_reply_and_open_todos():
    todos = [{"content": "Read", "status": "completed"}, {"content": "Document", "status": "pending"}]
    lines = brief(
        prompt("Add tax"),
        call("l", "TodoWrite", {"todos": todos}),
        call("a", "TaskCreate", {"subject": "Round"}, "Task #1 created"),
        call("b", "TaskCreate", {"subject": "Release"}, "Task #2 created"),
        call("c", "TaskUpdate", {"taskId": "1", "status": "completed"}),
        reply("**Tax** is in:\n\n- as *a rate*, in `2 ** 3` files"),
    )
    start = lines.index("Task · 2 open todos") + 1
    assert lines[start : start + 5] == [
        "asked Add tax",
        "replied Tax is in: as a rate, in 2 ** 3 files",
        "#1 to do Document",
        "#3 to do Release",
        "",
    ]


def test_effects_are_one_line_for_each_kind_and_clean_ups_none():
    requests = [bash("gh pr create", f"https://github.com/a/b/pull/{n}") for n in range(13)]
    lines = brief(*run_of(*requests, *(bash("rm coverage.out") for _ in range(9)), bash("rm -rf data")))
    assert "Effects · 13 pull requests, 1 deletion, 9 on scratch files" in lines
    assert [line for line in lines if "pull/" in line or "rm " in line] == [
        "#13 pull request https://github.com/a/b/pull/12 and 12 earlier",
        "#23 deleted rm -rf data",
    ]


def test_editing_one_file_and_running_one_command_over_and_over_is_a_circle():
    def laps(n, path):
        return [step for lap in range(n) for step in (write(path.format(lap)), bash("cargo build", code=1))]

    [circle] = summary_of(*laps(8, "/repo/a.rs"))["circles"]
    assert (circle["command"], circle["runs"], circle["edits"], circle["path"]) == ("cargo build", 8, 7, "a.rs")
    assert "run 8 times between 7 edits of a.rs" in brief(*run_of(*laps(8, "/repo/a.rs")))
    assert summary_of(*laps(3, "/repo/a.rs"))["circles"] == summary_of(*laps(8, "/repo/{}.rs"))["circles"] == []


def test_a_turn_has_its_own_verdict():
    given = jsonl(
        prompt("Break"), bash("pytest", code=1), reply("Red."), prompt("Fix"), bash("pytest"), reply("Green.")
    )
    assert "turn 1 · 1 call" in run("summary", "--turn", 1, "--check", stdin=given, status=3).stdout
    run("summary", "--turn", "last", "--check", stdin=given)
    assert "no such turn" in run("summary", "--turn", 3, "--check", stdin=given, status=1).stderr
    assert records("summary", DEMO, "--turn", 2)[0]["usage"] == toolrows.load(DEMO).turns[1].usage._asdict()


def test_the_verdict_and_the_sidebar_count_a_failure_once_however_often_it_is_polled():
    def printed(status):
        return f"Chunk ID: a\nWall time: 0.1 seconds\nProcess {status}\nOutput:\n"

    poll = "write_stdin", {"session_id": 7, "chars": ""}, printed("exited with code 1")
    session = codex_session(
        ("exec_command", {"cmd": "./deploy"}, printed("running with session ID 7")),
        ("write_stdin", {"session_id": 7, "chars": "y"}, printed("exited with code 1")),
        poll,
        ("exec_command", {"cmd": "rg nothing"}, printed("exited with code 1")),
    )
    page = unpacked(toolrows.to_page(session))
    assert "2 calls: 1 unresolved, 1 harmless" in page
    assert "Failed · 2 calls" in page
    assert len(re.findall("<li>", page.partition('id="failed"')[2].partition("</section>")[0])) == 2


def test_notices_come_only_where_they_matter(tmp_path):
    source = tmp_path / "s.jsonl"
    task = call("t", "Task", {"description": "Look"}, "Seen.", toolUseResult={"agentId": "a1"})
    source.write_text(jsonl(prompt("Use DB_PASSWORD=Dummy7vXq9Lm"), task, reply("Done.")))
    assert run("show", source).stderr == run("calls", source).stderr == ""
    assert "sub-agent's transcript" in run("summary", source).stderr
    assert "masked" not in run("summary", source).stderr
    assert "1 secret masked" in run("export", source, "-o", tmp_path / "s.md").stderr
