"""Rows, the net change and the verdict read the same facts, and masking changes none of their conclusions."""

import pickle

import pytest
from commands import bash, run_of, write
from support import call, jsonl, prompt, records, reply, run, session_of

import toolrows
from toolrows import limits

READ = call("r", "Read", {"file_path": "/repo/old.py"}, "1\tx = 1\n2\t")
VALUE = "Kp4" + "vT9xQ2mZ7w"


@pytest.mark.parametrize(
    ("line", "output", "code", "is_deleted"),
    [
        ("pytest && rm old.py", "1 failed in 0.1s", 1, False),
        ("pytest && rm old.py && grep -rn old src", "FAILED a.py::t\n1 failed in 0.1s", 0, False),
        ("pytest && rm old.py", "1 passed in 0.1s", 0, True),
        ("rm old.py && pytest", "1 failed in 0.1s", 1, True),
        ("pytest | tail -1 && rm old.py", "1 failed in 0.1s", 0, True),
        ("rm old.py; ls", "rm: cannot remove 'old.py': Permission denied", 0, False),
        ("cd nowhere && rm old.py", "bash: cd: nowhere: No such file or directory", 1, False),
    ],
)
def test_the_verdict_and_the_diff_agree_on_what_ran(line, output, code, is_deleted):
    session = session_of(*run_of(READ, bash(line, output, code)))
    assert [effect["kind"] for effect in session.summary()["effects"]] == ["delete"] * is_deleted
    assert [(file.change, file.exact) for file in session.changes] == [("deleted", True)] * is_deleted


def test_masking_a_runners_name_hides_no_check_even_in_an_export(tmp_path):
    given = jsonl(*run_of(bash("echo DB_PASSWORD=python3.11"), bash("python3.11 -m pytest", "1 failed in 0.1s", 1)))
    run("export", "-", "-o", tmp_path / "saved.json", stdin=given)
    for source, stdin in (("-", given), (tmp_path / "saved.json", None)):
        [summary] = records("summary", source, "--check", stdin=stdin, status=3)
        assert [(check["command"], check["result"]) for check in summary["checks"]] == [
            ("[redacted] -m pytest", "failed")
        ]


def test_a_frozen_session_is_not_masked_by_what_is_learned_later():
    early, late = toolrows.Stream(), toolrows.Stream()
    for stream in (early, late):
        stream.feed(
            jsonl(prompt("Go"), bash("export DB_PASSWORD=Zz81" + "qWe77rT"), write("/repo/a.txt", f"{VALUE}\n"))
        )
    asked_at_once = early.session.changes[0].patch
    frozen = late.session
    late.feed(jsonl(bash(f"export API_TOKEN={VALUE}")))
    assert VALUE in asked_at_once
    assert frozen.changes[0].patch == asked_at_once
    assert VALUE not in str(late.session.changes[0].hunks)


def test_a_secret_that_a_title_or_a_cause_cuts_in_two_is_masked():
    padding = "x" * (limits.TITLE_CHARS - 40)
    line = f"deploy {padding} --token ghp_{'A1b2C3d4E5' * 4} && pytest"
    session = session_of(*run_of(bash(line, f"error: {'y' * 170} ghp_{'A1b2C3d4E5' * 4} is refused", 1)))
    assert session.rows[0].title.endswith("[redacted]…")
    assert session.summary()["failures"][0]["cause"].endswith("[redacted]…")
    assert b"ghp_" not in pickle.dumps(session)


def test_a_weak_password_is_masked_where_a_title_quotes_it_but_not_in_a_path():
    assert toolrows.row("set_variable", {"name": "DB_PASSWORD", "value": "hunter2"}).title.endswith("[redacted]")
    arguments = {"file_path": "/repo/sesame/.env", "content": "DB_PASSWORD=sesame\n"}
    row = toolrows.row("Write", arguments, "File created successfully at: x", workspace="/repo")
    assert (row.title, row.files[0].hunks[0].text) == ("Write sesame/.env", "+DB_PASSWORD=[redacted]")


def test_a_command_past_the_limit_is_said_and_leaves_nothing_sure():
    long = bash("cat > a.py <<'EOF'\n" + "x = 1\n" * (limits.SHELL_CHARS // 6) + "EOF\npytest", "1 failed in 0.1s", 1)
    session = session_of(prompt("Go"), write("/repo/a.py"), long, write("/repo/b.py"), bash("pytest"), reply("Done."))
    assert session.warnings == ("1 command too long to read, so checks and changes may be missing",)
    assert [file.exact for file in session.changes] == [False, False]
    assert [check["result"] for check in session.summary()["checks"]] == ["unknown", "passed"]
    assert "too long to read" in toolrows.to_markdown(session.rows[1])
