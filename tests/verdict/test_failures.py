"""Which failed calls are listed, with what cause, and which were put right later."""

import pytest
from commands import bash, codex, summary_of, write
from support import (
    call,
)


def failures(*given):
    return [(failure["title"], failure["resolved"]) for failure in summary_of(*given)["failures"]]


def test_a_call_in_which_two_checks_failed_is_resolved_only_when_both_pass():
    both = bash("mypy; pytest", "Found 1 error in 1 file\n1 failed in 0.1s", 1)
    for one in ("mypy", "pytest"):
        assert failures(both, bash(one)) == [("mypy; pytest", False)]
    assert failures(both, bash("mypy"), bash("pytest")) == [("mypy; pytest", True)]


@pytest.mark.parametrize(
    ("line", "is_listed"),
    [
        ("cat a | grep b", False),
        ("ls a && git log a", False),
        ("cat a > b", True),
        ("cat a && ./deploy", True),
        ("sed -i s/x/y/ a", True),
        ("./deploy a", True),
    ],
)
def test_a_wrong_guess_at_a_path_is_listed_only_if_work_was_lost(line, is_listed):
    complaint = f"{line.split()[0]}: a: No such file or directory"
    assert bool(failures(bash(line, complaint, 1))) == is_listed


def test_the_same_command_resolves_a_failure_only_in_the_same_folder():
    def deploy(folder, code):
        output = f"Chunk ID: a\nWall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n"
        return "exec_command", {"cmd": "./deploy", "workdir": folder}, output

    for folder, resolved in (("/repo/api", True), ("/repo/web", False)):
        [failure] = codex(deploy("/repo/api", 1), deploy(folder, 0))["failures"]
        assert failure["resolved"] == resolved


def test_failures_are_resolved_by_the_same_command_or_edit():
    edit = {"file_path": "/repo/a.py", "old_string": "a", "new_string": "b"}
    assert failures(
        bash("./deploy", "no key", 1),
        bash("git commit -m x", "hook failed", 1),
        call("e", "Edit", edit, "String to replace not found in file.", True),
        bash("pytest", code=1),
        bash("mypy", code=1),
        bash("git add . && git commit -m x"),
        write("/repo/a.py"),
        bash("pytest -q | tail", "1 passed in 0.1s"),
        bash("mypy | tail", "Found 1 error in 1 file"),
        bash("./deploy --help"),
    ) == [("mypy", False), ("./deploy", False), ("pytest", True), ("Edit a.py", True), ("git commit -m x", True)]


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("Unknown JSON field\n" + "url\n" * 5000, "Unknown JSON field"),
        ("warming up\nport is taken", "port is taken"),
        ("---\n---", ""),
        ("rg: no multi-line patterns\nSee the manual.", "rg: no multi-line patterns"),
        ("a.ts\nb.ts\nc.ts\nd.ts", ""),
        ("a\nb\n12: if (error) {\n13: throw error;\nc", ""),
        ('Traceback (most recent call last):\n  File "a.py"\n    Error: x\nKeyError: 3\nbye\nnow\nthen', "KeyError: 3"),
        ("a.ts(1,2): error TS2305: No member.\nnpm error command failed\nnpm error path /a", "a.ts(1,2): error TS2305: No member."),
        ("E       assert 1 == 2\nFAILED a.py::b - asse...\n1 failed in 0.1s", "assert 1 == 2"),
        ("error[E0308]: mismatched types\nerror: could not compile `a`", "error[E0308]: mismatched types"),
        ("--- FAIL: TestAdd (0.00s)\nFAIL\nFAIL\ta\t0.1s\nmake: *** [test] Error 1", "--- FAIL: TestAdd (0.00s)"),
        ("[lint:go] a.go:12:16: make it a constant (goconst)\n[lint:go] ERROR task failed", "a.go:12:16: make it a constant (goconst)"),
        ("a\nb\n[db] cannot reach the server\n[db] ERROR task failed", "cannot reach the server"),
    ],
    ids=range(13),
)  # fmt: skip
def test_a_cause_is_given_only_where_the_output_has_one(printed, cause):
    assert summary_of(bash("./job", printed, 1))["failures"][0]["cause"] == f"exit 1: {cause}".removesuffix(": ")


@pytest.mark.parametrize(
    ("then", "resolved"), [("git commit -m merge", True), ("git merge --abort", True), ("git status", False)]
)
def test_a_conflict_is_resolved_when_git_goes_on(then, resolved):
    conflict = bash("git merge main", "CONFLICT (content): Merge conflict in a.py", 1)
    assert failures(conflict, bash(then)) == [("git merge main", resolved)]


def test_a_progress_bars_backspaces_are_no_part_of_a_cause():
    output = "Fetching  10%\b\b\b\b 55%\b\b\b\b100%\n|\b/\b-\b \b"
    assert summary_of(bash("./fetch", output, 1))["failures"][0]["cause"] == "exit 1: Fetching 100%"


@pytest.mark.parametrize(("then", "resolved"), [("./ship web --force", True), ("./ship api", False)])
def test_a_mistyped_option_is_resolved_by_the_command_with_other_options(then, resolved):
    mistyped = bash("./ship web --forse", "error: unknown option '--forse'", 1)
    assert failures(mistyped, bash(then)) == [("./ship web --forse", resolved)]
    assert failures(bash("./ship web --all", "no route", 1), bash(then)) == [("./ship web --all", False)]


def test_a_line_that_zsh_could_not_parse_never_started():
    assert failures(bash("./ship web", "zsh:1: unmatched '", 1)) == []
