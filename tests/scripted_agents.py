"""Agents that change a workspace in memory, and record it as each harness would."""

import difflib
import json
import shlex
import textwrap

import support

ROOT = "/repo"


def hunks(old, new, context):
    """Each hunk's old and new first line, and its lines."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    found = []
    for group in difflib.SequenceMatcher(None, before, after, autojunk=False).get_grouped_opcodes(context):
        lines = []
        for tag, a, b, c, d in group:
            signed = [" " + line for line in before[a:b]] if tag == "equal" else ["-" + line for line in before[a:b]]
            for line in signed + ["+" + line for line in after[c:d] if tag != "equal"]:
                lines += [line[:-1]] if line.endswith("\n") else [line, "\\ No newline at end of file"]
        found.append((group[0][1] + 1, group[0][3] + 1, lines))
    return found


def unified(old, new, context):
    return "".join(f"@@ -{a},0 +{b},0 @@\n" + "\n".join(lines) + "\n" for a, b, lines in hunks(old, new, context))


class Agent:
    """`files` is the workspace. Each method changes it, and returns the id of its call."""

    def __init__(self, files=None):
        self.files = dict(files or {})
        self.records = []
        self.count = 0
        self.begin()
        self.prompt("Make the change.")

    def begin(self):
        pass

    def new_id(self):
        self.count += 1
        return f"c{self.count}"

    def transcript(self):
        return support.jsonl(*self.records)

    def session(self, **options):
        return support.streamed(self.transcript(), **options)

    def changes(self, **options):
        return {change.path: change for change in self.session(**options).changes}

    def edit(self, path, old, new):
        before = self.files[path]
        assert before.count(old) == 1
        self.files[path] = before.replace(old, new)
        return self.record_edit(path, old, new, before, self.files[path])

    def write(self, path, text):
        before, self.files[path] = self.files.get(path), text
        return self.record_write(path, before, text)

    def remove(self, path):
        del self.files[path]
        return self.run(f"rm {shlex.quote(path)}")

    def move(self, path, target):
        self.files[target] = self.files.pop(path)
        return self.run(f"mv {shlex.quote(path)} {shlex.quote(target)}")


class Claude(Agent):
    def begin(self):
        self.more = {}  # keys for the records to come

    def prompt(self, text, **more):
        self.records.append(support.prompt(text, **more))

    def call(self, name, arguments, text="ok", facts=None, failed=False):
        call_id = self.new_id()
        self.records.append(support.use(call_id, name, arguments, **self.more))
        self.records.append(support.result(call_id, text, failed, toolUseResult=self.kept(facts), **self.more))
        return call_id

    def kept(self, facts):
        return facts

    def run(self, line, output="", exit_code=0):
        text = f"Exit code {exit_code}\n{output}" if exit_code else output
        return self.call("Bash", {"command": line}, text, failed=bool(exit_code))

    def read(self, path):
        listing = "\n".join(f"{number}\t{line}" for number, line in enumerate(self.files[path].split("\n"), 1))
        return self.call("Read", {"file_path": f"{ROOT}/{path}"}, listing)

    def facts(self, path, before, after):
        def shown(line):
            rest = line[1:].lstrip("\t")
            return line[0] + "  " * (len(line) - 1 - len(rest)) + rest

        patch = [
            {"oldStart": old, "newStart": new, "lines": list(map(shown, lines))}
            for old, new, lines in hunks(before, after, 3)
        ]
        return {"filePath": f"{ROOT}/{path}", "originalFile": before, "structuredPatch": patch}

    def record_edit(self, path, old, new, before, after):
        arguments = {"file_path": f"{ROOT}/{path}", "old_string": old, "new_string": new}
        return self.call("Edit", arguments, support.UPDATED, self.facts(path, before, after))

    def record_write(self, path, before, text):
        arguments = {"file_path": f"{ROOT}/{path}", "content": text}
        if before is None:
            return self.call("Write", arguments, f"File created successfully at: {path}", {"type": "create"})
        return self.call("Write", arguments, support.UPDATED, self.facts(path, before, text) | {"type": "update"})


class ClaudeSubAgent(Claude):
    """Its records have only arguments and results."""

    def kept(self, facts):
        return None


class Codex(Agent):
    def begin(self):
        self.add("session_meta", {"id": "s1", "cwd": ROOT})

    def add(self, kind, payload):
        self.records.append({"timestamp": "2026-01-01T00:00:00Z", "type": kind, "payload": payload})

    def prompt(self, text):
        self.add("event_msg", {"type": "user_message", "message": text})

    def run(self, line, output="", exit_code=0):
        call = {"call_id": self.new_id(), "name": "exec_command", "arguments": json.dumps({"cmd": line})}
        text = f"Chunk ID: a\nWall time: 0.1 seconds\nProcess exited with code {exit_code}\nOutput:\n{output}"
        self.add("response_item", {"type": "function_call", **call})
        self.add("response_item", {"type": "function_call_output", "call_id": call["call_id"], "output": text})
        return call["call_id"]

    def read(self, path):
        return self.run(f"cat {shlex.quote(path)}", self.files[path])

    def patch(self, path, change, success=True):
        ids = {"call_id": self.new_id()}
        event = {"success": success, "status": "completed" if success else "failed"}
        text = "Success. Updated the following files:\n" if success else "Failed to write file"
        self.add("response_item", {"type": "custom_tool_call", "name": "apply_patch", "input": "", **ids})
        self.add("event_msg", {"type": "patch_apply_end", "changes": {f"{ROOT}/{path}": change}, **event, **ids})
        self.add("response_item", {"type": "custom_tool_call_output", "output": text, **ids})
        return ids["call_id"]

    def record_edit(self, path, old, new, before, after):
        return self.patch(path, {"type": "update", "unified_diff": unified(before, after, 1)})

    def record_write(self, path, before, text):
        if before is None:
            return self.patch(path, {"type": "add", "content": text})
        return self.record_edit(path, before, text, before, text)

    def remove(self, path):
        return self.patch(path, {"type": "delete", "content": self.files.pop(path)})


class OpenCode(Agent):
    def transcript(self):
        return json.dumps({"info": {"id": "ses_1", "directory": ROOT, **self.info}, "messages": self.records})

    def begin(self):
        self.info = {}

    def message(self, role, part, **info):
        number = len(self.records) + 1
        ids = {"sessionID": "ses_1", "messageID": f"msg_{number}", "id": f"prt_{number}"}
        info |= {"id": ids["messageID"], "sessionID": "ses_1", "role": role, "time": {"created": number}}
        self.records.append({"info": info, "parts": [part | ids]})
        return ids["messageID"]

    def prompt(self, text):
        self.asked = self.message("user", {"type": "text", "text": text})
        return self.asked

    def call(self, tool, arguments, output, **metadata):
        call_id = self.new_id()
        state = {"status": "completed", "input": arguments, "output": output, "metadata": metadata}
        self.message(
            "assistant", {"type": "tool", "tool": tool, "callID": call_id, "state": state}, parentID=self.asked
        )
        return call_id

    def run(self, line, output="", exit_code=0):
        return self.call("bash", {"command": line}, output, exit=exit_code)

    def read(self, path):
        lines = self.files[path].splitlines()
        listing = "".join(f"{number}: {line}\n" for number, line in enumerate(lines, 1))
        text = f"<path>{path}</path>\n<content>\n{listing}\n(End of file - total {len(lines)} lines)\n</content>"
        return self.call("read", {"filePath": f"{ROOT}/{path}"}, text)

    def record_edit(self, path, old, new, before, after):
        lines = unified(before, after, 4).split("\n")
        code = [line[1:] for line in lines if line[:1] in (" ", "+", "-") and line[1:].strip()]
        margin = len(code[0]) - len(textwrap.dedent("\n".join(code)).split("\n")[0]) if code else 0
        patch = "\n".join(line[0] + line[1 + margin :] if line[:1] in (" ", "+", "-") else line for line in lines)
        arguments = {"filePath": f"{ROOT}/{path}", "oldString": old, "newString": new}
        return self.call("edit", arguments, "Edit applied successfully.", filediff={"file": path, "patch": patch})

    def record_write(self, path, before, text):
        arguments = {"filePath": f"{ROOT}/{path}", "content": text}
        return self.call("write", arguments, "Wrote file successfully.", exists=before is not None)


class Pi(Agent):
    def begin(self):
        self.records.append({"type": "session", "version": 3, "id": "s1", "cwd": ROOT})

    def add(self, message):
        number = len(self.records)
        parent = f"m{number - 1}" if number > 1 else None
        self.records.append({"type": "message", "id": f"m{number}", "parentId": parent, "message": message})

    def prompt(self, text):
        self.add({"role": "user", "content": text})

    def call(self, name, arguments, text, failed=False, **details):
        call_id = self.new_id()
        self.add(
            {
                "role": "assistant",
                "content": [{"type": "toolCall", "id": call_id, "name": name, "arguments": arguments}],
            }
        )
        result = {"toolCallId": call_id, "content": [{"type": "text", "text": text}], "details": details}
        self.add({"role": "toolResult", "isError": failed, **result})
        return call_id

    def run(self, line, output="", exit_code=0):
        ending = f"\n\nCommand exited with code {exit_code}" if exit_code else ""
        return self.call("bash", {"command": line}, (output or "(no output)") + ending, failed=bool(exit_code))

    def read(self, path):
        return self.call("read", {"path": path}, self.files[path])

    def record_edit(self, path, old, new, before, after):
        arguments = {"path": path, "edits": [{"oldText": old, "newText": new}]}
        patch = unified(before.replace("\r\n", "\n"), after.replace("\r\n", "\n"), 4)
        return self.call("edit", arguments, "Successfully replaced 1 block(s).", patch=patch)

    def record_write(self, path, before, text):
        return self.call("write", {"path": path, "content": text}, f"Successfully wrote to {path}")


def differing(before, after):
    return sorted(path for path in {*before, *after} if before.get(path) != after.get(path))


class MeasuringClaude(Claude):
    """A command that works has a diff of the disk. Set `files` to what it leaves, and then call `run`."""

    def call(self, *arguments, **options):
        self.earlier = dict(self.files)
        return super().call(*arguments, **options)

    def begin(self):
        super().begin()
        self.earlier = dict(self.files)

    def run(self, line, output="", exit_code=0):
        if exit_code:
            return super().run(line, output, exit_code)
        details = {"stdout": output, "stderr": ""}
        if changed := differing(self.earlier, self.files):
            details["bashEditDiff"] = {
                "files": list(map(self.stored, changed[:5])),
                "moreFiles": len(changed[5:]),
                "changedFiles": [f"{ROOT}/{path}" for path in changed],
            }
        return self.call("Bash", {"command": line}, output, details)

    def stored(self, path):
        found = hunks(self.earlier.get(path, ""), self.files.get(path, ""), 3)
        return {
            "filePath": f"{ROOT}/{path}",
            "hunks": [{"oldStart": old, "newStart": new, "lines": lines} for old, new, lines in found],
            "created": path not in self.earlier,
            "deleted": path not in self.files,
        }


class MeasuringOpenCode(OpenCode):
    """Each step names the files that changed, and each prompt has its net change, once the next one comes."""

    def begin(self):
        super().begin()
        self.summary = None

    def prompt(self, text):
        if self.summary is not None:
            self.message("assistant", {"type": "step-finish", "reason": "stop"}, parentID=self.asked)
            self.summary["diffs"] = list(map(self.stored, differing(self.at_prompt, self.earlier)))
        self.at_prompt, self.earlier = dict(self.files), dict(self.files)
        super().prompt(text)
        self.summary = self.records[-1]["info"]["summary"] = {}

    def call(self, *arguments, **metadata):
        call_id = super().call(*arguments, **metadata)
        parts = self.records[-1]["parts"]
        parts.append({"type": "step-finish", "reason": "tool-calls", "snapshot": "1a2b", "id": f"{call_id}-end"})
        if changed := differing(self.earlier, self.files):
            parts.append({"type": "patch", "files": [f"{ROOT}/{path}" for path in changed]})
        self.records[-1]["info"]["path"] = {"cwd": ROOT, "root": ROOT}
        self.earlier = dict(self.files)
        return call_id

    def stored(self, path):
        status = "modified" if path in self.earlier else "deleted"
        patch = unified(self.at_prompt.get(path, ""), self.earlier.get(path, ""), 10_000)
        return {"file": path, "patch": patch, "status": status if path in self.at_prompt else "added"}
