"""The headers and JSON that Codex puts around a result for the model."""

import re

from msgspec import Struct

from toolrows.data.values import dig, integer, number, obj, parsed, string
from toolrows.harnesses.codex.evidence import CodexEvidence
from toolrows.model.calls import Call

HEADER = re.compile(
    r"(?:Command: (?s:.*?)\n(?=Chunk ID: ))?(?:Script (?P<script>completed|failed|running|terminated).{0,100}\n"
    r"|Chunk ID: \S+\n|Exit code: (?P<exit>-?\d{1,9})\n)?"
    r"Wall time:? (?P<seconds>\d{1,9}(?:\.\d+)?) seconds\n"
    r"(?:Process exited with code (?P<code>-?\d{1,9})\n|Process running with session ID (?P<process>\d+)\n)?"
    r"(?:Original token count: \d+\n|Total output lines: \d+\n){0,2}Output:(?:\n(?:\n\n(?=.))?|$)"
)
SCRIPT_ERROR = "Script error:"
BLOCKED_BY_HOOK = r"(?:Command|Tool call) blocked by PreToolUse hook"


class Opened(Struct, kw_only=True):
    text: str | None = None  # None if it is just the output without its header, to avoid keeping two copies
    exit_code: int | None = None
    duration_ms: float | None = None
    process: str | None = None  # set while the command is still running
    script: str | None = None


def opened(call: Call) -> Opened:
    """Takes off the wrappers, of which a patch sent through the shell has two."""
    result = Opened()
    text = call.output or ""
    start = 0
    if CodexEvidence.of(call).from_event:
        return Opened(text=text, exit_code=call.exit_code, process=CodexEvidence.of(call).process)
    if header := HEADER.match(text):
        code = header["code"] or header["exit"]
        start = header.end()
        result = Opened(
            exit_code=int(code) if code else None,
            duration_ms=float(header["seconds"]) * 1000,
            process=header["process"],
            script=header["script"],
        )
    if result.exit_code is None and not result.process and not result.script and text.startswith('{"output"', start):
        record = obj(parsed(text[start:]))
        if (code := integer(dig(record, "metadata", "exit_code"))) is not None:
            seconds = number(dig(record, "metadata", "duration_seconds")) or 0
            result = Opened(text=string(record.get("output")), exit_code=code, duration_ms=seconds * 1000)
    result.exit_code = known_exit_code(result.exit_code)
    result.duration_ms = measured(result.duration_ms or 0)
    return result


def known_exit_code(code: int | None) -> int | None:
    """Codex gives -1 for a process that was killed or never started."""
    return None if code == -1 else code


def measured(duration_ms: float) -> float | None:
    """A quick command reads as microseconds, which is not how long it took."""
    return duration_ms if duration_ms >= 1 else None


def without_header(text: str) -> str:
    header = HEADER.match(text)
    return text[header.end() :] if header else text
