"""What is left of a word or a here-document once the shell has taken its quotes off."""

import re

from toolrows.shell.commands import Word

_SPECIAL = re.compile(r"""['"\\$`*?\[{(]""")
_PIECE = re.compile(r"""'(?P<single>[^']*+)'|"(?P<double>(?:[^"\\]++|\\.)*+)"|\\(?P<escaped>.)|[^'"\\]++|.""", re.S)
_EXPANDS_BARE = re.compile(r"[$`*?(]|\[.|\{[^{}]*?(?:,|\.\.)")
_EXPANDS_QUOTED = re.compile(r"\\.|(`|\$[\w{(@*#?$!\[-])", re.S)
_ESCAPE_IN_QUOTES = re.compile(r'\\(?:\n|(["\\$`]))')
_ESCAPE_IN_DOCUMENT = re.compile(r"\\(?:\n|([\\$`]))")
_LEADING_TABS = re.compile(r"^\t+", re.M)


def word(written: str) -> Word:
    if not _SPECIAL.search(written):
        return Word(written)
    pieces = []
    literal = True
    for piece in _PIECE.finditer(written):
        if piece.lastgroup == "single":
            pieces.append(piece["single"])
        elif piece.lastgroup == "double":
            pieces.append(_ESCAPE_IN_QUOTES.sub(r"\1", piece["double"]))
            literal = literal and not _expands(piece["double"])
        elif piece.lastgroup == "escaped":
            pieces.append(piece["escaped"].strip("\n"))
        else:
            pieces.append(piece[0])
            literal = literal and not _EXPANDS_BARE.search(piece[0])
    return Word("".join(pieces), literal)


def here_document(body: str, *, delimiter: str, strip_tabs: bool) -> Word:
    if strip_tabs:
        body = _LEADING_TABS.sub("", body)
    if any(quote in delimiter for quote in "'\"\\"):
        return Word(body)
    return Word(_ESCAPE_IN_DOCUMENT.sub(r"\1", body), literal=not _expands(body))


def _expands(quoted: str) -> bool:
    return any(found[1] for found in _EXPANDS_QUOTED.finditer(quoted))
