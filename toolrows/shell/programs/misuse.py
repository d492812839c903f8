"""What is printed when a check never began: its program, script or path is missing, or an option is mistyped."""

import re

from toolrows.shell.commands import SimpleCommand
from toolrows.text.patterns import lazy

# Each of these names what was wrong, which tells whose complaint it is.
_NAMES_A_WORD = lazy(
    r"(?i)(?:unknown|unrecogni[sz]ed|invalid|unexpected|illegal|bad|no such) (?:command[- ]line |compiler |shorthand )?"
    r"(?:option|flag|argument|switch|command)|flag provided but not defined|is not expected in this context"
    r"|unknown lifecycle phase|missing script|(?:command|script|task) .{0,80}(?:not found|does not exist)"
    r"|couldn't find a script|no task \S+ found|justfile does not contain|no rule to make target \S+\.  stop"
    r"|don't know how to build task|file or directory not found|error: not found: |no files matching the pattern"
    r"|directory not found|no go files in|matched no packages|named files must|directory prefix \S+ does not contain"
    r"|did not match any packages|no test target named|no projects matched|no workspaces found|can't open file"
    r"|^(?:\S*sh|\(eval\)):(?:\d+:| line \d+:)? .{0,300}"
    r"(?:no such file or directory|permission denied|no matches found)"
)
_MISSING_PROGRAM = lazy(
    r"([\w.+-]+): (?:command )?not found$|command not found: ([\w.+-]+)|: No module named ([\w.]+)$"
    r"|Failed to spawn: `([\w.+-]+)`"
)
# A launcher found nothing to start. Its name is the key.
_NOTHING_TO_START = {
    "cargo": "could not find `Cargo.toml`",
    "go": "go.mod file not found",
    "golangci-lint": "can't load config",
    "just": "No justfile found",
    "make": "no makefile found",
    "mise": "are not trusted",
    "mvn": "there is no POM in this directory",
    "npm": "Could not read package.json|To see a list of scripts",
    "npx": "could not determine executable to run",
    "pnpm": "ERR_PNPM_NO_IMPORTER_MANIFEST_FOUND",
    "task": "No Taskfile found",
}
_WORD = lazy(r"[\w@][\w@.:+-]*\w|(?<=-)\w\b")


def complaints(command: SimpleCommand, text: str, *, runs_others: bool) -> list[str]:
    """The lines which say that this command could not begin. With `runs_others`, any missing program counts."""
    written = [word.text for word in (*command.wrappers, *command.words)]
    launchers = {word.rpartition("/")[2] for word in written}
    phrases = [phrase for name in launchers & _NOTHING_TO_START.keys() for phrase in _NOTHING_TO_START[name].split("|")]
    words = {word for each in (*command.arguments, command.words[0].text) for word in _WORD.findall(each)}
    if "/" not in command.words[0].text:  # a program signs all its complaints with its name
        words.discard(command.program)
    found = []
    for line in text.split("\n"):
        missing = _MISSING_PROGRAM.search(line) if _may_be_missing(line) else None
        if missing:
            is_own = runs_others or not launchers.isdisjoint(missing.groups())
        elif _NAMES_A_WORD.search(line):
            is_own = not words.isdisjoint(_WORD.findall(line))
        else:
            is_own = False
        if is_own or any(phrase in line for phrase in phrases):
            found.append(line)
    return found


def may_follow_complaint(line: str) -> bool:
    """Whether a line of failure is also printed for a run that never began."""
    return bool(
        re.match(r"FAIL(?:$|.*\[setup failed\])|(?:=+ )?no tests ran|BUILD FAILED|FAILURE: |Oops! |.*Maven|\[", line)
    )


def _may_be_missing(line: str) -> bool:
    return bool(re.search("not found|No module named|Failed to spawn", line))
