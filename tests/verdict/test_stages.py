"""The turns and commits that a page's Changes view can be narrowed to."""

import random
import re

import pytest
from scripted_agents import Claude
from support import exported, records

import toolrows
from toolrows.rows.filters import Filter
from toolrows.verdict import stages
from toolrows.verdict.summary import summarise

TEXT = "".join(f"line {number}.\n" for number in range(40))


def busy_agent(seed):
    chance, agent = random.Random(seed), Claude({"a.py": TEXT, "b.py": TEXT})
    for step in range(40):
        path, deed = chance.choice(sorted(agent.files)), chance.randrange(10)
        if deed < 2:
            agent.prompt(f"Step {step}.")
        elif deed == 2:
            agent.run("git commit -am Work", f"[main abc12{step:02}] Work")
        elif deed == 3:
            agent.move(path, f"moved_{step}.py")
        elif deed == 4:
            agent.files[path] += f"unseen {step}.\n"
        else:
            agent.edit(path, f"line {step}.\n", f"edit {step}.\n")
    return agent


@pytest.mark.parametrize("seed", range(8))
def test_a_stage_has_the_net_change_of_its_turn_or_calls(seed):
    session = busy_agent(seed).session()
    offered = stages.of(summarise(session))
    assert {stage.kind for stage in offered} == {"turn", "commit"}
    for stage, net in zip(offered, stages.net_changes(session, offered), strict=True):
        if stage.kind == "turn":
            number = stage.turns[0].number
            same = Filter(turns=(range(number, number + 1),), keeps_lines=True)
        else:
            numbers = [row.number for row in session.rows if row.key in stage.calls]
            same = Filter(calls=range(numbers[0], numbers[-1] + 1), keeps_lines=True)
        expected = same.session(session).changes
        assert [(file.to_dict(), file.hunks) for file in net] == [(file.to_dict(), file.hunks) for file in expected]


def test_a_narrowed_view_adds_no_unseen_line_and_no_secret_to_a_page():
    token = "ghp_" + "a1B2" * 9
    agent = Claude({"a.txt": TEXT})
    agent.edit("a.txt", "line 5.\n", f"{token}\n")
    agent.prompt("Undo it.")
    agent.edit("a.txt", f"{token}\n", "line 5.\n")
    page = toolrows.to_page(agent.session())
    assert "in-t2-f" in page
    assert token not in page
    assert "line 30." not in page


def test_a_diff_that_a_turn_and_its_commit_share_is_in_a_page_once():
    agent = Claude({"a.txt": TEXT})
    agent.edit("a.txt", "line 5.", "five")
    agent.run("git commit -am five", "[main 1a2b3c4] five")
    agent.prompt("Go on.")
    agent.edit("a.txt", "five", "FIVE")
    page = toolrows.to_page(agent.session())
    cards = {key for keys in re.findall(r'data-cards="([^"]*)"', page) for key in keys.split()}
    wanted = re.findall(r'data-diff=\\?"([\w-]+)', page)
    assert (len(wanted), len(set(wanted))) == (5, 3)  # the whole session, two turns, and the same two as commits
    assert cards >= set(wanted)


def test_a_narrowed_view_hides_the_home_folder_and_offers_no_patch_without_it():
    agent = Claude({"a.txt": TEXT})
    agent.edit("a.txt", "line 5.", "/home/alice/.notes")
    agent.prompt("Undo it. They are in /home/alice/.notes.")
    agent.edit("a.txt", "/home/alice/.notes", "line 5.")
    page = toolrows.to_page(agent.session())
    assert "alice" not in page
    assert page.count("a home folder or an address in its lines is hidden") == 2


def test_an_export_of_a_file_has_the_files_that_diff_gives(tmp_path):
    agent, path = Claude({"a.py": TEXT, "b.py": TEXT}), tmp_path / "s1.jsonl"
    agent.edit("a.py", "line 1.", "one")
    agent.edit("b.py", "line 1.", "one")
    agent.run("sed -i s/x/y/ a.py b.py")
    agent.run("echo new > c.py && echo new > d.py")
    path.write_text(agent.transcript())
    for name in ("a.py", "c.py"):
        (tmp_path / "export.json").write_text(exported(path, "--file", name))
        assert records("diff", tmp_path / "export.json") == records("diff", path, "--file", name) != []
