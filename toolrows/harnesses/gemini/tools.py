"""Gemini CLI's tools."""

from toolrows.data.values import dig, parsed, string
from toolrows.harnesses.gemini import edits, shell
from toolrows.model.actions import Action, Brief
from toolrows.model.calls import Call
from toolrows.text.patterns import lazy
from toolrows.tools.table import (
    ToolTable,
    argument,
    endings,
    find_files,
    plan,
    questions,
    search_text,
    sub_agent,
    titled,
)

AGENT_REPORT = lazy(r"Subagent '[^'\n]*' finished\.\nTermination Reason: (\w+)(?:\nResult:\n)?")
_URL = lazy(r"https?://\S+")


def task_of(call: Call) -> str:
    return argument(call, "prompt", "request", "objective", "question", "task", "query")


def delegate(call: Call) -> Action:
    """A sub-agent that gave up is still stored as a success."""
    action = sub_agent(task_of(call))
    output = shell.unwrapped(call.output or "")
    if report := AGENT_REPORT.match(output):
        result = output[report.end() :]
        action.text = string(dig(parsed(result), "response")) or result
        if report[1] != "GOAL":
            action.outcome = "cancelled" if report[1] == "ABORTED" else "error"
            action.note = f"The sub-agent stopped early ({report[1].lower().replace('_', ' ')})."
    return action


def _fetch(call: Call) -> Action | None:
    request = argument(call, "url", "prompt")
    if not request:
        return None
    url = _URL.search(request)
    return Action("Web fetch:", url[0] if url else request, icon="globe", content=Brief(("prompt",)))


TABLE = ToolTable(
    rules={
        "run_shell_command": shell.run,
        "read_file": edits.read,
        "replace": edits.edit,
        "write_file": edits.write,
        "read_many_files": titled("Read files:", "{include}", "{paths}", style="code", kind="read", icon="file"),
        "grep_search": search_text,
        "search_file_content": search_text,
        "glob": find_files,
        "list_directory": titled("List", "{dir_path}", "{path}", style="path", kind="listing", icon="folder"),
        "write_todos": plan("Update todos", "todos"),
        **dict.fromkeys(("invoke_agent", "delegate_to_agent", "generalist", "codebase_investigator"), delegate),
        "complete_task": titled("Report back", icon="send"),
        "web_fetch": _fetch,
        "google_web_search": titled("Web search:", '"{query}"', kind="search", icon="globe", content=Brief()),
        "ask_user": questions,
        "activate_skill": titled("Skill:", "{name}", icon="book"),
        "save_memory": titled("Remember:", "{fact}", icon="book"),
        "enter_plan_mode": titled("Enter plan mode", icon="checklist"),
        "exit_plan_mode": titled("Propose plan", icon="checklist"),
        "update_topic": titled("Topic:", "{title}", bare="Update topic", icon="checklist"),
        "list_background_processes": titled("List running commands", icon="terminal"),
        "read_background_output": titled("Check output:", "process {pid}", icon="terminal"),
    },
    everyday_names={
        # Many applications have these two, with the same arguments. Only an older spelling is Gemini CLI's alone.
        "read_file": ("absolute_path",),
        "write_file": ("absolute_path",),
        "replace": ("instruction",),
        "list_directory": ("dir_path",),
        "invoke_agent": ("agent_name", "prompt"),
        "generalist": ("request",),
        "complete_task": ("result",),
        "save_memory": ("fact",),
        "update_topic": ("strategic_intent",),
    },
    endings=endings(
        declined=r"\[Operation Cancelled\] Reason: User (?:denied|did not allow)"
        r"|Tool execution (?:for .+ )?denied by policy",
        cancelled=r"\[Operation Cancelled\]|Operation interrupted or cancelled",
    ),
    says_applied=lazy(r"Successfully (?:modified|overwrote) file: "),
    says_created=edits.SAYS_CREATED,
    says_never_started=lazy(r'Tool "[^"\n]{1,200}" not found|params(?:/\w+)* must '),
    unwrap=shell.unwrapped,
    process_news=shell.process_news,
    observed=edits.observed,
    shell_on_windows="powershell",
)
