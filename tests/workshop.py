"""A real git repository in which agents and a person take turns, on one clock."""

import os
import subprocess
from datetime import UTC, datetime

from support import jsonl, records, run


class Workshop:
    def __init__(self, home):
        self.home, self.root, self.now = home, home / "shop", 1_800_000_000
        self.root.mkdir()
        self.git("init", "--initial-branch=main")

    def tick(self):
        self.now += 60
        return datetime.fromtimestamp(self.now, UTC).isoformat()

    def git(self, *arguments):
        when = self.tick()
        identity = {f"GIT_{who}_{what}": value for who in ("AUTHOR", "COMMITTER") for what, value in (("NAME", "Dev"), ("EMAIL", "dev@example.com"), ("DATE", when))}  # fmt: skip
        done = subprocess.run(["git", *arguments], cwd=self.root, env=os.environ | identity, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Work")
        return self.git("rev-parse", "HEAD").strip()

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(text if isinstance(text, bytes) else text.encode())

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def change(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new, 1))

    def run(self, *arguments, **settings):
        return run(*arguments, **{"cwd": self.root} | settings)

    def records(self, *arguments):
        return records(*arguments, cwd=self.root)

    def blamed(self, path, *more):
        """The id of each line's call."""
        return [line["call_id"] for line in self.records("blame", path, *more)]


class _Agent:
    """Each method does the work on disk, records it where the harness would, and returns the call's id."""

    def __init__(self, shop, name, prompt="Make the change"):
        self.shop, self.id, self.calls = shop, name, 0
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.begin(prompt)

    def add(self, record):
        with self.path.open("a") as file:
            file.write(jsonl(record | {"timestamp": self.shop.tick()}))

    def new_id(self):
        self.calls += 1
        return f"{self.id}-{self.calls}"


class Claude(_Agent):
    @property
    def path(self):
        return self.shop.home / ".claude/projects/-shop" / f"{self.id}.jsonl"

    def message(self, role, content, **more):
        message = {"role": role, "content": content}
        self.add({"type": role, "sessionId": self.id, "cwd": str(self.shop.root), "message": message, **more})

    def begin(self, prompt):
        self.message("user", prompt)

    def say(self, text):
        self.message("assistant", [{"type": "text", "text": text}])

    def call(self, tool, arguments, output="ok", **facts):
        call_id = self.new_id()
        self.message("assistant", [{"type": "tool_use", "id": call_id, "name": tool, "input": arguments}])
        self.message("user", [{"type": "tool_result", "tool_use_id": call_id, "content": output}], toolUseResult=facts)
        return call_id

    def edit(self, path, old, new):
        arguments = {"file_path": str(self.shop.root / path), "old_string": old, "new_string": new}
        before = self.shop.read(path)
        self.shop.change(path, old, new)
        return self.call("Edit", arguments, originalFile=before)

    def write(self, path, text):
        kind = "update" if (self.shop.root / path).exists() else "create"
        self.shop.write(path, text)
        return self.call("Write", {"file_path": str(self.shop.root / path), "content": text}, type=kind)

    def bash(self, line):
        done = subprocess.run(["bash", "-c", line], cwd=self.shop.root, capture_output=True, text=True, check=True)
        return self.call("Bash", {"command": line}, done.stdout)


class Codex(_Agent):
    commit = None

    @property
    def path(self):
        return self.shop.home / ".codex/sessions/2027/01/15" / f"rollout-{self.id}.jsonl"

    def item(self, kind, **more):
        self.add({"type": "response_item", "payload": {"type": kind, **more}})

    def begin(self, prompt):
        git = {"commit_hash": self.commit or self.shop.git("rev-parse", "HEAD").strip()}
        self.add({"type": "session_meta", "payload": {"id": self.id, "cwd": str(self.shop.root), "git": git}})
        self.add({"type": "event_msg", "payload": {"type": "user_message", "message": prompt}})

    def say(self, text):
        self.item("message", role="assistant", content=[{"type": "output_text", "text": text}])

    def edit(self, path, old, new):
        """`old` and `new` are whole lines."""
        self.shop.change(path, old, new)
        lines = [sign + line for sign, text in (("-", old), ("+", new)) for line in text.splitlines(keepends=True)]
        call_id = self.new_id()
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n{''.join(lines)}*** End Patch"
        self.item("custom_tool_call", name="apply_patch", call_id=call_id, input=patch)
        self.item("custom_tool_call_output", call_id=call_id, output=f"Success. Updated the following files:\nM {path}")
        return call_id
