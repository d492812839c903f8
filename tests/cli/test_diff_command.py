"""`toolrows diff`, and the net change through the other writers."""

import json

import pytest
from commands import bash, run_of, write
from gitting import applied
from scripted_agents import Claude, Pi
from support import ROOT, call, jsonl, printed, run, words

import toolrows

TEXT = "".join(f"line {number}\n" for number in range(1, 21))
OLD_KEY, NEW_KEY = ("gh" + "p_" + letters * 9 for letters in ("aB3d", "Zy9x"))


@pytest.fixture
def saved(tmp_path):
    def save(agent):
        (tmp_path / "session.jsonl").write_text(agent.transcript())
        return tmp_path / "session.jsonl"

    return save


@pytest.fixture
def agent():
    agent = Claude({"a.py": TEXT, "b.py": TEXT})
    agent.edit("a.py", "line 2\n", "two\n")
    agent.prompt("Second.")
    agent.edit("a.py", "two\n", "[bold]2\x1b[31m<i>\n")
    agent.write("lib/c.py", "c\n")
    agent.prompt("Third.")
    agent.run("sed -i s/a/b/ b.py && make")
    agent.edit("a.py", "line 20\n", "")
    return agent


def records(*arguments):
    return [json.loads(line) for line in run("diff", "--json", *arguments).stdout.splitlines()]


def test_the_diff_names_its_calls_and_says_what_it_cannot_know(agent, saved):
    shown = run("diff", saved(agent)).stdout
    assert "#1 · Turn 1: Make the change.\n#2 · Turn 2: Second." in shown
    assert "+ [bold]2" in shown
    assert "\x1b" not in shown
    assert "Not exact: also changed by sed.\n#4 sed -i" in shown
    assert shown.endswith(
        "3 files changed +2 -2 *\n* Lines are missing from 1 file: also changed by sed.\n"
        "Commands may have changed other files.\n"
    )
    assert run("diff", "--stat", saved(agent)).stdout.split("\n")[0].split() == ["a.py", "+1", "-2", "+--"]


def test_the_patch_applies_and_says_what_it_left_out(agent, saved, tmp_path):
    agent.call("Write", {"file_path": "/etc/x", "content": "x"}, "File created successfully at: /etc/x")
    done = run("diff", "--patch", saved(agent), status=1)
    assert applied(done.stdout, {"a.py": TEXT, "b.py": TEXT}, tmp_path / "work") == agent.files
    assert "left out b.py: also changed by sed" in done.stderr
    assert "left out /etc/x: it is outside the workspace" in done.stderr


def test_turns_and_files_narrow_it(agent, saved):
    path = saved(agent)
    second = records(path, "--turn", "2")
    assert [record["calls"] for record in second] == [["c2"], ["c3"]]
    assert "-two\n" in second[0]["patch"]
    assert [record["path"] for record in records(path, "--file", "lib", "--file", "b.*")] == ["b.py", "lib/c.py"]
    assert records(path, "--turn", "1", "--turn", "last")[0]["why"] == "also changed by a call that is left out"


def with_secrets():
    agent = Claude({"keys.py": f"first = 1\nkey = '{OLD_KEY}'\n", "near.py": f"# {OLD_KEY}\na\nb\nc\n"})
    agent.edit("keys.py", OLD_KEY, NEW_KEY)
    agent.edit("near.py", "b\n", "B\n")
    return agent


def test_a_changed_secret_is_a_change_but_never_part_of_a_patch(saved, tmp_path):
    agent = with_secrets()
    keys, near = agent.session().changes
    assert (keys.counts, keys.patch, near.exact) == ((1, 1), None, True)
    done = run("diff", "--patch", saved(agent), status=1)
    assert (done.stdout, "--no-redact" in done.stderr) == (near.patch, True)
    assert "redacted" not in done.stdout
    before = {path: text.replace(NEW_KEY, OLD_KEY).replace("B\n", "b\n") for path, text in agent.files.items()}
    assert applied(run("diff", "--patch", "--no-redact", saved(agent)).stdout, before, tmp_path / "w") == agent.files


def test_no_writer_shows_a_secret_that_only_the_recorded_file_has(saved):
    agent = Claude({"a.py": TEXT + f"key = '{OLD_KEY}'\n"})
    agent.edit("a.py", "line 2\n", "two\n")
    session = agent.session()
    assert "key = '[redacted]'" in words(toolrows.to_html(session.changes))
    assert OLD_KEY not in toolrows.to_page(session) + run("export", saved(agent), "-o", "-", "--format", "json").stdout


def test_a_corrected_row_is_masked():
    agent = Pi({"a.py": f"key = '{OLD_KEY}'\n"})
    agent.read("a.py")
    agent.write("a.py", "key = None\n")
    assert agent.session().rows[1].files[0].hunks[0].text == "-key = '[redacted]'\n+key = None"


@pytest.mark.parametrize("saved_with", [(), ("--no-redact",)])
def test_a_reopened_export_gives_the_same_diff(agent, saved, tmp_path, saved_with):
    secret = with_secrets()
    agent.files |= secret.files
    agent.edit("keys.py", NEW_KEY, OLD_KEY)
    run("export", saved(agent), "-o", tmp_path / "export.json", *saved_with)
    reopened, original = toolrows.load(tmp_path / "export.json").changes, agent.session().changes
    assert [(one.to_dict(), one.hunks) for one in reopened] == [(one.to_dict(), one.hunks) for one in original]
    assert records(tmp_path / "export.json", "--turn", "2-3") == records(saved(agent), "--turn", "2-3")


def test_an_export_of_one_turn_holds_no_later_lines(agent, saved):
    export = run("export", saved(agent), "--turn", "1", "-o", "-", "--format", "json").stdout
    assert "two" in export
    assert "[bold]" not in export


def test_an_export_whose_history_does_not_add_up_is_refused(agent, saved, tmp_path):
    export = json.loads(run("export", saved(agent), "-o", "-", "--format", "json").stdout)
    export["history"]["files"][0]["steps"][0]["splices"][0][0] = 500
    (tmp_path / "export.json").write_text(json.dumps(export))
    with pytest.raises(toolrows.Error, match="damaged"):
        toolrows.load(tmp_path / "export.json")


def test_exports_of_version_1_have_a_net_change():
    changed = [toolrows.load(path).changes for path in (ROOT / "tests/saved/exports").glob("version1/*.json")]
    assert any(change.unconfirmed and len(change.calls) > 1 for changes in changed for change in changes)
    assert not any(change.exact for changes in changed for change in changes)


def test_changes_render_through_rich_html_and_markdown(agent):
    changes = agent.session().changes
    html = toolrows.to_html(changes)
    assert "<i>" not in html
    for text in (printed(changes), words(html), toolrows.to_markdown(changes)):
        assert "line 20" in text
        assert "also changed by sed" in text
    assert "lib/c.py" not in printed(changes[0]) + toolrows.to_html(changes[0]) + toolrows.to_markdown(changes[0])


@pytest.mark.parametrize(("turn", "warns"), [(1, True), (2, False)])
def test_a_command_casts_doubt_only_on_its_own_turn(turn, warns):
    agent = Claude()
    agent.run("./generate")
    agent.write("a.py", "a\n")
    agent.prompt("More.")
    agent.write("b.py", "b\n")
    assert ("Commands may have changed" in run("diff", "--turn", turn, stdin=agent.transcript()).stdout) == warns


def test_an_edit_that_does_not_fit_after_a_formatter_shows_that_lines_are_missing():
    formatted = [write("/repo/a.py", "x=1\n"), bash("black a.py")]
    edit = call("e", "Edit", {"file_path": "/repo/a.py", "old_string": "x = 1", "new_string": "x = 2"}, "Updated.")
    assert "~ Not confirmed" in run("diff", "--stat", stdin=jsonl(*run_of(*formatted))).stdout
    assert "* Lines are missing" in run("diff", "--stat", stdin=jsonl(*run_of(*formatted, edit))).stdout
