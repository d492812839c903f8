"""Copilot CLI: what its recordings do not already hold it to."""

import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import card, messages, recording, records, run, session_of

import toolrows


def event(kind, /, **data):
    return {"type": kind, "data": data}


START = event("session.start", sessionId="s", producer="copilot-agent", selectedModel="m", context={"cwd": "/repo"})
BEGUN = [START, event("user.message", content="go")]
ANSWER = [event("assistant.message", content="Done."), event("assistant.turn_end")]


def ran(tool, arguments, content, shown=""):
    return [
        event("tool.execution_start", toolCallId=tool, toolName=tool, arguments=arguments),
        event("tool.execution_complete", toolCallId=tool, success=True, result={"content": content, "detailedContent": shown}),
    ]  # fmt: skip


def diff(hunk):
    return f"\ndiff --git a/repo/f b/repo/f\n--- a/repo/f\n+++ b/repo/f\n{hunk}\n"


def test_sessions_are_found_named_and_searched(home):
    source = recording("copilot/1.0.102/mcp-subagent/*/events.jsonl").parent
    folder = shutil.copytree(source, home / "moved/session-state" / source.name)
    (folder / "events.truth.json").rename(folder / "session.db")
    settings = folder / "workspace.yaml"
    settings.write_text(settings.read_text().replace("Look around and run the checks.", "'Cups: it''s\n  rounded'"))
    env = {"COPILOT_HOME": str(home / "moved")}
    [found] = records("list", "--all", env=env)
    assert (found["id"], found["harness"], found["title"]) == (source.name, "copilot", "Cups: it's rounded")
    assert records("search", "ast.parse", "--all", env=env)
    assert run("list", folder).stderr == ""


@pytest.mark.parametrize(
    ("pattern", "states", "usage"),
    [
        ("1.0.102/killed-resumed", ["cut", "done"], (4140, 166, 1260)),
        ("1.0.102/interactive", ["done", "cancelled", "done", "cancelled", "done"], (9720, 348, 2680)),
        ("1.0.102/mcp-subagent", ["done"], (9720, 348, 2680)),
    ],
)
def test_turns_and_tokens(pattern, states, usage):
    session = toolrows.load(recording(f"copilot/{pattern}/*/events.jsonl"))
    assert [turn.state for turn in session.turns] == states
    spent = session.models["scripted"]
    assert (spent.input, spent.output, spent.cached) == usage


def test_totals_that_start_again_on_resuming_are_added():
    def run_of(output):
        usage = {"inputTokens": 100, "outputTokens": output}
        return [
            event("user.message", content="go"),
            event("assistant.message", content="Done.", outputTokens=output),
            event("session.shutdown", modelMetrics={"m": {"usage": usage}}),
        ]

    spent = session_of(START, run_of(7), event("session.resume"), run_of(5)).models["m"]
    assert (spent.input, spent.output) == (200, 12)


@pytest.mark.parametrize(("is_stopped", "outcome"), [(False, "passed"), (True, "unknown")])
def test_a_background_check_ends_with_its_notification_unless_it_was_stopped(is_stopped, outcome):
    session = session_of(
        BEGUN,
        ran("bash", {"command": "pytest"}, "<command with shellId: 3 is still running after 30 seconds. Wait.>"),
        ran("stop_bash", {"shellId": "3"}, "<command with id: 3 stopped>") if is_stopped else [],
        event("system.notification", content="Ended", kind={"type": "shell_completed", "shellId": "3", "exitCode": 0}),
    )
    assert [check["result"] for check in session.summary()["checks"]] == [outcome]


def test_a_numbered_list_is_not_taken_for_line_numbers():
    shown = diff("@@ -1,2 +1,2 @@\n 1. mix\n 2. bake")
    plain, numbered = (
        session_of(BEGUN, ran("view", {"path": "f"}, text, shown)).rows[0]
        for text in ("1. mix\n2. bake", "1. 1. mix\n2. 2. bake")
    )
    assert card(plain) == card(numbered)
    assert "1. mix" in card(plain)


LINES = st.lists(st.sampled_from(["a", "b", "c", ""]), min_size=1, max_size=7)


@settings(max_examples=40)
@given(kept=st.integers(0, 6), old=LINES, new=LINES)
def test_the_net_change_has_the_true_final_newline(tmp_path_factory, kept, old, new):
    """Copilot CLI diffs the pieces between newlines, as `diff` does once each text has one more newline."""
    folder = tmp_path_factory.mktemp("diff")
    before, after = ("\n".join([*"uvwxyz"[:kept], *lines]) for lines in (old, new))
    (folder / "f").write_text(before + "\n")
    (folder / "g").write_text(after + "\n")
    hunks = subprocess.run(["git", "diff", "--no-index", "f", "g"], cwd=folder, capture_output=True, text=True).stdout
    if not hunks:
        return
    written = ran("create", {"path": "/repo/f", "file_text": before}, "Created")
    edited = ran("apply_patch", "a patch", "Modified", diff(hunks[hunks.index("@@") :].removesuffix("\n")))
    [change] = session_of(BEGUN, written, edited).changes
    [expected] = session_of(BEGUN, ran("create", {"path": "/repo/f", "file_text": after}, "Created")).changes
    assert change.exact
    assert [one.hunk.text for one in change.hunks] == [one.hunk.text for one in expected.hunks]


def test_hunks_whose_context_overlaps_still_compose():
    written = ran("create", {"path": "/repo/f", "file_text": "a\nb\nc\nd\ne\n"}, "Created")
    hunks = "@@ -1,4 +1,4 @@\n-a\n+A\n b\n c\n d\n@@ -1,6 +1,6 @@\n a\n b\n c\n-d\n+D\n e\n "
    [change] = session_of(BEGUN, written, ran("apply_patch", "a patch", "Modified", diff(hunks))).changes
    assert (change.exact, change.hunks[0].hunk.text) == (True, "+A\n+b\n+c\n+D\n+e")


def test_what_is_not_the_user_s_starts_no_turn():
    session = session_of(
        BEGUN,
        event("user.message", content="<skill-context>", source="skill-pdf"),
        event("session.compaction_complete", success=True, summaryContent="So far"),
        event("hook.start"),
        event("session.error", message="Quota exceeded"),
    )
    assert ([turn.state for turn in session.turns], session.warnings) == (["failed"], ())
    assert (len(messages(session, "compaction")), messages(session, "error")) == (1, ["Quota exceeded"])


def test_a_rewind_marks_what_it_took_back():
    second = event("user.message", content="again") | {"id": "e2"}
    session = session_of(BEGUN, ANSWER, second, ANSWER, event("session.snapshot_rewind", upToEventId="e2"))
    assert [turn.prompt.rewound for turn in session.turns] == [False, True]
