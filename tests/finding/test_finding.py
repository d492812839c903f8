"""`list` names and dates a session as its records do, and knows a project's worktrees."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from support import jsonl, prompt, recording, records, reply

import toolrows

FILLER = [reply("word " * 20_000)] * 2


def write(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(jsonl(*lines))
    return path


def pi(role, text):
    return {"type": "message", "message": {"role": role, "content": [{"type": "text", "text": text}]}}


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        ([prompt("first"), *FILLER, {"type": "custom-title", "customTitle": "Named"}, *FILLER], "Named"),
        (
            [
                prompt("first"),
                *FILLER,
                {"type": "custom-title", "customTitle": "Mine"},
                {"type": "ai-title", "aiTitle": "The model's"},
            ],
            "Mine",
        ),
        (
            [
                {"type": "summary", "summary": "Summed", "leafUuid": "u9"},
                prompt("first"),
                *FILLER,
                reply("", uuid="u9"),
            ],
            "Summed",
        ),
        ([{"type": "summary", "summary": "Another's", "leafUuid": "u9"}, prompt("first"), *FILLER], "first"),
        ([*FILLER * 15, prompt("a late prompt"), *FILLER], "a late prompt"),
        (
            [
                {"type": "session", "cwd": "/p"},
                pi("user", "first"),
                pi("assistant", "word " * 20_000),
                {"type": "session_info", "name": "Auth rewrite"},
                pi("assistant", "word " * 20_000),
            ],
            "Auth rewrite",
        ),
    ],
    ids=["named", "ranked", "summary", "foreign summary", "late prompt", "pi"],
)
def test_a_session_has_one_title(lines, title, tmp_path):
    path = write(tmp_path / "agent-run.jsonl", *lines)
    assert (records("list", tmp_path)[0]["title"], toolrows.load(path).title) == (title, title)
    assert records("search", "word", tmp_path)[0]["title"] == title


def test_a_stores_stand_in_title_is_not_shown(tmp_path):
    path = shutil.copy(recording("opencode/1.19.5/opencode.db"), tmp_path)
    with closing(sqlite3.connect(path)) as db:
        db.execute("update session set title = 'New session - 2026-09-01T10:00:00.000Z'")
        db.commit()
    for found in records("list", path):
        assert found["title"] == toolrows.load(path, found["id"]).title
        assert "New session" not in found["title"]


def test_a_setting_moves_pis_sessions(home):
    write(home / "kept/s.jsonl", {"type": "session", "cwd": "/p"}, pi("user", "kept elsewhere"))
    write(home / ".pi/agent/settings.json", {"sessionDir": "~/kept"})
    assert [found["title"] for found in records("list", "--all")] == ["kept elsewhere"]


def test_a_session_is_dated_by_its_records(tmp_path):
    write(tmp_path / "a.jsonl", prompt("newer", timestamp="2026-03-02T10:00:00Z"), *FILLER, {"type": "last-prompt"})
    write(tmp_path / "b.jsonl", prompt("older", timestamp="2026-03-01T10:00:00Z"))
    write(tmp_path / "c.jsonl", prompt("undated"))
    shutil.copy(recording("opencode/1.19.5/mcp.export.json"), tmp_path)
    for age, path in enumerate(sorted(tmp_path.iterdir())):
        os.utime(path, (age, age))
    dates = [found["modified"][:10] for found in records("list", tmp_path)]
    assert dates == ["2027-01-02", "2026-03-02", "2026-03-01", "1970-01-01"]


def test_a_project_includes_its_worktrees(home):
    main, linked = home / "shop", home / ".codex/worktrees/1f/shop"
    git = ["git", "-C", main, "-c", "user.name=a", "-c", "user.email=a@example.com"]
    main.mkdir()
    for command in (["init"], ["commit", "--allow-empty", "-m", "a"], ["worktree", "add", "--detach", linked]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    for name, folder in {"main": main, "linked": linked / "src", "other": home / "shop-old"}.items():
        write(home / f".claude/projects/p/{name}.jsonl", prompt(name, cwd=str(folder)))
    for folder in (main, linked):
        assert sorted(found["title"] for found in records("list", cwd=folder)) == ["linked", "main"]
