"""Real output of each supported release, against what was scripted and what git measured on disk."""

import json
import pickle
import re

import jsonschema
import pytest
from support import RECORDINGS, ROOT, card, printed, run, unpacked

import toolrows

TRUTHS = sorted(RECORDINGS.rglob("*.truth.json"))
SCHEMA = json.loads((ROOT / "docs" / "session.schema.json").read_text())


def readings(truth_path):
    truth = json.loads(truth_path.read_text())
    sessions = dict.fromkeys(call["session"] for call in truth["calls"]) if truth.get("store") else [None]
    for session in sessions if truth["calls"] else []:
        calls = [call for call in truth["calls"] if session in (None, call.get("session"))]
        yield truth, calls, toolrows.load(truth_path.parent / truth["transcript"], session)


def check(row, call, workspace):
    unknowable, fair = call.get("not_in_transcript", []), call.get("may_read", {})

    def allowed(field, true):
        return [true, *fair.get(field, []), *[None] * (field in unknowable or (field == "server" and "script" in call))]

    assert row.outcome in allowed("outcome", call["outcome"])
    assert row.exit_code in allowed("exit_code", call["exit_code"])
    server = call["server"] and call["server"].lower().replace("omnigent", "")
    assert (row.server and row.server.lower()) in allowed("server", server or None)
    assert (row.rewound or None) in allowed("rewound", call.get("rewound") or call.get("abandoned"))
    assert not re.match(r"\w+\(\{|$", row.title)
    if call.get("misleading"):
        return
    true_counts = tuple(sum(file[side] for file in call["files"]) for side in ("added", "removed"))
    optional = "files" in unknowable or call.get("script")
    assert row.counts in [true_counts if any(true_counts) else None, *[None] * bool(optional)]
    if row.counts and not optional:
        shown = {(f.path.removeprefix(workspace + "/"), f.change, f.source, f.added, f.removed) for f in row.files}
        path = fair.get("path", [None])[0]  # where the transcript has only the file's name
        true = {(path or f["path"], f["change"], f.get("from"), f["added"], f["removed"]) for f in call["files"]}
        assert shown == true


@pytest.mark.parametrize("path", TRUTHS, ids=lambda path: str(path.relative_to(RECORDINGS)))
def test_every_call_is_exact(path):
    for truth, calls, session in readings(path):
        rows = {row.id: row for row in session.rows}
        assert len(rows) == len(session.rows)
        for call in calls:
            if call["id"] in rows or not (call.get("inherited") or call.get("orphaned") or call.get("by_user")):
                check(rows[call["id"]], call, truth.get("workspace", ""))
            for inner in filter(lambda inner: inner["id"], call.get("inner", [])):
                check(rows[inner["id"]], inner, truth.get("workspace", ""))
                assert rows[inner["id"]].parent_id == call["id"]
        if not truth.get("related") and not truth.get("store"):
            extra = {row.id for row in session.rows if row.parent_id is None and not row.call.by_user}
            assert len(extra - {call["id"] for call in calls}) <= len(truth.get("plans", []))
        assert not [warning for warning in session.warnings if "skipped" in warning]


@pytest.mark.parametrize("path", TRUTHS, ids=lambda path: str(path.relative_to(RECORDINGS)))
def test_every_writer_shows_every_call(path):
    for _, _, session in readings(path):
        assert unpacked(toolrows.to_page(session)).count("data-call-id=") == len(session.rows)
        assert "could not be interpreted" not in toolrows.to_markdown(session)
        assert str(toolrows.to_html(session)).count("tr-view tr-raw") == len(session.rows)
        assert max(map(len, printed(session, width=60).split("\n"))) <= 60
        assert pickle.loads(pickle.dumps(session)) == session


@pytest.mark.parametrize(
    "pattern",
    [
        "claude/2.1.358/shell/*.jsonl",
        "claude/2.0.77/interactive/*.jsonl",
        "codex/0.130.0/patches/rollout*.jsonl",
        "codex/0.177.4/code-mode/*.jsonl",
        "pi/1.11.0/edits.jsonl",
        "pi/1.11.0/mcp.jsonl",
        "opencode/1.1.65/stream.export.json",
    ],
)
def test_a_json_export_fits_its_schema_and_opens_whole(pattern, tmp_path):
    source, saved = next(RECORDINGS.glob(pattern)), tmp_path / "saved.json"
    run("export", source, "-o", saved)
    jsonschema.validate(json.loads(saved.read_text()), SCHEMA)
    before, after = toolrows.load(source), toolrows.load(saved)
    assert [row.to_dict() for row in after.rows] == [row.to_dict() for row in before.rows]
    assert list(map(card, after.rows)) == list(map(card, before.rows))
    assert printed(after) == printed(before)


def test_the_docs_list_exactly_the_recorded_releases():
    page = (ROOT / "docs" / "formats.md").read_text()
    table = re.findall(r"^\| `(\w+)` \|[^|]*\| ((?:(?:\w+-)?[\d.]+(?:, )?)+) \|", page, re.MULTILINE)
    listed = {(harness, release) for harness, releases in table for release in releases.split(", ")}
    assert listed == {(folder.parent.name, folder.name) for folder in RECORDINGS.glob("*/*")}
