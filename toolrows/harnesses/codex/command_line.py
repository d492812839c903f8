"""The command that a shell call ran, without the shell that Codex wraps it in."""

import re
import shlex

from toolrows.data.values import obj, string
from toolrows.model.actions import Shell
from toolrows.model.calls import Call
from toolrows.text import paths
from toolrows.text.patterns import lazy

_WRAPPER = lazy(
    r"(?:bash|zsh|sh|dash|fish)(?:\.exe)? -l?c"
    r"|(?:pwsh|powershell)(?:\.exe)?(?: -(?:NoProfile|NoLogo|NonInteractive|ExecutionPolicy \w+))* -(?:Command|c)"
    r"|cmd(?:\.exe)?(?: /[ds])* /c",
    re.IGNORECASE,
)
_WORD_PIECE = lazy(r"""'([^']*)'|"((?:[^"\\]++|\\.)*+)"|\\(.)|([^\s'"\\;&|<>]+)|( +)""", re.DOTALL)
_SHELL_NAME = lazy(r"""(?:["'][^"'\n]*[/\\]|["']?\S*[/\\]|["'])?(?:\w*sh|powershell|cmd)\b""", re.IGNORECASE)
# Codex starts each PowerShell script with this.
_ENCODING = lazy(r"(?:try \{ )?\[Console\]::OutputEncoding=\[System\.Text\.Encoding\]::UTF8(?:;| \} catch \{\})\s*")


def as_given(call: Call) -> object:
    """A line or a list of words, depending on the tool."""
    arguments = obj(call.arguments)
    return arguments.get("cmd", arguments.get("command"))


def line_of(call: Call) -> str:
    given = as_given(call)
    if type(given) is list:
        argv = [str(word) for word in given]
        return _script_in(argv) or shlex.join(argv)
    line = string(given)
    if _SHELL_NAME.match(line):
        return _script_in(_words(line)) or line
    return line


def shell_of(call: Call) -> Shell | None:
    """The shell that `line_of` is written for, if the call says."""
    given = as_given(call)
    if type(given) is list:
        argv = [str(word) for word in given]
        return _shell_named(argv[0]) if _script_in(argv) else "bash"
    line = string(given)
    if _SHELL_NAME.match(line) and _script_in(argv := _words(line)):
        return _shell_named(argv[0])
    chosen = string(obj(call.arguments).get("shell"))
    return _shell_named(chosen) if chosen else None


def _shell_named(path: str) -> Shell:
    name = paths.split(path)[1].lower().removesuffix(".exe")
    if name in ("pwsh", "powershell"):
        return "powershell"
    return "cmd" if name == "cmd" else "bash"


def _script_in(argv: list[str]) -> str:
    if len(argv) < 3:
        return ""
    program = argv[0].replace("\\", "/").rpartition("/")[2]
    if not _WRAPPER.fullmatch(" ".join([program, *argv[1:-1]])):
        return ""
    encoding = _ENCODING.match(argv[-1])
    if encoding:
        return argv[-1][encoding.end() :]
    return argv[-1]


def _words(line: str) -> list[str]:
    """The words of a line that Codex quoted. There are none if the line is more than one simple command."""
    words: list[list[str]] = [[]]
    position = 0
    line = line.rstrip()
    while piece := _WORD_PIECE.match(line, position):
        single, double, escaped, bare, space = piece.groups()
        if space:
            words.append([])
        elif double:
            words[-1].append(re.sub(r'\\(["\\$`])', r"\1", double))
        else:
            words[-1].append(single or escaped or bare or "")
        position = piece.end()
    if position != len(line):
        return []
    return ["".join(pieces) for pieces in words]
