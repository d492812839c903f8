"""Says which parts of a session hold a value, without reading the whole session again for each new value."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from toolrows.redaction import patterns
from toolrows.redaction.copies import Copies

_SEPARATORS = b"\"'`()[]{}<>,;:=/\\."
_SPACED = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_SHORTEST_WORD = 4


def _words(text: str) -> list[bytes]:
    return patterns.narrow(text).translate(_SPACED).split()


class Mentions:
    """Texts are searched once as they are. Only if they are asked about again, as in a live view, are they indexed."""

    def __init__(self) -> None:
        self._unsearched: dict[str, Sequence[str]] = {}
        self._searched: dict[str, Sequence[str]] = {}
        self._unindexed: list[str] = []
        self._keys: defaultdict[bytes, list[str]] = defaultdict(list)  # by word
        self._vocabulary = bytearray(b"\n")  # each word once, and a line end after it

    def note(self, key: str, texts: Sequence[str]) -> None:
        self._unsearched[key] = texts

    def holding(self, values: Collection[str]) -> set[str]:
        for key in self._unindexed:
            if key not in self._unsearched:
                self._index(key)
        self._searched |= self._unsearched
        self._unindexed = list(self._unsearched)
        self._unsearched = {}
        candidates = set(self._unindexed)
        for value in values:
            candidates.update(self._with_word(max(_words(value), key=len, default=b"")))
        copies = Copies(values)
        return {key for key in candidates if any(copies.find("\n".join(self._searched[key])))}

    def _index(self, key: str) -> None:
        for word in set(_words("\n".join(self._searched[key]))):
            if len(word) >= _SHORTEST_WORD:
                if word not in self._keys:
                    self._vocabulary += word + b"\n"
                self._keys[word].append(key)

    def _with_word(self, part: bytes) -> Iterator[str]:
        """The keys of the indexed texts with a word that holds this part."""
        if len(part) < _SHORTEST_WORD:
            yield from self._searched
            return
        vocabulary = self._vocabulary
        end = 0
        while (found := vocabulary.find(part, end)) >= 0:
            start, end = vocabulary.rfind(b"\n", 0, found) + 1, vocabulary.find(b"\n", found)
            yield from self._keys[bytes(vocabulary[start:end])]
