"""The secrets of one session, which depend on what it holds now and not on the order in which that came."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from toolrows.redaction import copies
from toolrows.redaction.chosen import Chosen
from toolrows.redaction.copies import Copies
from toolrows.redaction.masker import Masker
from toolrows.redaction.mentions import Mentions


class Secrets:
    """What was known at one moment. It never changes, so a frozen session is masked alike whenever it is asked."""

    def __init__(self, values: list[str], hidden: dict[str, set[str]], chosen: Chosen | None) -> None:
        self._values = values
        self._hidden = hidden
        self._chosen = chosen

    @cached_property
    def _copies(self) -> Copies:
        return Copies(self._values)

    def including(self, found: Iterable[str]) -> "Secrets":
        return Secrets([*copies.to_look_for(found).union(self._values)], self._hidden, self._chosen)

    def masker(self, recalling: Iterable[str] = ()) -> Masker:
        """`recalling` are the keys of the parts that the texts to be masked may quote."""
        masker = Masker(self._copies, self._chosen)
        for key in recalling:
            masker.recall(self._hidden.get(key, ()))
        return masker


class Known:
    """Mask each part with a `masker`, `note` it, and then mask again the parts that `settle` names."""

    def __init__(self, chosen: Chosen | None = None) -> None:
        self._chosen = chosen
        self._copies = Copies()
        self._mentions = Mentions()
        self._counts: dict[str, int] = {}  # by part
        self._hidden: dict[str, set[str]] = {}  # by part
        self._secrets: Secrets | None = None
        self._found: dict[str, set[str]] = {}  # by part
        self._parts = Counter[str]()  # how many parts give each value away
        self._arriving: set[str] = set()  # parts that may stop in the middle of a value
        self._was_known: dict[str, bool] = {}  # for the values whose number of parts changed since `settle`

    @property
    def count(self) -> int:
        """How many secrets are masked in all the parts."""
        return sum(self._counts.values())

    def secrets(self) -> Secrets:
        if self._secrets is None:
            values = [value for value, parts in self._parts.items() if parts]
            self._secrets = Secrets(values, self._hidden.copy(), self._chosen)
        return self._secrets

    def masker(self) -> Masker:
        return Masker(self._copies if self._parts else None, self._chosen)

    def hidden_in(self, key: str) -> Iterable[str]:
        return self._hidden.get(key, ())

    def note(self, key: str, masker: Masker) -> None:
        """Takes what a masker read and found, in place of whatever was noted under the key before."""
        self._mentions.note(key, tuple(masker.read))
        if masker.is_arriving:
            self._arriving.add(key)
        elif self._arriving:
            self._arriving.discard(key)
        if not masker.hidden and key not in self._counts:
            return
        self._secrets = None
        self._hidden[key] = masker.hidden
        self._counts[key] = masker.count
        found = copies.to_look_for(masker.found)
        before = self._found.get(key, set())
        self._found[key] = found
        for value in before ^ found:
            self._was_known.setdefault(value, self._parts[value] > 0)
            self._parts[value] += 1 if value in found else -1

    def settle(self) -> set[str]:
        """The keys of the parts that hold a value which has become known, or which no part gives away any more."""
        learned = [value for value, was_known in self._was_known.items() if self._parts[value] and not was_known]
        forgotten = [value for value, was_known in self._was_known.items() if was_known and not self._parts[value]]
        self._was_known.clear()
        if not learned and not forgotten:
            return set()
        self._copies.add(learned)
        self._copies.discard(forgotten)
        return self._mentions.holding(learned + forgotten) | self._arriving
