"""What a command line tells of the commits that it made."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from toolrows.shell import options
from toolrows.shell.commands import SimpleCommand
from toolrows.shell.progress import LineRun

_COMMIT_LINE = re.compile(r".+? (?P<hash>[0-9a-f]+)\] (?P<subject>.*)")
_MESSAGE_OPTION = re.compile(r"--message|-[a-z]*m")
_FROM_HERE_DOCUMENT = re.compile(r"\$\(\s*cat\s*<<.*\n")
_HASH = r"(?P<hash>[0-9a-f]{7,40})"


class Commit(NamedTuple):
    hash: str | None
    subject: str

    @property
    def text(self) -> str:
        return " ".join(filter(None, self))


def printed(command: SimpleCommand, proof: Iterable[re.Match[str]], run: LineRun) -> list[Commit]:
    """Those that git itself announced, or that a later `git log` of the line shows."""
    lines = [_COMMIT_LINE.fullmatch(match.groupdict().get("said") or "") for match in proof]
    if announced := [Commit(line["hash"], line["subject"]) for line in lines if line]:
        return announced
    wanted = subject(command, run)
    if not wanted or not _is_followed_by("log", command, run):
        return []
    in_one_line = rf"^(?:\* )?{_HASH} (?:.{{0,200}} )?{re.escape(wanted)}(?: |$)"
    in_full = rf"^commit {_HASH}.*\n(?:\w+: .*\n)+\n {{4}}{re.escape(wanted)}$"
    logged = re.search(in_one_line, run.output, re.MULTILINE) or re.search(in_full, run.output, re.MULTILINE)
    return [Commit(logged["hash"], wanted)] if logged else []


def unannounced(command: SimpleCommand, run: LineRun) -> Commit:
    """One that is known to have been made, though git did not say so."""
    heads = re.findall(rf"^{_HASH}$", run.output, re.MULTILINE)
    later = run.parsed.commands[command.index + 1 :]
    asked = [other for other in later if other.program == "git" and "rev-parse" in other.arguments]
    is_last = not _is_followed_by("commit", command, run)
    is_told = is_last and len(asked) == len(heads) == 1 and asked[0].arguments[-1] == "HEAD"
    return Commit(heads[0] if is_told else None, subject(command, run) or command.text)


def is_missing_from_log(command: SimpleCommand, run: LineRun) -> bool:
    """A `git log` after it lists other commits, and not this one."""
    wanted = subject(command, run)
    is_literal = not re.search(r"[$`\\]", wanted)
    has_log = _is_followed_by("log", command, run) and re.search(rf"^{_HASH} ", run.output, re.MULTILINE)
    is_last = not _is_followed_by("commit", command, run)
    return bool(wanted and is_literal and has_log and is_last) and wanted[:30] not in run.output


def subject(command: SimpleCommand, run: LineRun) -> str:
    """The first line of the message, if the line has it."""
    return _message(command, run).strip().partition("\n")[0].strip()


def _message(command: SimpleCommand, run: LineRun) -> str:
    for option, value in pairwise([*command.arguments, ""]):
        if option.startswith("--message="):
            return option.partition("=")[2]
        if _MESSAGE_OPTION.fullmatch(option):
            return _FROM_HERE_DOCUMENT.sub("", value, count=1)
    if not options.has(command.arguments, "-F -F- --file"):
        return ""
    if command.stdin:
        return command.stdin.text
    # The message is piped in, or is in a file that the line has just written.
    for writer in reversed(run.parsed.commands[: command.index]):
        is_source = writer.piped_to == command.index or any(
            each.target.text in command.arguments for each in writer.redirects
        )
        if is_source and writer.stdin:
            return writer.stdin.text
        if is_source and writer.program == "echo":
            return " ".join(writer.arguments)
    return ""


def _is_followed_by(subcommand: str, command: SimpleCommand, run: LineRun) -> bool:
    later = run.parsed.commands[command.index + 1 :]
    return any(other.program == "git" and subcommand in other.arguments[:3] for other in later)
