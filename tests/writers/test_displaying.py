"""Rows and summaries that display themselves, the failure mark in text, and what a withdrawn item shows."""

import copy
import json
import pickle

import pytest
from support import DEMO, jsonl, printed, prompt, reply, result, run, streamed, use, words

import toolrows


def test_a_row_in_a_notebook_is_a_fraction_of_the_stylesheet_and_script():
    html = toolrows.row("Bash", {"command": "ls"}, "a.py")._repr_html_()
    assert len(html) < (len(toolrows.stylesheet()) + len(toolrows.script())) / 3
    assert ("<style>" in html, "<svg" in html, "<script" in html) == (True, False, False)


def test_a_row_as_text_is_its_line():
    assert str(toolrows.load(DEMO).rows[4]) == "✎ Edit greet.py +3 -2 21ms"


def test_a_summary_displays_itself_and_is_still_a_mapping():
    summary = toolrows.load(DEMO).summary()
    for shown in (words(summary._repr_html_()), printed(summary)):
        assert "Checks" in shown and "pytest -q" in shown
    assert json.loads(json.dumps(summary)) == json.loads(run("summary", DEMO, "--json").stdout)
    assert pickle.loads(pickle.dumps(summary)) == copy.deepcopy(summary) == summary


def test_a_summary_keeps_transcript_text_as_text():
    command = "pytest '`<img src=x>`'"
    session = streamed(jsonl(prompt("Go"), use("a", "Bash", {"command": command}), result("a", "1 failed", True)))
    html = session.summary()._repr_html_()
    assert ("&lt;img" in html, "<img" in html) == (True, False)


@pytest.mark.parametrize("command", ["show", "calls", "export -o - --format md"])
def test_the_failure_mark_is_all_that_the_option_adds(command):
    plain, marked = (run(*command.split(), DEMO, *more).stdout.split("\n") for more in ([], ["--mark-failed"]))
    (different,) = [after for before, after in zip(plain, marked, strict=True) if before != after]
    assert "pytest -q" in different and "failed" in different


def test_a_withdrawn_item_comes_once_more_and_shows_as_nothing():
    stream = toolrows.Stream()
    stream.feed(jsonl(prompt("Go"), use("agent", "Task", {"description": "Look"})))
    _, report = stream.feed(jsonl(reply("Seen.", parent_tool_use_id="agent")))
    row, gone = stream.feed(jsonl(result("agent", "Seen.")))
    assert (row.withdrawn, report.withdrawn, gone.withdrawn, gone.key) == (False, False, True, report.key)
    assert (words(toolrows.to_html(gone)), toolrows.to_markdown(gone).strip(), printed(gone)) == ("", "", "")


def test_an_edits_new_text_is_masked_as_its_diff_is():
    edit = {"file_path": "a.yml", "old_string": "DB_PASSWORD=tiger", "new_string": "tiger"}
    assert "tiger" not in repr(toolrows.row("Edit", edit, "Done").files)
    edit = {"file_path": "a.yml", "old_string": "- name: DB_PASSWORD", "new_string": "  value: tiger"}
    assert "data-new-text" not in toolrows.to_html(toolrows.row("Edit", edit, "Done"))
