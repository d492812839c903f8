"""JavaScript's string literals."""

import re

from toolrows.data.values import encodable

STRING = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
_ESCAPE = re.compile(r"\\(?:u\{(10[\da-f]{4}|[\da-f]{1,5})\}|u([\da-f]{4})|x([\da-f]{2})|(\r\n|.))", re.I | re.S)
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}


def unescaped(written: str) -> str:
    """The text that stands between the quotes."""
    if "\\" not in written:
        return written
    text = _ESCAPE.sub(_character, written)
    if text.isascii():
        return text
    # Two escapes can be the halves of one character.
    return encodable(text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass"))


def _character(escape: re.Match[str]) -> str:
    if escape[4] is not None:
        return _LETTERS.get(escape[4], escape[4])
    return chr(int(escape[1] or escape[2] or escape[3], 16))
