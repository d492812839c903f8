"""Commands that only look: which files they read, and which folders they list."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from toolrows.shell import options, parsing
from toolrows.shell.commands import SimpleCommand, Word
from toolrows.shell.programs import plain

PRINTERS = plain.named("prints")
_STARTS_LOOKING = re.compile(rf"\s*(?:cd [^\n;&|]+&& *)?(?:ls|{'|'.join(PRINTERS)})(?:\s|$)")
_PRINTS_LINES = re.compile(r"[\d,$p; +]+")


class Look(NamedTuple):
    kind: Literal["read", "listing"]
    names: list[str]


def files_read(line: str) -> list[str]:
    """The files that the line prints, whatever else it does, from the folder where it began."""
    if not parsing.mentions(line, PRINTERS):
        return []
    commands = parsing.read(line).commands
    return [path for command in commands for word in _printed(command) if (path := command.path(word))]


@lru_cache(maxsize=16_384)  # a live turn is laid out again, with all its commands, at each new call
def only_look(line: str) -> Look | None:
    """What the line reads or lists, if it does one of the two and nothing else."""
    if not (_STARTS_LOOKING.match(line) or parsing.is_powershell(line)) or "<<" in line:
        return None
    parsed = parsing.read(line)
    found: dict[Literal["read", "listing"], list[str]] = {}
    for command in parsed.commands:
        if any(redirect.writes for redirect in command.redirects) or _edits_in_place(command):
            return None
        if command.program == "ls":
            found.setdefault("listing", []).extend(_names(command, options.operands(command.words[1:]) or [Word(".")]))
        elif printed := _printed(command):
            found.setdefault("read", []).extend(_names(command, printed))
        elif command.program != "cd" and not _filters(command):
            return None
    if parsed.understood and len(found) == 1:
        return Look(*found.popitem())
    return None


def _filters(command: SimpleCommand) -> bool:
    return command.piped_from is not None and plain.role(command) in ("prints", "filters", "searches")


def _names(command: SimpleCommand, words: list[Word]) -> list[str]:
    return [command.path(word) or word.text for word in words]


def _edits_in_place(command: SimpleCommand) -> bool:
    return command.program == "sed" and any(word.startswith(("-i", "--in-place")) for word in command.arguments)


def _printed(command: SimpleCommand) -> list[Word]:
    program = plain.of(command)
    if program is None or program.role != "prints":
        return []
    named = options.operands(command.words[1:], valued=program.valued)
    if command.program == "sed":
        if command.arguments[:1] != ("-n",) or not named or not _PRINTS_LINES.fullmatch(named[0].text):
            return []
        named = named[1:]
    return named + [redirect.target for redirect in command.redirects if redirect.operator == "<"]


def writes_anything(line: str) -> bool:
    commands = parsing.read(line).commands
    return any(command.program == "tee" or any(r.writes for r in command.redirects) for command in commands)
