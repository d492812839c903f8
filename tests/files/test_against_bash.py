"""Random command lines, run by bash. Whatever is called exact has to be what is on the disk."""

import os
import random
import subprocess

import pytest
from gitting import assert_agrees, files_in, put
from scripted_agents import Claude

PATHS = ["a.py", "b.py", "c.py", "d/a.py", "d/e.py", "new.py"]
COMMANDS = [
    "rm {0}",
    "rm -f {0} {1}",
    "rm {0} 2>/dev/null",
    "mv {0} {1}",
    "mv {0} d",
    "cp {0} {1}",
    "echo {2} >> {0}",
    "echo {2} > {0}",
    "printf '{2}\\n' | tee {0}",
    "cat {0} >> {1}",
    "sed -i s/1/{2}/ {0}",
    "(cd d && rm e.py)",
    "false",
    "true",
]


def random_line(choose):
    line = ""
    for _ in range(choose.randint(1, 3)):
        command = choose.choice(COMMANDS).format(*choose.sample(PATHS, 2), choose.randrange(100))
        line += choose.choice([" && ", " && ", "; ", " || "]) + command if line else command
    return line


@pytest.mark.parametrize("seed", range(int(os.environ.get("NET_SEEDS", "12"))))
def test_random_commands_agree_with_the_disk(seed, tmp_path):
    choose = random.Random(seed)
    before = {path: f"{path}\n1\n2\n" for path in PATHS[:-1]}
    agent, workspace = Claude(before), put(tmp_path / "workspace", before)
    for path in before:
        agent.edit(path, "2", "two")
        (workspace / path).write_text(agent.files[path])
    for _ in range(3):
        line = random_line(choose)
        done = subprocess.run(["bash", "-c", line], cwd=workspace, capture_output=True, text=True, check=False)
        agent.run(line, done.stdout + done.stderr, done.returncode)
    changes = agent.session().changes
    # A command that may or may not have run can leave a new file that nothing names.
    named = {*before, *(change.path for change in changes)}
    after = {path: text for path, text in files_in(workspace).items() if path in named or not changes.ran_commands}
    assert_agrees(changes, before, after, tmp_path)
