"""Masks texts and decoded values, and keeps account of what it read and hid."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any

from toolrows.redaction import arriving, fields, scanner
from toolrows.redaction.chosen import Chosen
from toolrows.redaction.copies import HEAD, Copies
from toolrows.redaction.spans import Span, cut_short, hide, occurrences
from toolrows.text import escapes

_SHORTEST_TEXT = 6
_FEW = 20


def places(secrets: Collection[str], text: str) -> list[Span]:
    """A long output may be thousands of secrets, and to look for each in turn would take quadratic time."""
    if len(secrets) <= _FEW:
        return [span for secret in secrets for span in occurrences(secret, text)]
    short = {secret for secret in secrets if len(secret) < HEAD}
    spans = [span for secret in short for span in occurrences(secret, text)]
    return [*spans, *_sieved(frozenset(secrets) - short).find(text)]


@lru_cache(maxsize=1)  # each text of a row is searched for the same ones
def _sieved(secrets: frozenset[str]) -> Copies:
    return Copies(secrets)


class Masker:
    """For one part of a session, such as a call. `copies` are the secrets of the other parts."""

    def __init__(self, copies: Copies | None = None, chosen: Chosen | None = None) -> None:
        self.count = 0  # of secrets, without the repeats of those that were recalled
        self.times_hidden = 0  # it grows with every text that is changed
        self.found: list[str] = []  # the values that their context gave away
        self.hidden: set[str] = set()  # those, and the copies of other parts' secrets
        self.hidden_at: list[tuple[str, Span]] = []  # each text and place where one of those was
        self.read: list[str] = []
        self.is_arriving = False
        self._copies = copies
        self._chosen = chosen
        self._expected: list[str] = []
        self._recalled: frozenset[str] = frozenset()
        self._shown: list[str] = []  # what was made of each text
        self._longest_clean = ""

    def expect(self, secrets: list[str]) -> None:
        """Names values that something outside the texts shows to be secret."""
        self._expected += secrets

    def recall(self, secrets: Iterable[str]) -> None:
        """Names values that later texts may quote out of context, or cut short, as a title does."""
        self._recalled = self._recalled.union(secrets)

    def text(self, text: str, secrets: Collection[str] = ()) -> str:
        """`secrets` are parts of this text that its place gives away."""
        secrets = secrets or self._expected
        is_too_short = len(text) < _SHORTEST_TEXT and not self._chosen
        if not secrets and not self._recalled and (is_too_short or self._repeats_clean_text(text)):
            return text
        self.read.append(text)
        if "\x1b" in text:
            shown = self._coloured(text, secrets)
        else:
            shown = self._hide(text, secrets)
        if shown is not text:
            self.times_hidden += 1
        elif len(text) > len(self._longest_clean):
            self._longest_clean = text
        self._shown.append(shown)
        return shown

    def _repeats_clean_text(self, text: str) -> bool:
        """A result is often there twice, with its wrapper and without. The first test keeps the work linear."""
        return len(text) * 2 > len(self._longest_clean) and text in self._longest_clean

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
            if fields.is_ordinary(key) and not self._chosen:
                masked[key] = self.text(item) if type(item) is str else self.value(item)
                continue
            shown = self.text(key)
            while shown in masked:  # two secrets as keys must stay two fields
                shown += " "
            masked[shown] = self.value(item, fields.label(record, key, name))
        return masked

    def _hide(self, text: str, secrets: Collection[str]) -> str:
        spans = list(scanner.find(text))
        if secrets:
            spans += places(secrets, text)
        if spans:
            self.found += [text[span.start : span.end] for span in spans]
        if self._copies:
            spans += self._copies.find(text)
        if self._chosen:
            spans += self._chosen.find(text)
        if self._recalled:
            spans += self._quoted(text, spans)
        if not spans:
            return text
        values = [text[span.start : span.end] for span in spans]
        self.hidden.update(values)
        self.hidden_at += [(text, span) for span in spans]
        self.count += hide(text, [span for span, value in zip(spans, values, strict=True) if self._is_new(value)])[1]
        return hide(text, spans)[0]

    def _is_new(self, value: str) -> bool:
        return value not in self._recalled and not value.endswith("…")

    def _quoted(self, text: str, spans: Sequence[Span]) -> list[Span]:
        """Where a recalled value stands with nothing to give it away.

        A password such as `admin` is also a word. It is left where the rules have found its own place in this text,
        and in a text that is already shown as it is.
        """
        lost = self._recalled.difference(text[span.start : span.end] for span in spans)
        quoted = places(lost, text)
        if text.endswith("…"):
            quoted += [span for secret in self._recalled if (span := cut_short(secret, text))]
        if quoted and any(text.removesuffix("…") in shown for shown in self._shown):
            return []
        return quoted

    def _coloured(self, text: str, secrets: Collection[str]) -> str:
        """Colour codes can split a secret from its name, or in two, as grep's do. Then the colours have to go."""
        at_start = self.count
        bare = escapes.strip(text)
        self.read.append(bare)
        without = self._hide(bare, secrets)
        counted = self.count
        self.count = at_start
        coloured = self._hide(text, secrets)
        if without is bare or escapes.strip(coloured) == without:
            return coloured
        self.count = counted
        return without
