"""Tokens. Newer releases record each request's, older ones only each reply's output, and all a total at the end."""

from toolrows.data.values import dig, integer, obj, string
from toolrows.model.calls import Call, Json
from toolrows.model.usage import Tokens
from toolrows.reading.transcript import Transcript


class Spending:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.model = ""  # the one that the user chose
        self._has_records = False
        self._counted: dict[str, Tokens] = {}  # by model
        self._before_resuming: dict[str, Tokens] = {}

    def resume(self) -> None:
        self._before_resuming = self._counted.copy()

    def add_request(self, usage: Json, *, into: Call | None) -> None:
        self._has_records = True
        self._count(string(usage.get("model")) or self.model, _tokens(usage), into=into)

    def add_reply(self, reply: Json, *, into: Call | None) -> None:
        model = string(reply.get("model")) or ("" if into else self.model)  # a sub-agent may use another
        if model and not into:
            self.transcript.turn_of().model = model
        if model and not self._has_records:
            self._count(model, Tokens(output=integer(reply.get("outputTokens")) or 0), into=into)

    def add_totals(self, shutdown: Json) -> None:
        """The last turn gets what has not been counted yet."""
        for model, metrics in obj(shutdown.get("modelMetrics")).items():
            total = _tokens(obj(dig(metrics, "usage")))
            counted = self._counted.get(model, Tokens())
            if total.output < counted.output:  # then it covers only the run since the session was resumed
                counted = counted.beyond(self._before_resuming.get(model, Tokens()))
            self._count(model, total.beyond(counted), into=None)

    def _count(self, model: str, tokens: Tokens, *, into: Call | None) -> None:
        if tokens and self.transcript.turns:
            self._counted[model] = self._counted.get(model, Tokens()) + tokens
            self.transcript.record_side_usage(object(), model=model, tokens=tokens, into=into)


def _tokens(usage: Json) -> Tokens:
    """Its input includes the cached tokens, and its output the reasoning."""
    cached = integer(usage.get("cacheReadTokens")) or 0
    return Tokens(
        input=max((integer(usage.get("inputTokens")) or 0) - cached, 0),
        output=integer(usage.get("outputTokens")) or 0,
        cached=cached,
        cache_writes=integer(usage.get("cacheWriteTokens")) or 0,
    )
