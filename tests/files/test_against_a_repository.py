"""Random sessions in a real repository, with each kind of evidence of the disk. NET_SEEDS=300 runs more of them.

Commands are run by bash, and what a harness would measure is taken from the disk. Whatever is called exact has to be
what is there, and no line may stand under a call that did not write it.
"""

import os
import random
import subprocess

import pytest
import scripted_agents as agents
from gitting import assert_agrees, files_in, put

SEEDS = range(int(os.environ.get("NET_SEEDS", "5")))
PATHS = ["a.go", "b.go", "d/c.go", "notes.md"]
# It leaves a file alone, unless a line has two spaces in a row.
FORMATTER = "#!/bin/sh\nfind \"$2\" -name '*.go' -exec sed -i 's/  */ /g' {} +\n"
COMMANDS = [
    *["gofmt -w .", "gofmt -w {path}", "git diff"] * 3,
    "gofmt -w . && git diff HEAD",
    "git diff -- {path}",
    "git diff | head -12",
    "git diff --cached",
    "git diff --stat",
    "git add {path}",
    "git commit -qam work",
    "git add -A && git commit -m work",
    "git checkout -- {path}",
    "git checkout HEAD -- {path}",
    "git restore .",
    "git reset --hard",
    "git stash && git diff; git stash pop",
    "sed -i '2s/.*/{word}/' {path}",
    "echo {word} >> {path}",
    "sed -i '2s/.*/{word}/' *.go",
    "rm {path}",
    "cat {path} > {path}.tmp && echo {word} >> {path}.tmp && mv {path}.tmp {path}",
]


class Work:
    def __init__(self, kind, seed, folder):
        self.random = random.Random(seed)
        reads_first = seed % 2
        untidy = 0.03 * reads_first  # a formatter goes unseen in a file that the session has not met yet
        self.start = {path: "".join(self.line(untidy) for _ in range(self.random.randint(3, 25))) for path in PATHS}
        self.disk = put(folder / "repo", self.start)
        programs = put(folder / "bin", {"gofmt": FORMATTER})
        (programs / "gofmt").chmod(0o755)
        self.environment = {"PATH": f"{programs}:{os.environ['PATH']}", "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
        self.bash("git init -q && git config user.name a && git config user.email a@b && git add . && git commit -m a")
        self.agent = kind(self.start)
        for path in PATHS if reads_first else ():
            self.agent.read(path)
        self.writers = {}  # by line, the id of the call that first put it on the disk

    def line(self, untidy):
        gap = "  " if self.random.random() < untidy else " "
        return self.random.choice(["}\n", "\n", *[f"v{self.random.getrandbits(32)}{gap}= 1\n"] * 6])

    def bash(self, line):
        return subprocess.run(
            ["bash", "-c", line], cwd=self.disk, env=self.environment, capture_output=True, text=True, check=False
        )

    def note_writer(self, call_id):
        for text in self.agent.files.values():
            for line in text.split("\n"):
                self.writers.setdefault(line, call_id)

    def edit(self):
        path = self.random.choice(PATHS)
        lines = self.agent.files.get(path, "").splitlines(keepends=True)
        start = self.random.randrange(len(lines) or 1)
        old = "".join(lines[start : start + 2])
        if not old or self.agent.files[path].find(old) != self.agent.files[path].rfind(old):
            return
        self.note_writer(self.agent.edit(path, old, f"e{self.random.getrandbits(32)}\n" + self.line(0.3)))
        (self.disk / path).write_text(self.agent.files[path])

    def command(self):
        word = f"w{self.random.getrandbits(32)}"
        line = self.random.choice(COMMANDS).format(path=self.random.choice(PATHS), word=word)
        done = self.bash(line)
        self.agent.files = files_in(self.disk)
        self.note_writer(self.agent.run(line, done.stdout + done.stderr, done.returncode))

    def users_edit(self):
        path = self.random.choice(sorted(self.agent.files))
        self.agent.files[path] += f"u{self.random.getrandbits(32)}\n"
        (self.disk / path).write_text(self.agent.files[path])
        self.note_writer(None)

    def play(self):
        for _ in range(2):
            for _ in range(7):
                self.random.choice([self.edit, self.command, self.command])()
            if isinstance(self.agent, agents.MeasuringOpenCode) and self.agent.files:
                self.users_edit()
                self.agent.run("true")
            self.agent.prompt("Go on.")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "kind",
    [agents.Claude, agents.MeasuringClaude, agents.Codex, agents.MeasuringOpenCode],
    ids=lambda kind: kind.__name__,
)
def test_random_work_agrees_with_the_disk(kind, seed, tmp_path):
    work = Work(kind, seed, tmp_path)
    work.play()
    changes = work.agent.session().changes
    after = files_in(work.disk)
    listed = {change.path for change in changes}
    if kind is agents.MeasuringOpenCode:
        summaries = [record["info"]["summary"] for record in work.agent.records if "summary" in record["info"]]
        first, second = ({diff["file"] for diff in summary["diffs"]} for summary in summaries[:2])
        assert not first & second & {change.path for change in changes.inexact}
    else:
        after = {path: text for path, text in after.items() if path in listed or path in PATHS}
        after |= {
            path: text
            for path, text in work.start.items()
            if path not in listed and _may_go_unlisted(text, after.get(path))
        }
    assert_agrees(changes, work.start, after, tmp_path)
    for change in changes:
        drawn = [pair for part in change.hunks for pair in zip(part.hunk.text.split("\n"), part.authors, strict=True)]
        assert (change.added or 0) == sum(line.startswith("+") for line, _ in drawn)
        for line, key in drawn:
            if key and line.startswith(("+e", "+u", "+w")) and not _puts_back_lines(change.origins[key].row.title):
                assert change.origins[key].row.id == work.writers[line[1:]], line


def _puts_back_lines(command):
    return command.startswith("git") or ".tmp" in command


def _may_go_unlisted(before, after):
    """A formatter or a glob may change a file that nothing names. One that is gone may have been new."""
    return after is None or _outside_second_line(before) == _outside_second_line(after)


def _outside_second_line(text):
    lines = text.split("\n")
    return " ".join(lines[:1] + lines[2:]).split()
