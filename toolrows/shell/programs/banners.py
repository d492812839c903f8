"""What task runners print before they run something, which tells what a task is made of."""

import re

from toolrows.shell import parsing
from toolrows.shell.commands import SimpleCommand
from toolrows.shell.programs import checks

# npm, pnpm and composer; yarn and bun; mise; turbo; pnpm in a workspace; task; poe; tox; nox.
_SCRIPT = re.compile(
    r"\n(?:(?:\[[\w:.-]+\] |[\w@/.-]+:\S+: )?[>$]|\S+ \S+\$|task: \[[\w:.-]+\]|Poe =>|\S+: commands\[\d+\]>|nox >) "
    r"(?!\S+@\S* |\d+ \|)(\S.*)"
)
_TASK = re.compile(r"^(?:> \S+@\S* ([\w:.-]+)(?: |$)|(?:task: )?\[([\w:.-]+)\] )", re.MULTILINE)
_PLAIN_COMMAND = re.compile(r"^(?:[A-Z_]+=\S* )*[\w./-]+(?: [^\s:].*)?$", re.MULTILINE)
_ECHO_PLAINLY = ("make", "gmake", "just")


def scripts(program: str, output: str) -> list[tuple[SimpleCommand, ...]]:
    """The commands of each script that was announced, in order. One that was clipped is left out."""
    return [parsing.read(line).commands for line in lines(program, output) if not line.endswith("…")]


def lines(program: str, output: str) -> list[str]:
    found: list[str] = _SCRIPT.findall("\n" + output)  # a search skips ahead to a line end, but not to `^`
    if program in _ECHO_PLAINLY:
        found += [line for line in _PLAIN_COMMAND.findall(output) if checks.in_line(line)]
    return found


def tasks(output: str) -> set[str]:
    """The names of the tasks that were announced."""
    return {by_npm or in_brackets for by_npm, in_brackets in _TASK.findall(output)}
