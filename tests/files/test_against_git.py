"""Random sessions, composed and then judged by git. NET_SEEDS=500 runs more of them."""

import os
import random

import pytest
import scripted_agents as agents
from gitting import as_change, assert_agrees
from support import records

SEEDS = range(int(os.environ.get("NET_SEEDS", "8")))
AGENTS = [agents.Claude, agents.ClaudeSubAgent, agents.Codex, agents.OpenCode, agents.Pi]


class Script:
    """Makes random changes through an agent, and keeps the workspace as each turn found it."""

    def __init__(self, kind, seed):
        self.random = random.Random(seed)
        self.indent = self.random.choice(["    ", "\t"])
        # Codex is left with only its hunks. Then git can match repeated lines that the transcript never shows.
        self.reads = kind is not agents.Codex or seed % 2
        self.lacks_newlines = kind is not agents.OpenCode  # its reads do not show whether there is one
        self.names = iter(f"src/file {number}.py" for number in range(100))
        self.agent = kind({next(self.names): self.text(self.random.randint(1, 60)) for _ in range(4)})
        self.seen, self.undoable = set(), []
        self.states = [dict(self.agent.files)]

    def line(self):
        if self.reads and self.random.random() < 0.4:
            return self.random.choice(["\n", f"{self.indent}return\n", "}\n", "-- x\n"])
        return f"{self.indent * self.random.choice([0, 1, 1, 1, 2, 2])}v{self.random.getrandbits(32)} = 1\n"

    def text(self, length):
        text = "top\n" + "".join(self.line() for _ in range(length))
        return text + "end" if self.lacks_newlines and self.random.random() < 0.2 else text

    def play(self, turns=3, steps=12):
        for _ in range(turns):
            for _ in range(steps):
                self.step()
            self.states.append(dict(self.agent.files))
            self.agent.prompt("Go on.")

    def step(self):
        agent, choice = self.agent, self.random.random()
        if choice < 0.06 or not agent.files:
            self.create()
            return
        path = self.random.choice(sorted(agent.files))
        if path not in self.seen and self.reads:
            agent.read(path)
            self.seen.add(path)
        if choice < 0.1:
            agent.remove(path)
        elif choice < 0.16:
            others = [other for other in agent.files if other in self.seen and other != path]
            target = self.random.choice(others) if others and self.random.random() < 0.4 else next(self.names)
            agent.move(path, target)
            self.seen.add(target)
        elif choice < 0.22:
            kept = [line for line in agent.files[path].splitlines(keepends=True)[1:-1] if self.random.random() < 0.8]
            agent.write(path, "top\n" + "".join(kept) + self.text(2)[4:])
        elif choice < 0.4 and self.undoable:
            path, old, new = self.undoable.pop()
            self.edit(path, new, old)
        else:
            lines = agent.files[path].splitlines(keepends=True)
            start = self.random.randrange(len(lines))
            old = lines[start : start + self.random.randint(1, 5)]
            new = [line for line in old[:-1] if self.random.random() < 0.6] + [self.line(), self.line()]
            new = new[: self.random.randint(1, len(new))] + old[-1:] * self.random.randint(0, 1)
            if self.edit(path, "".join(old), "".join(new)):
                self.undoable.append((path, "".join(old), "".join(new)))

    def create(self):
        path = next(self.names)
        self.agent.write(path, self.text(self.random.randint(0, 20)))
        self.seen.add(path)

    def edit(self, path, old, new):
        text = self.agent.files.get(path, "")
        return old != new and text.find(old) == text.rfind(old) >= 0 and self.agent.edit(path, old, new)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", AGENTS, ids=lambda kind: kind.__name__)
def test_random_sessions_agree_with_git(kind, seed, tmp_path):
    script = Script(kind, seed)
    script.play()
    session = script.agent.session()
    (tmp_path / "all").mkdir()
    assert_agrees(session.changes, script.states[0], script.states[-1], tmp_path / "all")
    # Pi's writes do not say whether the file is new, and `mv` may replace a file that was never read.
    unknowable = {"written"} if kind is agents.Pi else set() if script.reads else {"deleted"}
    assert {change.change for change in session.changes.inexact} <= unknowable
    (tmp_path / "turn").mkdir()
    second_turn = records("diff", "--turn", "2", stdin=script.agent.transcript())
    assert_agrees(list(map(as_change, second_turn)), script.states[1], script.states[2], tmp_path / "turn")
