"""Codex's tools, as Codex records them and as Omnigent reshapes them."""

import re

from toolrows.data.values import parsed, string
from toolrows.harnesses.codex import command_line, edits, scripts, wrappers
from toolrows.harnesses.codex.evidence import CodexEvidence
from toolrows.model.actions import Action, Brief, Command
from toolrows.model.calls import Call
from toolrows.text import paths
from toolrows.tools.table import (
    ToolTable,
    argument,
    command,
    endings,
    filled,
    plan,
    questions,
    script,
    sub_agent,
    titled,
)

_EXIT_LINE = re.compile(r"^\[exit code: (-?\d{1,9})\](?:\n\n(?:.++\n?)++)?\n*\Z", re.MULTILINE)
_HEREDOC = re.compile(r"""\s*(?:cd +['"]?([^\n&'"]{1,1000}?)['"]? *&& *)?apply_?patch *<<-? *['"]?(\w+)['"]?\n""")
_UNREAD = "This script is too large to read in full, so it may have made calls that are not shown."

_MCP_HEADER = r"(?:Wall time: .{0,40}\nOutput:\n+(?:\[\{.{0,40})?)?"
# Codex says `Rejected` both of a command that was refused and of one that it could not start.
_REJECTED = r'(?:\w+ failed|execution error)(?: for `(?s:.+?)`)?: (?:CreateProcess \{ message: ")?Rejected\('
_COULD_NOT_START = r'\\?"[Ff]ailed to '
_NEVER_STARTED = (
    r"failed to parse function arguments|unsupported (?:custom tool )?call:|\w+ is unavailable in \w+ mode"
    rf"|{_REJECTED}{_COULD_NOT_START}"
)


def _ran(call: Call, line: str, cwd: str = "") -> Action:
    result = wrappers.opened(call)
    timed_out = result.exit_code == 124 and "command timed out after" in (call.output or "")[:400]
    action = command(
        line,
        cwd,
        timed_out,
        command_line.shell_of(call),
        text=result.text,
        exit_code=result.exit_code,
        duration_ms=result.duration_ms,
    )
    if result.process:
        action.defines = f"process {result.process}"
        action.outcome = "error" if call.is_error or result.exit_code else "ok"
        if action.exit_code is None:
            action.note = "Still running when the call returned."
    return action


def _shell(call: Call) -> Action | None:
    given = command_line.as_given(call)
    line = command_line.line_of(call)
    cwd = argument(call, "workdir", "cwd", "working_directory")
    if not line.strip():
        return None
    if type(given) is list and len(given) == 2 and given[0] in ("apply_patch", "applypatch"):
        return edits.patch(call, string(given[1]), cwd)
    heredoc = _HEREDOC.match(line)
    is_only_a_patch = heredoc and _ends_with_heredoc(line, heredoc[2])
    # There is a patch event only where Codex applied the patch itself, in place of running the line.
    if is_only_a_patch or CodexEvidence.of(call).files is not None:
        return edits.patch(call, line, paths.join(cwd, heredoc[1]) if heredoc and heredoc[1] else cwd)
    action = _ran(call, line, cwd)
    output = call.output or ""
    if call.is_error is False or _is_wrapped(call, action):
        return action
    start = output.rfind("[exit code: ")  # how Omnigent ends the output of a command that failed
    if start >= 0 and (status := _EXIT_LINE.match(output, start)):
        action.exit_code = int(status[1])
        action.text = output[:start] + output[start:].partition("]")[2].lstrip()
    return action


def _ends_with_heredoc(line: str, delimiter: str) -> bool:
    """Whether the line's first here-document closes, with no command after it."""
    _, closing, rest = f"{line.rstrip()}\n".partition(f"\n{delimiter}\n")
    return bool(closing) and not rest


def _is_wrapped(call: Call, action: Action) -> bool:
    return action.text is not None or bool(wrappers.HEADER.match(call.output or ""))


def _write_stdin(call: Call) -> Action | None:
    process = filled(call, "{session_id}")
    if process is None:
        return None
    typed = string(call.arguments.get("chars"))
    action = _ran(call, "")
    action.content = Command(typed.removesuffix("\n"), prompt=">")
    action.verb = {"\x03": "Interrupt:", "": "Wait for:"}.get(typed, "Type into:")
    action.subject = f"process {process}"
    action.style = "text"
    action.kind = "other"
    action.refers = f"process {process}"
    action.defines = None
    action.polls = not typed
    return action


def _script_outcome(call: Call, action: Action) -> Action:
    result = wrappers.opened(call)
    if result.script:  # only the header counts: a script that completes may print its calls' failures
        action.outcome = "error" if result.script == "failed" else "ok"
        action.text = scripts.printed_text(call.output or "")
    return action


def _exec(call: Call) -> Action | None:
    source = string(call.arguments)
    if not source.strip():
        return None
    action = script(source)
    if written := scripts.written_commands(source):  # its title until its calls are known
        action.subject = "\n".join(each.line for each in written)
        action.style = "command"
    elif scripts.named_tools(source) == ["write_stdin"]:
        action.subject = "check on a running command"
    if cell := scripts.running_cell(call.output or ""):
        action.defines = f"cell {cell}"
    if CodexEvidence.of(call).is_unread:
        action.unread = True
        action.note = _UNREAD
    return _script_outcome(call, action)


def _wait(call: Call) -> Action | None:
    cell = filled(call, "{cell_id}")
    if cell is None:
        return None
    return _script_outcome(call, Action("Wait for:", f"script {cell}", icon="timer", refers=f"cell {cell}", polls=True))


def _spawn(call: Call) -> Action:
    subject = filled(call, "{task_name}", "{message}", "{prompt}") or ""
    action = sub_agent(subject)
    # Nothing flags a refusal. A sub-agent that started is always described in JSON.
    if call.harness == "codex" and call.output and parsed(call.output) is None:
        action.outcome = "error"
    else:
        action.outcome = None
    return action


def _collaborate(call: Call) -> Action | None:
    """The stream's one item for every sub-agent tool."""
    name = argument(call, "tool")
    if name == call.tool:
        return None
    rule = TABLE.rules.get("wait_agent" if name == "wait" else name)
    return rule(call) if rule else None


TABLE = ToolTable(
    rules={
        **dict.fromkeys(scripts.SHELL_TOOLS, _shell),
        "write_stdin": _write_stdin,
        "apply_patch": edits.apply_patch,
        "file_change": edits.apply_patch,
        "exec": _exec,
        "wait": _wait,
        "update_plan": plan("Update plan", "plan"),
        "todo_list": plan("Update plan", "items"),
        "view_image": titled("View image", "{path}", style="path", kind="read", icon="image"),
        "web_search": titled(
            "Web search:", '"{query}"', '"{queries}"', "{url}", bare="Web search", kind="search", icon="globe"
        ),
        "image_generation": titled("Generate image:", "{revised_prompt}", bare="Generate image", icon="image"),
        "tool_search": titled("Find tools:", "{query}", icon="search"),
        "spawn_agent": _spawn,
        "wait_agent": titled("Wait for sub-agents", icon="timer"),
        "list_agents": titled("List sub-agents", icon="robot"),
        "close_agent": titled("Close sub-agent", icon="ban"),
        "interrupt_agent": titled("Interrupt sub-agent:", "{target}", bare="Interrupt sub-agent", icon="ban"),
        "resume_agent": titled("Resume sub-agent", icon="robot"),
        "send_input": titled("Message sub-agent", icon="send", content=Brief()),
        "send_message": titled("Message", "{target}", icon="send", content=Brief()),
        "followup_task": titled("Follow up with", "{target}", icon="send", content=Brief()),
        "collab_tool_call": _collaborate,
        "request_user_input": questions,
        "request_permissions": titled("Ask for permission:", "{reason}", bare="Ask for permission", icon="question"),
        "create_goal": titled("Set goal:", "{objective}", icon="checklist"),
        "update_goal": titled("Mark goal as", "{status}", icon="checklist"),
        "get_goal": titled("Read goal", icon="checklist"),
        "list_mcp_resources": titled("List resources:", "{server}", bare="List resources", icon="plug"),
        "read_mcp_resource": titled("Read resource:", "{uri}", icon="plug"),
    },
    endings=endings(
        cancelled=r"(?:Wall time: .{0,40}\n)?aborted by user",
        declined=(
            r"patch rejected(?!: empty patch)|exec command rejected by user|approval policy is \w+; reject"
            r"|This action was rejected due to unacceptable risk|`.+` rejected: "
            rf"|{wrappers.BLOCKED_BY_HOOK}|{_REJECTED}(?!{_COULD_NOT_START})"
            rf"|{_MCP_HEADER}user (?:rejected|cancelled) MCP tool call"
        ),
        error=(
            rf"{_NEVER_STARTED}|failed in sandbox|(?:write_stdin|exec_command|shell_command|unified_exec) failed"
            r"|execution error:|apply_patch verification failed|patch rejected|unable to \w+ image"
            rf"|{_MCP_HEADER}tool call error:"
        ),
    ),
    says_applied=re.compile(r"Success\. Updated the following files|File change applied\.$", re.MULTILINE),
    says_never_started=re.compile(_NEVER_STARTED),
    process_news=scripts.process_news,
    unwrap=wrappers.without_header,
    observed=edits.observed,
    shell_on_windows="powershell",
)
