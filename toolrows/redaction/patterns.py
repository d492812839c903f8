"""The two kinds of pattern. RE2 scans whole texts for cues, and Python's own patterns read what follows a cue."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import re2

REACH = 2_000


class Pattern:
    """Looks no further than `REACH` characters, which keeps masking linear. It is compiled when it is first used."""

    def __init__(self, source: str) -> None:
        self._source = source

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self._source, re.ASCII)

    def match(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self._compiled.match(text, start, start + REACH)

    def fullmatch(self, text: str) -> re.Match[str] | None:
        return self._compiled.fullmatch(text, 0, REACH)

    def search(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self._compiled.search(text, start, start + REACH)

    def findall(self, text: str) -> list[str]:
        return self._compiled.findall(text, 0, REACH)

    def finditer(self, text: str, start: int, end: int) -> Iterator[re.Match[str]]:
        return self._compiled.finditer(text, start, end)


def narrow(text: str) -> bytes:
    """One byte for each character, so that positions are the same. Whatever is not ASCII becomes `?`."""
    return text.encode("ascii", "replace")


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = 64 << 20
    return options


def finder(source: str) -> Any:
    """An RE2 pattern for narrowed text."""
    return re2.compile(source.encode(), _options())


def sieve(sources: Iterable[str]) -> Any:
    """An RE2 set, which says which of its patterns a narrowed text starts with."""
    return _compiled(re2.Set.MatchSet(_options()), (source.encode() for source in sources))


def sieve_of_literals(literals: Iterable[bytes]) -> Any:
    """An RE2 set, which says which of these a narrowed text holds."""
    return _compiled(re2.Set.SearchSet(_options()), map(re2.escape, literals))


def _compiled(patterns: Any, sources: Iterable[bytes]) -> Any:
    for source in sources:
        patterns.Add(source)
    patterns.Compile()
    return patterns
