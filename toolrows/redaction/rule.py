"""What a rule is, and the ways of reading that several rules share."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from toolrows.redaction import names
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.spans import Span


class Name(NamedTuple):
    text: str
    start: int
    end: int
    strength: Strength


class Value(NamedTuple):
    text: str
    start: int

    @property
    def span(self) -> Span:
        return Span(self.start, self.start + len(self.text))


class Rule(NamedTuple):
    """`read` is given a text, and each position at which the RE2 pattern `cue` matches. It may find nothing."""

    cue: str
    read: Callable[[str, int], Iterable[Span]]
    starts_word: bool = False  # the cue is not looked for inside words, which keeps RE2's automaton small


class NameRule(NamedTuple):
    """`read` is given a text, and each name that announces a secret and has the RE2 pattern `follows` after it."""

    follows: str
    read: Callable[[str, Name], Iterable[Span]]


QUOTE = r"""\\*["'`]"""
# A string, or a word with a digit, a symbol or capitals inside it.
ODD_WORD = rf"(?:{QUOTE}\S|[\w+/.;-]*(?:\d|[a-z][A-Z][a-z]?[A-Z]|[A-Z][A-Z][a-z]|[!#$%&*@^]\w))"
# A word also starts after an underscore, an escaped line end, a colour code or a URL-encoded character.
GLUE = r"_|\\[nrt]|\[[0-9;]*[mK]|%[0-9A-F]{2}"
# What a harness, grep, a diff or a log puts before a line of a file.
GUTTER = r"(?:[ \t]*(?:[\w./~-]+[:-])?\d+(?:[→:|\t-]|\\t)|[\w./~-]*[./][\w-]+:|[\w.-]+ +\| )?[-+<>]?"
ARGUMENT = r"""(?:"[^"\n]*"|'[^'\n]*'|[\w.]+|\{[^{}\n]*\})"""  # in code
SHELL_ARGUMENT = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s"']+)"""
# Up to the one word that a command prints.
ECHO = r"""(?:echo(?: -[ne]+)?|printf(?: ["']?%s(?:\\n)?["']?)?) """
# The rest of one shell command.
COMMAND = Pattern(r"""(?:\\\r?\n|"[^"\n]*"|'[^'\n]*'|\\[^n]|[^\n;|&\\]|[;|&](?=[^\s;|&]))*""")

_NAME_PART = re.compile(r"[\w.-]*", re.ASCII)
_WORD_BEFORE = Pattern(r"\b[A-Za-z]+ \Z")
_ESCAPE_TAIL = Pattern(r"\\[nrt]|\[[0-9;]*m")
# A text may stop inside a string. A string inside a JSON string has its quotes escaped.
_STRING = Pattern(
    r"""(?:[bruLN@]|br|rb)?(?:(\\+)"(?P<escaped>(?:(?!\1["n])[^\n"])*)(?:\1"|\Z)"""
    r'''|"""(?P<triple>[^"\n]+)"""|"(?P<double>(?:[^"\\\n]|\\.)*)(?:"|\Z)'''
    r"""|'(?P<single>(?:[^'\\\n]|''(?=\w)|\\.)*)(?:'|\Z)|`(?P<ticked>[^`\n]*)`|“(?P<curly>[^”\n]*)”)"""
)
_SHELL_WORD = Pattern(r"""(?:[^\s"'`\\;|&<>)\x1b]|\\[^\snrt"]|[;|&<>)](?=[^\s;|&"'`\\]*\w))+""")


def name_at(text: str, position: int) -> Name:
    backwards = text[max(position - 100, 0) : position][::-1]
    start, end = position - name_end(backwards, 0), name_end(text, position)
    if text[start - 1 : start] in ("\\", "[") and (escape := _ESCAPE_TAIL.match(text, start - 1)):
        start = escape.end()
    name = text[start:end]
    if name.lower() in ("key", "token") and (owner := _WORD_BEFORE.search(text[max(start - 14, 0) : start])):
        both = owner[0] + name  # "API key", "next token"
        if names.strength(both) != names.strength(name):
            return Name(both, end - len(both), end, names.strength(both))
    return Name(name, start, end, names.strength(name))


def name_end(text: str, position: int) -> int:
    found = _NAME_PART.match(text, position)
    return found.end() if found else position


def line_before(text: str, position: int) -> str:
    """The part of its line that stands before a position, or the last of it."""
    return text[max(position - 200, 0) : position].rpartition("\n")[2]


def group(found: re.Match[str], name: str | int = "value") -> Value:
    return Value(found[name], found.start(name))


def string_at(text: str, position: int) -> Value | None:
    """What is between the quotes that open here."""
    found = _STRING.match(text, position)
    if not found:
        return None
    return group(found, found.lastgroup or 0)


def word_at(text: str, position: int) -> Value | None:
    """One argument of a command line, without its quotes."""
    if string := string_at(text, position):
        return string
    found = _SHELL_WORD.match(text, position)
    return group(found, 0) if found else None
