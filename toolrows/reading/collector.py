"""Reconciles deltas with snapshots, for every format that streams. docs/live.md states the rules.

A part is one text, reasoning or call of a model's reply, known by a key that the format supplies.
"""

from collections.abc import Hashable
from typing import Any, Literal

from toolrows import limits
from toolrows.data.values import parsed
from toolrows.model.calls import Call, Message
from toolrows.reading import markup
from toolrows.reading.transcript import Place, Transcript

TextKind = Literal["reply", "reasoning"]
CUT_NOTE = "The arguments were cut off, so the call did not run."
GROWTH_WORTH_SHOWING = 1 / 64


class Part:
    __slots__ = ("added", "before", "closed", "entry", "free_text", "has_new_delta", "kind", "pieces", "whole")

    def __init__(self) -> None:
        self.kind: TextKind | Literal["call"] | None = None  # deltas can come before the part is announced
        self.pieces: list[str] = []
        self.added = 0  # characters in the deltas since the pieces were last joined
        self.has_new_delta = False
        self.before = ""  # what had arrived when a replay began
        self.whole: Any = None  # arguments that came decoded
        self.free_text = False  # arguments that are not meant to be JSON
        self.closed = False
        self.entry: Message | Call | None = None

    @property
    def text(self) -> str:
        if len(self.pieces) != 1:
            self.pieces = ["".join(self.pieces)]
        self.added = 0
        if self.before.startswith(self.pieces[0]):
            return self.before
        return self.pieces[0]

    @property
    def has_hardly_grown(self) -> bool:
        """Showing a long part anew at every delta would take time that grows with the square of its length."""
        if not self.has_new_delta or self.closed or len(self.pieces) < 2:
            return False
        size = len(self.pieces[0])
        is_long = size > (limits.STREAMED_ARGUMENTS_CHARS if self.kind == "call" else limits.STREAMED_TEXT_CHARS)
        return is_long and self.added < size * GROWTH_WORTH_SHOWING


class Reply:
    def __init__(self, collector: "Collector", place: Place) -> None:
        self.transcript = collector.transcript
        self.place = place if place is not None else self.transcript.turn_of()
        self.parts: dict[Hashable, Part] = {}
        self.open = True
        self.failed = False
        self._collector = collector
        self._calls: dict[str, Part] = {}
        self._thought: Part | None = None

    def part(self, key: Hashable) -> Part:
        part = self.parts.get(key) or self.parts.setdefault(key, Part())
        self._collector.stale[part] = self
        return part

    def announce(self, key: Hashable, kind: TextKind, at: float | None = None) -> Part:
        part = self.part(key)
        if part.entry is None:
            part.kind = kind
            part.entry = self.transcript.add_message(kind, "", at=at, into=self.place)
            if kind == "reply" and self._thought:
                self._collector.thought_before[part] = self._thought
            self._thought = part if kind == "reasoning" else None
        return part

    def delta(self, key: Hashable, piece: str, kind: TextKind | None = None) -> None:
        if piece:
            part = self.announce(key, kind) if kind else self.part(key)
            part.pieces.append(piece)
            part.added += len(piece)
            part.has_new_delta = True

    def snapshot(self, key: Hashable, text: str, closed: bool = False) -> None:
        """Replaces what deltas built, unless it is empty or lags behind them."""
        part = self.part(key)
        if text and (not part.text.startswith(text) or (part.kind == "call" and parsed(text))):
            part.pieces = [text]
            part.before = ""
        part.closed = part.closed or closed

    def whole_text(
        self, key: Hashable, kind: TextKind, text: str, at: float | None = None, closed: bool = True
    ) -> None:
        self.announce(key, kind, at)
        self.snapshot(key, text, closed)

    def call(self, key: Hashable, call: Call, free_text: bool = False) -> Call:
        """Announces a call, or finds it again by its id, and returns the transcript's own."""
        part = self._calls.get(call.id) or self.part(key)
        known = part.entry
        if known and (not isinstance(known, Call) or (call.id and known.id != call.id and known.id in self._calls)):
            part = Part()  # another id is another call, whatever its position
        self.parts[key] = part
        self._collector.stale[part] = self
        if not isinstance(part.entry, Call):
            if call.id:
                self._calls[call.id] = part
            part.kind = "call"
            part.free_text = free_text
            part.entry = self.transcript.add(call, into=self.place)
        part.entry.tool = part.entry.tool or call.tool
        return part.entry

    def arguments(self, key: Hashable, value: Any, closed: bool = False) -> None:
        """A snapshot of a call's arguments, as text or decoded."""
        part = self.part(key)
        if type(value) is str:
            self.snapshot(key, value)
        elif value and (closed or not part.text):
            part.whole = value
            part.pieces = []
            part.before = ""
        part.closed = part.closed or closed

    def restart(self) -> None:
        """The same reply is coming again from its first byte."""
        self.open = True
        self.failed = False
        for key, part in self.parts.items():
            part.before = self.part(key).text
            part.pieces = []
            if isinstance(call := part.entry, Call) and CUT_NOTE in call.notes:
                call.state = "running"
                call.notes = ()

    def end(self, normally: bool) -> None:
        self.open = False
        for key, part in self.parts.items():
            self.part(key).closed |= normally
            call = part.entry
            if isinstance(call, Call) and call.output is None and not _is_whole(part):
                call.state = "turn_failed"
                self.transcript.add_note(call, CUT_NOTE)


def _is_whole(part: Part) -> bool:
    if part.text.strip() and not part.free_text:
        return parsed(part.text) is not None
    return part.closed or part.whole is not None


class Collector:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.replies: dict[Hashable, Reply] = {}
        self.stale: dict[Part, Reply] = {}
        self.thought_before: dict[Part, Part] = {}

    def reply(self, key: Hashable, place: Place = None) -> Reply:
        return self.replies.get(key) or self.replies.setdefault(key, Reply(self, place))

    def begin(self, key: Hashable, place: Place = None) -> Reply:
        """The first event of a reply, or of its replay."""
        if key in self.replies:
            self.replies[key].restart()
        return self.reply(key, place)

    def flush(self) -> None:
        """Visible text and arguments are derived here, once, from the reconciled source."""
        stale = self.stale
        self.stale = {}
        for part, reply in list(stale.items()):
            if self.transcript.may_postpone and reply.open and part.has_hardly_grown:
                self.stale[part] = stale.pop(part)
            part.has_new_delta = False
        for part, reply in stale.items():
            entry = part.entry
            text = part.text
            if isinstance(entry, Call):
                entry.arguments = _arguments(part, text)
            elif entry:
                entry.text = text
                entry.growing = reply.open and not part.closed
            if entry:
                self.transcript.mark_changed(entry)
        for part in stale:
            if thought := self.thought_before.get(part):
                self._rejoin(thought, part)

    def _rejoin(self, thought: Part, answer: Part) -> None:
        """Call markup can open in the reasoning and close in the answer."""
        start = markup.unclosed(thought.text)
        if start is None or not isinstance(thought.entry, Message) or not isinstance(answer.entry, Message):
            return
        joined = thought.text[start:] + answer.text
        moved = markup.split(joined, answer.entry.growing)[0] == ""
        thought.entry.text = thought.text[:start] if moved else thought.text
        answer.entry.text = joined if moved else answer.text
        self.transcript.mark_changed(thought.entry)

    def close(self) -> None:
        for reply in self.replies.values():
            if reply.open:
                reply.end(normally=False)
        self.flush()


def _arguments(part: Part, text: str) -> Any:
    if text.strip():
        data = None if part.free_text else parsed(text)
        return text if data is None else data
    if part.whole is not None:
        return part.whole
    return {} if part.closed else ""
