"""Where each agent puts what the protocol has no field for. A place is a dotted path into a tool call."""

import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from toolrows.data.values import obj, string
from toolrows.diffs import patches
from toolrows.diffs.snapshots import Snapshots
from toolrows.harnesses.acp.toolcall import ToolCall
from toolrows.harnesses.claude import evidence as claude_evidence
from toolrows.harnesses.copilot import evidence as copilot_evidence
from toolrows.harnesses.copilot.calls import STOPPED as COPILOT_STOPPED
from toolrows.harnesses.gemini.parts import MCP_LABEL as GEMINI_MCP_LABEL
from toolrows.harnesses.gemini.parts import SESSION_CONTEXT as GEMINI_CONTEXT
from toolrows.harnesses.opencode import evidence as opencode_evidence
from toolrows.model.calls import Evidence, Outcome

_NEVER = re.compile("(?!)")


class Tool(NamedTuple):
    name: str
    server: str | None = None
    arguments: Any = None  # None where they are the call's `rawInput`


class Agent(Struct, frozen=True, kw_only=True):
    named: str = ""  # a pattern for its name and version
    gives_away: Callable[[ToolCall], object] = lambda call: False  # for a log without its introduction
    tool: Callable[[ToolCall], Tool | None] = lambda call: None
    server_separator: str = ""  # between an MCP server's name and its tool's
    parent: tuple[str, ...] = ()  # the id of the sub-agent call around this one

    # An agent that has a folder of its own here is read by that folder's table.
    harness: str = ""
    evidence: Callable[[ToolCall, Snapshots], Evidence | None] = lambda call, snapshots: None

    output: tuple[str, ...] = ()  # better than `content`
    printed: tuple[str, ...] = ()  # a command's output without the report around it
    titles_are_commands: bool = False
    whole_files: bool = False  # a diff holds all of the file, unless it only repeats the arguments
    locates_renames: bool = False  # a file's old name is the location before its new one, and has no diff

    # How a refusal or an interruption shows without the client's lines.
    declined: re.Pattern[str] = _NEVER
    cancelled: re.Pattern[str] = _NEVER
    unapproved: re.Pattern[str] = _NEVER  # cancelled before it started
    ending: Callable[[ToolCall], Outcome | None] = lambda call: None

    injected: re.Pattern[str] = _NEVER  # at the start of a prompt or thought, and not part of it
    interruption: re.Pattern[str] = _NEVER  # a replayed prompt that stands for one
    usage: Literal["turn", "session", "last reply"] = "turn"  # what a turn's result counts


def _named_at(call: ToolCall, *places: str) -> Tool | None:
    name = string(call.find(*places))
    return Tool(name) if name else None


def _claude_evidence(call: ToolCall, snapshots: Snapshots) -> Evidence:
    return claude_evidence.read(obj(call.find("_meta.claudeCode.toolResponse")), snapshots)


def _codex_tool(call: ToolCall) -> Tool | None:
    if not call.find("_meta.is_mcp_tool_call"):
        return None
    arguments = call.arguments
    return Tool(string(arguments.get("tool")), string(arguments.get("server")), arguments.get("arguments") or {})


def _codex_ending(call: ToolCall) -> Outcome | None:
    ending = obj(call.find("_meta.terminal_exit"))
    if call.failed and ending and ending.get("exit_code") is None and not call.printed and not call.signal:
        return "declined"
    if call.replayed and ending.get("exit_code") == -1:
        return "cancelled"
    return None


# Copilot CLI does not name its own tools, but a kind and an argument tell each.
_COPILOT_TOOLS = {
    "bash": ("execute", "command"),
    "read_bash": ("read", "shellId"),
    "view": ("read", "path"),
    "edit": ("edit", "old_str"),
    "create": ("edit", "file_text"),
}


def _copilot_tool(call: ToolCall) -> Tool | None:
    failure = re.match(r"MCP server '([^']{1,200})': ", string(call.find("rawOutput.message")))
    if failure and call.title.startswith(f"{failure[1]}-"):
        return Tool(call.title.removeprefix(f"{failure[1]}-"), failure[1])
    if re.fullmatch(r"\w+-[\w-]+", call.title):  # an MCP server's tool, whatever its arguments
        return None
    if string(call.find("rawInput")).startswith(patches.BEGIN):
        return Tool("apply_patch")
    if call.arguments.keys() == {"description", "query"}:
        return Tool("sql")
    if call.kind == "read" and "pattern" in call.arguments:
        return Tool("glob" if call.title.startswith("Find") else "grep")
    for name, (kind, key) in _COPILOT_TOOLS.items():
        if call.kind == kind and key in call.arguments:
            return Tool(name)
    return None


def _copilot_evidence(call: ToolCall, snapshots: Snapshots) -> Evidence | None:
    return copilot_evidence.read(obj(call.find("rawOutput")), is_view=call.kind == "read")


def _gemini_tool(call: ToolCall) -> Tool | None:
    if mcp := obj(call.find("_meta.gemini-cli.mcp")):
        return Tool(string(mcp.get("tool_name")), string(mcp.get("server_name")))
    if replayed := GEMINI_MCP_LABEL.fullmatch(call.title):
        return Tool(replayed[1], replayed[2])
    qualified = call.id.rpartition("__")[0]
    name = call.title.partition("(")[0]
    if qualified.startswith("mcp_") and qualified.endswith(f"_{name}"):
        return Tool(name, qualified.removeprefix("mcp_").removesuffix(f"_{name}"))
    return Tool(qualified) if qualified else None


_OPENCODE_ARGUMENTS = {
    "oldString": "edit",
    "patchText": "apply_patch",
    "todos": "todowrite",
    "subagent_type": "task",
}
_OPENCODE_KINDS = {"execute": "bash", "read": "read", "edit": "write", "fetch": "webfetch"}


def _opencode_tool(call: ToolCall) -> Tool | None:
    """1.x names a tool only in its first title, which a replay has mostly lost."""
    if call.find("name") or not call.replayed:
        return None
    if call.kind == "search" and "pattern" in call.arguments:
        return Tool("grep" if call.title == call.arguments["pattern"] or call.title == "grep" else "glob")
    by_arguments = (name for key, name in _OPENCODE_ARGUMENTS.items() if key in call.arguments)
    name = next(by_arguments, None) or _OPENCODE_KINDS.get(call.kind)
    return Tool(name) if name else None


def _qwen_tool(call: ToolCall) -> Tool | None:
    name = string(call.find("_meta.toolName"))
    if name == "tool_call" and string(call.arguments.get("name")):
        return Tool(call.arguments["name"], arguments=call.arguments.get("arguments") or {})
    return Tool(name) if name else None


_OPENCODE = Agent(
    named="opencode",
    gives_away=lambda call: call.find("rawOutput.metadata.truncated") is not None,
    tool=_opencode_tool,
    server_separator="_",
    harness="opencode",
    evidence=lambda call, snapshots: opencode_evidence.read(obj(call.find("rawOutput.metadata")), snapshots),
    output=("rawOutput.output",),
    whole_files=True,
)
_GEMINI_REFUSAL = re.compile(r'Tool "[^"]{1,200}" was canceled by the user')

_AGENTS = (
    Agent(
        named="claude",
        gives_away=lambda call: call.find("_meta.claudeCode"),
        tool=lambda call: _named_at(call, "name", "_meta.claudeCode.toolName"),
        parent=("_meta.claudeCode.parentToolUseId",),
        harness="claude",
        evidence=_claude_evidence,
        output=("rawOutput",),
        declined=re.compile(r"User refused permission"),
        cancelled=re.compile(r"The user doesn't want to proceed"),
        injected=re.compile(r"<(local-command-\w+|system-reminder)>.*</\1>\s*\Z", re.DOTALL),
        interruption=re.compile(r"\[Request interrupted by user"),
    ),
    Agent(
        named="codex",
        gives_away=lambda call: call.find("_meta.is_mcp_tool_call", "_meta.terminal_info.cwd"),
        tool=_codex_tool,
        output=("rawOutput.result.content", "rawOutput.formatted_output"),
        locates_renames=True,
        ending=_codex_ending,
    ),
    Agent(
        named="copilot",
        gives_away=lambda call: call.find("rawOutput.detailedContent") or call.find("rawOutput.code") == "rejected",
        tool=_copilot_tool,
        server_separator="-",
        harness="copilot",
        evidence=_copilot_evidence,
        output=("rawOutput.content",),
        ending=lambda call: COPILOT_STOPPED.get(string(call.find("rawOutput.code"))),
        usage="session",
    ),
    Agent(
        named="qwen",
        gives_away=lambda call: call.find("_meta.provenance"),
        tool=_qwen_tool,
        parent=("_meta.parentToolCallId",),
        printed=("rawOutput.output",),
        whole_files=True,
        declined=_GEMINI_REFUSAL,
        cancelled=re.compile(r"Tool call was cancelled"),
        unapproved=re.compile(r"Tool call was cancelled before execution"),
        ending=lambda call: "cancelled" if call.find("rawOutput.outcome") == "cancelled" else None,
    ),
    Agent(
        named="gemini",
        gives_away=lambda call: re.match(r"[a-z][\w-]{0,200}__\w", call.id) and "rawInput" not in call.fields,
        tool=_gemini_tool,
        titles_are_commands=True,
        whole_files=True,
        declined=_GEMINI_REFUSAL,
        cancelled=re.compile(r"Command (?:was )?cancelled by user"),
        injected=re.compile(GEMINI_CONTEXT + r".*|\[Function Response: .*|\*{4}\n", re.DOTALL),
    ),
    _OPENCODE,
)
_RELEASES = (replace(_OPENCODE, named=r"opencode [01]\.", usage="last reply"),)

UNKNOWN = Agent()


def by_name(name: str, version: str) -> Agent:
    introduction = f"{name} {version}".lower()
    return next((agent for agent in (*_RELEASES, *_AGENTS) if re.search(agent.named, introduction)), UNKNOWN)


def by_habits(call: ToolCall) -> Agent | None:
    return next((agent for agent in _AGENTS if agent.gives_away(call)), None)
