"""How much of a command's output reached the transcript, past its pipes and redirections."""

import re
from typing import Literal

from toolrows.shell import options
from toolrows.shell.commands import CommandLine, SimpleCommand
from toolrows.shell.programs import plain

Seen = Literal["end", "part", "nothing"]

_LINE_COUNT = re.compile(r"(?:-n ?|-|--lines=)(\d{1,9})")
_HEAD_LINES = 10


def seen_of(command: SimpleCommand, parsed: CommandLine, output: str) -> Seen:
    """`end` means that its last lines are there, whatever came before them."""
    if command.captured:
        return "part"
    current: SimpleCommand | None = command
    seen: Seen = "end"
    while current:
        if current is not command and not _keeps_end(current, output):
            seen = "part"
        if any(redirect.takes_output for redirect in current.redirects):
            current = _reader_of(log_of(current), parsed.commands[current.index + 1 :])
            if current is None:
                return "nothing"
        else:
            if current.piped_to is None:
                current = None
            else:
                current = parsed.commands[current.piped_to]
    return seen


def lost_start(command: SimpleCommand, parsed: CommandLine, output: str) -> bool:
    """Whether a `tail` had to drop lines. A harness may trim the blank one at the end."""
    for later in parsed.commands[command.index + 1 :]:
        count = _LINE_COUNT.match(" ".join(later.arguments))
        if later.program == "tail" and count and output.count("\n") + 2 >= int(count[1]):
            return True
    return False


def log_of(command: SimpleCommand) -> str | None:
    """The file that takes the command's output."""
    targets = [redirect.target for redirect in command.redirects if redirect.takes_output and redirect.writes]
    if not targets:
        return None
    return command.path(targets[-1])


def _reader_of(log: str | None, later: tuple[SimpleCommand, ...]) -> SimpleCommand | None:
    for command in later if log else ():
        names = options.operands(command.words[1:])
        if plain.role(command) in ("prints", "searches") and log in map(command.path, names):
            return command
    return None


def _keeps_end(command: SimpleCommand, output: str) -> bool:
    if command.program != "head":
        return command.program in ("cat", "tail", "tee")
    count = _LINE_COUNT.match(" ".join(command.arguments))
    if command.arguments and not count:
        return False
    # A harness may trim blank lines, so the output has to be well short of the cut.
    return output.count("\n") + 4 < (int(count[1]) if count else _HEAD_LINES)
