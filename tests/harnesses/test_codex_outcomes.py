"""What Codex's own words say of a call, and patches that arrive through the shell."""

import pytest
from rollouts import asked, event, function, rollout

REJECTED = 'exec_command failed: CreateProcess {{ message: "Rejected(\\"{}\\")" }}'
RAN = "Chunk ID: a1\nWall time: 0.1 seconds\nProcess exited with code 0\nOutput:\n"


def patch(path):
    return f"apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: {path}\n@@\n-w\n+x\n*** End Patch\nEOF\n"


def shell(line, output):
    return rollout(asked("go"), function("exec_command", {"cmd": line}, output))


@pytest.mark.parametrize(
    ("output", "outcome"),
    [
        ("Command blocked by PreToolUse hook: no", "declined"),
        (REJECTED.format("rejected by user"), "declined"),
        pytest.param(f"`rm {'a' * 3_000}` rejected: blocked by policy", "declined", id="a long command"),
        (REJECTED.format("Failed to create unified exec process: No such file or directory"), "error"),
    ],
)
def test_a_command_that_never_ran_changes_nothing(output, outcome):
    session = shell("rm a.txt; git push", output)
    assert session.rows[0].outcome == outcome
    assert not session.changes
    assert not session.summary()["effects"]


@pytest.mark.parametrize(
    ("tool", "output", "outcome"),
    [
        ("mcp__db__query", "Tool call blocked by PreToolUse hook: no", "declined"),
        ("apply_patch", "patch rejected: empty patch", "error"),
        ("apply_patch", "patch rejected: writing outside of the project", "declined"),
        ("view_image", "unable to process image: invalid or unsupported image data", "error"),
        ("request_user_input", "request_user_input is unavailable in Default mode", "error"),
        ("exec_command", RAN + "Command blocked by PreToolUse hook: only printed", "ok"),
    ],
)
def test_the_outcome_in_codexs_words(tool, output, outcome):
    assert rollout(asked("go"), function(tool, {"cmd": "cat log"}, output)).rows[0].outcome == outcome


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        (patch("a"), "edit"),
        ("cd src && " + patch("a"), "edit"),
        (patch("a") + "pytest\n" + patch("b"), "shell"),
        (patch("a") + "cat > b <<'EOF'\nx\nEOF", "shell"),
        (patch("a") + "pytest", "shell"),
    ],
)
def test_a_line_is_an_edit_only_if_it_is_just_a_patch(line, kind):
    assert shell(line, RAN).rows[0].kind == kind


def test_patches_among_other_commands_still_change_their_files():
    session = shell(patch("a.py") + "pytest\n" + patch("b.py"), RAN)
    assert [change.path for change in session.changes] == ["a.py", "b.py"]


def test_a_patch_that_codex_applied_itself_has_the_events_diff():
    call, output = function("exec_command", {"cmd": patch("a") + "# done"}, RAN)
    applied = event("patch_apply_end", call_id="c1", changes={"/repo/a": {"type": "add", "content": "x\n"}})
    [row] = rollout(asked("go"), call, applied, output).rows
    assert (row.kind, row.counts) == ("edit", (1, 0))
