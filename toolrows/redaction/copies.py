"""Finds further copies of values that were masked somewhere, with no context to give them away."""

from collections.abc import Iterable, Iterator
from typing import Any

from toolrows.data.values import compact
from toolrows.redaction import names, patterns, values
from toolrows.redaction.spans import SHORTEST_START, Span

HEAD = 8  # no shorter value is distinctive
_STRETCH = 4_096


def to_look_for(secrets: Iterable[str]) -> set[str]:
    """A value that ran to the end of its line may be a password and a remark, so its first word counts too."""
    wholes = {part for secret in secrets for part in (secret, secret.partition(" ")[0])}
    return {spelling for secret in wholes if _is_distinctive(secret) for spelling in _spellings(secret)}


def may_be_copy(word: str) -> bool:
    """Whether a word is odd enough to be worth looking up among a session's secrets."""
    word = word.strip("()[]<>\"'`*@.,:;?")
    is_path = word.count("/") > 1 or "://" in word
    if len(word) < HEAD or is_path:
        return False
    return values.looks_random(word) or (values.is_made_up(word) and not word.isupper() and word.count("-") < 2)


def _is_distinctive(value: str) -> bool:
    """Whether a copy of the value would be no accident. `postgres` and `test-token` are not."""
    if len(value) < HEAD or len(set(value)) < 5:
        return False
    if value.isdigit():
        return len(value) >= 10 and value not in "01234567890123456789"
    if values.looks_random(value) or values.is_mixed(value):
        return not values.is_code(value) or len(value) >= 12
    return len(value) >= 16 and not names.strength(value.replace(" ", "_"))


def _spellings(value: str) -> set[str]:
    """The value as it is, and as JSON and URLs write it."""
    if value.isascii() and value.isalnum():
        return {value}
    from urllib.parse import quote, unquote  # slow to import, and seldom needed

    written = {value, compact(value)[1:-1], quote(value, safe=""), unquote(value)}
    return {spelling for spelling in written if len(spelling) >= HEAD and spelling.isprintable()} | {value}


class Copies:
    """A set of values to look for. Neither adding one nor searching gets much slower as the set grows."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self._values: set[str] = set()
        self._lengths: dict[bytes, frozenset[int]] = {}  # of the values with each head
        self._starts: dict[str, set[str]] = {}  # the values that begin with a few characters
        self._sieves: list[tuple[list[bytes], Any]] = []
        self.add(values)

    def __bool__(self) -> bool:
        return bool(self._values)

    def add(self, values: Iterable[str]) -> None:
        heads = []
        for value in values:
            self._values.add(value)
            self._starts.setdefault(value[:SHORTEST_START], set()).add(value)
            head = patterns.narrow(value[:HEAD])
            if head not in self._lengths:
                heads.append(head)
            self._lengths[head] = self._lengths.get(head, frozenset()) | {len(value)}
        if heads:
            # A sieve cannot grow. Merging only those of like size keeps them few, and seldom compiled.
            sieves = self._sieves.copy()
            while sieves and len(sieves[-1][0]) <= 4 * len(heads):
                heads += sieves.pop()[0]
            self._sieves = [*sieves, (heads, patterns.sieve_of_literals(heads))]

    def discard(self, values: Iterable[str]) -> None:
        for value in values:
            self._values.discard(value)
            self._starts[value[:SHORTEST_START]].discard(value)

    def find(self, text: str) -> Iterator[Span]:
        for head, start in self._heads_in(patterns.narrow(text)):
            for length in self._lengths[head]:
                if start + length <= len(text) and text[start : start + length] in self._values:
                    yield Span(start, start + length)

    def _heads_in(self, data: bytes) -> Iterator[tuple[bytes, int]]:
        """A sieve does not say where a head is. Short stretches keep it cheap to look for each."""
        for offset in range(0, len(data), _STRETCH):
            stretch = data[offset : offset + _STRETCH + HEAD - 1]
            for heads, sieve in self._sieves:
                for index in sieve.Match(stretch) or ():
                    start = -1
                    while (start := stretch.find(heads[index], start + 1)) >= 0:
                        yield heads[index], offset + start

    def begins(self, text: str) -> bool:
        """Whether one of the values starts with this text."""
        return any(value.startswith(text) for value in self._starts.get(text[:SHORTEST_START], ()))
