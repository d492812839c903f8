"""Changes that no edit made, and commands that made none."""

import pytest
from scripted_agents import Claude
from support import RECORDINGS, call, prompt, session_of

import toolrows


def edited(path="a.py"):
    agent = Claude({path: "one\ntwo\nthree\n"})
    agent.edit(path, "two", "2")
    return agent


def notice(agent):
    attachment = {"type": "edited_text_file", "filename": "/repo/a.py", "snippet": "1\tmine"}
    agent.records.append({"type": "attachment", "sessionId": "s1", "attachment": attachment})


def test_a_file_that_the_harness_found_changed_is_not_exact():
    agent = edited()
    agent.prompt("I changed it a little.")
    notice(agent)
    assert agent.changes()["a.py"].why == "also changed by the user, a hook or a command"


def test_finding_what_a_literal_command_wrote_casts_no_doubt():
    agent = edited()
    agent.run("echo four >> a.py")
    notice(agent)
    assert agent.changes()["a.py"].exact


def test_a_hook_that_says_it_wrote_casts_doubt():
    agent = edited()
    agent.run("git commit -am x", "black....Failed\n- hook id: black\n- files were modified by this hook", 1)
    assert agent.changes()["a.py"].why == "may have been changed by a pre-commit hook"


@pytest.mark.parametrize(("line", "exact"), [("npm install left-pad", False), ("npm install", True)])
def test_adding_a_package_changes_the_manifest(line, exact):
    agent = edited("package.json")
    agent.run(line)
    assert agent.changes()["package.json"].exact == exact


def test_line_ends_that_cat_showed_are_kept():
    agent = Claude({"a.py": "one\ntwo\nthree\n"})
    agent.run("cat a.py", "one\r\ntwo\r\nthree")
    agent.edit("a.py", "two", "2")
    assert agent.changes()["a.py"].patch.endswith(" one\r\n-two\r\n+2\r\n three\r\n")


def test_a_skipped_command_changed_nothing():
    agent = edited()
    agent.call("Bash", {"command": "rm a.py"}, "[Tool call skipped: an earlier call was declined]", failed=True)
    assert agent.changes()["a.py"].exact


@pytest.mark.parametrize("path", sorted(RECORDINGS.glob("acp/*/live.jsonl")), ids=lambda path: path.parent.name)
def test_a_command_cancelled_while_it_waited_for_permission_changed_nothing(path):
    reasons = [change.why for change in toolrows.load(path).changes]
    assert reasons
    assert "may have been changed by rm" not in reasons


@pytest.mark.parametrize(
    ("tool", "arguments", "why"),
    [
        ("mcp__files__write_file", {"path": "/repo/a.py", "content": "b"}, "may have been changed by write_file"),
        ("mcp__ide__replace_symbol", {"relative_path": "a.py"}, "may have been changed by replace_symbol"),
        ("mcp__files__read_file", {"path": "/repo/a.py"}, None),
        ("mcp__files__write_file", {"path": "/repo/other.py"}, None),
    ],
)
def test_a_tool_that_no_table_knows(tool, arguments, why):
    written = call("1", "Write", {"file_path": "/repo/a.py", "content": "a\n"}, "File created successfully at: a.py")
    changes = session_of(prompt("p"), written, call("2", tool, arguments)).changes
    assert [(change.path, change.why) for change in changes] == [("a.py", why)]
