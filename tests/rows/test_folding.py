import re

import pytest
from support import UPDATED, call, jsonl, prompt, reply, run, session_of, use

import toolrows


def at(seconds):
    return {"timestamp": f"2026-01-01T{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}Z"}


def labels(*records, **options):
    return re.findall(r'class="tr-label">([^<]*)', toolrows.to_html(session_of(*records, **options)))


def read(n, path=None):
    return call(f"r{n}", "Read", {"file_path": path or f"f{n}"})


def test_powershell_reads_and_lists_as_bash_does():
    lines = ["Get-Content -Raw a", "gc src\\b | Select-Object -First 9", "Get-ChildItem src"]
    calls = [call(line, "PowerShell", {"command": line}) for line in lines]
    assert labels(*calls) == ["Listed 1 directory, read 2 files"]


def test_the_summary_line():
    calls = [
        call("1", "deploy", {}),
        call("2", "Grep", {"pattern": "x"}),
        call("3", "WebSearch", {"query": "x"}),
        call("4", "Edit", {"file_path": "a", "old_string": "x", "new_string": "y"}, UPDATED),
        call("5", "Write", {"file_path": "/repo/a", "content": "z"}, UPDATED),
        call("6", "Bash", {"command": "cat b"}),
        read(7, "b"),
        call("8", "Bash", {"command": "ls -a src"}),
        call("9", "Bash", {"command": "cat > c <<EOF\nx\nEOF"}),
    ]
    expected = (
        "Ran 1 shell command, listed 1 directory, read 1 file, edited 1 file, ran 2 searches, called 1 other tool"
    )
    assert labels(*calls) == [expected]
    assert labels(call("1", "a", {}), call("2", "b", {}), call("3", "c", {})) == ["Called 3 tools"]


@pytest.mark.parametrize(
    ("seconds", "shown"), [(0, "1s"), (8, "8s"), (120, "2m"), (125, "2m 5s"), (3600, "1h"), (3840, "1h 4m")]
)
def test_one_stretch_says_how_long_it_took(seconds, shown):
    assert labels(prompt("p", **at(0)), read(1), reply("a", **at(seconds))) == [f"Worked for {shown}"]


def test_text_splits_stretches_and_stays_visible():
    records = [prompt("p", **at(0)), read(1), reply("between"), read(2), read(3), reply("a", **at(9))]
    assert labels(*records) == ["Worked", "Worked", "Read 2 files"]
    assert "between" in run("--fold", stdin=jsonl(*records)).stdout


def test_a_turns_diff_joins_the_work_before_the_answer():
    ended = {"type": "system", "subtype": "turn_duration", "sessionId": "s1"}
    assert labels(prompt("p"), read(1), reply("a"), call("d", "mcp__omnigent__turn_diff", {}), ended) == [
        "Worked",
        "Read 1 file, called 1 other tool",
    ]


def test_no_worked_row_without_an_answer_or_after_an_error():
    assert labels(prompt("p"), read(1)) == ["Read 1 file"]
    assert labels(prompt("p"), reply("a"), read(1), reply("API Error: 500", isApiErrorMessage=True)) == ["Read 1 file"]


def test_a_live_run_keeps_its_last_three_rows_and_all_running_calls():
    assert labels(prompt("p"), *map(read, range(5)), close=False) == ["Read 2 files"]
    assert labels(prompt("p"), *map(read, range(3)), close=False) == []
    assert labels(prompt("p"), read(0), use("x", "Bash", {"command": "c"}), *map(read, range(1, 6)), close=False) == [
        "Read 1 file",
        "Read 2 files",
    ]


def test_dispatch_splits_a_run():
    dispatch = call("d", "mcp__omnigent__sys_session_send", {"session_id": "c"})
    assert labels(prompt("p"), read(1), dispatch, read(2), reply("a")) == [
        "Worked",
        "Worked",
    ]
