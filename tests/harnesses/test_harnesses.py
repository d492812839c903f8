"""What holds for every harness: its folder, its own tools, its keys and its figures."""

import ast
import os
import re
import select
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
from support import (
    COMMAND,
    ROOT,
    call,
    claude,
    jsonl,
    prompt,
    pseudo_terminal,
    recording,
    records,
    reply,
    result,
    session_of,
    streamed,
    use,
)

import toolrows
from toolrows.harnesses.registry import HARNESSES

PACKAGE = ROOT / "toolrows"


def code_of(path):
    """A module's source without the docstrings of its public names, which may name a harness."""
    source = path.read_text()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name in toolrows.__all__:
            source = source.replace(ast.get_docstring(node, clean=False) or "", "", 1)
    return source


def test_only_its_own_folder_and_the_registry_name_a_harness():
    names = {harness.name for harness in HARNESSES} - {"api"}
    naming = re.compile(rf"(?i)(?<![a-z])(?:{'|'.join(names)})(?![a-z])")
    own = {PACKAGE / "harnesses/registry.py", *PACKAGE.glob("harnesses/*/**/*.py")}
    texts = {path: code_of(path) for path in set(PACKAGE.rglob("*.py")) - own}
    texts |= {path: path.read_text() for folder in ("templates", "static") for path in (ROOT / folder).rglob("*.*")}
    assert [f"{path.name}: {found[0]}" for path, text in texts.items() if (found := naming.search(text))] == []


@pytest.mark.parametrize("harness", HARNESSES, ids=lambda harness: harness.name)
def test_all_that_a_harness_defers_is_its_own(harness):
    readers = [known.reader() for known in harness.formats]
    if harness.sdk:
        readers.append(harness.sdk().reader)
    assert {reader.harness for reader in readers} == {harness.name}
    assert all(map(callable, harness.tools().rules.values()))


def test_a_known_harness_does_not_borrow_anothers_tool():
    session = session_of(prompt("p"), call("1", "webfetch", {"url": "a"}), call("2", "WebFetch", {"url": "a"}))
    assert [row.title for row in session.rows] == ["Webfetch a", "Web fetch: a"]
    assert toolrows.row("webfetch", {"url": "a"}).title == "Web fetch: a"


@pytest.mark.parametrize(
    ("name", "arguments", "title"),
    [
        ("list", {"resource": "invoices"}, "List invoices"),
        ("task", {"description": "Buy milk"}, "Task Buy milk"),
        ("task", {"description": "Look", "prompt": "Look around"}, "Sub-agent: Look"),
    ],
)
def test_an_everyday_name_is_a_harnesss_only_with_its_arguments(name, arguments, title):
    assert toolrows.row(name, arguments).title == title


def test_keys_and_numbers_do_not_depend_on_the_order_of_arrival():
    def inner(agent, call_id):
        return [record | {"parent_tool_use_id": agent} for record in call(call_id, "Read", {"file_path": call_id})]

    start = [prompt("p"), use("a", "Task", {}), use("b", "Task", {})]
    one = session_of(start, inner("a", "x"), inner("b", "y"), result("a", "done"))
    other = session_of(start, inner("b", "y"), result("a", "done"), inner("a", "x"))
    assert [(row.id, row.number) for row in other.rows] == [("a", 1), ("x", 2), ("b", 3), ("y", 4)]
    assert [row.key for row in one.rows] == [row.key for row in other.rows]


def test_repeated_and_odd_ids_get_keys_of_their_own():
    ids = ["same", "same", 'a b"<', "", ""]
    session = session_of(prompt("p"), *(call(one, "Bash", {"command": str(n)}) for n, one in enumerate(ids)))
    keys = {row.key for row in session.rows}
    assert (len(keys), all(map(str.isalnum, keys))) == (5, True)


def test_tokens_are_by_model_and_cached_ones_count_once():
    def spent(model, **usage):
        record = claude("assistant", [{"type": "text", "text": model}])
        record["message"] |= {"id": model, "model": model, "usage": usage}
        return record

    session = session_of(
        prompt("p"),
        spent("large", input_tokens=10, cache_creation_input_tokens=5, cache_read_input_tokens=100, output_tokens=7),
        spent("small", input_tokens=1, output_tokens=2),
        {"type": "cost-state", "sessionId": "s1", "totalCostUSD": 0.25, "startTime": 1},
        {"type": "cost-state", "sessionId": "s1", "totalCostUSD": 0.5, "startTime": 1},
    )
    large = session.models["large"]
    assert (large.input, large.cache_writes, large.cached, session.models["small"].output) == (15, 5, 100, 2)
    assert (session.turns[0].usage, session.cost_usd) == ((16, 9, 100), 0.5)
    usage = {"input_tokens": 100, "cached_input_tokens": 80, "output_tokens": 3}
    stream = jsonl({"type": "thread.started"}, {"type": "turn.completed", "usage": usage})
    assert streamed(stream).turns[0].usage == (20, 3, 80)


def test_a_database_cannot_make_its_reader_open_another_table(tmp_path):
    path = shutil.copy(recording("opencode/1.19.5/opencode.db"), tmp_path)
    with closing(sqlite3.connect(path)) as db:
        (session,) = db.execute("select session_id from message limit 1").fetchone()
        db.execute("create table session_v2 as select * from session limit 0")
        db.execute("alter table message rename to vault")
        db.execute("create view message as select * from vault")
        db.commit()
    with pytest.raises(toolrows.Error, match=r"access to vault\.\w+ is prohibited"):
        toolrows.load(path, session)


@pytest.mark.parametrize("name", ["00d058d2-cfb1-4a42-b2a3-e7e1aa8aacca.jsonl", "renamed.jsonl"])
def test_search_finds_what_only_a_sub_agent_said(name, tmp_path):
    source = recording("claude/2.1.358/subagent-background/0*.jsonl")
    shutil.copy(source, tmp_path / name)
    folder = shutil.copytree(source.with_suffix(""), tmp_path / source.stem)
    with next(folder.glob("subagents/*.jsonl")).open("a") as file:
        file.write(jsonl(call("late", "Bash", {"command": "echo zebra"})))
    assert [hit["call_id"] for hit in records("search", "zebra", tmp_path)] == ["late"]


def test_following_on_a_terminal_prints_finished_lines(tmp_path):
    path = tmp_path / "s.jsonl"
    path.write_text(jsonl(prompt("the first prompt"), call("1", "Bash", {"command": "make one"}), reply("all done")))
    screen, device = pseudo_terminal()
    process = subprocess.Popen([*COMMAND, path, "--follow", "--theme", "dark"], stdin=device, stdout=device)
    seen, deadline = b"", time.monotonic() + 30
    while b"all done" not in seen and time.monotonic() < deadline and select.select([screen], [], [], 30)[0]:
        seen += os.read(screen, 4096)
    process.kill()
    process.wait()
    os.close(screen)
    os.close(device)
    assert seen.index(b"the first prompt") < seen.index(b"one") < seen.index(b"all done")
