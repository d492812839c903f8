"""Reads a command line. The parser is loaded, and a line is parsed, only when a caller needs it."""

import re
import shlex
from collections.abc import Set
from functools import lru_cache

from toolrows import limits
from toolrows.model.actions import Command
from toolrows.shell.commands import CommandLine
from toolrows.text.patterns import lazy

REMEMBERED = 16_384  # several rules each go through all the lines of a session
_SEPARATORS = str.maketrans(dict.fromkeys("/\\;&|()`'\"<>@", " "))
_CD = re.compile(
    r"""\s*(?:cd(?: +/d)?|Set-Location(?: +-(?:Literal)?Path)?) +"""
    r"""(?:'([^'\n]+)'|"([^"$`\n]+)"|((?:\\ |[^\s'"$`;&|<>()*?])++))[ \t]*(?:&&|;|\n)[\s\\]*+(?=\S)"""
)
_SETTINGS = re.compile(r"""(?:[A-Za-z_]\w*+=(?:"[^"]*+"|'[^']*+'|[^\s"'(`]++)*+ ++)+(?=\S)""")
_STARTED_BY = {"powershell": "pwsh -Command ", "cmd": "cmd /c "}
_STARTS_AS_POWERSHELL = lazy(
    r"(?:cd [^\n;&|]{1,500}(?:;|&&) *)?(?:\.\.?\\\w|\.\\\.|\.?venv\\|& |\$env:|[A-Z][a-z]+-[A-Z][a-z]\w*(?: |$))"
)
_SIGNS_OF_WINDOWS = (".exe", ".cmd", ".bat", ".ps1", "pwsh", "powershell", "cmd /")


def line_of(command: Command) -> str:
    """The line for `read`, which takes Bash. Another shell's line is given as the Bash line that would run it."""
    shell = command.shell or ("powershell" if _STARTS_AS_POWERSHELL.match(command.line) else "bash")
    if shell == "bash":
        return command.line
    return _STARTED_BY[shell] + shlex.quote(command.line)


def is_powershell(line: str) -> bool:
    return line.startswith(_STARTED_BY["powershell"])


@lru_cache(maxsize=REMEMBERED)
def read(line: str) -> CommandLine:
    if is_too_long(line):
        return CommandLine(understood=False)
    from toolrows.shell import flow

    return flow.follow(line)


def is_too_long(line: str) -> bool:
    return len(line) > limits.SHELL_CHARS


def mentions(line: str, programs: Set[str]) -> bool:
    """Whether the line might run one of these programs. It costs a small part of what `read` does."""
    return not programs.isdisjoint(words_in(line)) or _may_respell_programs(line)


@lru_cache(maxsize=REMEMBERED)
def _may_respell_programs(line: str) -> bool:
    """On Windows, `npm` can be `NPM.cmd`, and `rm` can be `Remove-Item`."""
    lowered = line.lower()
    return any(sign in lowered for sign in _SIGNS_OF_WINDOWS)


@lru_cache(maxsize=REMEMBERED)
def words_in(line: str) -> tuple[str, ...]:
    """What `mentions` looks among, in no order."""
    return tuple(set(line.translate(_SEPARATORS).split()))


def leading_cd(line: str) -> tuple[str, str]:
    """The folder of the `cd FOLDER &&` that a line starts with, if it is spelled out, and the rest of the line."""
    found = _CD.match(line)
    if found is None:
        return "", line
    return found[1] or found[2] or found[3].replace("\\ ", " "), line[found.end() :]


def leading_settings(fragment: str) -> str:
    """The `NAME=value` words that a line starts with. A title is a clipped line, which no parser would take."""
    found = _SETTINGS.match(fragment) if "=" in fragment else None
    return found[0] if found else ""
