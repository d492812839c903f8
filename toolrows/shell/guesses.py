"""The files that a word can stand for, where the line does not spell out one path."""

import posixpath
import re
from itertools import pairwise, takewhile

from toolrows.shell.commands import SimpleCommand, Word
from toolrows.text import paths

_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
_CHOICES = re.compile(r"(?<!\$)\{([^{},]*,[^{}]*)\}")
_TEMPORARY = re.compile(r"(?:\$\(|`)mktemp\b.*", re.DOTALL)
_UNKNOWN = re.compile(r"\$\(.*\)|`.*`|\$?\{.*\}|\$[\w@*$]+|^…$", re.DOTALL)
_ALWAYS_SET = {"HOME": "~", "PWD": ".", "TMPDIR": "/tmp"}
_STEPS = 200
_LONGEST_PATH = 500


def patterns(command: SimpleCommand, word: Word) -> list[str]:
    """Paths from where the line began, with `*` for what cannot be told."""
    if command.elsewhere or not word.text:
        return []
    found = []
    for text in [word.text] if word.literal else _expansions(word.text, command):
        if command.folder is None and not paths.is_absolute(text):
            text = "*/" + posixpath.normpath(text).rpartition("../")[2]
        if text.startswith("*/"):  # the unknown folder may be this one
            found.append(paths.join(command.folder or ".", text[2:]) + ("" if "." in text[2:] else "/*"))
        found.append(paths.join(command.folder or ".", text))
    return list(dict.fromkeys(found))


def is_glob(pattern: str) -> bool:
    return any(character in pattern for character in "*?[")


def found_by(find: SimpleCommand) -> list[Word]:
    """Globs that cover what a `find` matches."""
    arguments = find.arguments
    if "-empty" in arguments:
        return []
    roots = list(takewhile(lambda argument: not argument.startswith(("-", "(", "!")), arguments))
    names = [value for option, value in pairwise(arguments) if option == "-name"]
    if not names or "-prune" in arguments or {("!", "-name"), ("-not", "-name")}.intersection(pairwise(arguments)):
        names = [""]
    return [Word(f"{root}/*{name.lstrip('*')}", literal=False) for root in roots[:8] or ["."] for name in names[:8]]


def _expansions(text: str, command: SimpleCommand) -> list[str]:
    done: list[str] = []
    pending = [text]
    for _ in range(_STEPS):
        text = pending.pop()
        if len(text) > _LONGEST_PATH:
            break
        if further := _expanded_once(text, command):
            pending += further[::-1]
        else:
            done.append(_UNKNOWN.sub("*", _TEMPORARY.sub("/tmp/*", text)))
        if not pending:
            return done
    return ["*"]


def _expanded_once(text: str, command: SimpleCommand) -> list[str]:
    for found in _VARIABLE.finditer(text):
        name = found[1] or found[2]
        values = [value.text for variable, value in command.variables if variable == name]
        if not values and name in _ALWAYS_SET:
            values = [_ALWAYS_SET[name]]
        if values:
            return [text[: found.start()] + value + text[found.end() :] for value in values]
    if choices := _CHOICES.search(text):
        return [text[: choices.start()] + choice + text[choices.end() :] for choice in choices[1].split(",")]
    return []
