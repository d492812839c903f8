"""`list` names and dates a session as its records do, and knows a project's worktrees."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from support import jsonl, prompt, recording, records, reply, run, run_process, use, words

import toolrows
from toolrows.finding.catalogue import Catalogue
from toolrows.live.listing import Listing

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


def test_a_locked_store_is_named_rather_than_counted_as_empty(tmp_path, monkeypatch):
    monkeypatch.setattr("toolrows.limits.LOCK_WAIT_SECONDS", 0.01)
    path = shutil.copy(recording("opencode/1.19.5/opencode.db"), tmp_path)
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript("pragma journal_mode = delete; begin exclusive")
        assert "locked" in run("list", tmp_path, status=1).stderr
        catalogue = Catalogue([tmp_path])
        page = words(Listing(catalogue.sessions, lambda: catalogue.unreadable, token="t", redact=True).page(""))
    assert ("locked" in page, "0 sessions" in page, "Nothing found" in page) == (True, False, False)


def test_a_fork_is_listed_under_the_title_that_it_opens_with(tmp_path):
    def rollout(thread, text, **more):
        meta = {"type": "session_meta", "ordinal": 0, "payload": {"id": thread, "cwd": "/p", **more}}
        said = {"type": "event_msg", "ordinal": 1, "payload": {"type": "user_message", "message": text}}
        write(tmp_path / f"rollout-{thread}.jsonl", meta, said)

    rollout("1first", "The start")
    rollout(
        "2fork",
        "Another way",
        forked_from_id="1first",
        history_base={"thread_id": "1first", "end_ordinal_exclusive": 2},
    )
    listed = records("list", tmp_path)
    assert [found["title"] for found in listed] == ["The start"] * 2
    assert [toolrows.load(found["path"]).title for found in listed] == ["The start"] * 2


def test_a_search_lists_a_projects_folder_once_and_sees_a_new_sub_agent(tmp_path, monkeypatch):
    for n in range(20):
        write(
            tmp_path / f"s{n}.jsonl",
            prompt("go", sessionId=f"s{n}"),
            use("t", "Task", {"prompt": "look"}, sessionId=f"s{n}"),
        )
    listed = []
    scandir = os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(path) or scandir(path))
    assert not records("search", "zebra", tmp_path)
    assert len(listed) < 10
    inner = (one | {"isSidechain": True, "sessionId": "s3"} for one in (prompt("look"), reply("a zebra")))
    write(tmp_path / "agent-a.jsonl", *inner)
    assert [hit["id"] for hit in records("search", "zebra", tmp_path)] == ["s3"]


def test_many_sessions_are_listed_in_order_with_those_of_a_store(tmp_path):
    for n in range(520):
        write(tmp_path / f"s{n}.jsonl", prompt(f"Task {n}", timestamp=f"{2100 + n}-01-01T00:00:00Z"))
    (tmp_path / "empty.jsonl").write_text("")
    (tmp_path / "other.jsonl").write_text("[1]\n")
    store = shutil.copy(recording("opencode/1.19.5/opencode.db"), tmp_path)
    expected = [f"Task {n}" for n in reversed(range(520))] + [found["title"] for found in records("list", store)]
    assert [
        json.loads(line)["title"] for line in run_process("list", tmp_path, "--json").stdout.splitlines()
    ] == expected
