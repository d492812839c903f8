"""Code mode: the model's one tool runs JavaScript, which calls the others. Here is what needs no parser."""

import re

from toolrows.data.values import encodable, integer, obj, parsed, string
from toolrows.harnesses.codex import wrappers
from toolrows.model.actions import Command, ProcessNews
from toolrows.model.calls import Call
from toolrows.text.patterns import lazy

TOOL = "exec"
WAIT_TOOL = "wait"
INNER_ID = "exec-"  # the start of the id in an event about a script's call
SHELL_TOOLS = ("shell", "shell_command", "exec_command", "local_shell", "command_execution", "container.exec")

_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
_CELL = lazy(r"Script running with cell ID (\w+)")
_TOOL_NAME = lazy(r"""\btools(?:\.|\[["'])(\w+)""")
_COMMAND = lazy(
    rf"""\btools\.(?:exec_command|shell_command)\(\{{\s*["']?(?:cmd|command)["']?\s*:\s*({_STRING})"""
    rf"""(?:,\s*["']?workdir["']?\s*:\s*({_STRING}))?""",
    re.DOTALL,
)

_ESCAPE = re.compile(r"\\(?:u\{(10[\da-f]{4}|[\da-f]{1,5})\}|u([\da-f]{4})|x([\da-f]{2})|(\r\n|.))", re.I | re.S)
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}


def family_of(tool: str) -> str:
    """A script and an event may name the same tool differently."""
    if tool in SHELL_TOOLS:
        return "shell"
    if tool.startswith("mcp__"):
        return "mcp"
    if tool.startswith("web"):
        return "web"
    if tool.endswith(("_agent", "send_input", "collab_tool_call")):
        return "agent"
    return "patch" if tool == "apply_patch" else tool


def named_tools(source: str) -> list[str]:
    return _TOOL_NAME.findall(source)


def may_lack_events(source: str, recorded: list[Call]) -> bool:
    named = [family_of(tool) for tool in named_tools(source)]
    told = [family_of(call.tool) for call in recorded]
    return not set(named) <= set(told) or named.count("patch") > told.count("patch")


def running_cell(output: str) -> str | None:
    cell = _CELL.match(output)
    return cell[1] if cell else None


def written_commands(source: str) -> tuple[Command, ...]:
    """The commands that a script spells out, whether or not it ran them."""
    return tuple(
        Command(unescaped(line[1:-1]), unescaped(folder[1:-1]) or None) for line, folder in _COMMAND.findall(source)
    )


def process_news(call: Call) -> ProcessNews | None:
    if call.tool != TOOL:
        return None
    return ProcessNews(starts=written_commands(string(call.arguments)))


def printed_text(output: str) -> str:
    """What a script printed, without the wrappers around it and around the results of its commands."""
    text = wrappers.without_header(output)
    if not any(mark in text for mark in ('"chunk_id"', "Wall time: ", wrappers.SCRIPT_ERROR)):
        return text
    return "\n\n".join(_without_wrapper(piece) for piece in text.split("\n\n"))


def _without_wrapper(piece: str) -> str:
    piece = piece.removeprefix(wrappers.SCRIPT_ERROR + "\n")
    if '"chunk_id"' in piece[:20] and (record := obj(parsed(piece))):
        text = string(record.get("output"))
        code = integer(record.get("exit_code"))
    elif (header := wrappers.HEADER.match(piece)) and header["exit"]:
        text = piece[header.end() :]
        code = int(header["exit"])
    else:
        return piece
    return f"(exit {code}) {text}" if code else text


def unescaped(written: str) -> str:
    """The value of a JavaScript string, from what stands between its quotes."""
    if "\\" not in written:
        return written
    text = _ESCAPE.sub(_character, written)
    if text.isascii():
        return text
    # Two escapes can be the halves of one character.
    return encodable(text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass"))


def _character(escape: re.Match[str]) -> str:
    if escape[4] is not None:
        return _LETTERS.get(escape[4], escape[4])
    return chr(int(escape[1] or escape[2] or escape[3], 16))
