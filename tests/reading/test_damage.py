"""Odd, damaged and oversized input: all that is readable renders, and the rest is named."""

import copy
import gzip
import json
import re
import shutil
import sqlite3
from functools import cache

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    RECORDINGS,
    ROOT,
    call,
    card,
    jsonl,
    printed,
    prompt,
    recording,
    reply,
    result,
    run,
    session_of,
    streamed,
    unpacked,
    use,
)

import toolrows
from toolrows import limits

SAMPLES = [
    "claude/1.0.128/subagent/*.jsonl",
    "claude/2.1.358/denied-then-500/stream.jsonl",
    "codex/0.130.0/mcp-parallel/rollout*.jsonl",
    "codex/0.130.0/patches/stream.jsonl",
    "codex/0.177.4/subagent/rollout*.jsonl",
    "pi/1.11.0/mcp.jsonl",
    "opencode/1.19.5/oneshot.run.jsonl",
]
EXPORT = recording("opencode/1.19.5/mcp.export.json")
HOSTILE = "<img src=x onerror=alert(1)>\"'><script>\x1b]0;t\x07\x9b[bold]"


def ids(session):
    return [row.id for row in session.rows]


def saved(tmp_path, data):
    (tmp_path / "t").write_bytes(data if isinstance(data, bytes) else data.encode())
    return tmp_path / "t"


@pytest.mark.parametrize("pattern", SAMPLES)
@pytest.mark.parametrize(
    ("intruder", "warning"),
    [
        (b"", None),
        (b'{"type": "user", "mess', "line 4: skipped a line that is not valid JSON"),
        (b"\xff\xfe\x00garbage", "line 4: skipped a line that is not valid JSON"),
        (b"[1, 2]", "line 4: skipped JSON that is not an object"),
        (b"null", "line 4: skipped JSON that is not an object"),
        (b'{"type": "novel"}', "line 4: skipped a record of unknown type 'novel'"),
        (
            b'{"type": "novel", "x": ' * 1 + b"[" * 5000 + b"]" * 5000 + b"}",
            "line 4: skipped a record that is nested too deeply",
        ),
    ],
    ids=["blank", "cut", "binary", "list", "null", "unknown", "deep"],
)
def test_a_bad_line_costs_only_itself(pattern, intruder, warning):
    lines = recording(pattern).read_bytes().split(b"\n")
    clean, damaged = streamed(b"\n".join(lines)), streamed(b"\n".join([*lines[:3], intruder, *lines[3:]]))
    assert ids(damaged) == ids(clean)
    assert [line for line in damaged.warnings if line not in clean.warnings] == [warning] * bool(warning)


def test_stderr_and_the_page_say_what_was_skipped(tmp_path):
    path = saved(tmp_path, "{oops\n" + jsonl(prompt("p"), call("a", "x", {})) + '{"type": "assis')
    done = run("export", path, "-o", tmp_path / "x.html")
    for text in (done.stderr, (tmp_path / "x.html").read_text().lower()):
        assert "line 1: skipped a line that is not valid json" in text.lower()
        assert "line 5: skipped the last line, which is cut off" in text


def test_odd_characters_survive():
    line = json.dumps(result("a", "BAD \ud83d \u2028 \x85 end"), ensure_ascii=False).replace("\ud83d", "\\ud83d")
    session = streamed(jsonl(use("a", "x", {})).encode() + line.encode().replace(b"BAD", b"\xff"))
    assert session.rows[0].output == "\ufffd \ufffd \u2028 \x85 end"
    assert session.warnings == ("line 2: replaced bytes that are not UTF-8",)
    assert toolrows.row("x", {"a": "\ud83d", "n": float("nan")}, "\ud83d").title == "X \ufffd · NaN"


def test_results_without_calls_repeated_ids_and_cycles():
    session = session_of(
        result("early", "came first"),
        use("early", "x", {}, uuid="1", parentUuid="2"),
        call("same", "x", {"n": 1}, "one", uuid="2", parentUuid="1"),
        call("same", "x", {"n": 2}, "two"),
        call("same", "x", {"n": 2}, "two"),
        result("nobody", "kept"),
    )
    assert [(row.id, row.output) for row in session.rows] == [("early", "came first"), ("same", "one"), ("same", "two")]
    assert session.warnings == ("line 9: a result has no call",)
    assert "kept" in toolrows.to_html(session)


def test_a_long_chain_and_a_cycle():
    def entry(node, parent):
        return {
            "type": "message",
            "id": str(node),
            "parentId": str(parent),
            "message": {"role": "assistant", "content": []},
        }

    first = {"type": "message", "id": "0", "parentId": "1", "message": {"role": "user", "content": "p", "timestamp": 1}}
    assert (
        len(session_of(first, [entry(n, n - 1) for n in range(1, 20_000)], entry("x", "x"), entry("y", 0)).turns) == 1
    )


def test_sub_agents_nested_past_the_limit_are_all_kept():
    session = session_of([use(f"t{n}", "Task", {}, parent_tool_use_id=f"t{n - 1}" if n else None) for n in range(400)])
    assert unpacked(toolrows.to_page(session)).count("data-call-id=") == 400


def test_deep_arguments_are_cut_with_a_note():
    deep = []
    for _ in range(5000):
        deep = [deep]
    assert "levels deep are left out" in card(toolrows.row("x", {"a": deep}, "ok"))


def test_a_status_line_before_an_export_and_a_cut_export(tmp_path):
    whole = EXPORT.read_text()
    for status in ("Exporting session: ses_1\n", "Exporting session: ses_1"):
        assert ids(toolrows.load(saved(tmp_path, status + whole))) == ids(toolrows.load(EXPORT))
    cut = toolrows.load(saved(tmp_path, whole[: len(whole) // 2]))
    assert ids(cut) == ids(toolrows.load(EXPORT))[:3]
    assert "the export is cut off here" in cut.warnings[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (b"# Notes\n\nSome text.\n", "is not a transcript"),
        (b'{"name": "a-package", "version": "1.0.0"}', "is not a transcript"),
        (b'{\n  "type": "module"\n}\n', "is not a transcript"),
        (bytes(range(256)) * 1000, "is not a transcript"),
        (gzip.compress(jsonl(prompt("p")).encode())[:-12], "gzip file that is cut off"),
        (b"\x28\xb5\x2f\xfd" + b"junk" * 9, "zstd"),
        (json.dumps(json.loads(EXPORT.read_text())).encode()[:900], "cut off or damaged"),
        (b'{"type": "summary", "summary": "s", "leafUuid": "u"}\n', "holds no conversation"),
        (b"SQLite format 3\0" + b"junk" * 300, "cannot be read as a database"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_input_gets_one_line_and_leaves_no_file(data, cause, tmp_path):
    done = run("export", saved(tmp_path, data), "-o", tmp_path / "x.html", status=1)
    assert cause in done.stderr
    assert done.stderr.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["t"]


def test_a_foreign_or_locked_database(tmp_path):
    sqlite3.connect(tmp_path / "other.db").executescript("create table t (a)")
    with pytest.raises(toolrows.Error, match="not OpenCode's"):
        toolrows.load(tmp_path / "other.db")
    holder = sqlite3.connect(shutil.copy(RECORDINGS / "opencode/2.2.5/opencode.db", tmp_path))
    holder.execute("begin exclusive")
    assert "is locked" in run(tmp_path / "opencode.db", status=1).stderr


def test_limits_on_size(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "RECORD_BYTES", 2 * limits.MB)
    monkeypatch.setattr(limits, "DECOMPRESSED_BYTES", 3 * limits.MB)
    data = jsonl(use("a", "x", {}), result("a", "y" * 4 * limits.MB), call("b", "x", {}))
    session = toolrows.load(saved(tmp_path, data))
    assert ([row.outcome for row in session.rows], session.warnings) == (
        ["no_output", "ok"],
        ("line 2: skipped a record over 2 MB",),
    )
    with pytest.raises(toolrows.Error, match="unpacks to over 3 MB"):
        toolrows.load(saved(tmp_path, zstandard.compress(data.encode())))


def test_a_spent_budget_drops_colour_and_keeps_text(monkeypatch):
    row = toolrows.row("Write", {"file_path": "a.py", "content": "import os\n" * 50}, "File created successfully at: a")
    coloured, shown = toolrows.to_html(row), card(row)
    monkeypatch.setattr(limits, "HIGHLIGHT_PAGE_CHARS", 100)
    monkeypatch.setattr(limits, "MARKDOWN_CHARS", 5)
    assert ("tr-keyword" in coloured, "tr-keyword" in toolrows.to_html(row), card(row)) == (True, False, shown)
    assert "**bold** text" in toolrows.to_html(session_of(reply("**bold** text")))


def test_the_docs_state_every_limit():
    stated = dict(
        re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+) \|", (ROOT / "docs" / "safety.md").read_text(), re.MULTILINE)
    )
    assert stated == {name: f"{value:,}" for name, value in vars(limits).items() if name.isupper() and name != "MB"}


def places(value, path=()):
    yield from [path] * bool(path)
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


@cache
def undamaged_ids(pattern):
    return [row.id for row in streamed(recording(pattern).read_bytes()).rows]


@settings(max_examples=400)
@given(
    st.sampled_from(SAMPLES),
    st.sampled_from([None, 7, -1.5, True, "", HOSTILE, [], [None, HOSTILE], {}, {HOSTILE: [{}]}]),
    st.data(),
)
def test_a_mutated_record_breaks_nothing_else(pattern, intruder, data):
    records = [json.loads(line) for line in recording(pattern).read_bytes().split(b"\n") if line]
    position = data.draw(st.integers(0, len(records) - 1))
    *path, last = data.draw(st.sampled_from(list(places(records[position]))))
    original, holder = json.dumps(records[position]), records[position]
    for key in path:
        holder = holder[key]
    holder[last] = copy.deepcopy(intruder)
    session = session_of(records)
    neighbours = {call_id for call_id in undamaged_ids(pattern) if call_id.partition("/")[0] not in original}
    assert neighbours <= set(ids(session))
    assert not re.search("<img src=x|<script>", toolrows.to_html(session) + toolrows.to_page(session))
    assert not re.search("[\x1b\x07\x9b]", printed(session) + toolrows.to_markdown(session))


def test_many_waiting_calls_with_one_id_each_get_a_result():
    uses = [use("same", "Bash", {"command": f"echo {number}"}) for number in range(12)]
    results = [result("same", str(number)) for number in reversed(range(12))]
    session = session_of(prompt("p"), *uses, *results)
    assert [row.output for row in session.rows] == [str(number) for number in range(12)]


def test_nesting_past_the_limit_is_said():
    def warnings(depth):
        agents = [
            use(str(level), "Agent", {}) | {"parent_tool_use_id": str(level - 1)} for level in range(1, depth + 1)
        ]
        return " ".join(session_of(prompt("p"), use("0", "Agent", {}), *agents).warnings)

    assert "nested over" not in warnings(limits.SUB_AGENT_LEVELS)
    assert "nested over" in warnings(limits.SUB_AGENT_LEVELS + 1)
