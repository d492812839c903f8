"""What a call did, from the protocol's own kind, title and locations."""

import re
import shlex

from toolrows.data.values import obj, string
from toolrows.harnesses.acp import edits
from toolrows.harnesses.acp.agents import Agent
from toolrows.harnesses.acp.toolcall import ToolCall
from toolrows.model.actions import Action, FileText, Icon
from toolrows.model.calls import Call
from toolrows.text import words
from toolrows.tools.table import argument, command

_NAME = re.compile(r"[A-Za-z][\w.-]{0,199}")
_APPLICATION = re.compile(r"([\w.:-]{1,200})\((.*)\)", re.DOTALL)
_LEADING_WORD = re.compile(r"([A-Z][A-Za-z]{0,40}:?) (.*)", re.DOTALL)
_ICONS: dict[str, Icon] = {
    "read": "file",
    "search": "search",
    "fetch": "globe",
    "think": "book",
    "switch_mode": "route",
}


def name_in(title: str) -> str:
    """Agents that have no better title give the tool's name."""
    return title if _NAME.fullmatch(title) else ""


def describe(call: Call, told: ToolCall, agent: Agent) -> Action:
    action = None
    if told.kind in ("edit", "delete", "move") or told.diffs or told.written:
        action = edits.describe(call, told, agent)
    elif told.kind == "execute":
        action = _command(call, told, agent)
    elif told.kind in ("read", "search") and (pattern := argument(call, "pattern")):
        finds_files = "glob" in call.tool.lower() or told.title.startswith("Find")
        action = Action(
            "Find files:" if finds_files else "Search:", pattern, style="code", kind="search", icon="search"
        )
    elif told.kind == "read" and len(told.paths) == 1:
        action = _read(call, told.paths[0])
    return action or _titled(call, told)


def mcp(call: Call, told: ToolCall) -> Action:
    """For a call whose arguments are only in its title, if anywhere."""
    applied = _APPLICATION.fullmatch(told.title)
    if applied and applied[2]:
        return Action(words.label(call.tool), applied[2], icon="plug")
    return Action(icon="plug")


def _command(call: Call, told: ToolCall, agent: Agent) -> Action | None:
    line = _command_line(call, told, agent)
    if not line and call.arguments:
        return None  # some other tool that is not read-only
    action = command(line, argument(call, "cwd", "workdir", "directory"))
    if description := argument(call, "description") or ("" if line else told.title):
        action.subject = description
        action.style = "text"
    if call.output is None:
        return action
    if type(printed := told.find(*agent.printed)) is str:
        action.text = printed
    if action.exit_code is None and call.exit_code is None and not call.is_error and not call.state:
        action.note = "The agent sent no exit status, so whether this succeeded is unknown."
    return action


def _command_line(call: Call, told: ToolCall, agent: Agent) -> str:
    given = obj(call.arguments).get("command")
    if type(given) is list:
        return shlex.join(map(string, given))
    if line := argument(call, "command", "cmd") or (told.terminal and told.terminal.command):
        return line
    if len(told.title) > 2 and told.title[0] == told.title[-1] == "`":
        return told.title.strip("`")
    if agent.titles_are_commands and not told.replayed:
        return told.title
    return ""


def _read(call: Call, path: str) -> Action:
    action = Action("Read", path, style="path", kind="read", icon="file")
    if call.output or call.images:
        action.content = FileText()  # the protocol does not say which lines, so only a numbered listing is placed
    elif call.is_error is False:
        action.note = "The agent did not send the file's text."
    return action


def _titled(call: Call, told: ToolCall) -> Action:
    action = Action(icon=_ICONS.get(told.kind, "wrench"))
    if told.kind == "search":
        action.kind = "search"
    elif told.kind in ("edit", "delete", "move"):
        action.kind = "edit"
        action.icon = "edit"
    title = told.title.strip()
    if applied := _APPLICATION.fullmatch(title):
        action.verb = words.label(applied[1])
        action.subject = applied[2]
    elif lead := _LEADING_WORD.fullmatch(title):
        action.verb = lead[1]
        action.subject = lead[2]
    elif name_in(title) and title != call.tool and not call.arguments:
        action.verb = words.label(title)
    elif title and not name_in(title) and not title.startswith("{"):
        action.verb = "Search:" if told.kind == "search" else ""
        action.subject = title
    return action  # with neither verb nor subject, the generic title applies
