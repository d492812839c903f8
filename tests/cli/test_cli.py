"""Each command, against a home folder that holds all four harnesses."""

import json
import os
import re
import shutil
import sqlite3
import subprocess

import pytest
from rich.cells import cell_len
from support import (
    COMMAND,
    DEMO,
    RECORDINGS,
    UPDATED,
    call,
    in_json,
    jsonl,
    link,
    on_a_terminal,
    prompt,
    recording,
    records,
    reply,
    run,
)

import toolrows

CLAUDE, OTHER = "3f9a0000-0000-4000-8000-000000000001", "3f9b0000-0000-4000-8000-000000000002"


def place(path, text, age):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (2_000_000_000 - age,) * 2)


@pytest.fixture
def project(home, monkeypatch):
    folder = home / "greeter"
    (folder / ".git").mkdir(parents=True)
    (folder / "src").mkdir()
    monkeypatch.chdir(folder / "src")

    def moved(path, origin="/home/dev/greeter"):
        return path.read_text().replace(origin, in_json(folder))

    claude = home / ".claude/projects/-greeter"
    place(claude / f"{CLAUDE}.jsonl", moved(DEMO), 30)
    place(claude / f"{OTHER}.jsonl", jsonl(prompt('Say "Grüße" 世界'), reply("No.")), 1)
    place(claude / "agent-1.jsonl", jsonl(prompt("Warmup", isSidechain=True, cwd=str(folder))), 0)
    place(claude / "empty.jsonl", "", 0)
    for age, path in enumerate(sorted(RECORDINGS.glob("codex/0.130.0/subagent/rollout*.jsonl"), reverse=True), 10):
        place(home / ".codex/sessions/2027/01/02" / path.name, moved(path), age)
    place(
        home / ".pi/agent/sessions/--greeter--/s.jsonl",
        moved(recording("pi/0.73.1/history.jsonl"), "/home/dev/notes"),
        20,
    )
    (home / ".local/share/opencode").mkdir(parents=True)
    with sqlite3.connect(
        shutil.copy(recording("opencode/2.2.5/upgraded*.db"), home / ".local/share/opencode/opencode.db")
    ) as db:
        db.execute("update session_v2 set directory = ?", [str(folder)])
    return folder


def test_list_shows_this_projects_sessions_newest_first(project):
    listed = records("list")
    assert [(found["harness"], found["title"]) for found in listed if found["harness"] != "opencode"] == [
        ("pi", "Try two widths"),
        ("codex", "Have a sub-agent update the colours"),
        ("claude", "Fix the empty-name greeting"),
    ]
    assert [found["id"] for found in records("list", "--all")] == [OTHER, *(found["id"] for found in listed)]
    last_line = " ".join(run("list").stdout.split("\n")[-2].split())
    assert re.fullmatch(r"2026-12-12 09:\d\d claude greeter Fix the empty-name greeting 3f9a0000", last_line)


def test_with_no_source_the_newest_session_shows(project):
    assert run().stdout.startswith("Try two widths\nPi · greeter")
    assert run(stdin="").stdout == run().stdout


def test_an_id_prefix_works_wherever_a_file_does(project):
    assert run("summary", "3f9a").stdout.startswith("Fix the empty-name greeting")
    opencode = next(found for found in records("list") if found["harness"] == "opencode")
    assert records("calls", opencode["id"][:-3]) == records("calls", opencode["path"], "--session", opencode["id"])
    ambiguous = run("3f9", status=1).stderr
    assert (f"{CLAUDE}  claude  Fix the empty-name greeting" in ambiguous, OTHER in ambiguous) == (True, True)


def test_the_harnesses_own_settings_are_honoured(project, home):
    settings = {
        "CLAUDE_CONFIG_DIR": ".claude",
        "CODEX_HOME": ".codex",
        "PI_CODING_AGENT_DIR": ".pi/agent",
        "XDG_DATA_HOME": ".local/share",
    }
    before = len(records("list"))
    env = {name: str((home / folder).rename(home / name)) for name, folder in settings.items()}
    assert len(records("list", env=env)) == before
    assert all(str(home / folder) in run(status=1).stderr for folder in settings.values())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"grÜße" 世', [("claude", "prompt")]),
        ("indexerror: LIST", [("claude", "call")]),
        ("test_empty_name - Index", [("claude", "call")]),
        ('title = "teal"', [("codex", "call")]),
        ("only place", [("claude", "reply")]),
        ("no such text", []),
    ],
)
def test_search(project, text, expected):
    assert [(hit["harness"], hit["kind"]) for hit in records("search", text, "--all")] == expected


def test_search_prints_the_session_the_row_and_a_snippet(project):
    assert [" ".join(line.split()) for line in run("search", "5 passed").stdout.split("\n")[2:4]] == [
        "turn 1 6 $ pytest -q 1.2s",
        "5 passed in 0.19s",
    ]


@pytest.mark.parametrize(
    ("filters", "titles"),
    [
        (["--failed"], ["pytest -q"]),
        (["--tool", "github", "--tool", "gre*"], ["Get issue acme/greeter · 412", r"Search: split\(\)\[0\]"]),
        (["--file", "greet.py"], ["Read greet.py", "Edit greet.py"]),
        (["--file", "tests/"], ["Write tests/test_greet.py"]),
        (["--turn", "2-", "--tool", "Edit"], ["Edit CHANGELOG.md"]),
    ],
)
def test_filters_are_shared(filters, titles):
    assert [record["title"] for record in records("calls", DEMO, *filters)] == titles
    assert run("export", DEMO, "-o", "-", *filters).stdout.count("data-call-id=") == len(titles)
    assert all(title in run("show", DEMO, *filters).stdout for title in titles)


def test_failed_opens_the_failures_and_full_shows_everything():
    assert ("IndexError" in run(DEMO).stdout, "IndexError" in run(DEMO, "--failed").stdout) == (False, True)
    long = jsonl(call("1", "Bash", {"command": "seq"}, "\n".join(map(str, range(1000)))))
    assert "20 lines shown, 980 hidden" in run("--expand", stdin=long).stdout
    assert "│ 999" in run("--full", stdin=long).stdout
    assert '"command": "seq"' in run("--raw", stdin=long).stdout


@pytest.mark.parametrize("width", [40, 61, 120, 200])
def test_rows_stay_on_one_line_and_cards_wrap(width):
    stamps = {"timestamp": "2026-01-01T00:00:01Z"}
    edit = call(
        "1",
        "Edit",
        {"file_path": "世界/" * 60 + "name.py", "old_string": "a", "new_string": "界" * 300},
        UPDATED,
        **stamps,
    )
    edit[0]["timestamp"] = "2026-01-01T00:00:00Z"
    transcript = jsonl(edit, call("2", "mcp__github__find", {"q": "界" * 190}, "x" * 900, is_error=True))
    first, second = run("calls", stdin=transcript, env={"COLUMNS": str(width)}).stdout.rstrip("\n").split("\n")
    assert first.split("/")[-1].split() == ["name.py", "+1", "-1", "1.0s"]
    assert second.endswith("… [GitHub]")
    expanded = run("--expand", stdin=transcript, env={"COLUMNS": str(width)}).stdout
    assert (max(map(cell_len, expanded.split("\n"))) <= width, expanded.count("x")) == (True, 900)


def test_a_session_with_only_a_slash_command_is_named_by_it():
    assert run("summary", stdin=jsonl(prompt("/init"), reply("Done."))).stdout.split("\n")[0] == "/init"


def test_colour_and_encodings():
    assert "\x1b" not in run(DEMO, "--expand").stdout
    light, dark = (run(DEMO, "--expand", "--color=always", "--theme", theme).stdout for theme in ("light", "dark"))
    assert ("48;5;194m" in light, "48;5;22m" in dark) == (True, True)
    plain = run(
        stdin=jsonl(prompt("世界"), call("1", "Read", {"file_path": "a"})), env={"PYTHONIOENCODING": "ascii"}
    ).stdout
    assert plain.split("\n")[3:7] == ["Turn 1 - 1 call", "| ??", "", "1 = Read a"]


def test_a_terminal_gets_a_pager_colour_and_links():
    assert on_a_terminal(DEMO, PAGER="sed s/^/paged:/").count("paged:") > 20
    assert "paged:" not in on_a_terminal(DEMO, "--no-pager", PAGER="sed s/^/paged:/")
    assert "file:///home/dev/greeter/greet.py" in on_a_terminal(DEMO, PAGER="cat", TERM_PROGRAM="WezTerm")
    assert ("\x1b[" in on_a_terminal(DEMO, PAGER="cat"), "\x1b[" in on_a_terminal(DEMO, PAGER="cat", NO_COLOR="1")) == (
        True,
        False,
    )


def test_a_closed_pipe_is_quiet(tmp_path):
    (tmp_path / "s").write_text(jsonl(*(call(str(n), "x", {"a": "b" * 99}) for n in range(3000))))
    done = subprocess.run(
        ["sh", "-c", '"$@" | head -1', "-", *COMMAND, "calls", tmp_path / "s"], capture_output=True, check=True
    )
    assert (done.stdout.count(b"\n"), done.stderr) == (1, b"")


def test_exit_statuses(tmp_path):
    assert run(tmp_path / "x.jsonl", status=1).stderr == f"toolrows: {tmp_path / 'x.jsonl'}: no such file\n"
    assert run(tmp_path, status=1).stderr == f"toolrows: {tmp_path} is a folder, not a transcript\n"
    assert "standard input is empty" in run("-", stdin="", status=1).stderr
    assert "cannot tell the format" in run("export", DEMO, "-o", tmp_path / "x.txt", status=2).stderr
    assert "expected a number" in run(DEMO, "--turn", "x", status=2).stderr


def test_version_help_and_completion():
    assert run("--version").stdout == f"toolrows {toolrows.__version__}\n"
    assert ("examples:" in run("--help").stdout, "example:" in run("search", "--help").stdout) == (True, True)
    for shell in ("bash", "zsh", "fish", "tcsh"):
        assert "no-redact" in run("completion", shell).stdout


def test_an_input_is_never_written_over(tmp_path):
    source = shutil.copy(recording("opencode/2.2.5/mcp.export.json"), tmp_path / "s.json")
    link(tmp_path / "link.json", source)
    before = source.read_bytes()
    for target in (source, tmp_path / "link.json"):
        assert "is an input" in run("export", source, "-o", target, status=1).stderr
    with source.open() as redirected:
        assert (
            subprocess.run(
                [*COMMAND, "export", "-o", source], stdin=redirected, capture_output=True, check=False
            ).returncode
            == 1
        )
    assert source.read_bytes() == before


def test_an_editor_link():
    assert (
        'data-href="vscode://file/home/dev/greeter/greet.py"'
        in run("export", DEMO, "-o", "-", "--editor", "vscode").stdout
    )
    assert (
        'data-href="https://x/blob/greet.py"'
        in run("export", DEMO, "-o", "-", "--editor", "https://x/blob/{relative}").stdout
    )


def test_a_folder_becomes_a_site_despite_a_bad_file(project, home, tmp_path):
    (home / ".claude/projects/bad.jsonl").write_text("not a transcript")
    done = run("export", home, "-o", tmp_path / "site")
    pages = {path.name for path in (tmp_path / "site").iterdir()} - {"index.html"}
    assert (len(pages), "bad.jsonl is not a transcript" in done.stderr) == (len(records("list", "--all")), True)
    assert all(f'href="{name}"' in (tmp_path / "site/index.html").read_text() for name in pages)


def test_the_call_record():
    assert json.dumps(records("calls", DEMO, "--file", "CHANGELOG.md")[1] | {"arguments": {}}) == json.dumps(
        {
            "id": "toolu_021",
            "session": toolrows.load(DEMO).id,
            "parent_id": None,
            "number": 10,
            "turn": 2,
            "at": "2026-12-12T09:47:08.342+00:00",
            "kind": "edit",
            "tool": "Edit",
            "title": "Edit CHANGELOG.md",
            "server": None,
            "outcome": "ok",
            "exit_code": None,
            "duration_ms": 16,
            "counts": {"added": 1, "removed": 0},
            "files": [{"path": "CHANGELOG.md", "from": None, "change": "modified", "added": 1, "removed": 0}],
            "rewound": False,
            "arguments": {},
            "output": "The file /home/dev/greeter/CHANGELOG.md has been updated successfully.",
        }
    )
