"""OpenCode's sessions. Each message may arrive many times, and only its latest state counts."""

from collections.abc import Container, Iterable
from itertools import dropwhile
from pathlib import Path

from toolrows.data import results
from toolrows.data.values import dig, integer, number, obj, string
from toolrows.harnesses import names
from toolrows.harnesses.opencode import calls, config
from toolrows.harnesses.opencode.disk import Disk
from toolrows.harnesses.opencode.tools import unwrapped
from toolrows.model.calls import Call, Image, Json, Message
from toolrows.model.usage import Tokens
from toolrows.reading import notices
from toolrows.reading.collector import Collector, Reply, TextKind
from toolrows.reading.transcript import Place, Transcript

TEXTS: dict[str, TextKind] = {"text": "reply", "reasoning": "reasoning"}

_BUILT_IN = ("apply_patch", "plan_enter", "plan_exit")  # a server may be called `apply` or `plan`


class Family:
    """What the sessions in one stream or store share."""

    def __init__(self, transcript: Transcript, path: Path | None) -> None:
        self.transcript = transcript
        self.path = path
        self.collector = Collector(transcript)
        self.roots: list[str] = []
        self.children: dict[str, Call] = {}  # the call that started each child session
        self._servers: set[str] | None = None

    def learn_from(self, call: Call, metadata: Json) -> None:
        """Takes up the child session and the MCP server that a call names."""
        child = string(metadata.get("sessionId") or metadata.get("sessionID"))
        if child and child not in self.roots:
            self.children.setdefault(child, call)
        if "_" in call.tool and call.server is None and call.tool not in _BUILT_IN:
            if self._servers is None:
                self._servers = config.servers(self.transcript.workspace)
            call.server, call.name = names.split_by_server(call.tool, self._servers, "_")


class Thread:
    def __init__(self, family: Family, parent: Call | None) -> None:
        self.family = family
        self.transcript = family.transcript
        self.parent = parent
        self.place: Place = parent
        self.reverted_from = ""
        self._order: dict[str, None] = {}  # the ids of its messages
        self._places: dict[str, Place] = {}  # by the id of the prompt
        self._entries: dict[str, Message | Call] = {}  # prompts, dividers and the user's commands, by message id
        self._prompt_parts: dict[str, dict[str, tuple[str, tuple[Image, ...]]]] = {}
        self._injected: dict[str, Message] = {}  # by message id
        self._steps: dict[str, dict[str, tuple[Tokens, float | None]]] = {}  # each step's figures, by message id
        self._stopped_early: set[str] = set()
        self.disk = Disk(self.transcript)

    # Turns

    def here(self) -> Place:
        if self.place is None:
            is_only_root = len(self.family.roots) <= 1
            if is_only_root:
                self.place = self.transcript.turn_of()
            else:
                self.place = self.transcript.start_turn()
        return self.place

    def end(self) -> None:
        if self.parent is None and self.place:
            self.transcript.finish_turn(self.place)

    def fail(self, error: Json, *, at: float | None, place: Place = None) -> None:
        if error.get("name") == "MessageAbortedError" or error.get("type") == "aborted":
            self.transcript.interrupt_turn(at=at, into=place or self.here())
        else:
            self.transcript.fail_turn(results.error_message(error), at=at, into=place or self.here())

    # The user's side

    def entry(self, message_id: str) -> Message | Call | None:
        return self._entries.get(message_id)

    def keep(self, message_id: str, entry: Message | Call) -> None:
        self._order.setdefault(message_id)
        self._entries[message_id] = entry

    def set_prompt(
        self, message_id: str, text: str, *, at: float | None, images: tuple[Image, ...] = (), part_id: str = ""
    ) -> None:
        parts = self._prompt_parts.setdefault(message_id, {})
        if text or images or part_id not in parts:
            parts[part_id] = text, images
        prompt = self.entry(message_id)
        if not isinstance(prompt, Message):
            prompt = self.transcript.add_prompt("", at=at, into=self.parent)
            self.keep(message_id, prompt)
            self.place = self._places[message_id] = self.parent or self.transcript.turn_of()
        prompt.text = "\n\n".join(text for text, _ in parts.values() if text)
        prompt.images = tuple(image for _, images in parts.values() for image in images)
        self.transcript.mark_changed(prompt)

    def set_injected(self, message_id: str, texts: list[str], *, at: float | None) -> None:
        """What OpenCode wrote in the user's place: an attached file, a reminder, a background task's report."""
        if message_id not in self._injected:
            self._order.setdefault(message_id)
            place = self._places.get(message_id) or self.here()
            self._injected[message_id] = self.transcript.add_message("notice", "", at=at, into=place)
        notice = self._injected[message_id]
        is_report = any(text.startswith(("<task ", "<subagent ")) for text in texts)
        if is_report:
            notice.text = notices.REPORT
        else:
            notice.text = "Context for the model"
        notice.detail = "\n\n".join(map(unwrapped, texts))
        self.transcript.mark_changed(notice)

    def divider(self, message_id: str, *, at: float | None) -> Message:
        divider = self.entry(message_id)
        if not isinstance(divider, Message):
            divider = self.transcript.add_compaction("", at=at, into=self.here())
            self.keep(message_id, divider)
        return divider

    # The model's side

    def reply(self, message_id: str, *, asked: str = "") -> Reply:
        """An answer belongs to the prompt that it names, whenever it arrives."""
        self._order.setdefault(message_id)
        return self.family.collector.reply(message_id, self._places.get(asked) or self.here())

    def set_call(self, message_id: str, call: Call, *, state: Json, times: Json) -> Call:
        reply = self.reply(message_id)
        call = reply.call(call.id, call)
        reply.arguments(call.id, state.get("input"), closed=state.get("status") not in (None, "pending"))
        calls.update(self.transcript, call, state, times, self.family.path)
        self.family.learn_from(call, calls.metadata_of(state))
        return call

    def set_reply_state(self, message_id: str, info: Json, *, stored: bool) -> None:
        self.transcript.workspace = self.transcript.workspace or string(dig(info, "path", "cwd")) or None
        reply = self.reply(message_id)
        ended = number(dig(info, "time", "completed"))
        self.record_usage(message_id, info, model=string(info.get("modelID") or dig(info, "model", "id")))
        error = obj(info.get("error"))
        finish = string(info.get("finish"))
        if ended or error:
            reply.end(normally=not error)
        if error and not reply.failed:
            reply.failed = True
            self.fail(error, at=ended, place=reply.place)
        elif finish in ("length", "content-filter") and not error and message_id not in self._stopped_early:
            self._stopped_early.add(message_id)
            notices.add_early_stop(self.transcript, finish.replace("-", " "), at=ended, into=reply.place)
        elif stored and finish == "stop" and reply.place is self.place:
            self.end()

    def record_usage(self, message_id: str, figures: Json, *, model: str = "", step: str = "") -> None:
        """A message of several steps keeps only the last one's tokens, so the steps' own figures outrank its."""
        steps = self._steps.setdefault(message_id, {})
        if step:
            steps[step] = _spent(figures)
        (tokens, cost), *others = steps.values() or [_spent(figures)]
        for more_tokens, more_cost in others:
            tokens += more_tokens
            if more_cost is not None:
                cost = (cost or 0) + more_cost
        self.transcript.record_usage(message_id, model=model, tokens=tokens, into=self.reply(message_id).place)
        self.transcript.record_cost(message_id, cost)

    # Undoing

    def revert(self) -> None:
        """Undone messages stay stored until the undo is made final."""
        undone = set(self._messages_from(self.reverted_from))
        for message_id in self._order:
            self.transcript.rewind(self._entries_of(message_id), message_id in undone)

    def withdraw(self, message_ids: Iterable[str]) -> None:
        """These messages have been deleted. What was already shown of them stays rewound for good."""
        for message_id in message_ids:
            self._order.pop(message_id, None)
            self.transcript.rewind(self._entries_of(message_id))

    def withdraw_from(self, message_id: str) -> None:
        self.withdraw(self._messages_from(message_id))

    def withdraw_others(self, stored: Container[str]) -> None:
        """A prompt that has no answer yet may only be waiting in a queue."""
        missing = [message_id for message_id in self._order if message_id not in stored]
        while missing and missing[-1] in self._places:
            missing.pop()
        self.withdraw(missing)

    def _messages_from(self, first: str) -> list[str]:
        return list(dropwhile(lambda message_id: message_id != first, self._order))

    def _entries_of(self, message_id: str) -> list[Message | Call]:
        reply = self.family.collector.replies.get(message_id)
        entries = [part.entry for part in reply.parts.values()] if reply else []
        return [entry for entry in (self.entry(message_id), self._injected.get(message_id), *entries) if entry]


def _spent(figures: Json) -> tuple[Tokens, float | None]:
    return _tokens(obj(figures.get("tokens"))), number(figures.get("cost"))


def _tokens(figures: Json) -> Tokens:
    """OpenCode counts reasoning apart from the output."""
    return Tokens.of_parts(
        fresh=integer(figures.get("input")),
        written=integer(dig(figures, "cache", "write")),
        read=integer(dig(figures, "cache", "read")),
        output=(integer(figures.get("output")) or 0) + (integer(figures.get("reasoning")) or 0),
    )
