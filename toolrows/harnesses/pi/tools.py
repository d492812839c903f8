"""Pi's tools."""

import re

from toolrows.harnesses.pi import edits
from toolrows.model.actions import Action, Brief, ProcessNews
from toolrows.model.calls import Call
from toolrows.tools.edits import reading
from toolrows.tools.table import (
    ToolTable,
    argument,
    command,
    endings,
    find_files,
    script,
    search_text,
    shell_of,
    titled,
)

_LAST_LINE = re.compile(r"Command (?:exited with code (-?\d{1,9})|(timed out) after \S+ seconds|(aborted))")
_NOT_EXECUTED = r'Tool call "[^"\n]{1,200}" was not executed: '
_SCRIPT_HEADER = re.compile(r"Script (?:completed|failed)\nWall time .{0,40}\nOutput:\n*")


def _bash(call: Call) -> Action | None:
    line = argument(call, "command")
    output = call.output or ""
    if not line:
        return None
    before, _, last = output.rpartition("\n") if call.is_error else ("", "", "")
    if status := _LAST_LINE.fullmatch(last):
        code = int(status[1]) if status[1] else None
        outcome = "cancelled" if status[3] else "error"
        if len(before) < 16:
            text = before.rstrip("\n").replace("(no output)", "")
        else:
            text = before
        return command(
            line, timed_out=bool(status[2]), shell=shell_of(call), text=text, exit_code=code, outcome=outcome
        )
    return command(line, argument(call, "workdir"), shell=shell_of(call), text="" if output == "(no output)" else None)


def _process_news(call: Call) -> ProcessNews | None:
    """Any exit code but 0 is flagged."""
    if call.is_error is False and not call.by_user:
        return ProcessNews(exit_code=0)
    return None


def _codemode(call: Call) -> Action | None:
    source = argument(call, "code")
    header = _SCRIPT_HEADER.match(call.output or "")
    if not source:
        return None
    return script(source, text=header and header.string[header.end() :].removeprefix("Script error:\n"))


TABLE = ToolTable(
    rules={
        "bash": _bash,
        "powershell": _bash,
        "bashExecution": _bash,
        "read": reading("path", numbered=False),
        "edit": edits.edit,
        "write": edits.write,
        "grep": search_text,
        "find": find_files,
        "ls": titled("List", "{path}", bare="List files", style="path", kind="listing", icon="folder"),
        "codemode": _codemode,
        "todo": titled("Todo:", "{action} {text}", "{action} #{id}", "{action}", icon="checklist"),
        "subagent": titled(
            "Sub-agent:",
            "{description}",
            "{task}",
            bare="Run sub-agents",
            kind="agent",
            icon="robot",
            content=Brief(),
        ),
    },
    everyday_names={"todo": ("action",), "subagent": ("agent",)},
    endings=endings(
        cancelled=r"Operation aborted|Skipped due to queued user message|" + _NOT_EXECUTED,
        declined=r"Blocked by user|Tool execution was blocked",
    ),
    says_applied=re.compile(r"Successfully replaced |Successfully wrote (?:\d+ bytes )?to "),
    closing_remark=re.compile(r"\[(?:Showing lines|\d+ more lines)"),
    says_never_started=re.compile(r"Tool \S+ not found|Validation failed for tool |Skipped due to |" + _NOT_EXECUTED),
    process_news=_process_news,
    observed=edits.observed,
)
