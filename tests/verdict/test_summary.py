import json
import os
import subprocess

import pytest
from commands import bash, run_of, summary_of, write
from support import (
    COMMAND,
    DEMO,
    call,
    jsonl,
    prompt,
    recording,
    records,
    reply,
    result,
    run,
    use,
)

import toolrows

DIED = recording("claude/2.1.358/denied-then-500/stream.jsonl")
KEYS = "id harness title path workspace started duration_ms turns calls state error problems files checks failures effects todos circles usage models cost_usd"


def drawn(*given):
    text = run("summary", "--full", stdin=jsonl(*run_of(*given)), env={"COLUMNS": "200"}).stdout
    return [line.rstrip() for line in text.partition("\nResume: ")[0].splitlines()]


def failures(*given):
    return [(failure["title"], failure["resolved"]) for failure in summary_of(*given)["failures"]]


def test_the_library_and_the_command_give_one_record():
    [record] = records("summary", DEMO)
    assert record == toolrows.load(DEMO).summary()
    assert (list(record), record["path"], record["calls"]) == (KEYS.split(), str(DEMO), 10)
    assert record["files"] == [{k: v for k, v in change.items() if k != "patch"} for change in records("diff", DEMO)]
    assert list(record["models"].values()) == [record["usage"]]


def test_a_run_that_died_says_why_and_what_it_cost():
    text = run("summary", DIED, "--check", status=3).stdout
    assert "✗ Ended on an error\n  API Error: 500" in text
    assert "$0.03" in text
    assert toolrows.load(DIED).summary()["error"].startswith("API Error: 500")


@pytest.mark.parametrize(
    ("given", "verdict", "stops"),
    [
        ([bash("pytest", code=1), bash("pytest")], "✓ Finished · tests passed", False),
        ([bash("pytest"), write("/repo/a")], "• Finished · tests passed before the last change", False),
        ([bash("pytest"), bash("tsc | grep a.ts")], "• Finished · tests passed · types unknown", False),
        ([bash("go test | tail", "FAIL")], "✗ Finished · 1 check failing", True),
        ([bash("git push", "fatal: no route", 128)], "✗ Finished · push failed", True),
        ([write("/repo/a"), bash("ls x", code=2)], "• Finished · no checks found", False),
    ],
)
def test_the_verdict_and_the_gate(given, verdict, stops):
    assert drawn(*given)[3] == verdict
    run("summary", "--check", stdin=jsonl(*run_of(*given)), status=3 * stops)


def test_a_cut_stream_fails_the_gate_even_if_nobody_reads_on(tmp_path):
    (tmp_path / "cut.jsonl").write_text("".join(DIED.read_text().splitlines(keepends=True)[:3]))
    reading, writing = os.pipe()
    os.close(reading)
    assert subprocess.run([*COMMAND, "summary", "--check", tmp_path / "cut.jsonl"], stdout=writing).returncode == 3
    os.close(writing)


def test_empty_searches_and_calls_that_never_started_are_only_counted():
    given = (
        bash("rg todo src", code=1),
        bash("cd src && cat a | grep b", code=1),
        call("t", "Teleport", {}, "<tool_use_error>Error: No such tool available: Teleport</tool_use_error>", True),
        bash("rg todo nowhere", "rg: nowhere: No such file or directory", 2),
        bash("./gen && grep a b", "", 1),
    )
    assert failures(*given) == [("./gen && grep a b", False)]
    assert "Failures · 5 calls: 1 unresolved, 3 harmless, 1 never started" in drawn(*given)


def test_a_wait_for_approval_is_not_a_slow_call():
    def timed(call_id, name, arguments, start, end):
        return [
            use(call_id, name, arguments, timestamp=f"2026-01-01T{start}Z"),
            result(call_id, "ok", timestamp=f"2026-01-01T{end}Z"),
        ]

    command = timed("b", "Bash", {"command": "./slow"}, "01:21:00", "01:22:00")
    assert drawn(command)[-3:-1] == ["Spent · 1m", "  #1  slow   ./slow  1m 0s"]
    for name, arguments in (("Read", {"file_path": "/etc/a"}), ("Bash", {"command": "wc -l a"})):
        lines = drawn(timed("r", name, arguments, "01:00:00", "01:20:00"), command)
        assert lines[-2] == "Spent · 22m (20m of it waiting for the user)"


def test_a_stream_takes_a_title_and_a_workspace():
    stream = recording("codex/0.130.0/patches/stream.jsonl")
    [record] = records("summary", "--title", "diff", "--workspace", "/home/dev/greeter", stdin=stream.read_text())
    assert (record["title"], record["path"]) == ("diff", None)
    assert "greet.py" in [file["path"] for file in record["files"]]
    assert run("export", stream, "--title", "Nightly", "-o", "-", "--format", "md").stdout.startswith("# Nightly\n")


def test_a_folder_has_a_line_for_each_run(tmp_path):
    for name, code in (("run-1", 0), ("run-2", 1)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "log.jsonl").write_text(
            jsonl(prompt("Fix"), write("/repo/a"), bash("pytest", code=code), reply("ok"))
        )
    lines = run("summary", tmp_path, "--check", status=3).stdout.splitlines()
    assert sorted(" ".join(line.partition("claude")[2].split()) for line in lines if "claude" in line) == [
        "Fix +1 -0 run-1/log.jsonl",
        "Fix +1 -0 run-2/log.jsonl",
    ]
    listed = {
        record["path"]: record["checks"][0]["result"]
        for record in map(json.loads, run("summary", tmp_path, "--json").stdout.splitlines())
    }
    assert listed == {str(tmp_path / "run-1/log.jsonl"): "passed", str(tmp_path / "run-2/log.jsonl"): "failed"}
    assert (
        "| <code>run-2</code> <code>Fix</code> | done | **1 failed** |"
        in run("summary", tmp_path, "--format", "md").stdout.split("\n")[2]
    )


@pytest.mark.parametrize("output", ["", "Error: invalid API key\n"])
def test_a_run_that_died_before_its_first_record_fails_a_folders_gate(output, tmp_path):
    (tmp_path / "good.jsonl").write_text(jsonl(prompt("p"), reply("done")))
    (tmp_path / "settings.json").write_text('{"model": 4}')
    run("summary", tmp_path, "--check")
    (tmp_path / "dead.jsonl").write_text(output)
    assert "dead.jsonl holds no session" in run("summary", tmp_path, "--check", status=1).stderr


def test_a_wait_within_another_does_not_shorten_it():
    def at(minute):
        return {"timestamp": f"2026-01-01T01:{minute}:00Z"}

    lines = drawn(
        use("long", "Read", {"file_path": "/etc/a"}, **at(10)),
        use("short", "Read", {"file_path": "/etc/b"}, **at(15)),
        result("short", "ok", **at(20)),
        result("long", "ok", **at(30)),
        reply("Read.", **at(40)),
    )
    assert "Spent · 30m (20m of it waiting for the user)" in lines
