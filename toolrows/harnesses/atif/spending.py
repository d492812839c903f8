"""Tokens and cost. A trajectory's totals include its steps' and its sub-agents'."""

from toolrows.data.values import dig, integer, number
from toolrows.model.calls import Call, Json
from toolrows.model.usage import Tokens
from toolrows.reading.transcript import Transcript

_KINDS = ("prompt", "completion", "cached")


class Spending:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self._tokens = Tokens()
        self._dollars = 0.0

    def add_step(self, metrics: Json, *, model: str, into: Call | None) -> None:
        if model and into is None:
            self.transcript.turn_of().model = model
        self._count(_tokens(metrics, prefix=""), number(metrics.get("cost_usd")), model=model, into=into)

    def add_totals(self, totals: Json) -> None:
        """The last turn gets what no step accounts for."""
        dollars = number(totals.get("total_cost_usd"))
        if dollars is not None:
            dollars = max(dollars - self._dollars, 0)
        if self.transcript.turns:
            self._count(_tokens(totals, prefix="total_").beyond(self._tokens), dollars, model="", into=None)

    def _count(self, tokens: Tokens, dollars: float | None, *, model: str, into: Call | None) -> None:
        request = object()
        self._tokens += tokens
        self._dollars += dollars or 0
        self.transcript.record_cost(request, dollars)
        if tokens:
            self.transcript.record_side_usage(request, model=model, tokens=tokens, into=into)


def _tokens(metrics: Json, *, prefix: str) -> Tokens:
    """The prompt's tokens include the cached ones."""
    prompt, output, cached = (integer(metrics.get(f"{prefix}{kind}_tokens")) or 0 for kind in _KINDS)
    written = integer(dig(metrics, "extra", f"{prefix}cache_creation_input_tokens")) or 0
    return Tokens(input=max(prompt - cached, 0), output=output, cached=cached, cache_writes=written)
