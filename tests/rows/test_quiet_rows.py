"""What is folded or added so that each line says something, in the terminal, on the page and in Markdown."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import UPDATED, call, claude, printed, prompt, reply, session_of, words

import toolrows

REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."
EDIT = {"file_path": "a.py", "old_string": "x", "new_string": "y"}


def labels(session):
    return re.findall(r'class="tr-label">([^<]*)', toolrows.to_html(session))


def thought(text):
    return claude("assistant", [{"type": "thinking", "thinking": text}])


@pytest.mark.parametrize(
    ("calls", "label"),
    [
        ([call("1", "Edit", EDIT, REFUSED, True)], "Had 1 call declined"),
        ([call("1", "Bash", {"command": "rm -r a"}, REFUSED, True), call("2", "Bash", {"command": "make"})], "Ran 1 shell command, had 1 call declined"),
        ([call("1", "Edit", EDIT, "String to replace not found", True)], "Attempted 1 edit"),
        ([call("1", "Edit", EDIT, "String to replace not found", True), call("2", "Edit", EDIT, UPDATED)], "Edited 1 file, attempted 1 edit"),
    ],
)  # fmt: skip
def test_a_fold_line_claims_only_work_that_was_done(calls, label):
    assert labels(session_of(*calls)) == [label]


def test_reasoning_in_a_row_is_one_line():
    thoughts = [thought(f"**Step {n}**\n\nBecause {n}") for n in range(3)]
    session = session_of(prompt("p"), *thoughts, call("1", "Bash", {"command": "make"}), thought("Alone"), reply("a"))
    assert [line for line in printed(session).split("\n") if "∴" in line] == ["∴ Step 0 (+2 more)", "∴ Alone"]
    assert labels(session) == ["Worked", "Step 0 (+2 more)"]
    for text in (toolrows.to_html(session), toolrows.to_markdown(session)):
        assert all(f"Because {n}" in text for n in range(3))
    assert "<summary>Step 0 (+2 more)</summary>" in toolrows.to_markdown(session)


def test_a_long_prompt_is_folded_and_a_middling_one_is_not():
    long, middling = ("\n".join(f"line {n}." for n in range(size)) for size in (50, 20))
    assert "line 19." in printed(session_of(prompt(middling), reply("a")))
    session = session_of(prompt(long), reply("a"))
    assert "┃ line 9.\n┃ … 40 more lines (--full shows all)\n" in printed(session)
    before, _, folded = toolrows.to_markdown(session).partition("<summary>40 more lines</summary>")
    assert "> line 9." in before
    assert "> line 10." in folded
    assert "> line 49." in folded
    before, _, folded = str(toolrows.to_html(session)).partition('class="tr-rest"')
    assert words(before).count("line") == 10
    assert "line 49. Expand Collapse 40 more lines".replace(" ", "") in words(folded).replace(" ", "")


def test_a_prompt_folded_inside_a_code_block_is_code_on_both_sides():
    html = str(toolrows.to_html(session_of(prompt("Look:\n```py\n" + "x = 1\n" * 40 + "```\nWhy?"))))
    start, rest = html.split('class="tr-rest"')
    code = [words("".join(re.findall("<pre>.*?</pre>", side, re.DOTALL))).count("x = 1") for side in (start, rest)]
    assert (all(code), sum(code)) == (True, 40)
    assert "Why?" in words(rest.rpartition("</pre>")[2])


@given(st.lists(st.sampled_from(["word ", "\n", "x" * 300, "\n\n\n\n"]), min_size=10, max_size=80).map("".join))
def test_folding_a_prompt_loses_no_text(text):
    markdown = toolrows.to_markdown(session_of(prompt(text)))
    quoted = "".join(line[1:] for line in markdown.split("\n") if line.startswith(">"))
    assert "".join(quoted.split()) == "".join(text.split())


def test_a_described_command_follows_its_title_as_room_allows():
    row = toolrows.row("Bash", {"command": "ruff check --fix toolrows tests", "description": "Lint the code"}, "ok")
    assert row.title == "Lint the code"
    assert printed(row, 80) == "$ Lint the code  ruff check --fix toolrows tests\n"
    assert printed(row, 32) == "$ Lint the code  ruff check --f…\n"
    assert printed(row, 24) == "$ Lint the code\n"
    assert "ruff check" in toolrows.to_markdown(row).partition("</summary>")[0]
    assert "Lint the code ruff check" in words(toolrows.to_html(row).partition("</summary>")[0])


def test_markdown_does_not_call_a_declined_edit_an_error():
    declined, failed = (
        toolrows.to_markdown(session_of(call("1", "Edit", EDIT, text, True))) for text in (REFUSED, "No match")
    )
    assert "**Declined**" in declined
    assert "**Error**" not in declined
    assert "**Error**" in failed
