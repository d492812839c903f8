"""Claude Code's tools."""

import re

from toolrows.harnesses.claude import edits
from toolrows.harnesses.claude.evidence import ClaudeEvidence
from toolrows.model.actions import Action, Brief, Command, ProcessNews, Script
from toolrows.model.calls import Call
from toolrows.text.patterns import lazy
from toolrows.tools.edits import reading
from toolrows.tools.table import (
    ToolTable,
    argument,
    between,
    command,
    endings,
    filled,
    find_files,
    plan,
    questions,
    search_text,
    shell_of,
    sub_agent,
    titled,
)

_EXIT = lazy(r"Exit code (-?\d{1,9})(?:\n|$)")
# The oldest releases put no exit code before a failed command's output, so a refusal is known only by its exact words.
_UNAPPROVED = lazy(
    r"This (?:Bash |PowerShell )?command (?:requires approval|contains multiple operations|uses shell operators)"
    r"|\S+ in '.{0,1000}' needs approval\. |.{0,200} (?:requires?|needs) (?:explicit|manual) approval\Z"
)
_BACKGROUND = lazy(r"Command running in background with ID: (\w+)")
_LOG = lazy(r"Output is being written to: (\S+?)\.?(?:\s|$)")
_WENT_ON = ("moved to the background", "backgrounded by user", "running in background")
_FOLDER_RESET = lazy(r"Shell cwd was reset to .*\Z")
_TASK_STATUS = lazy(r"<status>(\w+)</status>(?:\s*<exit_code>(-?\d+))?")
_NEW_TASK = lazy(r"Task #(\w+) created")
_HANDED_BACK = lazy(r"^\[Subagent hand-back\].*+((?:\n(?:  .*+|$))++)", re.MULTILINE)  # the report is indented
_WORKFLOW_NAME = lazy(r"""\bmeta\s*=\s*\{[^{}]{0,2000}?\bname["']?\s*:\s*["'`]([^"'`\n]{1,200})""")
_AGENT_FOOTER = lazy(r"\n+agentId: \w+ \(")


def _bash(call: Call) -> Action | None:
    line = argument(call, "command")
    output = call.output or ""
    if not line:
        return None
    timed_out = bool(call.is_error) and output.startswith("Command timed out after")
    action = command(line, timed_out=timed_out, shell=shell_of(call))
    if description := argument(call, "description"):
        action.subject = description
        action.style = "text"
    if call.is_error and (status := _EXIT.match(output)):
        action.exit_code = int(status[1])
        action.text = output[status.end() :]
        if action.text.startswith("[Request interrupted by user"):
            action.outcome = "cancelled"
    elif output == "(Bash completed with no output)":
        action.text = ""
    elif call.is_error and _UNAPPROVED.match(output):
        action.outcome = "declined"
    started = _BACKGROUND.match(output)
    if task := ClaudeEvidence.of(call).background_task or (started and started[1]):
        action.defines = f"process {task}"
    return action


def _process_output(call: Call) -> Action | None:
    task = argument(call, "task_id", "bash_id")
    output = call.output or ""
    action = Action("Check output:", task, icon="terminal", refers=f"process {task}", polls=True)
    if status := _TASK_STATUS.search(output, 0, 500):
        printed = (between(output, f"<{tag}>", f"</{tag}>") for tag in ("stdout", "stderr", "output"))
        action.content = Command("")
        action.text = "\n".join(text.strip("\n") for text in printed if text)
        action.note = f"Status: {status[1]}" + (f", exit code {status[2]}" if status[2] else "")
    return action if task else None


def _process_news(call: Call) -> ProcessNews | None:
    output = call.output or ""
    if call.tool in ("TaskOutput", "BashOutput"):
        status = _TASK_STATUS.search(output, 0, 500)
        if status and status[2]:
            return ProcessNews(exit_code=int(status[2]))
        return None
    if call.is_error is not False or call.by_user:  # what the user types is never flagged
        return None
    closing = output[-1_000:]
    if ClaudeEvidence.of(call).background_task or any(phrase in closing for phrase in _WENT_ON):
        log = _LOG.search(closing)
        return ProcessNews(goes_on=True, log=log[1] if log else None)
    remark = _FOLDER_RESET.search(closing)
    return ProcessNews(exit_code=0, is_exact=ClaudeEvidence.of(call).exited_zero, remark=remark[0] if remark else "")


def _agent(call: Call) -> Action:
    action = sub_agent(argument(call, "description"))
    output = call.output or ""
    if output.startswith(("Async agent launched", "Spawned successfully")):
        action.text = "Started in the background."
    elif "[Subagent hand-back]" in output and (report := _HANDED_BACK.search(output)):
        action.text = report[1].replace("\n  ", "\n").strip("\n")
    elif footer := _AGENT_FOOTER.search(output):
        action.text = output[: footer.start()]
    return action


def _workflow(call: Call) -> Action:
    source = argument(call, "script")
    declared = _WORKFLOW_NAME.search(source)
    if declared:
        name = declared[1]
    else:
        name = argument(call, "name", "title", "description", "scriptPath")
    action = Action("Run workflow:" if name else "Run workflow", name, kind="agent", icon="robot")
    action.content = Script(source) if source else None
    if (call.output or "").startswith("Workflow launched in background"):
        action.text = "Started in the background."
    return action


def _create_task(call: Call) -> Action | None:
    subject = argument(call, "subject")
    created = _NEW_TASK.match(call.output or "")
    if not subject:
        return None
    return Action("Add task:", subject, icon="checklist", defines=created and f"task {created[1]}", todo="pending")


def _update_task(call: Call) -> Action | None:
    task = filled(call, "{taskId}")
    verbs = {"in_progress": "Start task:", "completed": "Finish task:", "deleted": "Delete task:"}
    verb = verbs.get(argument(call, "status"), "Update task:")
    if not task:
        return None
    return Action(verb, f"#{task}", icon="checklist", refers=f"task {task}", todo=argument(call, "status"))


def _tool_search(call: Call) -> Action | None:
    query = argument(call, "query")
    if query.startswith("select:"):
        return Action(
            "Load tools:", ", ".join(name.rpartition("__")[2] for name in query[7:].split(",")), icon="search"
        )
    if not query:
        return None
    return Action("Find tools:", query, icon="search")


def _propose_plan(call: Call) -> Action:
    heading = argument(call, "plan").lstrip().partition("\n")[0].lstrip("# ")
    return Action("Propose plan:" if heading else "Propose plan", heading, icon="checklist", content=Brief(("plan",)))


def _unwrap(text: str) -> str:
    end = len(text)
    while (close := text.rfind("</system-reminder>", 0, end)) >= 0 and not text[close + 18 : end].strip():
        start = text.rfind("<system-reminder>", 0, close)
        # A reminder that is the whole result is all that there is to read.
        if start <= 0 or text[start - 1] != "\n":
            break
        end = start
    if end != len(text):
        text = text[:end].rstrip("\n")
    for tag in ("tool_use_error", "persisted-output", "system-reminder"):
        if text.lstrip().startswith(f"<{tag}>"):
            return (between(text, f"<{tag}>", f"</{tag}>") or text.lstrip()[len(tag) + 2 :]).strip("\n")
    return text


TABLE = ToolTable(
    rules={
        "Bash": _bash,
        "PowerShell": _bash,
        "Read": reading("file_path"),
        "Edit": edits.edit,
        "MultiEdit": edits.edit,
        "Write": edits.write,
        "NotebookEdit": edits.notebook_edit,
        "NotebookRead": titled("Read", "{notebook_path}", style="path", kind="read", icon="file"),
        "Grep": search_text,
        "Glob": find_files,
        "LS": titled("List", "{path}", style="path", kind="listing", icon="folder"),
        "LSP": titled("Look up symbol:", "{operation} · {filePath}", "{operation}", icon="search"),
        "WebSearch": titled("Web search:", '"{query}"', kind="search", icon="globe", content=Brief()),
        "WebFetch": titled("Web fetch:", "{url}", icon="globe", content=Brief()),
        "TodoWrite": plan("Update todos", "todos"),
        "TodoRead": titled("Read todos", icon="checklist"),
        "TaskCreate": _create_task,
        "TaskUpdate": _update_task,
        "TaskGet": titled("Get task:", "#{taskId}", icon="checklist", refers="task {taskId}"),
        "TaskList": titled("List tasks", icon="checklist"),
        "Task": _agent,
        "Agent": _agent,
        "SendMessage": titled(
            "Message", "{to}: {summary}", "{to}", "{recipient}", icon="send", content=Brief(("message",))
        ),
        "TaskOutput": _process_output,
        "BashOutput": _process_output,
        "TaskStop": titled("Stop:", "{task_id}", "{shell_id}", icon="ban", refers="process {task_id}"),
        "KillShell": titled("Stop:", "{shell_id}", icon="ban", refers="process {shell_id}"),
        "KillBash": titled("Stop:", "{shell_id}", icon="ban", refers="process {shell_id}"),
        "Monitor": titled("Monitor:", "{description}", "{command}", bare="Monitor", icon="timer"),
        "Workflow": _workflow,
        "ToolSearch": _tool_search,
        "Skill": titled("Use skill:", "{skill}", "{command}", icon="book"),
        "SlashCommand": titled("Run command:", "{command}", style="code", icon="book"),
        "AskUserQuestion": questions,
        "EnterPlanMode": titled("Enter plan mode", icon="checklist"),
        "ExitPlanMode": _propose_plan,
        "EnterWorktree": titled("Enter worktree:", "{name}", "{path}", bare="Enter worktree", icon="folder"),
        "ExitWorktree": titled("Leave worktree", icon="folder"),
        "CronCreate": titled("Schedule:", "{cron} · {prompt}", bare="Schedule a task", icon="timer"),
        "CronDelete": titled("Cancel schedule:", "{id}", bare="Cancel schedule", icon="ban"),
        "CronList": titled("List schedules", icon="timer"),
        "ScheduleWakeup": titled("Wake later:", "{reason}", bare="Schedule a wake-up", icon="timer"),
        "ProposeGoal": titled("Propose goal:", "{condition}", icon="checklist"),
        "PushNotification": titled("Notify:", "{message}", icon="send"),
        "ListMcpResourcesTool": titled("List resources:", "{server}", bare="List resources", icon="plug"),
        "ReadMcpResourceTool": titled("Read resource:", "{uri}", icon="plug"),
        "ReadMcpResourceDirTool": titled("List resources:", "{uri}", icon="plug"),
    },
    endings=endings(
        cancelled=(
            r"\[Request interrupted by user|\[Tool call (?:skipped|interrupted)"
            r"|The user doesn't want to take this action|<tool_use_error>(?:Sibling tool call errored|Cancelled: )"
        ),
        declined=(
            r"The user doesn't want to proceed|Claude requested permissions to |<tool_use_error>Blocked: "
            r"|(?:Answer questions|Exit plan mode)\?\Z"  # the question that nobody was there to answer
            r"|Permission to use (?s:.+?) (?:has been|was) (?:auto-)?denied"
            r"|Permission for this (?:action|tool use) (?:has been|was) denied"
            r"|\w+ operation blocked by hook|PreToolUse:\S+ hook error"
            r"|(?:\S+ in|Output redirection to) '.{0,1000}' was blocked"
        ),
    ),
    says_applied=lazy(r"The file .{1,4096}? has been updated|Applied \d+ edits? to |Replaced \d+ occurrence"),
    says_created=lazy(r"File created successfully at: |Created new file: "),
    says_never_started=lazy(
        r"<tool_use_error>(?:InputValidationError|Error: No such tool available|Sibling tool call|Cancelled: )"
        r"|\[Tool call skipped|The user doesn't want to take this action"
    ),
    unwrap=_unwrap,
    process_news=_process_news,
    observed=edits.observed,
)
