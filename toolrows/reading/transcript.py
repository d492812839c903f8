"""A transcript while it is being read. Readers write to it, and it remembers what changed."""

from collections.abc import Container, Hashable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from toolrows import limits
from toolrows.diffs.snapshots import Snapshots
from toolrows.model.calls import Call, Image, Message, MessageKind, Outcome, Result
from toolrows.model.identity import Identity
from toolrows.model.session import Reviewer, Session, TurnState
from toolrows.model.usage import Tokens
from toolrows.reading.keys import Keys
from toolrows.reading.warnings import Warnings, as_warning

E = TypeVar("E", Call, Message)

_UNANSWERED: dict[TurnState, Outcome] = {"done": "no_output", "cancelled": "cancelled", "failed": "turn_failed"}


class Draft(Struct, eq=False):
    """A turn that may still grow. Only the transcript changes its state."""

    number: int
    entries: list[Call | Message] = []
    state: TurnState = "live"
    model: str | None = None
    usage: dict[Hashable, tuple[str, Tokens]] = {}  # by model reply, since formats repeat a reply's figures
    cost_rise: float = 0  # dollars that were recorded while it was the latest turn
    waiting: dict[str, Call] = {}  # calls without a result, by key
    goes_on: bool | None = None  # whether more is to come after its latest work, if the format has said


Place = Draft | Call | None  # a turn, a script or sub-agent, or the latest turn


class Transcript:
    def __init__(self) -> None:
        self.id = ""
        self.identity = Identity()
        self.harness = ""
        self.title = ""
        self.given_title = ""  # by the user, so it outranks any that is recorded
        self.workspace: str | None = None
        self.commit = ""  # the one that was checked out when the session began
        self.given_reviewer: Reviewer | None = None  # takes the place of the usual rules, as `--git` does
        self.turns: list[Draft] = []
        self.entries: dict[str, Call | Message] = {}
        self.arrival: dict[str, int] = {}  # each entry's place in the order of reading
        self.children: dict[str, list[Call | Message]] = {}
        self.costs: dict[Hashable, float] = {}  # dollars, by whatever the harness prices: a reply, a run
        self.snapshots = Snapshots()
        self.warnings = Warnings()
        self.changed: dict[str, Call | Message] = {}
        self.changed_turns: set[int] = set()
        self.must_end = False  # the format marks the end of each turn, so a missing mark means a cut
        self.inputs: set[Path | int] = set()  # every file, folder or descriptor that was read
        self.lacks_start = False  # it began in another file, which has not been read
        self.is_auxiliary = False  # the transcript is not a session of the user's, but a sub-agent's or the like
        self.left_running = False  # the stored form says that its last turn was still going on
        self.may_postpone = False  # what is very large, and has hardly grown, need not be brought up to date
        self.finished: Session | None = None  # a saved session, which takes the place of all entries
        self._keys = Keys()
        self._claimed: set[str] = set()
        self._left_open: set[int] = set()  # turns that only the next prompt ended
        self._latest_calls: dict[str, Call] = {}  # by id
        self._unanswered: dict[str, list[Call]] = {}  # by id; `find_call` drops those that have been answered since
        self._early_results: dict[str, tuple[Result, str]] = {}

    # Looking things up

    @property
    def is_empty(self) -> bool:
        return not self.entries and self.finished is None

    @property
    def is_live(self) -> bool:
        return bool(self.turns) and self.turns[-1].state == "live"

    def turn_of(self, place: Place = None) -> Draft:
        if isinstance(place, Call):
            return self.turns[place.turn - 1]
        if place is not None:
            return place
        if self.turns:
            return self.turns[-1]
        return self.start_turn()

    def last_entry(self, place: Place = None) -> Call | Message | None:
        if isinstance(place, Call):
            entries = self.children.get(place.key)
        else:
            entries = self.turn_of(place).entries
        return entries[-1] if entries else None

    def last_call(self, tools: Container[str]) -> Call | None:
        """The latest call of one of these tools."""
        calls = (entry for entry in reversed(self.entries.values()) if isinstance(entry, Call))
        return next((call for call in calls if call.tool in tools), None)

    def entries_since(self, count: int) -> list[Call | Message]:
        """What was added after there were `count` entries."""
        newest_first = islice(reversed(self.entries.values()), len(self.entries) - count)
        return list(newest_first)[::-1]

    def find_call(self, call_id: str) -> Call | None:
        """The latest unanswered call with this id, or else the latest of all. Ids can repeat."""
        calls = self._unanswered.get(call_id)
        while calls and calls[-1].output is not None:
            calls.pop()
        if calls:
            return calls[-1]
        return self._latest_calls.get(call_id)

    def opening(self) -> str | None:
        """The first prompt that says something: a bare slash command does not."""
        return next((text for text in self.texts("prompt") if not text.startswith("/") or " " in text), None)

    def headline(self) -> str:
        """The best words that there are to name the session by."""
        title = self.given_title or self.title
        return title or self.opening() or next(self.texts("prompt"), "") or next(self.texts("reply"), "")

    def texts(self, kind: MessageKind) -> Iterator[str]:
        return (entry.text for entry in self.entries.values() if isinstance(entry, Message) and entry.kind == kind)

    def claim(self, companion: str) -> bool:
        """True only the first time, so that files which name each other are each read once."""
        fresh = companion not in self._claimed
        self._claimed.add(companion)
        return fresh

    # A turn's life. A sub-agent's ending, given as `into`, leaves the turn as it is.

    def start_turn(self) -> Draft:
        if self.is_live:
            self._leave(self.turns[-1], is_last=False)
        self.turns.append(Draft(len(self.turns) + 1))
        self.changed_turns.add(len(self.turns))
        return self.turns[-1]

    def finish_turn(self, place: Place = None) -> None:
        """The turn has ended well, unless it had already ended in another way."""
        if self.turns and not isinstance(place, Call) and self.turn_of(place).state == "live":
            self._end(self.turn_of(place), "done")

    def end_run(self) -> None:
        """The agent's process has gone, so a turn that was still going on ends as it would at the end of the file."""
        if self.is_live:
            self._leave(self.turns[-1], is_last=True)

    def expect_more(self, goes_on: bool, place: Place = None) -> None:
        """Says whether the turn is unfinished if the transcript stops here. Otherwise its last entry decides."""
        if self.turns and not isinstance(place, Call):
            self.turn_of(place).goes_on = goes_on

    def resume_turn(self, place: Place = None) -> None:
        turn = self.turn_of(place)
        turn.state = "live"
        self.changed_turns.add(turn.number)

    def fail_turn(self, error: str, *, at: float | None = None, into: Place = None) -> None:
        last = self.last_entry(into)
        if not (isinstance(last, Message) and last.kind == "error" and last.text == error):
            self.add_message("error", error, at=at, into=into)
        if not isinstance(into, Call):
            self._end(self.turn_of(into), "failed")

    def stop_turn_early(self, why: str, *, at: float | None = None, into: Place = None) -> None:
        """A limit or a refusal has stopped the model. The turn has failed, unless more work follows."""
        last = self.last_entry(into)
        if not (isinstance(last, Message) and last.text == why):  # a reply in pieces repeats it with each
            self.add_message("notice", why, at=at, into=into)
        if not isinstance(into, Call):
            self._end(self.turn_of(into), "failed")

    def interrupt_turn(self, *, at: float | None = None, into: Place = None) -> None:
        if not isinstance(into, Call) and self.turn_of(into).state != "cancelled":
            self.add_message("notice", "Interrupted", at=at, into=into)
            self._end(self.turn_of(into), "cancelled")

    def close(self) -> None:
        for turn in self.turns[:-1] if self.left_running else self.turns:
            if turn.state == "live":
                self._leave(turn, is_last=turn is self.turns[-1])
            elif turn.number in self._left_open and turn.state == "done" and _awaits_result(turn):
                self._end(turn, "cut")  # it was killed, and the session was resumed later
            for call in turn.waiting.values():
                if call.state == "running":
                    call.state = "no_output"
                    self.mark_changed(call)
        for result, where in self._early_results.values():
            self.warnings.add("a result has no call", where)
            self.add_message("notice", "Result of a call that is not in the transcript", detail=result.text)
        self._early_results.clear()

    def _leave(self, turn: Draft, *, is_last: bool) -> None:
        """Ends a turn whose end was not recorded."""
        if self.must_end:
            self.warnings.add("the stream stopped before the end of a turn", where="")
            self.add_message("error", "The stream stopped before the end of this turn.", into=turn)
            self._end(turn, "cut")
        elif is_last:
            self._end(turn, "cut" if _stops_midway(turn) else "done")
        else:  # a prompt can come while the agent works, and a result after it
            self._left_open.add(turn.number)
            self._end(turn, "done")

    def _end(self, turn: Draft, state: TurnState) -> None:
        turn.state = state
        self.changed_turns.add(turn.number)
        for call in turn.waiting.values():
            # A sub-agent in the background outlives the turn that started it.
            if call.state in ("running", "no_output") and (call.parent is None or state != "done"):
                call.state = _UNANSWERED.get(state, "no_output")
                self.mark_changed(call)

    # Adding entries

    def add(self, entry: E, *, into: Place = None) -> E:
        turn = self.turn_of(into)
        entry.turn = turn.number
        if isinstance(into, Call):
            entry.parent = self._within_depth(into).key
            entry.rewound = into.rewound
            siblings = self.children.setdefault(entry.parent, [])
            siblings.insert(0 if _is_late_task(entry, siblings) else len(siblings), entry)
        else:
            turn.entries.append(entry)
            if _is_work(entry):
                turn.goes_on = None
                if turn.state != "live" and turn is self.turns[-1]:
                    self.resume_turn(turn)
        entry.key = self._keys.new(entry)
        entry.identity = self.identity
        self.arrival[entry.key] = len(self.entries)
        self.entries[entry.key] = self.changed[entry.key] = entry
        if isinstance(entry, Call):
            self._register(entry, turn)
        return entry

    def add_prompt(
        self, text: str, *, at: float | None = None, images: tuple[Image, ...] = (), into: Call | None = None
    ) -> Message:
        """Starts a turn, unless the prompt is a sub-agent's."""
        return self.add(Message("prompt", text, at=at, images=images), into=into or self.start_turn())

    def add_message(
        self, kind: MessageKind, text: str, *, at: float | None = None, into: Place = None, detail: str = ""
    ) -> Message:
        return self.add(Message(kind, text, detail, at=at), into=into)

    def add_compaction(self, summary: str, *, at: float | None = None, into: Place = None) -> Message:
        return self.add_message("compaction", "Conversation compacted", at=at, into=into, detail=summary)

    def _register(self, call: Call, turn: Draft) -> None:
        call.id = call.id or f"call-{call.key}"
        call.harness = call.harness or self.harness
        self._latest_calls[call.id] = call
        self._unanswered.setdefault(call.id, []).append(call)
        if call.output is None and call.state is None:
            call.state = "running"
            turn.waiting[call.key] = call
            if early := self._early_results.pop(call.id, None):
                self.answer(call, early[0])

    def _within_depth(self, parent: Call) -> Call:
        """The parent, or its own parent where nesting has reached the limit."""
        line = [parent]
        while (key := line[-1].parent) is not None and isinstance(above := self.entries[key], Call):
            line.append(above)
        if len(line) > limits.SUB_AGENT_LEVELS:
            self.warnings.add(f"calls nested over {limits.SUB_AGENT_LEVELS} deep are shown at that level", where="")
        return line[-limits.SUB_AGENT_LEVELS :][0]

    # Changing entries

    def add_result(self, call_id: str, result: Result) -> Call | None:
        """Answers the call with this id. A result that comes ahead of its call is held for it."""
        call = self.find_call(call_id)
        if call is None:
            self._early_results[call_id] = result, self.warnings.here()
        else:
            self.answer(call, result)
        return call

    def answer(self, call: Call, result: Result) -> None:
        """The result replaces any earlier one, whole."""
        if self.turns[call.turn - 1].waiting.pop(call.key, None) is not None:
            call.full_output = None  # what it had printed so far
        call.output = result.text
        call.images = result.images
        call.is_error = result.is_error
        call.state = result.state
        call.exit_code = result.exit_code
        call.ended = result.ended
        call.duration_ms = result.duration_ms
        call.evidence = result.evidence
        self.mark_changed(call)

    def mark_changed(self, entry: Call | Message) -> None:
        self.changed[entry.key] = entry

    def add_note(self, call: Call, text: str) -> None:
        if text not in call.notes:
            call.notes += (text,)
            self.mark_changed(call)

    def report_missing(self, call: Call, remark: str) -> None:
        """Says, on the call and for the session, that a companion is missing."""
        self.add_note(call, remark)
        self.warnings.add(as_warning(remark), where="")

    def rewind(self, entries: Iterable[Call | Message], rewound: bool = True) -> None:
        for entry in entries:
            if entry.rewound != rewound:
                entry.rewound = rewound
                self.mark_changed(entry)
                self.rewind(self.children.get(entry.key, ()), rewound)

    def record_usage(
        self, reply: Hashable, *, model: str = "", tokens: Tokens | None = None, into: Place = None
    ) -> None:
        """Figures for the same `reply` replace earlier ones. Without a `model`, the reply's or the turn's is meant."""
        turn = self.turn_of(into)
        if model and not isinstance(into, Call):
            turn.model = model
        known_model, known_tokens = turn.usage.get(reply, (turn.model or "", Tokens()))
        turn.usage[reply] = model or known_model, tokens or known_tokens
        self.changed_turns.add(turn.number)

    def record_side_usage(self, request: Hashable, *, model: str, tokens: Tokens, into: Place = None) -> None:
        """What was spent beside the conversation, as on an advisor or a summary. The turn's own model stands."""
        turn = self.turn_of(into)
        turn.usage[request] = model or turn.model or "", tokens
        self.changed_turns.add(turn.number)

    def record_cost(self, priced: Hashable, dollars: float | None) -> None:
        if dollars is None:
            return
        if self.turns:
            self.turns[-1].cost_rise += dollars - self.costs.get(priced, 0)
            self.changed_turns.add(len(self.turns))
        self.costs[priced] = dollars


def _is_late_task(entry: Call | Message, siblings: list[Call | Message]) -> bool:
    """A sub-agent's own file has its task, and may be read after a stream that has only its calls."""
    if not siblings or not isinstance(entry, Message) or entry.kind != "prompt" or entry.at is None:
        return False
    first = siblings[0]
    has_task = isinstance(first, Message) and first.kind == "prompt"
    return not has_task and entry.at <= (first.at or entry.at)


def _stops_midway(turn: Draft) -> bool:
    """An agent has finished when it has replied, and not while a prompt, a thought or a call is the last thing."""
    if turn.goes_on is not None:
        return turn.goes_on
    for entry in reversed(turn.entries):
        if isinstance(entry, Message) and entry.kind == "reply":
            return False
        if _is_work(entry) or (isinstance(entry, Message) and entry.kind == "prompt"):
            return True
    return False


def _awaits_result(turn: Draft) -> bool:
    last_work = next(filter(_is_work, reversed(turn.entries)), None)
    return last_work is not None and last_work.key in turn.waiting and turn.goes_on is not False


def _is_work(entry: Call | Message) -> bool:
    if isinstance(entry, Call):
        return not entry.by_user
    return entry.kind in ("reply", "reasoning")
