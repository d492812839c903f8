"""Copilot CLI's tools."""

from toolrows.harnesses.copilot import edits
from toolrows.harnesses.copilot.evidence import CopilotEvidence
from toolrows.model.actions import Action, Brief, Command, Icon, ProcessNews, Script
from toolrows.model.calls import Call
from toolrows.text.patterns import lazy
from toolrows.tools.table import (
    ToolTable,
    argument,
    command,
    endings,
    filled,
    find_files,
    search_text,
    shell_of,
    sub_agent,
    titled,
)

_EXITED = lazy(r"<(?:(?:shellId|command with (?:id|shellId)): .+ )?(?:completed|exited) with exit code (-?\d{1,9})>")
_GOES_ON = lazy(r"<command (?:started in [\w ]*background )?with (?:id|shellId): ([^\s>]+)(?: is still running.*)?>")
_SHELLS = ("bash", "powershell")


def shell_left_running(call: Call) -> str | None:
    """The id of the shell in which a command went on after its call had returned."""
    found = _GOES_ON.fullmatch((call.output or "").rpartition("\n")[2])
    return found[1] if found else None


def _with_closing_line(action: Action, call: Call) -> Action:
    """A command that fails is still flagged as a success. The last line of its result says how it ended."""
    if call.by_user:  # then there is no such line
        return action
    printed, _, last_line = (call.output or "").rpartition("\n")
    if exited := _EXITED.fullmatch(last_line):
        action.exit_code = int(exited[1])
        action.text = printed
    elif _GOES_ON.fullmatch(last_line):
        action.text = printed
        action.note = "Still running when the call returned."
    return action


def _bash(call: Call) -> Action | None:
    line = argument(call, "command")
    if not line:
        return None
    action = _with_closing_line(command(line, shell=shell_of(call)), call)
    if not call.by_user and (description := argument(call, "description")):
        action.subject = description
        action.style = "text"
    if shell := shell_left_running(call):
        action.defines = f"process {shell}"
    return action


def _read_shell(call: Call) -> Action | None:
    process = filled(call, "process {shellId}")
    if process is None:
        return None
    action = Action("Check output:", process, icon="terminal", content=Command(""), refers=process, polls=True)
    return _with_closing_line(action, call)


def _write_shell(call: Call) -> Action | None:
    process = filled(call, "process {shellId}")
    if process is None:
        return None
    typed = Command(argument(call, "input"), prompt=">")
    return _with_closing_line(Action("Type into:", process, icon="terminal", content=typed, refers=process), call)


def _process_news(call: Call) -> ProcessNews | None:
    code = CopilotEvidence.of(call).later_exit_code
    return None if code is None else ProcessNews(exit_code=code)


def _sql(call: Call) -> Action | None:
    """The plan is kept in a table, so only the statements that change it are recorded."""
    query = argument(call, "query")
    if not query:
        return None
    icon: Icon = "checklist" if "todos" in query else "code"
    return Action("SQL:", argument(call, "description") or query, icon=icon, content=Script(query, "sql"))


def _task(call: Call) -> Action | None:
    if not argument(call, "prompt"):
        return None
    return sub_agent(argument(call, "description", "name"))


_stop_shell = titled("Stop:", "process {shellId}", refers="process {shellId}", icon="ban")

TABLE = ToolTable(
    rules={
        **dict.fromkeys((*_SHELLS, "local_shell"), _bash),
        **{f"read_{shell}": _read_shell for shell in _SHELLS},
        **{f"write_{shell}": _write_shell for shell in _SHELLS},
        **{f"stop_{shell}": _stop_shell for shell in _SHELLS},
        **{f"list_{shell}": titled("List running commands", icon="terminal") for shell in _SHELLS},
        "view": edits.view,
        "create": edits.create,
        "edit": edits.edit,
        "apply_patch": edits.apply_patch,
        "grep": search_text,
        "rg": search_text,
        "glob": find_files,
        "sql": _sql,
        "session_store_sql": _sql,
        "task": _task,
        "read_agent": titled("Check sub-agent:", "{agent_id}", bare="Check sub-agent", icon="robot", content=Brief()),
        "write_agent": titled("Message", "{agent_id}", bare="Message sub-agent", icon="send", content=Brief()),
        "list_agents": titled("List sub-agents", icon="robot"),
        "skill": titled("Skill:", "{skill}", icon="book"),
        "report_intent": titled("Intent:", "{intent}", icon="checklist"),
        "ask_user": titled("Ask:", "{question}", "{message}", icon="question"),
        "exit_plan_mode": titled("Propose plan", icon="checklist", content=Brief(("summary",))),
        "task_complete": titled("Mark task as complete", icon="checklist", content=Brief(("summary",))),
        "web_fetch": titled("Web fetch:", "{url}", icon="globe"),
        "web_search": titled("Web search:", '"{query}"', kind="search", icon="globe"),
    },
    everyday_names={
        "view": ("path", "view_range"),
        "create": ("file_text",),
        "sql": ("description", "query"),
        "task": ("agent_type",),
        "read_agent": ("agent_id", "wait"),
        "write_agent": ("agent_id", "message"),
        "ask_user": ("allow_freeform",),
        "task_complete": ("summary",),
    },
    endings=endings(
        declined=r"The user rejected this tool call|Permission to run this tool was denied"
        r"|Permission denied because no interactive user",
        cancelled=r"Tool execution was interrupted before",
    ),
    says_applied=lazy(r"File .{1,4096} updated with changes|(?:Added|Modified|Deleted) \d+ file\(s\)"),
    says_created=lazy(r"Created file .{1,4096} with \d+ characters"),
    says_never_started=lazy(r"Tool '[^'\n]{1,200}' does not exist"),
    closing_remark=edits.CUT_REMARK,
    process_news=_process_news,
    observed=edits.observed,
)
