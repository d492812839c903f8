"""Real runners' output, as it would look through the pipes that agents put after them."""

import json
import re
from pathlib import Path

import pytest
from commands import bash, summary_of

from toolrows.shell.programs import checks, scopes
from toolrows.shell.programs.families import FAMILIES

RUNS = json.loads(Path(__file__).with_name("recorded_runs.json").read_text(encoding="utf-8"))
PIPES = {
    "tail -20": lambda lines: lines[-20:],
    "tail -5": lambda lines: lines[-5:],
    "tail -1": lambda lines: lines[-1:],
    "head -30": lambda lines: lines[:30],
    "head -3": lambda lines: lines[:3],
    "grep -iE 'pass|fail|error|^ok'": lambda lines: [
        line for line in lines if re.search("(?i)pass|fail|error|^ok", line)
    ],
    "grep -v ERROR": lambda lines: [line for line in lines if "ERROR" not in line],
}
# npm does not say how a script ended, and these scripts print the same either way.
UNKNOWABLE = ("npm-own-pass", "npm-own-fail")


def result_of(line, output, code=0):
    found = summary_of(bash(line, output.strip("\n"), code))["checks"]
    return found[0]["result"] if found else "never began"


@pytest.mark.parametrize("name", RUNS)
def test_the_whole_output_tells_the_result(name):
    run = RUNS[name]
    expected = "unknown" if run["result"] == "no tests" else run["result"]
    assert result_of(run["command"], run["output"], run["code"]) == expected
    assert result_of(run["command"] + " || true", run["output"]) == ("unknown" if name in UNKNOWABLE else expected)


@pytest.mark.parametrize("name", [name for name, run in RUNS.items() if run["result"] != "no tests"])
def test_no_pipe_turns_a_failure_into_a_pass_or_the_reverse(name):
    run = RUNS[name]
    wrong = "failed" if run["result"] == "passed" else "passed"
    lines = run["output"].removesuffix("\n").split("\n")
    for pipe, keep in PIPES.items():
        assert result_of(f"{run['command']} 2>&1 | {pipe}", "\n".join(keep(lines))) != wrong, pipe


def test_the_tables_name_only_what_exists():
    used = {runner.family for runner in checks._RUNNERS.values() if runner} | set(checks._FAMILIES.values())
    assert used == set(FAMILIES)
    assert set(scopes._OPTIONS) <= used | set(checks._TASK_RUNNERS)
    assert set(checks._TOOLS) | set(checks._GIVES_UP) <= set(checks._RUNNERS) | set(checks._TASK_RUNNERS)
