"""The facts of all of a session's calls, and how the calls belong together."""

from collections.abc import Iterable

from msgspec.structs import replace

from toolrows.facts.record import Facts


class Timeline:
    def __init__(self) -> None:
        self._facts: dict[str, Facts] = {}
        self._handles: dict[str, str] = {}  # the key of the call that last defined each
        self._origins: dict[str, str] = {}  # a handle may be used again, so a call keeps the origin that it first had
        self.unread: set[str] = set()  # the keys of the calls that a limit kept from being read

    def add(self, facts: Facts) -> None:
        """Takes the place of earlier facts of the same call."""
        action = facts.action
        earlier = self._facts.get(facts.key)
        self._facts[facts.key] = facts
        if action.defines and not (earlier and earlier.action.defines):
            self._handles[action.defines] = facts.key
        if action.refers and action.refers in self._handles:
            self._origins.setdefault(facts.key, self._handles[action.refers])
        if action.unread and facts.started:
            self.unread.add(facts.key)
        else:
            self.unread.discard(facts.key)

    def origin(self, key: str) -> Facts | None:
        """The call that started what this one checks on."""
        if key in self._origins:
            return self._facts[self._origins[key]]
        return None

    def copy(self) -> "Timeline":
        """It stays as it is when calls are added to this one."""
        twin = Timeline()
        twin._facts = self._facts.copy()
        twin._origins = self._origins.copy()
        return twin

    def in_order(self, keys: Iterable[str]) -> list[Facts]:
        """These calls in the order in which they ended, each with its polls and its inner calls."""
        calls = _by_time([self._facts[key] for key in keys if key in self._facts])
        polls: dict[str, list[Facts]] = {}
        inner: dict[str | None, list[Facts]] = {}
        for facts in calls:
            inner.setdefault(facts.call.parent, []).append(facts)
            if facts.key in self._origins and facts.started:
                polls.setdefault(self._origins[facts.key], []).append(facts)
        joined = []
        for facts in calls:
            if facts.key in polls:
                facts = replace(facts, polls=tuple(polls[facts.key]))
            if facts.key in inner and facts.action.kind == "script":
                facts = replace(facts, inner=tuple(inner[facts.key]))
            joined.append(facts)
        return joined


def _by_time(calls: list[Facts]) -> list[Facts]:
    """Sub-agents work beside the agent that started them. One agent's calls start in the order that it made them."""
    started: dict[str | None, float] = {}
    timed = []
    moment = 0.0  # a call with no time stays after the one before it
    for facts in calls:
        call = facts.call
        if call.at is not None:
            started[call.parent] = max(call.at, started.get(call.parent, 0))
            moment = max(started[call.parent], call.ended or 0)
        timed.append((moment, facts))
    return [facts for _, facts in sorted(timed, key=lambda pair: pair[0])]
