"""Tokens that were spent."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct


class Usage(NamedTuple):
    """Tokens. `input` leaves out those read from a cache, which are in `cached`."""

    input: int = 0
    output: int = 0
    cached: int = 0


class Tokens(Struct, frozen=True, kw_only=True):
    """What one model spent. As in `Usage`, `input` includes `cache_writes` and leaves out `cached`."""

    input: int = 0
    output: int = 0
    cached: int = 0
    cache_writes: int = 0

    @classmethod
    def of_parts(cls, *, fresh: int | None, written: int | None, read: int | None, output: int | None) -> "Tokens":
        """From a format that counts what was written to a cache, and read from it, beside the other input."""
        written = written or 0
        return cls(input=(fresh or 0) + written, output=output or 0, cached=read or 0, cache_writes=written)

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(
            input=self.input + other.input,
            output=self.output + other.output,
            cached=self.cached + other.cached,
            cache_writes=self.cache_writes + other.cache_writes,
        )

    def beyond(self, part: "Tokens") -> "Tokens":
        """What a running total holds that `part` does not."""
        return Tokens(
            input=max(self.input - part.input, 0),
            output=max(self.output - part.output, 0),
            cached=max(self.cached - part.cached, 0),
            cache_writes=max(self.cache_writes - part.cache_writes, 0),
        )

    def __bool__(self) -> bool:
        return bool(self.input or self.output or self.cached)


def by_model(spent: Iterable[tuple[str, Tokens]]) -> dict[str, Tokens]:
    """Each model's sum. Tokens of a model that the transcript does not name are under the empty name."""
    sums: dict[str, Tokens] = {}
    for model, tokens in spent:
        sums[model] = sums.get(model, Tokens()) + tokens
    return sums


def in_all(models: dict[str, Tokens]) -> Usage | None:
    if not models:
        return None
    total = sum(models.values(), Tokens())
    return Usage(total.input, total.output, total.cached)
