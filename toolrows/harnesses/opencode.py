"""OpenCode's tools. An upgraded store mixes 1.x and 2.x calls, so each call's own shape decides."""

import re

from msgspec.structs import replace

from toolrows.data.values import integer, obj, objects, string
from toolrows.diffs import compare, patches
from toolrows.harnesses.files import applied, changing, patching, reading, replacing, writing
from toolrows.harnesses.table import Harness, argument, between, command, plan, questions, script, titled
from toolrows.model.actions import Action, Brief
from toolrows.model.calls import Call, Json
from toolrows.model.changes import Change, FileDiff

_STATUS = re.compile(r"(?:Command e|E)xited with code -?\d+\.?|(?:Command t|T)imed out before completion\.?")
_READ_HEADING = re.compile(r"Read file .{1,4096}, lines \d+-\d+\n")
_CHANGES: dict[str, Change] = {"add": "added", "added": "added", "delete": "deleted", "deleted": "deleted"}


def _shell(call: Call) -> Action | None:
    line, text, facts = argument(call, "command"), call.output or "", obj(call.details)
    if not line:
        return None
    closing = ""
    if text.endswith("_metadata>") and (start := max(text.rfind(f"<{s}_metadata>") for s in ("bash", "shell"))) >= 0:
        text, closing = text[:start].rstrip("\n"), text[start:]
    elif ("exit" in facts or "timeout" in facts) and _STATUS.fullmatch(text, start := text.rfind("\n") + 1):
        text = text[:start].rstrip("\n")
    exit_code = integer(facts.get("exit"))
    timed_out = exit_code is None and (facts.get("timeout") is True or "exceeding timeout" in closing)
    action = command(line, argument(call, "workdir"), timed_out, exit_code=exit_code)
    action.text = "" if text == "(no output)" else text if call.output else None
    if exit_code is None and "User aborted the command" in closing:
        action.outcome = "cancelled"
    return action


def _stored_diff(path: str, record: Json) -> FileDiff | None:
    """Lines are counted from the diff, as 1.x reports one deletion too many for a deleted file."""
    change = _CHANGES.get(string(record.get("type") or record.get("status")), "modified")
    if (diff := record.get("patch", record.get("diff"))) is not None:
        return compare.counted(path, change, patches.hunks(string(diff)))
    if "before" in record and "after" in record:
        return compare.versions(path, string(record["before"]), string(record["after"]))
    return None


def _edit(call: Call) -> Action | None:
    path, facts = argument(call, "filePath", "path"), obj(call.details)
    if not path:
        return None
    records = [obj(facts.get("filediff")), *objects(facts.get("files")), facts]
    file = next(filter(None, (_stored_diff(path, record) for record in records)), None)
    if file and call.arguments.get("oldString") == "" and file.removed == 0:
        file = replace(file, change="added")
    edits = objects(call.arguments.get("edits")) or [call.arguments]
    return changing(
        "Edit", path, [file or replacing(path, edits, "oldString", "newString", "replaceAll")], applied(call)
    )


def _write(call: Call) -> Action | None:
    path = argument(call, "filePath", "path")
    return writing(call, path, obj(call.details).get("exists") is False) if path else None


def _patch(call: Call) -> Action | None:
    text = argument(call, "patchText")
    if not text:
        return None
    stored = objects(obj(call.details).get("files"))
    requested = patches.envelope(text) if not stored or "*** Move to:" in text else []
    files = []
    for record in stored:
        old, new = string(record.get("filePath") or record.get("file")), string(record.get("movePath"))
        # 2.x calls a rename a modification of the new path, and only the arguments say otherwise.
        if not new and (moved := next((f for f in requested if f.source and f.path.endswith(old)), None)):
            old, new = moved.source or old, old
        file = _stored_diff(old, record) or FileDiff(old, "modified")
        files.append(replace(file, path=new, change="renamed", source=old) if new else file)
    return patching(files or requested, applied(call))


def _execute(call: Call) -> Action | None:
    source = argument(call, "code")
    return script(source, outcome="error" if obj(call.details).get("error") is True else None) if source else None


def _invalid(call: Call) -> Action | None:
    tool = argument(call, "tool")
    return Action("Call", tool, "code", outcome="error", text=argument(call, "error") or None) if tool else None


def _unwrap(text: str) -> str:
    for lead, opening, closing in (
        ("<path>", "<content>", "</content>"),
        ("<path>", "<entries>", "</entries>"),
        ("<file>", "<file>", "</file>"),
        ("<task ", "<task_result>", "</task_result>"),
        ("task_id: ", "<task_result>", "</task_result>"),
        ("<subagent ", ">", "</subagent>"),
        ("<skill_content ", ">", "</skill_content>"),
    ):
        if text.startswith(lead) and (inner := between(text, opening, closing)) is not None:
            return inner.strip("\n")
    heading = _READ_HEADING.match(text)
    return text[heading.end() :] if heading else text


_agent = titled("Sub-agent:", "{description}", bare="Run sub-agent", icon="robot", content=Brief(("prompt",)))

HARNESS = Harness(
    "opencode",
    "OpenCode",
    {
        "bash": _shell,
        "shell": _shell,
        "read": reading("filePath", "path"),
        "edit": _edit,
        "multiedit": _edit,
        "write": _write,
        "apply_patch": _patch,
        "patch": _patch,
        "glob": titled("Find files:", "{pattern}", style="code", kind="search", icon="search"),
        "list": titled("List", "{path}", bare="List files", style="path", kind="listing", icon="folder"),
        "todowrite": plan("Update todos", "todos"),
        "todoread": titled("Read todos", icon="checklist"),
        "task": _agent,
        "subagent": _agent,
        "execute": _execute,
        "invalid": _invalid,
        "question": questions,
        "skill": titled("Use skill:", "{name}", "{id}", icon="book", content=Brief()),
        "webfetch": titled("Web fetch:", "{url}", icon="globe"),
        "websearch": titled("Web search:", '"{query}"', kind="search", icon="globe"),
        "codesearch": titled("Code search:", '"{query}"', kind="search", icon="globe"),
        "lsp": titled("Look up symbol:", "{operation} · {filePath}", "{operation}", icon="search"),
        "batch": titled("Run tools in a batch"),
    },
    endings=(
        ("cancelled", re.compile(r"(?:Error: )?Tool execution (?:aborted|interrupted)")),
        (
            "declined",
            re.compile(
                r"(?:Error: )?The user (?:rejected permission|declined this tool call|has specified a rule|dismissed)"
                r"|This non-interactive run cannot ask the user for permission|Permission denied: \w+\Z"
            ),
        ),
    ),
    unwrap=_unwrap,
)
