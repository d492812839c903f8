"""Sessions made of shell commands."""

import json
from itertools import count

from support import call, prompt, reply, session_of

_ids = count(1)


def bash(line, output="", code=0, **more):
    text = f"Exit code {code}\n{output}" if code else output
    return call(f"b{next(_ids)}", "Bash", {"command": line}, text, is_error=bool(code), **more)


def write(path, text="x\n"):
    arguments = {"file_path": path, "content": text}
    return call(f"w{next(_ids)}", "Write", arguments, f"File created successfully at: {path}")


def run_of(*records):
    return [prompt("Do it"), *records, reply("Done.")]


def summary_of(*records):
    return session_of(*run_of(*records)).summary()


def codex(*calls):
    return codex_session(*calls).summary()


def codex_session(*calls):
    """Each call is its tool, its arguments (text, for a script) and its output."""
    records = [{"type": "session_meta", "payload": {"id": "s", "cwd": "/repo"}}]
    for number, (name, arguments, output) in enumerate(calls):
        kind = "custom_tool_call" if isinstance(arguments, str) else "function_call"
        given = {"input": arguments} if isinstance(arguments, str) else {"arguments": json.dumps(arguments)}
        for payload in ({"type": kind, "name": name, **given}, {"type": f"{kind}_output", "output": output}):
            records.append({"type": "response_item", "payload": {"call_id": f"c{number}", **payload}})
    return session_of(*records)
