"""What many sessions spent together. A fork repeats turns of the session that it came from, and each counts once."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from msgspec import Struct

from toolrows.model.session import Session, Turn
from toolrows.model.usage import Tokens, by_model, in_all
from toolrows.text import ids

_PROMPT_CHARS = 100


class TurnSpending(Struct, frozen=True, kw_only=True):
    mark: str  # the same in every copy of the turn; empty if a copy could not be recognised
    models: dict[str, Tokens]
    duration_ms: int
    cost_rise_usd: float

    @property
    def tokens(self) -> int:
        return sum(in_all(self.models) or ())


class Spending(Struct, frozen=True, kw_only=True):
    turns: tuple[TurnSpending, ...]
    cost_usd: float | None


class Total(Struct, frozen=True, kw_only=True):
    sessions: int
    priced: int  # how many of them recorded a cost
    cost_usd: float
    duration_ms: int
    models: dict[str, Tokens]
    repeated_tokens: int  # those that were left out, as copies

    @property
    def tokens(self) -> int:
        return sum(in_all(self.models) or ())


def spending(session: Session) -> Spending:
    turns = [
        TurnSpending(
            mark=_mark(turn), models=turn.models, duration_ms=turn.duration_ms or 0, cost_rise_usd=turn.cost_rise_usd
        )
        for turn in session.turns
    ]
    return Spending(turns=tuple(turns), cost_usd=session.cost_usd)


def _mark(turn: Turn) -> str:
    """A copy keeps its calls' ids, but not always its times."""
    rows = turn.rows
    if rows and ids.is_random(rows[0].id):
        return rows[0].id
    if turn.prompt and turn.prompt.at:
        return f"{turn.prompt.at} {turn.prompt.text[:_PROMPT_CHARS]}"
    return ""


def total(sessions: Sequence[Spending]) -> Total:
    counted: list[TurnSpending] = []
    duration = repeated_tokens = 0
    repeated_cost = 0.0
    for copies in _copies(sessions):
        # A copy may have lost figures, or its end, so the highest stand.
        fullest = max((turn for turn, _ in copies), key=lambda turn: turn.tokens)
        counted.append(fullest)
        duration += max(turn.duration_ms for turn, _ in copies)
        repeated_tokens += sum(turn.tokens for turn, _ in copies) - fullest.tokens
        # A fork's cost includes what it inherited, even where it does not say for which turn.
        rises = [turn.cost_rise_usd for turn, session in copies if session.cost_usd]
        if rises:
            repeated_cost += max(rises) * (len(rises) - 1)
    costs = [session.cost_usd for session in sessions if session.cost_usd]
    return Total(
        sessions=len(sessions),
        priced=len(costs),
        cost_usd=max([sum(costs) - repeated_cost, *costs]),
        duration_ms=duration,
        models=by_model(spent for turn in counted for spent in turn.models.items()),
        repeated_tokens=repeated_tokens,
    )


def _copies(sessions: Sequence[Spending]) -> Iterable[list[tuple[TurnSpending, Spending]]]:
    """Each turn as it is in each session that has it."""
    copies: defaultdict[Hashable, list[tuple[TurnSpending, Spending]]] = defaultdict(list)
    for session in sessions:
        marks = {""}
        for turn in session.turns:
            is_recognisable = turn.mark not in marks  # within one session, no turn is a copy of another
            marks.add(turn.mark)
            copies[turn.mark if is_recognisable else object()].append((turn, session))
    return copies.values()
