"""Evidence that does not fit together may make a file inexact, and nothing worse."""

import os
import random
import tracemalloc

import pytest
from gitting import applied
from scripted_agents import Claude, ClaudeSubAgent, Codex, OpenCode, Pi
from support import exported, records

import toolrows

PATHS = ["a.py", "b.py", "d/a.py", "d/e/c", "d", "."]
COMMANDS = [
    "rm {0}",
    "rm -rf {0}",
    "mv {0} {1}",
    "git mv {0} {1}/",
    "cp {0} {1}",
    "mv {0} /tmp/x",
    "echo x >> {0}",
    "printf x > {0}",
    ": > {0}",
    "make > {0}",
    "sed -i x {0}",
    "git checkout -- {0}",
    "black {0}",
    "mkdir {0}",
    "false || mv {0} {1}",
]


def muddled(kind, seed):
    """A session whose files change behind its back all the time."""
    choose = random.Random(seed)

    def text():
        return "".join(choose.choices(["a\n", "b\n", "\tc\n", "  d\n", "\n", "e\r\n"], k=choose.randint(0, 12))) + "end"

    agent = kind()
    for _ in range(25):
        path = choose.choice(PATHS[:4])
        if path not in agent.files or choose.random() < 0.2:
            agent.files[path] = text()
        before = agent.files[path]
        match choose.randrange(6):
            case 0:
                agent.read(path)
            case 1:
                agent.write(path, text() + choose.choice(["", "\n"]))
            case 2:
                agent.prompt("More.")
            case 3:
                agent.run(choose.choice(COMMANDS).format(*choose.sample(PATHS, 2)))
            case _:
                start = choose.randrange(len(before))
                old, new = before[start : start + choose.randint(1, 9)], text()[:5]
                agent.files[path] = before.replace(old, new, 1) or "x"
                agent.record_edit(path, old, new, before, agent.files[path])
    return agent


@pytest.mark.parametrize("kind", [Claude, ClaudeSubAgent, Codex, OpenCode, Pi], ids=lambda kind: kind.__name__)
def test_muddled_sessions_give_well_formed_changes(kind, tmp_path):
    source, saved = tmp_path / "transcript", tmp_path / "saved.json"
    for seed in range(int(os.environ.get("NET_SEEDS", "30"))):
        agent = muddled(kind, seed)
        for _ in range(2):  # so that every turn asked for below exists
            agent.prompt("More.")
        source.write_text(agent.transcript())
        saved.write_text(exported(source))
        turns = ([], ["--turn=2-3"], ["--turn=1", "--turn=3"])[seed % 3]
        changes = records("diff", source, *turns)
        assert records("diff", saved, *turns) == changes, seed
        assert len({change["path"] for change in changes}) == len(changes), seed
        assert all(change["exact"] == (change["patch"] is not None) and change["calls"] for change in changes), seed
        whole = toolrows.load(source).changes
        assert str(toolrows.to_html(whole)).count('class="tr-change"') == len(whole)


def test_a_path_cannot_add_a_file_to_the_patch(tmp_path):
    agent = Claude()
    agent.write("x\ndiff --git a/evil b/evil\nnew file mode 100755", "+\n@@ -1 +1 @@\n")
    assert applied(agent.session().changes[0].patch, {}, tmp_path / "work") == agent.files


def test_huge_line_numbers_cost_no_memory():
    agent = Codex()
    for number in range(20):
        agent.patch(f"{number}.py", {"type": "update", "unified_diff": "@@ -900000000 +900000000 @@\n-a\n+b\n c\n"})
    session = agent.session()
    tracemalloc.start()
    assert {(change.why, change.counts) for change in session.changes} == {("too long to follow", (1, 1))}
    assert tracemalloc.get_traced_memory()[1] < 20_000_000
    tracemalloc.stop()
