import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import UPDATED, call, card, session_of

import toolrows
from toolrows import limits

PAIR = {"file_path": "/repo/a.py", "old_string": "a\nb\n", "new_string": "a\nc\nd\n"}
PATCHED = "Success. Updated the following files:\nM a"
LINES = st.lists(st.sampled_from(["a", "b", "c", "", "-- x", "++ y", "@@ z", "u\u2028v"]), max_size=14)


def edit(old, new):
    return toolrows.row("Edit", {"file_path": "a", "old_string": old, "new_string": new}, UPDATED)


@pytest.mark.parametrize(
    "output",
    [
        UPDATED,
        "Applied 1 edit to /repo/a.py",
        "Replaced 1 occurrence",
        "Successfully replaced text in a.py.",
        "Edit applied successfully.",
        json.dumps({"content": [{"type": "text", "text": UPDATED}]}),
    ],
)
def test_a_success_message_confirms_an_edit(output):
    assert toolrows.row("Edit", PAIR, output).counts == (2, 1)


@pytest.mark.parametrize(
    ("output", "outcome", "caption"),
    [
        ("<tool_use_error>No match", "error", "No match Requested change, not applied a.py +2 -1"),
        ("[error] no match", "error", "[error] no match Requested change, not applied"),
        ("Something else", "ok", "Something else Requested change, not confirmed"),
        (None, "no_output", "No output was recorded. Requested change, not confirmed"),
    ],
)
def test_other_edits_have_no_counts(output, outcome, caption):
    row = toolrows.row("Edit", PAIR, output, workspace="/repo")
    assert (row.outcome, row.counts) == (outcome, None)
    assert row.to_dict()["files"] == [
        {"path": "a.py", "from": None, "change": "modified", "added": None, "removed": None}
    ]
    assert caption in card(row)


@pytest.mark.parametrize(
    ("name", "output", "counts", "remark"),
    [
        ("Write", "File created successfully at: a", (2, 0), "(new file) +2"),
        ("write", "Created file successfully: a", (2, 0), "(new file) +2"),
        ("sys_os_write", '{"bytes_written": 3, "created": true}', (2, 0), "(new file) +2"),
        ("sys_os_write", '{"bytes_written": 3, "created": false}', None, "(whole file written)"),
        ("Write", UPDATED, None, "(whole file written)"),
        ("write", "Wrote file successfully.", None, "(whole file written)"),
    ],
)
def test_writes(name, output, counts, remark):
    row = toolrows.row(name, {"path": "a", "file_path": "a", "content": "x\ny"}, output)
    assert row.counts == counts
    assert card(row) == f"a {remark} x y"


def test_an_empty_new_file():
    row = toolrows.row("Write", {"file_path": "a", "content": ""}, "File created successfully at: a")
    assert (row.counts, card(row)) == (None, "a (new file) empty file")


def test_sys_os_edit_needs_a_replacement():
    arguments = {"path": "a", "edits": [{"oldText": "x", "newText": "y"}, {"oldText": "same", "newText": "same"}]}
    assert toolrows.row("sys_os_edit", arguments, '{"replacements": 2}').counts == (1, 1)
    assert toolrows.row("sys_os_edit", arguments, '{"replacements": 0}').counts is None


def test_replace_all_counts_only_its_panel():
    row = toolrows.row("edit", {"filePath": "a", "oldString": "x", "newString": "y", "replaceAll": True}, UPDATED)
    assert (row.counts, card(row)) == (None, "a (each match) +1 -1 x y")


def test_removing_only_the_final_newline():
    assert edit("a\n", "a").counts == (0, 1)


def test_two_lines_of_context_and_a_gap():
    middle = "".join(f"{n}\n" for n in range(6))
    assert card(edit(f"p\nq\nr\nA\n{middle}B\n", f"p\nq\nr\nX\n{middle}Y\n")) == "a +2 -2 q r A X 0 1 4 5 B Y"
    assert card(edit(f"A\n{middle[2:]}B\n", f"X\n{middle[2:]}Y\n")) == "a +2 -2 A X 1 2 3 4 5 B Y"


def test_the_size_limit_counts_only_the_changed_middle():
    shared = "".join(f"{n}\n" for n in range(2000))
    assert edit(f"{shared}a\n{shared}", f"{shared}b\n{shared}").counts == (1, 1)
    assert edit("a\n" * 500, "b\n" * 500).counts == (500, 500)
    assert edit("a\n" * 501, "b\n" * 500).counts is None


@pytest.mark.parametrize(
    ("diff", "counts"),
    [
        ("--- a\n+++ b\n@@ -1 +1 @@\n-x\n+y\n+z\n", (2, 1)),
        ("--- a\n+++ b\n-x\n+y\n", (1, 1)),
        ("@@\n--- x\n+++ y\n", (1, 1)),
        ("-x\n", (0, 1)),
        (" x\n", None),
    ],
)
def test_patch_updates(diff, counts):
    changes = [{"path": "a", "kind": {"type": "update"}, "diff": diff}]
    assert toolrows.row("apply_patch", {"changes": changes}, "\nFile change applied.\nupdate a").counts == counts


def test_patch_panels():
    changes = [
        {"path": "/repo/a", "kind": {"type": "update", "movePath": "/repo/b"}, "diff": ""},
        {"path": "/repo/c", "kind": "delete", "diff": "x\n"},
    ]
    row = toolrows.row("apply_patch", {"changes": changes}, "File change applied.", workspace="/repo")
    assert (row.title, card(row)) == ("Edit 2 files", "a renamed to b no line changes c (deleted) -1 x")
    failed = toolrows.row("apply_patch", {"changes": changes}, "Error: File change ended with status failed.")
    assert (failed.outcome, failed.counts) == ("error", None)


def test_a_deletion_of_unknown_size_leaves_the_row_without_counts():
    row = toolrows.row(
        "apply_patch", "*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: b\n*** End Patch", PATCHED
    )
    assert (row.counts, [(file.added, file.removed) for file in row.files]) == (None, [(1, 0), (0, None)])


def test_a_turns_diff_is_shown_but_counts_towards_nothing():
    row = toolrows.row("turn_diff", {}, "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old\n+new\n")
    assert (row.counts, card(row)) == (None, "x +1 -1 old new")


def test_a_stored_patch_gives_line_numbers_and_changed_words():
    stored = {"structuredPatch": [{"oldStart": 9, "newStart": 9, "lines": [" k", "-x = one(1)", "+x = two(1)"]}]}
    html = toolrows.to_html(session_of(call("t", "Edit", PAIR | {"replace_all": True}, UPDATED, toolUseResult=stored)))
    assert '<ins data-n="10"><code>x = <span class="tr-mark">two</span>(<span class="tr-number">1</span>)' in html


def test_a_staged_edit_is_not_counted():
    assert session_of(call("t", "Edit", PAIR, UPDATED, toolUseResult={"staged": True})).rows[0].counts is None


@settings(max_examples=60)
@given(LINES, LINES)
def test_counts_match_gits_minimal_diff(tmp_path, old, new):
    texts = ["".join(line + "\n" for line in side) for side in (old, new)]
    for name, text in zip("ab", texts, strict=True):
        (tmp_path / name).write_text(text)
    command = ["git", "diff", "--no-index", "--minimal", "--numstat", "a", "b"]
    stat = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout.split()
    expected = (int(stat[0]), int(stat[1])) if stat else None
    assert edit(*texts).counts == expected
    body = "".join(f"{sign}{line}\n" for sign, side in zip("-+", (old, new), strict=True) for line in side)
    assert (
        toolrows.row("apply_patch", f"*** Begin Patch\n*** Update File: a\n@@\n{body}*** End Patch", PATCHED).counts
        == expected
    )


@given(
    st.lists(
        st.sampled_from(
            [
                "*** Update File: a",
                "*** Add File: b",
                "*** Move to: c",
                "@@",
                "@@ -1 +1 @@",
                "+",
                "-x",
                " ",
                "",
                "\\",
                "--- a",
                "+++ b",
            ]
        )
    )
)
def test_any_patch_text_is_understood(lines):
    for text in ("\n".join(lines), "\n".join(["*** Begin Patch", *lines])):
        assert "could not be interpreted" not in card(toolrows.row("apply_patch", text, PATCHED))


@pytest.mark.parametrize(("repeats", "counts"), [(1, (2, 2)), (2, None)])
def test_the_replacements_of_one_call_share_the_size_limit(repeats, counts, monkeypatch):
    monkeypatch.setattr(limits, "ARGUMENT_DIFF_CELLS", 3 * 3)
    edits = [{"old_string": "a\nsame\nb", "new_string": "c\nsame\nd"}] * repeats
    row = session_of(
        call("1", "MultiEdit", {"file_path": "/repo/a.py", "edits": edits}, "Applied 2 edits to /repo/a.py:")
    ).rows[0]
    assert row.counts == counts
