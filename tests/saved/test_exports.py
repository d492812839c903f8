"""The JSON export reopens as the session that was saved, whichever release saved it."""

import json
import re

import pytest
from commands import bash, run_of
from support import (
    RECORDINGS,
    ROOT,
    call,
    exported,
    jsonl,
    printed,
    prompt,
    recording,
    records,
    run,
)

import toolrows

VERSION_1 = sorted((ROOT / "tests/saved/exports/version1").glob("*.json"))
SOURCES = sorted(
    path
    for path in RECORDINGS.rglob("*")
    if path.suffix in (".jsonl", ".json", ".sse", ".db", ".zst")
    and not re.search(r"truth|meta|storage/", path.as_posix())
)


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: str(path.relative_to(RECORDINGS)))
def test_a_recording_survives_the_round_trip(path, tmp_path):
    session = toolrows.load(path)
    (tmp_path / "saved.json").write_text(exported(path), encoding="utf-8")
    reopened = toolrows.load(tmp_path / "saved.json")
    assert exported(tmp_path / "saved.json") == (tmp_path / "saved.json").read_text(encoding="utf-8")
    assert reopened.summary() | {"path": None} == session.summary() | {"path": None}
    assert toolrows.to_html(reopened) == toolrows.to_html(session)
    assert printed(reopened) == printed(session)


def flat(holder):
    for item in holder["items"]:
        yield item
        yield from flat(item) if item["type"] == "call" else ()


@pytest.mark.parametrize("path", VERSION_1, ids=lambda path: path.stem)
def test_version_1_opens_whole(path):
    saved, reopened = json.loads(path.read_text()), json.loads(exported(path))
    for key in ("id", "harness", "title", "workspace", "warnings", "masked"):
        assert reopened[key] == saved[key]
    for old, new in zip(saved["turns"], reopened["turns"], strict=True):
        for was, now in zip([old, *flat(old)], [new, *flat(new)], strict=True):
            kept = [key for key in was if key not in ("items", "recorded")]
            assert was.get("recorded", {}).items() <= now.get("recorded", {}).items()
            for file in (now.get("changes") or {}).get("files", []):  # these keys came later
                del file["new_text"], file["lacks_final_newline"]
            assert {key: now[key] for key in kept} == {key: was[key] for key in kept}


def test_version_1_still_has_its_cards():
    session = toolrows.load(ROOT / "tests/saved/exports/version1/edit-from-a-subfolder.json")
    text = toolrows.to_markdown(session)
    assert ("**web/a.js** +1 -1" in text, "$ DB_PASSWORD=[redacted] make" in text) == (True, True)
    assert ("web/web" in text, session.masked) == (False, 1)


def test_a_filtered_export_keeps_its_numbers(tmp_path):
    given = jsonl(prompt("a"), call("1", "Read", {"file_path": "a"}), prompt("b"), call("2", "Bash", {"command": "ls"}))
    run("export", "-", "--turn", "2", "-o", tmp_path / "a.json", stdin=given)
    assert [(record["turn"], record["number"]) for record in records("calls", tmp_path / "a.json")] == [(2, 2)]


def test_an_export_saved_unmasked_is_masked_when_it_is_opened(tmp_path):
    line = "DB_PASSWORD=" + "hunter2hunter2"
    edit = call("2", "Edit", {"file_path": ".env", "old_string": "", "new_string": line})
    given = jsonl(prompt(line), call("1", "Bash", {"command": line}, line), edit)
    run("export", "-", "--no-redact", "-o", tmp_path / "a.json", stdin=given)
    assert "hunter2" in exported(tmp_path / "a.json", "--no-redact")
    assert "hunter2" not in exported(tmp_path / "a.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (('"version": 2', '"version": 3'), "needs a newer toolrows"),
        (('"outcome": "ok"', '"outcome": "<b>"'), "JSON export that is damaged"),
        (('"key": "m1-1"', '"key": "a b"'), "JSON export that is damaged"),
    ],
)
def test_an_export_that_cannot_be_trusted_is_refused(change, message, tmp_path):
    saved = exported(ROOT / "stories/demo.jsonl")
    (tmp_path / "a.json").write_text(saved.replace(*change))
    with pytest.raises(toolrows.Error, match=message):
        toolrows.load(tmp_path / "a.json")


def test_a_filtered_session_gets_no_verdict(tmp_path):
    given = jsonl(*run_of(bash("pytest", "fine"), bash("pytest", "broken", 1)))
    assert "passed" not in run("export", "--grep", "fine", "-o", "-", "--format", "md", stdin=given).stdout
    run("export", "--grep", "fine", "-o", tmp_path / "part.json", stdin=given)
    assert toolrows.load(tmp_path / "part.json").summary()["checks"] == []


def test_a_json_export_has_the_same_summary(tmp_path):
    source = recording("claude/2.1.358/shell/*.jsonl")
    run("export", source, "-o", tmp_path / "saved.json")
    assert toolrows.load(tmp_path / "saved.json").summary() | {"path": str(source)} == toolrows.load(source).summary()


def test_two_exports_in_one_file_are_refused(tmp_path):
    line = json.dumps(json.loads(exported(ROOT / "stories/demo.jsonl"))) + "\n"
    (tmp_path / "two.json").write_text(line * 2)
    with pytest.raises(toolrows.Error, match="more than one JSON export"):
        toolrows.load(tmp_path / "two.json")


def test_an_export_of_some_turns_still_says_so(tmp_path):
    run("export", ROOT / "stories/demo.jsonl", "--turn", "2", "-o", tmp_path / "a.json")
    assert " · filtered\n" in toolrows.to_markdown(toolrows.load(tmp_path / "a.json"))
