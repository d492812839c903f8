"""Code mode. Some releases record no event for the commands of a script, which leaves its source and its output."""

import re

from toolrows.data.values import integer, obj, parsed, string
from toolrows.harnesses.codex import wrappers
from toolrows.model.actions import Command, ProcessNews
from toolrows.model.calls import Call

_TEXT = r'"(?:[^"\\\n]++|\\.)*+"'
_COMMAND = re.compile(rf'\btools\.exec_command\(\{{\s*"?cmd"?: *({_TEXT})(?:,\s*"?workdir"?: *({_TEXT}))?')
_POLL = re.compile(r'\btools\.write_stdin\(\{\s*"?session_id"?: *(\d+)')
_REPEATS = re.compile(r"\.map\(|\b(?:for|while) *\(")


def commands(source: str) -> tuple[Command, ...]:
    """Those that are written out in full."""
    found = [(_text(line), _text(folder)) for line, folder in _COMMAND.findall(source)]
    return tuple(Command(line, folder or None) for line, folder in found if line)


def process_news(call: Call) -> ProcessNews | None:
    if call.tool not in ("exec", "wait"):
        return None
    source = string(call.arguments)
    starts, polled = commands(source), _POLL.findall(source)
    polls = f"process {polled[0]}" if len(polled) == 1 and not starts else None
    # A script often prints the record that its one call returned.
    record = obj(parsed(wrappers.without_header(call.output or "").strip()))
    is_one_call = source.count("tools.") <= 1 and not _REPEATS.search(source)
    if not is_one_call or "wall_time_seconds" not in record:
        return ProcessNews(starts=starts, polls=polls)
    process = integer(record.get("session_id"))
    return ProcessNews(
        starts=starts,
        polls=polls,
        output=string(record.get("output")),
        exit_code=integer(record.get("exit_code")),
        running_as=None if process is None else f"process {process}",
    )


def _text(literal: str) -> str:
    decoded = parsed(f"[{literal}]")
    return string(decoded[0]) if decoded else ""
