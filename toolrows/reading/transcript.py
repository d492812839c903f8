"""A transcript while it is being read. Readers write to it, and it remembers what changed."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from toolrows import limits
from toolrows.model.calls import Call, Image, Message, MessageKind, Outcome
from toolrows.model.session import TurnState, Usage
from toolrows.reading.warnings import Warnings

E = TypeVar("E", Call, Message)

_UNANSWERED: dict[TurnState, Outcome] = {"done": "no_output", "cancelled": "cancelled", "failed": "turn_failed"}


class Draft(Struct, eq=False):
    """A turn that may still grow."""

    number: int
    entries: list[Call | Message] = []
    state: TurnState = "live"
    model: str | None = None
    usage: dict[object, Usage] = {}  # by model reply, since formats repeat a reply's figures
    waiting: dict[str, Call] = {}  # calls without a result, by key


Place = Draft | Call | None  # None is the latest turn


class Transcript:
    def __init__(self) -> None:
        self.id = ""
        self.harness = ""
        self.title = ""
        self.workspace: str | None = None
        self.turns: list[Draft] = []
        self.entries: dict[str, Call | Message] = {}
        self.children: dict[str, list[Call | Message]] = {}
        self.warnings = Warnings()
        self.changed: dict[str, Call | Message] = {}
        self.changed_turns: set[int] = set()
        self.must_end = False  # the format marks the end of each turn, so a missing mark means a cut
        self.inputs: set[Path | int] = set()  # every file, folder or descriptor that was read
        self.is_sub_agent = False  # the transcript is a part of another session
        self.left_running = False  # the stored form says that its last turn was still going on
        self._claimed: set[str] = set()
        self._calls: dict[str, list[Call]] = {}
        self._early_results: dict[str, tuple[str, dict[str, Any], str]] = {}

    def claim(self, companion: str) -> bool:
        """True only the first time, so that files which name each other are each read once."""
        fresh = companion not in self._claimed
        self._claimed.add(companion)
        return fresh

    def start_turn(self) -> Draft:
        if self.turns and self.turns[-1].state == "live":
            self._leave(self.turns[-1])
        self.turns.append(Draft(len(self.turns) + 1))
        self.changed_turns.add(len(self.turns))
        return self.turns[-1]

    def turn_of(self, place: Place = None) -> Draft:
        if place is None:
            return self.turns[-1] if self.turns else self.start_turn()
        return self.turns[place.turn - 1] if isinstance(place, Call) else place

    def end_turn(self, state: TurnState, place: Place = None) -> None:
        turn = self.turn_of(place)
        turn.state = state
        self.changed_turns.add(turn.number)
        for call in turn.waiting.values():
            # A sub-agent in the background outlives the turn that started it.
            if call.state in ("running", "no_output") and (call.parent is None or state != "done"):
                call.state = _UNANSWERED.get(state, "no_output")
                self.touch(call)

    def fail(self, text: str, at: float | None = None, into: Place = None) -> None:
        """The model's reply failed, which ends the turn unless it was a sub-agent's."""
        last = self.last(into)
        if not (isinstance(last, Message) and last.kind == "error" and last.text == text):
            self.say("error", text, at, into)
        if not isinstance(into, Call):
            self.end_turn("failed", into)

    def interrupt(self, at: float | None = None, into: Place = None) -> None:
        if not isinstance(into, Call) and self.turn_of(into).state != "cancelled":
            self.say("notice", "Interrupted", at, into)
            self.end_turn("cancelled", into)

    def prompt(self, text: str, at: float | None, images: tuple[Image, ...] = (), into: Call | None = None) -> Message:
        """Starts a turn, unless the prompt is a sub-agent's."""
        return self.add(Message("prompt", text, at=at, images=images), into or self.start_turn())

    def say(self, kind: MessageKind, text: str, at: float | None, into: Place = None, detail: str = "") -> Message:
        return self.add(Message(kind, text, detail, at=at), into)

    def compact(self, summary: str, at: float | None, into: Place = None) -> Message:
        return self.say("compaction", "Conversation compacted", at, into, summary)

    def add(self, entry: E, into: Place = None) -> E:
        turn = self.turn_of(into)
        entry.key = key = str(len(self.entries))
        entry.turn = turn.number
        self.entries[key] = self.changed[key] = entry
        if isinstance(into, Call):
            entry.parent, entry.rewound = self._shallow(into).key, into.rewound
            self.children.setdefault(entry.parent, []).append(entry)
        else:
            turn.entries.append(entry)
            if turn.state != "live" and turn is self.turns[-1] and _is_work(entry):
                turn.state = "live"
        if isinstance(entry, Call):
            self._register(entry, turn)
        return entry

    def opening(self) -> str | None:
        """The first prompt that says something: a bare slash command does not."""
        return next((text for text in self._said("prompt") if not text.startswith("/") or " " in text), None)

    def headline(self) -> str:
        """The best words that there are to name the session by."""
        return self.title or self.opening() or next(self._said("prompt"), "") or next(self._said("reply"), "")

    def _said(self, kind: str) -> Iterator[str]:
        return (entry.text for entry in self.entries.values() if isinstance(entry, Message) and entry.kind == kind)

    def last(self, place: Place = None) -> Call | Message | None:
        entries = self.children.get(place.key) if isinstance(place, Call) else self.turn_of(place).entries
        return entries[-1] if entries else None

    def find(self, call_id: str) -> Call | None:
        """The latest unanswered call with this id, or else the latest of all. Ids can repeat."""
        calls = self._calls.get(call_id)
        if calls is None or len(calls) == 1:
            return calls[0] if calls else None
        return next((call for call in reversed(calls[-8:]) if call.output is None), calls[-1])

    def result(self, call_id: str, output: str, **evidence: Any) -> Call | None:
        """Gives a call its result. One that comes ahead of its call is held for it."""
        call = self.find(call_id)
        if call is None:
            self._early_results[call_id] = output, evidence, self.warnings.here()
        else:
            self.answer(call, output, **evidence)
        return call

    def answer(self, call: Call, output: str, **evidence: Any) -> None:
        """`evidence` sets fields of the call."""
        if self.turns[call.turn - 1].waiting.pop(call.key, None) is not None:
            call.state = call.full_output = None
        call.output = output
        for name, value in evidence.items():
            setattr(call, name, value)
        self.changed[call.key] = call

    def touch(self, entry: Call | Message) -> None:
        self.changed[entry.key] = entry

    def note(self, call: Call, text: str) -> None:
        if text not in call.notes:
            call.notes += (text,)
            self.touch(call)

    def absent(self, call: Call, remark: str) -> None:
        """Says, on the call and for the session, that a companion is missing."""
        self.note(call, remark)
        self.warnings.add(remark[0].lower() + remark[1:].rstrip("."), where="")

    def rewind(self, entries: Iterable[Call | Message], rewound: bool = True) -> None:
        for entry in entries:
            if entry.rewound != rewound:
                entry.rewound = rewound
                self.touch(entry)
                self.rewind(self.children.get(entry.key, ()), rewound)

    def spend(self, reply: object, model: str, usage: Usage | None, place: Place = None) -> None:
        turn = self.turn_of(place)
        if model and not isinstance(place, Call):
            turn.model = model
        if usage:
            turn.usage[reply] = usage
        self.changed_turns.add(turn.number)

    def close(self) -> None:
        for turn in self.turns[:-1] if self.left_running else self.turns:
            if turn.state == "live":
                self._leave(turn)
            for call in turn.waiting.values():
                if call.state == "running":
                    call.state = "no_output"
                    self.touch(call)
        for output, _, where in self._early_results.values():
            self.warnings.add("a result has no call", where)
            self.say("notice", "Result of a call that is not in the transcript", None, detail=output)
        self._early_results.clear()

    def _leave(self, turn: Draft) -> None:
        if self.must_end:
            self.warnings.add("the stream stopped before the end of a turn", where="")
            self.say("error", "The stream stopped before the end of this turn.", None, turn)
        self.end_turn("cut" if self.must_end else "done", turn)

    def _register(self, call: Call, turn: Draft) -> None:
        call.id = call.id or f"call-{call.key}"
        call.harness = call.harness or self.harness
        self._calls.setdefault(call.id, []).append(call)
        if call.output is None and call.state is None:
            call.state = "running"
            turn.waiting[call.key] = call
            if self._early_results and (early := self._early_results.pop(call.id, None)):
                self.answer(call, early[0], **early[1])

    def _shallow(self, parent: Call) -> Call:
        """The parent, or its own parent where nesting has reached the limit."""
        line = [parent]
        while (key := line[-1].parent) is not None and isinstance(above := self.entries[key], Call):
            line.append(above)
        return line[-limits.SUB_AGENT_LEVELS :][0]


def _is_work(entry: Call | Message) -> bool:
    return not entry.by_user if isinstance(entry, Call) else entry.kind in ("reply", "reasoning")
