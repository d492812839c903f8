"""Commands whose whole output is a stretch of one file."""

import re

from toolrows.model.file_events import Seen
from toolrows.shell import parsing

_MAY_PRINT = re.compile(r"\s*(?:cd [^\n;&|]+&& *)?(?:cat|head|sed) ")
_LINE_RANGE = re.compile(r"-n (\d{1,9}),(\d{1,9}|\$)p")
_LINE_COUNT = re.compile(r"-(?:n ?)?(\d{1,9})")


def printed(line: str, output: str) -> list[Seen]:
    """`output` must be all that the line printed, untrimmed."""
    if not _MAY_PRINT.match(line):
        return []
    commands = [command for command in parsing.read(line).commands if command.program != "cd"]
    if len(commands) != 1 or len(commands[0].words) < 2 or commands[0].redirects or commands[0].stdin:
        return []
    command = commands[0]
    path = command.path(command.words[-1])
    given = " ".join(command.arguments[:-1])
    if path is None or not output:
        return []
    if command.program == "cat" and not given:
        return [Seen(path, output, reaches_end=True)]
    if command.program == "head" and (found := _LINE_COUNT.fullmatch(given)):
        first, last = "1", found[1]
    elif command.program == "sed" and (found := _LINE_RANGE.fullmatch(given)):
        first, last = found[1], found[2]
    else:
        return []
    if last == "$":
        return [Seen(path, output, int(first), reaches_end=True)]
    wanted = int(last) - int(first) + 1
    count = output.count("\n")
    if count <= wanted:
        return [Seen(path, output, int(first), reaches_end=count < wanted)]
    return []
