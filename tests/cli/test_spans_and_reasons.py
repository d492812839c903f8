"""`--call A-B`, and the agent's own words as the reason for a change."""

import pytest
from commands import bash, write
from support import call, claude, jsonl, prompt, records, reply, run, session_of, words

import toolrows


def edit(call_id, old, new):
    return call(call_id, "Edit", {"file_path": "/repo/a.py", "old_string": old, "new_string": new}, "Updated.")


STORY = [
    prompt("Build the shop"),
    write("/repo/a.py", "one\ntwo\nthree\n"),
    reply("I read the issue.\n\nThe second line is **wrong**, so I will fix it."),
    edit("e1", "two", "2"),
    bash("ls", "a.py"),
    reply("Now the third."),
    edit("e2", "three", "3"),
    reply("Done."),
]
GIVEN = jsonl(*STORY)


@pytest.mark.parametrize(
    ("span", "lines"),
    [
        ("2-3", ["-two", "+2"]),
        ("4", ["-three", "+3"]),
        ("2-", ["-two", "-three", "+2", "+3"]),
        ("1-2", ["+one", "+2", "+three"]),
    ],
)
def test_the_change_over_a_span_of_calls_is_exact(span, lines):
    [change] = records("diff", "-", "--call", span, stdin=GIVEN)
    body = change["patch"].partition("@@\n")[2].split("\n")
    assert [line for line in body if line.startswith(("+", "-"))] == lines


def test_a_span_without_an_edit_changed_nothing():
    assert records("diff", "-", "--call", "3", stdin=GIVEN) == []


def test_show_gives_a_spans_calls_with_what_was_said_before_them():
    shown = run("show", "-", "--call", "2-3", stdin=GIVEN).stdout
    assert [text in shown for text in ("Build the shop", "so I will fix it", "Edit a.py", "ls")] == [True] * 4
    assert [text in shown for text in ("Write a.py", "Now the third", "Done.")] == [False] * 3


def test_a_hunk_is_labelled_with_the_last_paragraph_that_the_agent_said_before_it():
    shown = run("diff", "-", "--call", "2-4", stdin=GIVEN).stdout
    assert "#2 · Turn 1 · “The second line is wrong, so I will fix it.”\n#4 · Turn 1 · “Now the third.”" in shown
    assert "#1 · Turn 1: Build the shop" in run("diff", "-", stdin=GIVEN).stdout
    assert "“Now the third.”" in words(toolrows.to_html(session_of(*STORY).changes))


def test_words_from_long_before_a_call_are_not_its_reason():
    given = jsonl(prompt("Go"), reply("First a look."), *(bash("ls") for _ in range(20)), write("/repo/a.py"))
    assert "#21 · Turn 1: Go" in run("diff", "-", stdin=given).stdout


def test_reasoning_is_the_reason_only_of_an_agent_that_said_nothing():
    thought = claude("assistant", [{"type": "thinking", "thinking": "It needs a file."}])
    assert "“It needs a file.”" in run("diff", "-", stdin=jsonl(prompt("Go"), thought, write("/repo/a.py"))).stdout
    given = jsonl(prompt("Go"), reply("A new file."), thought, write("/repo/a.py"))
    assert "“A new file.”" in run("diff", "-", stdin=given).stdout


def test_one_call_shows_its_prompt_and_its_reason():
    shown = run("show", "-", "--call", "4", stdin=GIVEN).stdout
    assert "Asked  Build the shop\nSaid   Now the third.\n" in shown


def test_a_commit_in_the_verdict_leads_to_the_change_since_the_commit_before():
    first, second = (bash("git commit -am Work", f"[main {digit * 7}] Work") for digit in "12")
    given = jsonl(*STORY[:2], first, *STORY[2:-1], second, STORY[-1])
    *_, command = run("summary", "-", stdin=given).stdout.partition("2222222 Work")[2].split(" · ")[0].split("  ")
    assert command == "diff --call 3-6"
    assert [(change["added"], change["removed"]) for change in records(*command.split(), "-", stdin=given)] == [(2, 2)]
