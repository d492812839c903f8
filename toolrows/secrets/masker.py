"""Masks texts and decoded values, and keeps account of what it read and hid."""

from collections.abc import Collection
from typing import Any

from toolrows.secrets import arriving, fields, scanner
from toolrows.secrets.copies import Copies
from toolrows.secrets.spans import Span, hide
from toolrows.text import escapes

_SHORTEST_TEXT = 6


class Masker:
    """For one part of a session, such as a call. `copies` are the secrets of the other parts."""

    __slots__ = ("_copies", "_expected", "count", "found", "is_arriving", "read")

    def __init__(self, copies: Copies | None = None) -> None:
        self.count = 0
        self.found: list[str] = []  # the values that their context gave away
        self.read: list[str] = []
        self.is_arriving = False
        self._copies = copies
        self._expected: list[str] = []

    def expect(self, secrets: list[str]) -> None:
        """Names values that something outside the texts shows to be secret."""
        self._expected += secrets

    def count_repeat(self, first: int, second: int) -> None:
        """What was masked since the count stood at `second` repeats what was masked from `first` until then."""
        self.count = first + max(second - first, self.count - second)

    def text(self, text: str) -> str:
        return self._text(text, self._expected)

    def settled(self, text: str) -> str:
        """A text that is still arriving, without an end that may turn out to be the start of a secret."""
        self.is_arriving = True
        return arriving.settled(text, self._copies)

    def value(self, value: Any, name: str = "") -> Any:
        """Decoded JSON. `name` is that of the field which holds it."""
        if type(value) is str:
            return self._text(value, fields.secrets_in(value, name) or self._expected)
        if type(value) is dict:
            return self._record(value, name)
        if type(value) is list:
            return [self.value(item, label) for item, label in fields.labelled_items(value, name)]
        if type(value) is int and (secrets := fields.secrets_in(str(value), name)):
            return self._text(str(value), secrets)
        return value

    def _text(self, text: str, secrets: Collection[str]) -> str:
        if len(text) < _SHORTEST_TEXT and not secrets:
            return text
        if "\x1b" in text:
            return self._coloured(text, secrets)
        self.read.append(text)
        return self._hide(text, self._given_away(text, secrets))

    def _record(self, record: dict[str, Any], name: str) -> dict[str, Any]:
        masked: dict[str, Any] = {}
        for key, item in record.items():
            shown = key if fields.is_plain_key(key) else self.text(key)
            while shown in masked:  # two secrets as keys must stay two fields
                shown += " "
            masked[shown] = self.value(item, fields.label(record, key, name))
        return masked

    def _given_away(self, text: str, secrets: Collection[str]) -> list[Span]:
        spans = scanner.find(text)
        for secret in secrets:
            start = text.find(secret)
            while start >= 0:
                spans.append(Span(start, start + len(secret)))
                start = text.find(secret, start + len(secret))
        if spans:
            self.found += [text[span.start : span.end] for span in spans]
        return spans

    def _hide(self, text: str, spans: list[Span]) -> str:
        if self._copies:
            spans += self._copies.find(text)
        if spans:
            text, count = hide(text, spans)
            self.count += count
        return text

    def _coloured(self, text: str, secrets: Collection[str]) -> str:
        """Colour codes can split a secret from its name, or in two, as grep's do. Then the colours have to go."""
        before, bare = self.count, escapes.strip(text)
        self.read += (text, bare)
        without = self._hide(bare, self._given_away(bare, secrets))
        counted, self.count = self.count, before
        coloured = self._hide(text, self._given_away(text, secrets))
        if counted == before or escapes.strip(coloured) == without:
            return coloured
        self.count = counted
        return without
