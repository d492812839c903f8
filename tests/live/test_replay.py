"""Whoever watches a session sees what a fresh reader of the same bytes does."""

import json
import os
import shutil
import sqlite3
import time
from contextlib import closing
from functools import partial

import pytest
import replay
from support import append, call, jsonl, link, messages, prompt, recording, reply, result, use

import toolrows
from toolrows.live.watch import Watch
from toolrows.opening import open_source, open_store

SAMPLE = [
    "claude/1.0.128/subagent/*.jsonl",
    "claude/2.0.77/subagent/5*.jsonl",
    "claude/2.0.77/interactive/*.jsonl",
    "claude/2.1.358/subagent-background/0*.jsonl",
    "claude/2.1.358/subagent-background/stream.jsonl",
    "codex/0.130.0/subagent/rollout-*.jsonl",
    "codex/0.177.4/code-mode/rollout-*.jsonl",
    "codex/0.177.4/interactive/rollout-*.jsonl",
    "opencode/1.19.5/undo.events.sse",
    "opencode/2.2.5/mcp.export.json",
    "pi/0.73.1/history.jsonl",
    "copilot/1.0.102/interactive/*/events.jsonl",
    "gemini/0.72.0/interactive/chats/session-*",
    "gemini/0.72.0/mcp-subagent/chats/session-*",
    "acp/gemini-*/live.jsonl",
]
A_YEAR_AGO = time.time() - 365 * 86_400


def watching(path, session=None):
    watch = Watch(partial(open_source, path, session), redact=True)
    watch.poll()
    watch.update()
    return watch


def until(watch, condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)
        watch.poll()


@pytest.mark.parametrize("pattern", SAMPLE)
def test_a_file_cut_anywhere(pattern, tmp_path):
    assert replay.check(recording(pattern), None, tmp_path, count=20).rows


@pytest.mark.parametrize("pattern", ["1.1.65/storage", "1.19.5/opencode.db", "2.2.5/opencode.db"])
def test_a_store_written_row_by_row(pattern, tmp_path):
    path = recording(f"opencode/{pattern}")
    (parent, *_) = [session.parent for session in open_store(path).sessions() if session.parent]
    assert any(row.children for row in replay.check(path, parent, tmp_path, count=20).rows)


def test_a_sub_agents_calls_show_while_it_runs_even_if_two_have_the_same_task(tmp_path):
    path = tmp_path / "s1.jsonl"
    path.write_text(jsonl(prompt("go"), *(use(name, "Task", {"prompt": "look"}) for name in ("first", "second"))))
    watch = watching(path)
    for agent in ("a", "b"):
        records = [prompt("look"), *call(agent, "Read", {"file_path": agent})]
        append(tmp_path / f"agent-{agent}.jsonl", [record | {"isSidechain": True} for record in records])
        until(watch, lambda agent=agent: agent in [row.id for row in watch.session.rows])
    for name, agent in [("first", "b"), ("second", "a")]:
        append(path, result(name, "done", toolUseResult={"agentId": agent}))
    until(watch, lambda: watch.session.rows[0].outcome == "ok")
    assert [row.id for row in watch.session.rows] == ["first", "b", "second", "a"]


def test_a_calls_start_is_corrected_by_a_later_record(tmp_path):
    path = tmp_path / "s1.jsonl"
    path.write_text(jsonl(prompt("go"), use("1", "Bash", {"command": "make"}, timestamp="2099-01-01T00:00:00Z")))
    watch = watching(path)
    append(path, {"type": "call-started", "toolUseId": "1", "timestamp": "2099-01-01T00:00:09Z"})
    watch.poll()
    assert watch.session.rows[0].at == "2099-01-01T00:00:09.000+00:00"


def test_a_rewind_that_starts_a_second_rollout(tmp_path):
    first = recording("codex/0.177.4/interactive/rollout-*.jsonl")
    second = recording("codex/0.177.4/interactive/rollout-*_*.jsonl")
    watch = watching(shutil.copyfile(first, tmp_path / first.name))
    shutil.copyfile(second, tmp_path / second.name)
    expected = [(row.key, row.rewound) for row in toolrows.load(second).rows]
    until(watch, lambda: [(row.key, row.rewound) for row in watch.session.rows] == expected)
    assert {rewound for _, rewound in expected} == {True, False}
    assert watching(tmp_path / first.name).session.turns == watch.session.turns


def test_a_session_that_was_killed_long_ago_has_ended_until_it_is_resumed(tmp_path):
    path = tmp_path / "s1.jsonl"
    task = call("t", "Task", {"prompt": "look"}, toolUseResult={"agentId": "gone"})
    path.write_text(jsonl(prompt("go"), task, use("1", "Bash", {"command": "make"})))
    assert watching(path).session.rows[-1].outcome == "running"
    os.utime(path, (A_YEAR_AGO, A_YEAR_AGO))
    watch = watching(path)
    assert watch.session.turns == toolrows.load(path).turns
    assert watch.session.rows[-1].outcome == "no_output"
    assert "sub-agent's transcript is not with this one" in watch.session.warnings[0]
    append(path, prompt("again"), use("2", "Bash", {"command": "make"}))
    until(watch, lambda: watch.session.rows[-1].outcome == "running")
    assert not watch.update().lost


def test_a_recent_copy_of_an_old_session_has_ended(tmp_path):
    path = tmp_path / "s1.jsonl"
    path.write_text(jsonl(prompt("go"), use("1", "Bash", {"command": "make"}, timestamp="2020-01-01T00:00:00Z")))
    os.utime(path, (time.time() - 60, time.time() - 60))
    assert watching(path).session.rows[0].outcome == "no_output"


def test_a_last_line_shows_without_its_end_and_only_once(tmp_path):
    path = tmp_path / "s1.jsonl"
    path.write_text(jsonl(prompt("go"), reply("one")).rstrip())
    watch = watching(path)
    assert messages(watch.session, "reply") == ["one"]
    replay.append_bytes(path, b"\nnot json\n" + jsonl(reply("two")).encode())
    watch.poll()
    assert messages(watch.session, "reply") == ["one", "two"]
    assert watch.session.warnings == toolrows.load(path).warnings


def test_a_file_that_is_deleted_or_overwritten(tmp_path):
    path, filler = tmp_path / "s1.jsonl", reply("x" * 40_000)
    path.write_text(jsonl(filler, prompt("aaa"), filler))
    watch = watching(path)
    path.unlink()
    until(watch, lambda: "has been deleted or moved" in watch.trouble)
    path.write_text("Some notes.\n")
    until(watch, lambda: "is not a transcript" in watch.trouble)
    assert messages(watch.session, "prompt") == ["aaa"]
    for text in ("bbb", "ccc"):  # the second time, only a few bytes in the middle differ
        path.write_text(jsonl(filler, prompt(text), filler))
        os.utime(path, (time.time(), time.time() + ord(text[0])))
        until(watch, lambda text=text: messages(watch.session, "prompt") == [text])
        assert (watch.trouble, watch.update().lost.number) == ("", 2)


def test_a_file_that_is_rewritten_with_the_same_bytes_has_lost_nothing(tmp_path):
    path, text = tmp_path / "s1.jsonl", jsonl(prompt("one"), reply("1"), prompt("two"), reply("2"))
    path.write_text(text)
    watch = watching(path)
    first_reading = watch.source
    for written in ("", text[: len(text) // 2]):
        path.write_text(written)
        watch.poll()
        assert watch.update() is None
    path.write_text(text)
    until(watch, lambda: watch.source is not first_reading)
    update = watch.update()
    assert (update.lost, update.turns, update.items.changed, update.items.withdrawn) == (None, (), [], [])


def test_a_file_that_stays_shorter_has_lost_its_turns(tmp_path):
    path = tmp_path / "s1.jsonl"
    path.write_text(jsonl(prompt("one"), reply("1"), reply("more"), prompt("two")))
    watch = watching(path)
    path.write_text(jsonl(prompt("one"), reply("1"), prompt("two")))
    until(watch, lambda: messages(watch.session, "reply") == ["1"])
    update = watch.update()
    assert [item.text for item in update.items.withdrawn] == ["more"]
    assert (update.lost.number, [turn.number for turn in update.turns]) == (1, [1, 2])


@pytest.mark.parametrize("pattern", [pattern for pattern in SAMPLE if "stream" in pattern or "sse" in pattern])
def test_the_changes_of_a_stream_add_up_to_its_session(pattern):
    replay.check_stream(recording(pattern))


@pytest.fixture
def database(tmp_path):
    """A database that OpenCode has open, and a session in it that has an edit."""
    path = shutil.copyfile(recording("opencode/2.2.5/opencode.db"), tmp_path / "opencode.db")
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript("pragma journal_mode = wal; pragma synchronous = full")
        (session,) = db.execute("select id from session_v2 where title = 'Two streamed turns'").fetchone()
        db.execute("update session_v2 set time_updated = 3e12 where id = ?", [session])
        yield path, db, session


def send_prompt(db, session, text, seq=9_000):
    data = json.dumps({"time": {"created": time.time() * 1000}, "text": text})
    db.execute(
        "insert or replace into session_message values (?, ?, 'user', ?, 2e12, 2e12, ?)", [seq, session, seq, data]
    )


def test_an_undone_turn_is_gone_once_the_next_prompt_is_sent(database):
    path, db, session = database
    watch = watching(path, session)
    assert watch.session.changes
    db.execute("delete from session_message where session_id = ?", [session])
    send_prompt(db, session, "Another way")
    until(watch, lambda: messages(watch.session, "prompt") == ["Another way"])
    assert (watch.session.rows, watch.session.changes) == ([], [])


def test_every_write_shows_through_a_link_even_if_the_rows_time_stays(database, tmp_path):
    path, db, session = database
    link(tmp_path / "link.db", path)
    watch = watching(tmp_path / "link.db", session)
    for number in range(5):
        send_prompt(db, session, f"write {number}")
        until(watch, lambda number=number: messages(watch.session, "prompt")[-1] == f"write {number}")


def test_a_commit_shows_though_the_files_changed_before_it_could_be_read(database, monkeypatch):
    path, db, session = database
    log = path.with_name("opencode.db-wal")
    watch, earlier, stat = watching(path, session), log.stat(), os.stat
    monkeypatch.setattr(os, "stat", lambda file, **more: earlier if file == log else stat(file, **more))
    send_prompt(db, session, "synced slowly")
    until(watch, lambda: messages(watch.session, "prompt")[-1] == "synced slowly")


def test_a_locked_database_is_waited_for(database):
    path, db, session = database
    db.execute("pragma journal_mode = delete")
    watch = watching(path, session)
    db.execute("begin exclusive")
    send_prompt(db, session, "after the lock")
    until(watch, lambda: "is locked by another program" in watch.trouble)
    db.execute("commit")
    until(watch, lambda: messages(watch.session, "prompt")[-1] == "after the lock")
    assert not watch.trouble
