"""The user's home folder: which it is, going by the transcript, and where a text spells it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from toolrows.redaction.spans import Span

# As it is, escaped in JSON, encoded in a URL, or flattened into the name of a harness's project folder.
_SEPARATOR = r"(?:\\*/|\\+|%2[Ff]|%5[Cc]|-)"
_MOUNTS = "var|usr|export|nfs|data|Data"
# What may stand before `Users` or `home`: a drive as Windows, its shells and WSL write it, or a usual mount.
_DRIVE = rf"[A-Za-z](?::|%3[Aa])|(?:/mnt|/cygdrive)?/[A-Za-z]|-mnt-[a-z]|[A-Za-z]-(?=-)|[/-](?:{_MOUNTS})"
_HOME = re.compile(rf"(?:{_DRIVE})?[/\\]+(?P<root>[Uu]sers|home)[/\\]+(?P<login>[^/\\]+)")
# In running text a name's end is less sure, and a hidden folder or a usual one is what shows that it is a home.
_MENTION = re.compile(r"[/\\]+([\w.-]+(?: \w+)?)[/\\]+(?:\.\w|Library|AppData|Documents|Desktop|Downloads)")
_NOBODY = ("Shared", "Public", "linuxbrew")
# What belongs to the path before its `Users` or `home`. An escape, a colour code or `-I` may touch it.
_START = re.compile(rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=\dm)|(?<= -[A-Z]))(?:{_DRIVE})?{_SEPARATOR}\Z")
_START_CHARS = 16
_MORE_OF_NAME = re.compile(r"\.?[\w-]", re.ASCII)


class Home(NamedTuple):
    path: str
    root: str  # `Users` or `home`
    login: str


def around(folder: str | None) -> Home | None:
    """The home that a folder is in."""
    found = _HOME.match(folder or "")
    if not found or found["login"] in _NOBODY:
        return None
    return Home(found[0], found["root"], found["login"])


def mentioned(text: str) -> Iterator[Home]:
    for root in ("/Users", "\\Users", "/home"):
        end = 0
        while (start := text.find(root, end)) >= 0:
            end = start + len(root)
            found = _MENTION.match(text, end)
            if found and (home := around(f"{root}{root[0]}{found[1]}")):
                yield home


class Spellings:
    """Finds one home. The same login name in another system's home, as on a server, is masked and not called `~`."""

    def __init__(self, home: Home) -> None:
        login = "".join(map(_spellings, home.login))
        self._own_root = home.root.lower()
        # A pattern that starts with plain letters is many times faster than one that starts with a choice.
        self._patterns = {
            root: re.compile(rf"{root}(?P<separator>{_SEPARATOR})(?P<login>(?i:{login}))(?![A-Za-z0-9])")
            for root in _roots(home)
        }

    def find(self, text: str) -> Iterator[Span]:
        for root, pattern in self._patterns.items():
            if root in text:
                yield from filter(None, [self._span(text, root, found) for found in pattern.finditer(text)])

    def _span(self, text: str, root: str, found: re.Match[str]) -> Span | None:
        is_flattened = found["separator"] == "-"
        if not is_flattened and _MORE_OF_NAME.match(text, found.end()):
            return None
        start = _START.search(text, max(found.start() - _START_CHARS, 0), found.start())
        if is_flattened and root != "Users" and not start:
            return None  # words such as `my-home-page`
        if root.lower() != self._own_root:
            return Span(*found.span("login"))
        return Span(start.start() if start else found.start(), found.end(), mask="~")


def _roots(home: Home) -> list[str]:
    """Windows ignores case. Elsewhere `/users/ann` is more likely a part of a URL."""
    if home.root == "home" or home.path.startswith("/Users"):
        return ["Users", "home"]
    return ["Users", "users", "USERS", "home"]


def _spellings(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    in_url = "".join(f"%{byte:02x}" for byte in character.encode(errors="replace"))
    return rf"(?:\\?{re.escape(character)}|-|{in_url}|\\+u{ord(character):04x})"
