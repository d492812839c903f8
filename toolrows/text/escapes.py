"""Terminal escapes and invisible characters. Colour survives as data; nothing else keeps its power."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from toolrows.text.patterns import lazy

Colour = int | tuple[int, int, int] | None  # an index into the 256-colour palette, or RGB

_ESCAPE = lazy(
    r"\x1b(?:\[([0-?]{0,100})[ -/]{0,4}([@-~])"  # CSI
    r"|[\]PX^_][^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)"  # OSC and other strings
    r"|[ -/]{0,4}[0-~])"
)
_CONTROLS = [*range(0x09), *range(0x0B, 0x20)]
_UNSEEN = [*range(0x80, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_STAND_INS = {code: chr(0x2400 + code) for code in _CONTROLS} | {0x7F: "\u2421"}
_STAND_INS |= {code: f"⟨U+{code:04X}⟩" for code in _UNSEEN}
_HIDDEN = lazy("[" + "".join(map(chr, _STAND_INS)) + "]")
_HIDDEN_IN_JSON = re.compile(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]")
_ORDINARY_BYTES = bytes(set(range(0x7F)) - set(_CONTROLS))


class Look(NamedTuple):
    foreground: Colour = None
    background: Colour = None
    bold: bool = False
    dim: bool = False
    italic: bool = False
    underline: bool = False


PLAIN = Look()
_SWITCHES: dict[int, dict[str, Any]] = {
    1: {"bold": True},
    2: {"dim": True},
    3: {"italic": True},
    4: {"underline": True},
    22: {"bold": False, "dim": False},
    23: {"italic": False},
    24: {"underline": False},
    39: {"foreground": None},
    49: {"background": None},
}


def _suspects(data: bytes) -> bytes:
    """Only the control and non-ASCII characters: a pattern scans these far faster than the whole."""
    return data.translate(None, _ORDINARY_BYTES)


def visible(text: str) -> str:
    """Control characters and bidirectional overrides, as marks that a reader can see."""
    if text.isprintable() or not _HIDDEN.search(_suspects(text.encode()).decode()):
        return text
    return _HIDDEN.sub(lambda found: _STAND_INS[ord(found[0])], text.replace("\r\n", "\n"))


def visible_json(data: bytes) -> bytes:
    """JSON with the same characters, and Unicode's line ends, written as escapes."""
    if not _HIDDEN_IN_JSON.search(_suspects(data)):
        return data
    return _HIDDEN_IN_JSON.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), data)


def strip(text: str) -> str:
    if "\x1b" in text:
        return _ESCAPE.sub("", text)
    return text


def line_ends(text: str) -> str:
    """A lone carriage return redraws a line. Each drawing is kept, on a line of its own."""
    if "\r" in text:
        return re.sub("\r\r*\n?", "\n", text)  # a search skips ahead to a plain character, but not to `\r+`
    return text


def overstruck(text: str) -> str:
    """What is left on a terminal once each backspace has moved back, and what follows has been written over."""
    if "\b" not in text:
        return text
    lines = []
    for line in text.split("\n"):
        cells: list[str] = []
        column = 0
        for character in line:
            if character == "\b":
                column = max(column - 1, 0)
            else:
                cells[column : column + 1] = character
                column += 1
        lines.append("".join(cells))
    return "\n".join(lines)


def coloured(text: str) -> Iterator[tuple[str, Look]]:
    look = PLAIN
    position = 0
    for escape in _ESCAPE.finditer(text):
        if escape.start() > position:
            yield text[position : escape.start()], look
        if escape[2] == "m":
            look = _restyle(look, escape[1])
        position = escape.end()
    if position < len(text):
        yield text[position:], look


def _restyle(look: Look, parameters: str) -> Look:
    parts = parameters.replace("::", ":").replace(":", ";").split(";")
    codes = (min(int(part), 255) if part.isdigit() else 0 for part in parts)
    for code in codes:
        if code == 0:
            look = PLAIN
        elif code in _SWITCHES:
            look = look._replace(**_SWITCHES[code])
        elif 30 <= code <= 38 or 90 <= code <= 97:
            look = look._replace(foreground=_colour(code, codes))
        elif 40 <= code <= 48 or 100 <= code <= 107:
            look = look._replace(background=_colour(code - 10, codes))
    return look


def _colour(code: int, rest: Iterator[int]) -> Colour:
    if code != 38:
        return code - 30 if code < 90 else code - 82
    if next(rest, 0) == 5:  # one of the 256, rather than red, green and blue
        return next(rest, 0)
    return next(rest, 0), next(rest, 0), next(rest, 0)
