"""Cuts a PowerShell script into words and operators, and takes the quotes off a word."""

import re
from collections.abc import Iterator

from toolrows.shell.commands import Word

_HERE_STRING = r"""@'[ \t]*\n(?:(?P<raw>.*?)\n)??'@|@"[ \t]*\n(?:(?P<rich>.*?)\n)??"@"""
_STRING = rf"""{_HERE_STRING}|'(?P<single>(?:[^']++|'')*+)'|"(?P<double>(?:[^"`]++|`.|"")*+)\""""
_BETWEEN = re.compile(r"(?:[^\S\n]++|`\n|<#.*?(?:#>|\Z)|#[^\n]*+)*+", re.S)
_OPERATOR = re.compile(r"&&|\|\||[\d*]?>&\d|[\d*]?>>?|[;\n|&,<]")
_PIECE = re.compile(rf"""{_STRING}|`(?P<escaped>.)|(?!@['"])[^'"`]""", re.S)
_COMMENT = re.compile(r"(?<=\s)#[^\n]*+")
_ENDS_WORD = frozenset(";|&,")
_ESCAPE_OR_VARIABLE = re.compile(r'`(.)|("")|\$[\w{(?]', re.S)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "0": "\0"}
_EXPANDS_BARE = frozenset("$*?({")
# An expression in brackets, a table of parameters to spread, or a property.
_COMPUTED = re.compile(r"@?\(.*|@\w+|\$\w+\.[\w.]+", re.S)
_ENVIRONMENT = re.compile(r"\$env:(\w+)", re.IGNORECASE)
_BASH_NAMES = {"TEMP": "TMPDIR", "TMP": "TMPDIR", "USERPROFILE": "HOME"}
_PATH = re.compile(r"[\w .:()@${}~=-]+(?:\\[\w .:()@*\[\]-]*)+")


class Unreadable(Exception):
    """A quote or a bracket is left open, or closes nothing."""


def split(script: str) -> Iterator[str]:
    """Words as they are written, and operators. All that stands between brackets is part of one word."""
    position = 0
    while (between := _BETWEEN.match(script, position)) and between.end() < len(script):
        operator = _OPERATOR.match(script, between.end())
        position = operator.end() if operator else _end_of_word(script, between.end())
        yield script[between.end() : position]


def _end_of_word(script: str, start: int) -> int:
    position = start
    depth = 0
    while position < len(script):
        character = script[position]
        if not depth and position > start:
            opens_block = character == "{" and script[position - 1] not in "$@"
            closed_block = script[start] == "{"
            if character.isspace() or character in _ENDS_WORD or opens_block or closed_block:
                break
        depth += (character in "({") - (character in ")}")
        piece = _COMMENT.match(script, position) or _PIECE.match(script, position)
        if piece is None or depth < 0:
            raise Unreadable
        position = piece.end()
    if depth:
        raise Unreadable
    return position


def word(written: str) -> Word:
    """A path gets forward slashes, and `$env:NAME` becomes `${NAME}`."""
    if _COMPUTED.fullmatch(written):
        return Word(f"$({written})", literal=False)
    pieces = []
    literal = True
    for piece in _PIECE.finditer(written):
        if piece.lastgroup in ("single", "raw"):
            pieces.append(piece["raw"] or (piece["single"] or "").replace("''", "'"))
        elif piece.lastgroup in ("double", "rich"):
            quoted = piece[piece.lastgroup]
            pieces.append(_ESCAPE_OR_VARIABLE.sub(_unescaped, quoted))
            literal &= not any(found[0][0] == "$" for found in _ESCAPE_OR_VARIABLE.finditer(quoted))
        elif piece.lastgroup == "escaped":
            pieces.append(piece["escaped"])
        else:
            pieces.append(piece[0])
            literal &= piece[0] not in _EXPANDS_BARE
    text = "".join(pieces)
    if not literal:
        text = _ENVIRONMENT.sub(_as_in_bash, text)
    if _PATH.fullmatch(text):
        text = text.replace("\\", "/")
    return Word(text, literal)


def is_string(written: str) -> bool:
    return len(written) > 1 and written[0] != "`" and bool(_PIECE.fullmatch(written))


def in_first_brackets(written: str) -> str:
    """The command in `(Get-Content a).Trim()`."""
    depth = 0
    for piece in _PIECE.finditer(written):
        depth += (piece[0] == "(") - (piece[0] == ")")
        if piece[0] == ")" and not depth:
            return written[written.index("(") + 1 : piece.start()]
    return ""


def strings_in(expression: str) -> list[Word]:
    return [word(piece[0]) for piece in _PIECE.finditer(expression) if piece.lastgroup in ("single", "double")]


def _unescaped(found: re.Match[str]) -> str:
    if found[1]:
        return _ESCAPES.get(found[1], found[1])
    return '"' if found[2] else found[0]


def _as_in_bash(found: re.Match[str]) -> str:
    return "${" + _BASH_NAMES.get(found[1].upper(), found[1]) + "}"
