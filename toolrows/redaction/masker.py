"""Masks texts and decoded values, and keeps account of what it read and hid."""

from collections.abc import Collection, Sequence
from typing import Any

from toolrows.redaction import arriving, fields, scanner
from toolrows.redaction.copies import Copies
from toolrows.redaction.spans import Span, hide, occurrences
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

    def text(self, text: str, secrets: Collection[str] = ()) -> str:
        """`secrets` are parts of this text that its place gives away."""
        secrets = secrets or self._expected
        if len(text) < _SHORTEST_TEXT and not secrets:
            return text
        self.read.append(text)
        if "\x1b" in text:
            return self._coloured(text, secrets)
        spans = scanner.find(text)
        if spans or secrets or self._copies:
            return self._hide(text, spans, secrets)
        return text

    def settled(self, text: str) -> str:
        """A text that is still arriving, without an end that may turn out to be the start of a secret."""
        self.is_arriving = True
        return arriving.settled(text, self._copies)

    def value(self, value: Any, name: str = "") -> Any:
        """Decoded JSON. `name` is that of the field which holds it."""
        if type(value) is str:
            return self.text(value, fields.secrets_in(value, name))
        if type(value) is dict:
            return self._record(value, name)
        if type(value) is list:
            return [self.value(item, label) for item, label in fields.labelled_items(value, name)]
        if type(value) is int and (secrets := fields.secrets_in(str(value), name)):
            return self.text(str(value), secrets)
        return value

    def _record(self, record: dict[str, Any], name: str) -> dict[str, Any]:
        masked: dict[str, Any] = {}
        for key, item in record.items():
            if fields.is_ordinary(key):
                masked[key] = self.text(item) if type(item) is str else self.value(item)
                continue
            shown = self.text(key)
            while shown in masked:  # two secrets as keys must stay two fields
                shown += " "
            masked[shown] = self.value(item, fields.label(record, key, name))
        return masked

    def _hide(self, text: str, by_rules: Sequence[Span], secrets: Collection[str]) -> str:
        spans = [*by_rules, *(span for secret in secrets for span in occurrences(secret, text))]
        self.found += [text[span.start : span.end] for span in spans]
        if self._copies:
            spans += self._copies.find(text)
        if spans:
            text, count = hide(text, spans)
            self.count += count
        return text

    def _coloured(self, text: str, secrets: Collection[str]) -> str:
        """Colour codes can split a secret from its name, or in two, as grep's do. Then the colours have to go."""
        at_start = self.count
        bare = escapes.strip(text)
        self.read.append(bare)
        without = self._hide(bare, scanner.find(bare), secrets)
        counted = self.count
        self.count = at_start
        coloured = self._hide(text, scanner.find(text), secrets)
        if counted == at_start or escapes.strip(coloured) == without:
            return coloured
        self.count = counted
        return without
