"""What the edit tools did, from the start of a session to its end."""

import json
import pickle
import tracemalloc
from pathlib import Path

import pytest
import support
from gitting import applied, assert_agrees
from scripted_agents import Claude, ClaudeSubAgent, Codex, OpenCode, Pi

import toolrows

TEXT = "".join(f"line {number}\n" for number in range(1, 41))
EVERY_AGENT = pytest.mark.parametrize("kind", [Claude, ClaudeSubAgent, Codex, OpenCode, Pi], ids=lambda k: k.__name__)
RECORDED = sorted((Path(__file__).parent / "recordings").glob("*.net.json"))


def having_read(kind, text=TEXT):
    agent = kind({"a.py": text})
    agent.read("a.py")
    return agent


def told(agent):
    return [(c.path, c.source, c.change, c.added, c.removed, c.why) for c in agent.session().changes]


@pytest.mark.parametrize("truth_file", RECORDED, ids=lambda path: path.name)
def test_recorded_sessions_agree_with_the_disk(truth_file, tmp_path):
    truth = json.loads(truth_file.read_text(encoding="utf-8"))
    changes = toolrows.load(truth_file.with_name(truth["transcript"])).changes
    assert_agrees(changes, truth["before"], truth["after"], tmp_path)
    assert {change.path for change in changes.inexact} <= set(truth["unknowable"])


@EVERY_AGENT
def test_an_edit_and_its_undo_leave_nothing(kind):
    agent = having_read(kind)
    agent.edit("a.py", "line 7\n", "seven\n")
    agent.edit("a.py", "seven\n", "line 7\n")
    assert agent.session().changes == []
    assert [row.counts for row in agent.session().rows[1:]] == [(1, 1), (1, 1)]


@EVERY_AGENT
def test_each_line_is_traced_to_the_call_that_wrote_it(kind):
    agent = having_read(kind)
    first = agent.edit("a.py", "line 7\n", "one\ntwo\n")
    agent.prompt("Now the other.")
    second = agent.edit("a.py", "two\nline 8\n", "three\n")
    (change,) = agent.session().changes
    (part,) = change.hunks
    lines = zip(part.hunk.text.split("\n"), part.authors, strict=True)
    traced = {line: change.origins[key].row.id for line, key in lines if key}
    assert traced == {"-line 7": first, "-line 8": second, "+one": first, "+three": second}
    assert [origin.prompt.text for origin in change.origins_of(part)] == ["Make the change.", "Now the other."]
    assert change.calls == [first, second]
    assert (part.above.text.count("\n"), part.below.text[-8:]) == (2, " line 40")


def test_the_record_has_its_keys_as_attributes():
    agent = having_read(Claude)
    agent.move("a.py", "b.py")
    (change,) = agent.session().changes
    assert change.to_dict() == {key: getattr(change, key) for key in change.to_dict()}
    assert (change.to_dict()["from"], change.exact, change.added) == ("a.py", True, 0)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("write n; remove n", []),
        ("write n; edit n", [("n", None, "added")]),
        ("write n; move n m", [("m", None, "added")]),
        ("edit a; remove a", [("a", None, "deleted")]),
        ("edit a; move a m", [("m", "a", "renamed")]),
        ("move a m; move m a", []),
        ("move a m; remove m", [("a", None, "deleted")]),
        ("remove a; write a", [("a", None, "modified")]),
        ("write n; move n a", [("a", None, "modified")]),
        ("move a b", [("a", None, "deleted"), ("b", None, "modified")]),
        ("move a m; write a", [("a", None, "modified"), ("m", None, "added")]),
        ("move a m; move b a; move m b", [("a", None, "modified"), ("b", None, "modified")]),
    ],
)
def test_the_kind_of_change_is_from_start_to_end(steps, expected, tmp_path):
    before = {"a.py": "x\na\n", "b.py": "x\nb\n"}
    agent = Claude(before)
    agent.read("a.py")
    agent.read("b.py")
    for verb, *names in map(str.split, steps.split(";")):
        more = {"write": ["x\nnew\n"], "edit": ["x", "y"]}.get(verb, [])
        getattr(agent, verb)(*[f"{name}.py" for name in names], *more)
    changes = agent.session().changes
    assert [(c.path[0], c.source and c.source[0], c.change) for c in changes if c.exact] == expected
    assert_agrees(changes, before, agent.files, tmp_path)


@pytest.mark.parametrize("name", ['say "hi".py', "año nuevo.py", "back\\slash.py", "tab\there.py"])
def test_odd_names_and_empty_files_apply(name, tmp_path):
    agent = Claude()
    agent.write(name, "x")
    agent.write("empty.py", "")
    assert applied("".join(change.patch for change in agent.session().changes), {}, tmp_path / "a") == agent.files


def test_line_ends_that_a_diff_leaves_out_are_put_back(tmp_path):
    before = {"a.py": TEXT.replace("\n", "\r\n")}
    agent = Pi(before)
    agent.read("a.py")
    agent.edit("a.py", "line 7\r\n", "seven\r\nmore\r\n")
    assert applied(agent.changes()["a.py"].patch, before, tmp_path / "a") == agent.files


def test_a_missing_final_newline_that_a_read_hid_is_learnt_from_an_edit(tmp_path):
    agent = having_read(OpenCode, "a\nb")
    agent.edit("a.py", "b", "c")
    assert applied(agent.changes()["a.py"].patch, {"a.py": "a\nb"}, tmp_path / "a") == {"a.py": "a\nc"}


def test_indentation_that_nothing_shows_is_not_guessed():
    agent = OpenCode({"a.py": "top\n" + "    same\n" * 6 + "    x = 1\n" + "    same\n" * 6})
    agent.edit("a.py", "x = 1", "x = 2")
    assert told(agent) == [("a.py", None, "modified", 1, 1, "the transcript does not keep an edit's indentation")]


def test_an_edit_that_contradicts_what_was_known_is_not_exact():
    agent = having_read(Codex)
    agent.edit("a.py", "line 3\n", "three\n")
    agent.files["a.py"] = "new top\n" + agent.files["a.py"]
    agent.edit("a.py", "line 30\n", "thirty\n")
    change = agent.changes()["a.py"]
    assert (change.counts, change.patch) == ((2, 2), None)
    assert change.why == "also changed by something that the transcript does not show"


def test_a_long_line_that_a_read_cut_is_not_passed_off_as_the_files():
    agent = having_read(ClaudeSubAgent, "a\n" + "x" * 2000 + "\n")
    agent.remove("a.py")
    assert not agent.changes()["a.py"].exact


def test_a_partial_read_is_not_the_whole_file():
    agent = Pi({"a.py": TEXT})
    agent.call("read", {"path": "a.py", "limit": 1}, "line 1\n\n[40 more lines in file. Use offset=2 to continue.]")
    agent.write("a.py", "new\n")
    assert told(agent) == [("a.py", None, "modified", 1, None, "written over text that was not recorded")]
    assert agent.session().rows[1].counts is None


def test_edits_without_line_numbers_compose_but_are_not_exact():
    agent = ClaudeSubAgent({"a.py": TEXT, "b.py": TEXT})
    agent.edit("a.py", "line 7\n", "seven\n")
    agent.edit("a.py", "line 30\n", "thirty\n")
    agent.edit("a.py", "seven\n", "7\n")
    agent.edit("b.py", "line 7\n", "seven\n")
    agent.edit("b.py", "seven\n", "line 7\n")
    assert told(agent) == [("a.py", None, "modified", 2, 2, "the transcript does not say where an edit was made")]


def test_a_failed_edit_changes_nothing_but_a_failed_patch_may():
    agent = having_read(Claude)
    agent.call("Edit", {"file_path": "/repo/a.py", "old_string": "line 7", "new_string": "x"}, "No.", failed=True)
    assert told(agent) == []
    agent = Codex()
    agent.patch("a.py", {"type": "add", "content": "x\n"}, success=False)
    assert [change.why for change in agent.session().changes] == ["a patch failed part of the way through"]


def test_a_sub_agents_edits_count_in_time_order():
    def at(second):
        return {"timestamp": f"2026-01-01T00:00:{second:02}Z"}

    agent = Claude({"a.py": TEXT})
    agent.more = at(1)
    task = agent.call("Agent", {"description": "Help", "prompt": "Help."}, "Async agent launched")
    agent.more = at(2)
    first = agent.edit("a.py", "line 7\n", "one\n")
    own, agent.records = agent.records[-2:], agent.records[:-2]
    agent.more = at(3) | {"parent_tool_use_id": task}
    second = agent.edit("a.py", "one\n", "two\n")
    agent.records += own
    assert agent.session().rows[0].children
    assert (told(agent), agent.changes()["a.py"].calls) == ([("a.py", None, "modified", 1, 1, None)], [first, second])


@pytest.mark.parametrize(("restored", "counts"), [(False, (2, 2)), (True, (1, 1))])
def test_a_rewound_edit_counts_unless_it_is_seen_to_be_undone(restored, counts):
    agent = Claude({"a.py": TEXT})
    agent.edit("a.py", "line 7\n", "seven\n")
    if restored:
        agent.files["a.py"] = TEXT
    agent.prompt("Try again.")
    agent.edit("a.py", "line 30\n", "thirty\n")
    parents = ["start", "u0", "u1", "start", "u3", "u4"]
    for index, record in enumerate(agent.records):
        record |= {"uuid": f"u{index}", "parentUuid": parents[index]}
    agent.records.insert(0, support.reply("Ready.", uuid="start", parentUuid=None))
    assert [row.rewound for row in agent.session().rows] == [True, False]
    assert told(agent) == [("a.py", None, "modified", *counts, None)]


def test_opencodes_undo_restores_files():
    agent = having_read(OpenCode)
    agent.edit("a.py", "line 7\n", "seven\n")
    agent.info["revert"] = {"messageID": agent.prompt("More.")}
    agent.edit("a.py", "line 30\n", "thirty\n")
    assert told(agent) == [("a.py", None, "modified", 1, 1, None)]


def test_a_row_is_corrected_by_what_was_seen_before_it():
    agent = having_read(Codex, "a\nb\n")
    agent.patch("a.py", {"type": "add", "content": "a\nc\nd\n"})
    agent.patch("new.py", {"type": "add", "content": "x\n"})
    rows = agent.session().rows[1:]
    assert [(row.files[0].change, row.counts) for row in rows] == [("modified", (2, 1)), ("added", (1, 0))]
    agent = having_read(Pi, "a\nb\n")
    agent.write("a.py", "a\n")
    agent.run("sed -i s/a/b/ a.py")
    agent.write("a.py", "c\n")
    assert [row.counts for row in agent.session().rows if row.kind == "edit"] == [(0, 1), None]


def test_a_session_keeps_its_changes_as_the_stream_goes_on():
    agent, stream = having_read(Claude), toolrows.Stream()
    agent.edit("a.py", "line 7\n", "seven\n")
    stream.feed(agent.transcript())
    earlier, agent.records = stream.session, []
    agent.edit("a.py", "line 30\n", "thirty\n")
    stream.feed(agent.transcript())
    assert (earlier.changes.counts, stream.session.changes.counts) == ((1, 1), (2, 2))
    assert pickle.loads(pickle.dumps(earlier)).changes == earlier.changes


def test_a_recorded_file_is_not_held_once_for_each_edit(tmp_path):
    agent = Claude({"a.py": "".join(f"line {number} {'x' * 2000}\n" for number in range(100))})
    for number in range(60):
        agent.edit("a.py", f"line {number} ", f"edit {number} ")
    for record in agent.records:
        for hunk in (record.get("toolUseResult") or {}).get("structuredPatch", ()):
            hunk["lines"] = hunk["lines"][-5:]  # so that only the copies of the file weigh much
    (tmp_path / "s.jsonl").write_text(agent.transcript())
    toolrows.load(support.DEMO)
    tracemalloc.start()
    session = toolrows.load(tmp_path / "s.jsonl")
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(session.rows) == 60
    assert held < 15 * len(agent.files["a.py"])


def test_tabs_that_a_diff_shows_as_spaces_are_told_from_spaces(tmp_path):
    before = {"a.go": "top\n\tone\n  two\n\tend\n"}
    agent = Claude(before)
    agent.edit("a.go", "one\n", "1\n  spaces\n\ttab\n\t\t * more\n")
    assert applied(agent.changes()["a.go"].patch, before, tmp_path / "a") == agent.files
