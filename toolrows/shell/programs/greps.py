"""Which lines a `grep` in a pipe keeps."""

import re
from itertools import pairwise
from typing import Any, NamedTuple

from toolrows.shell import options
from toolrows.shell.commands import SimpleCommand

_PROGRAMS = ("grep", "egrep", "rg", "select-string")
_VALUED = "-e -A -B -C"
_UNDERSTOOD = re.compile(r"-[EPaeinv]+|-[Eiv]*[ABC]\d*|--(?:line-buffered|colou?r=\w+)|--")
_SPECIAL_IF_ESCAPED = re.compile(r"(\\?)([|()+?{}])")


class Grep(NamedTuple):
    pattern: Any  # of RE2, as a transcript's pattern must not be able to hang a reader
    is_inverted: bool

    def keeps(self, line: str) -> bool:
        return bool(self.pattern.search(line)) != self.is_inverted


def of(command: SimpleCommand) -> Grep | None:
    """None for another program, and for a `grep` that does more than choose lines."""
    if command.program not in _PROGRAMS:
        return None
    arguments = command.arguments
    patterns = [value for option, value in pairwise(arguments) if option == "-e"]
    patterns = patterns or [word.text for word in options.operands(command.words[1:], valued=_VALUED)[:1]]
    given = [argument for argument in arguments if argument.startswith("-") and argument not in patterns]
    if not patterns or not all(map(_UNDERSTOOD.fullmatch, given)):
        return None
    if command.program == "grep" and not options.has(given, "-E -P"):
        patterns = [_SPECIAL_IF_ESCAPED.sub(_as_extended, pattern) for pattern in patterns]
    import re2

    settings = re2.Options()
    settings.log_errors = False
    settings.case_sensitive = not options.has(given, "-i")
    try:
        return Grep(re2.compile("|".join(patterns), settings), is_inverted=options.has(given, "-v"))
    except (re2.error, UnicodeError):
        return None


def _as_extended(found: re.Match[str]) -> str:
    return found[2] if found[1] else "\\" + found[2]
