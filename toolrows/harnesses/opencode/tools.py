"""OpenCode's tools. An upgraded store mixes 1.x and 2.x calls, so each call's own shape decides."""

import re

from toolrows.harnesses.opencode import edits
from toolrows.harnesses.opencode.evidence import OpenCodeEvidence
from toolrows.model.actions import Action, Brief
from toolrows.model.calls import Call
from toolrows.tools.edits import reading
from toolrows.tools.table import (
    ToolTable,
    argument,
    between,
    command,
    endings,
    find_files,
    plan,
    questions,
    script,
    search_text,
    titled,
)

_STATUS = re.compile(r"(?:Command e|E)xited with code -?\d+\.?|(?:Command t|T)imed out before completion\.?")

_READ_HEADING = re.compile(r"Read file .{1,4096}, lines \d+-\d+\n")


def unwrapped(text: str) -> str:
    """A result without the tags or heading that OpenCode puts around it for the model."""
    for lead, opening, closing in (
        ("<path>", "<content>", "</content>"),
        ("<path>", "<entries>", "</entries>"),
        ("<file>", "<file>", "</file>"),
        ("<task ", "<task_result>", "</task_result>"),
        ("<task ", "<task_error>", "</task_error>"),
        ("task_id: ", "<task_result>", "</task_result>"),
        ("<subagent ", ">", "</subagent>"),
        ("<skill_content ", ">", "</skill_content>"),
    ):
        if text.startswith(lead) and (inner := between(text, opening, closing)) is not None:
            return inner.strip("\n")
    heading = _READ_HEADING.match(text)
    return text[heading.end() :] if heading else text


def _shell(call: Call) -> Action | None:
    line = argument(call, "command")
    text = call.output or ""
    stored = OpenCodeEvidence.of(call)
    if not line:
        return None
    closing = ""
    if text.endswith("_metadata>") and (start := max(text.rfind(f"<{s}_metadata>") for s in ("bash", "shell"))) >= 0:
        text, closing = text[:start].rstrip("\n"), text[start:]
    elif stored.has_status and _STATUS.fullmatch(text, start := text.rfind("\n") + 1):
        text = text[:start].rstrip("\n")
    exit_code = stored.exit_code
    timed_out = exit_code is None and (stored.timed_out or "exceeding timeout" in closing)
    action = command(line, argument(call, "workdir"), timed_out, exit_code=exit_code)
    if call.output:
        action.text = "" if text == "(no output)" else text
    if exit_code is None and "User aborted the command" in closing:
        action.outcome = "cancelled"
    return action


def _execute(call: Call) -> Action | None:
    source = argument(call, "code")
    if not source:
        return None
    outcome = "error" if OpenCodeEvidence.of(call).script_failed else None
    return script(source, outcome=outcome)


def _invalid(call: Call) -> Action | None:
    tool = argument(call, "tool")
    if not tool:
        return None
    return Action("Call", tool, style="code", outcome="error", text=argument(call, "error") or None)


_agent = titled("Sub-agent:", "{description}", bare="Run sub-agent", kind="agent", icon="robot", content=Brief())

TABLE = ToolTable(
    rules={
        "bash": _shell,
        "shell": _shell,
        "read": reading("filePath", "path"),
        "edit": edits.edit,
        "multiedit": edits.edit,
        "write": edits.write,
        "apply_patch": edits.patch,
        "patch": edits.patch,
        "grep": search_text,
        "glob": find_files,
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
    everyday_names={
        "list": ("path",),
        "task": ("description", "prompt"),
        "subagent": ("description", "prompt"),
        "invalid": ("tool", "error"),
        "batch": ("tool_calls",),
    },
    says_never_started=re.compile(
        r"(?:Error: )?(?:The \S+ tool was called with invalid arguments|Model tried to call unavailable tool"
        r"|The arguments provided to the tool are invalid)"
    ),
    endings=endings(
        cancelled=r"(?:Error: )?Tool execution (?:aborted|interrupted)",
        declined=(
            r"(?:Error: )?The user (?:rejected permission|declined this tool call|has specified a rule|dismissed)"
            r"|This non-interactive run cannot ask the user for permission|Permission denied: \w+\Z"
        ),
    ),
    says_applied=re.compile(
        r"Edit applied successfully|Wrote file successfully|Edited file successfully|Applied patch sequentially"
        r"|Edited .{1,4096}? \(\d+ replacement|Success\. Updated the following files"
    ),
    says_created=re.compile(r"Created file successfully: "),
    closing_remark=re.compile(r"[\[(](?:End of file|Showing lines|File has more|Output (?:capped|truncated))"),
    unwrap=unwrapped,
    observed=edits.observed,
    rewind_restores_files=True,
)
