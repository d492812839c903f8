"""Tokens and cost. Replies give their own tokens, and Claude Code keeps running totals that cover more.

The totals take in sub-agents, compaction and its own small requests. A stream's `result` records carry them, as do a
file's `cost-state` records. A resumed session goes on from its saved totals, but older releases start again from zero.
"""

from collections.abc import Hashable

from toolrows.data.values import integer, number, obj, string
from toolrows.harnesses.apis import usage
from toolrows.model.calls import Call, Json
from toolrows.model.usage import Tokens, by_model
from toolrows.reading.transcript import Transcript

_TOTALS = "totals"  # marks the figures that come from running totals
_NONE = Tokens()


class Spending:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self._saved: dict[float | None, dict[str, Tokens]] = {}  # a file's totals, by when their count began
        self._from_totals: set[Hashable] = set()
        self._covered_turns = 0
        self._last_reply: object = None
        # The count that a stream is keeping.
        self._count = 0
        self._session = ""
        self._cost = 0.0
        self._models: dict[str, Tokens] = {}
        self._main_agent = Tokens()

    def read_reply(self, message: Json, *, at: float | None, owner: Call | None) -> None:
        """Each block of a reply is a record with the reply's figures."""
        reply = string(message.get("id")) or at
        figures = message.get("usage")
        model = string(message.get("model"))
        if reply is None or (reply, figures) != self._last_reply:
            self._last_reply = reply, figures
            usage.record(self.transcript, reply, figures, model=model, into=owner)

    def read_cost_state(self, record: Json) -> None:
        began = number(record.get("startTime"))
        self.transcript.record_cost(began, number(record.get("totalCostUSD")))
        self._saved[began] = _models_of(record)

    def read_result(self, record: Json) -> None:
        cost = number(record.get("total_cost_usd"))
        models = _models_of(record)
        own = usage.tokens_of(record.get("usage"))
        if not (cost or models or own):  # a crash reports zeros
            return
        session = string(record.get("session_id"))
        if session != self._session or not self._goes_on(cost or 0, models, own):
            self._count += 1
            self._session = session
            self._models = {}
            self._main_agent = Tokens()
        self.transcript.record_cost((_TOTALS, self._count), cost)
        if models:
            self._replace_replies(
                {model: tokens.beyond(self._models.get(model, _NONE)) for model, tokens in models.items()}
            )
        elif own:
            self._replace_replies({"": own})
        self._cost = cost or 0
        self._models = models
        self._main_agent += own

    def drop_covered(self) -> None:
        """Takes out the replies' figures that a total has replaced. A sub-agent's own file can bring them late."""
        for changed in self.transcript.changed_turns:
            if changed <= self._covered_turns:
                turn = self.transcript.turns[changed - 1]
                turn.usage = {key: spent for key, spent in turn.usage.items() if key in self._from_totals}

    def close(self) -> None:
        """Adds to the last turn what a file's totals hold beyond its replies."""
        if not self._saved or not self.transcript.turns:
            return
        totals = by_model(spent for models in self._saved.values() for spent in models.items())
        counted = by_model(spent for turn in self.transcript.turns for spent in turn.usage.values() if spent[1])
        if counted.keys() <= totals.keys():  # under other names, as on some providers, they would count twice
            for model, tokens in totals.items():
                rest = tokens.beyond(counted.get(model, _NONE))
                self.transcript.record_side_usage((_TOTALS, model), model=model, tokens=rest)

    def _goes_on(self, cost: float, models: dict[str, Tokens], own: Tokens) -> bool:
        """A running total that continues the last one is no lower than it, and covers the main agent's spending."""
        if cost < self._cost:
            return False
        if not models:
            return True
        total = sum(models.values(), _NONE)
        earlier_total = sum(self._models.values(), _NONE)
        return not earlier_total.beyond(total) and not (self._main_agent + own).beyond(total)

    def _replace_replies(self, spent: dict[str, Tokens]) -> None:
        first = max(self._covered_turns, 1)
        self._covered_turns = self.transcript.turn_of().number
        self.transcript.changed_turns.update(range(first, self._covered_turns + 1))
        self.drop_covered()
        for model, tokens in spent.items():
            key = _TOTALS, len(self._from_totals)
            self._from_totals.add(key)
            self.transcript.record_side_usage(key, model=model, tokens=tokens)


def _models_of(record: Json) -> dict[str, Tokens]:
    """A name here may end in the size of its context, as in `[1m]`, which replies leave out."""
    named = ((name.partition("[")[0], _tokens(obj(spent))) for name, spent in obj(record.get("modelUsage")).items())
    return by_model((name, tokens) for name, tokens in named if tokens)


def _tokens(figures: Json) -> Tokens:
    return Tokens.of_parts(
        fresh=integer(figures.get("inputTokens")),
        written=integer(figures.get("cacheCreationInputTokens")),
        read=integer(figures.get("cacheReadInputTokens")),
        output=integer(figures.get("outputTokens")),
    )
