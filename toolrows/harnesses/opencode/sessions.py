"""One OpenCode session's messages and parts. Each may arrive many times, and only its latest state counts."""

from collections import Counter
from collections.abc import Callable, Container, Iterable
from itertools import dropwhile

from toolrows.data import results
from toolrows.data.content import flatten
from toolrows.data.values import dig, integer, number, obj, objects, string
from toolrows.harnesses.opencode import calls
from toolrows.harnesses.opencode.family import Family
from toolrows.model.calls import Call, Image, Json, Message, Result
from toolrows.model.usage import Tokens
from toolrows.reading.collector import Reply, TextKind
from toolrows.reading.transcript import Place

TEXTS: dict[str, TextKind] = {"text": "reply", "reasoning": "reasoning"}
_QUIET_PARTS = ("step-start", "patch", "snapshot", "agent", "retry")
_USER_COMMAND = "The following tool was executed by the user"


class Thread:
    def __init__(self, family: Family, parent: Call | None) -> None:
        self.family = family
        self.transcript = family.transcript
        self.parent = parent
        self.place: Place = parent
        self.reverted_from = ""
        self._infos: dict[str, Json] = {}
        self._places: dict[str, Place] = {}  # by the id of the prompt
        self._entries: dict[str, Message | Call] = {}  # prompts, dividers and the user's commands, by message id
        self._prompt_parts: dict[str, dict[str, tuple[str, tuple[Image, ...]]]] = {}
        self._typed: set[str] = set()
        self._divider: Message | None = None
        self._order: dict[str, None] = {}
        self._shells: dict[str, str] = {}  # the message of each command that the user typed, by its shell's id

    def here(self) -> Place:
        self.place = self.place or (
            self.transcript.start_turn() if len(self.family.roots) > 1 else self.transcript.turn_of()
        )
        return self.place

    def reply(self, message_id: str) -> Reply:
        """An answer belongs to the prompt that it names, whenever it arrives."""
        self._order.setdefault(message_id)
        asked = string(self._infos.get(message_id, {}).get("parentID"))
        return self.family.collector.reply(message_id, self._places.get(asked) or self.here())

    def end(self) -> None:
        if self.parent is None and self.place:
            self.transcript.finish_turn(self.place)

    def fail(self, error: Json, at: float | None, place: Place = None) -> None:
        if error.get("name") == "MessageAbortedError" or error.get("type") == "aborted":
            self.transcript.interrupt_turn(at=at, into=place or self.here())
        else:
            self.transcript.fail_turn(results.error_message(error), at=at, into=place or self.here())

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
        return [entry for entry in (self._entries.get(message_id), *entries) if entry]

    def typed_command(self, message_id: str, shell: Json, at: float | None) -> None:
        """An event about a command that the user typed. Only the first has the id of its message."""
        message_id = self._shells.setdefault(string(shell.get("id")), message_id)
        self._typed_v2(shell | {"time": {"completed": at}}, message_id, at)

    def prompt(self, message_id: str, part_id: str, text: str, images: tuple[Image, ...], at: float | None) -> None:
        parts = self._prompt_parts.setdefault(message_id, {})
        parts[part_id] = (text, images) if text or images else parts.get(part_id, ("", ()))
        self._order.setdefault(message_id)
        prompt = self._entries.get(message_id)
        if not isinstance(prompt, Message):
            prompt = self._entries[message_id] = self.transcript.add_prompt("", at=at, into=self.parent)
            self.place = self._places[message_id] = self.parent or self.transcript.turn_of()
        prompt.text = "\n\n".join(text for text, _ in parts.values() if text)
        prompt.images = tuple(image for _, images in parts.values() for image in images)
        self.transcript.mark_changed(prompt)

    def message(self, record: Json) -> None:
        if "info" not in record:
            self._message_v2(record)
            return
        info = obj(record["info"])
        self._infos.setdefault(string(info.get("id")), {}).update(_essentials(info))
        for part in objects(record.get("parts")):
            self.part(part, string(info.get("id")), stored=True)
        self.info(info, stored=True)

    def info(self, info: Json, stored: bool = False) -> None:
        message_id = string(info.get("id"))
        known = self._infos.setdefault(message_id, {})
        known.update(_essentials(info))
        if info.get("role", info.get("type")) != "assistant":
            return
        self.transcript.workspace = self.transcript.workspace or string(dig(info, "path", "cwd")) or None
        reply, ended = self.reply(message_id), number(dig(info, "time", "completed"))
        self.record_usage(message_id, info, model=string(info.get("modelID") or dig(info, "model", "id")))
        if ended or info.get("error"):
            reply.end(normally=not info.get("error"))
        if (error := obj(info.get("error"))) and not reply.failed:
            reply.failed = True
            self.fail(error, ended, reply.place)
        elif stored and info.get("finish") == "stop" and reply.place is self.place:
            self.end()

    def record_usage(self, message_id: str, figures: Json, model: str = "") -> None:
        tokens = _tokens(obj(figures.get("tokens")))
        self.transcript.record_usage(message_id, model=model, tokens=tokens, into=self.reply(message_id).place)
        self.transcript.record_cost(message_id, number(figures.get("cost")))

    def part(self, part: Json, message_id: str, stored: bool = False) -> None:
        kind, key, info = string(part.get("type")), string(part.get("id")), self._infos.get(message_id, {})
        at = number(dig(part, "time", "start")) or info.get("at")
        if info.get("role") == "user":
            self._user_part(part, kind, message_id, at)
        elif kind == "text" and info.get("summary") is True and self._divider:
            self._divider.detail = string(part.get("text"))
            self.transcript.mark_changed(self._divider)
        elif kind in TEXTS:
            closed = stored or dig(part, "time", "end") is not None
            self.reply(message_id).whole_text(key, TEXTS[kind], string(part.get("text")), at, closed)
        elif kind == "tool":
            state = obj(part.get("state"))
            call = self.tool(
                message_id, string(part.get("callID")) or key, string(part.get("tool")), state, obj(state.get("time"))
            )
            call.by_user = info.get("parentID") in self._typed
        elif kind == "step-finish":
            self.record_usage(message_id, part)
        elif kind not in _QUIET_PARTS and kind != "file":
            self.transcript.warnings.unknown("part", kind)

    def tool(self, message_id: str, call_id: str, name: str, state: Json, times: Json) -> Call:
        reply = self.reply(message_id)
        call = reply.call(call_id, Call(call_id, name, ""))
        reply.arguments(call_id, state.get("input"), closed=state.get("status") not in (None, "pending"))
        calls.update(self.transcript, call, state, times, self.family.path)
        self.family.learn_from(call, calls.facts_of(state))
        return call

    def _user_part(self, part: Json, kind: str, message_id: str, at: float | None) -> None:
        key = string(part.get("id"))
        if kind == "compaction":
            self._divider = self._once(message_id, lambda: self.transcript.add_compaction("", at=at, into=self.here()))
        elif part.get("synthetic") or part.get("ignored"):
            self._typed.update([message_id] if part.get("text") == _USER_COMMAND else [])
        elif kind in ("text", "file"):
            text, images = flatten([part])
            self.prompt(message_id, key, text, images, at)
        elif kind == "subtask":
            self.prompt(message_id, key, string(part.get("prompt")), (), at)

    def _once(self, message_id: str, make: Callable[[], Message]) -> Message:
        self._order.setdefault(message_id)
        known = self._entries.get(message_id)
        self._entries[message_id] = found = known if isinstance(known, Message) else make()
        return found

    def _message_v2(self, message: Json) -> None:
        kind, message_id, at = message.get("type"), string(message.get("id")), number(dig(message, "time", "created"))
        if kind == "user":
            images = flatten([{"type": "file", **file} for file in objects(message.get("files"))])[1]
            self.prompt(message_id, "", string(message.get("text")), images, at)
        elif kind == "assistant":
            self._content_v2(message_id, objects(message.get("content")), at)
            self.info(message, stored=True)
        elif kind == "idle":
            self.end()
        elif kind == "shell":
            self._shells[string(message.get("shellID"))] = message_id
            self._typed_v2(message, message_id, at)
        elif kind == "compaction":
            divider = self._once(message_id, lambda: self.transcript.add_compaction("", at=at, into=self.here()))
            divider.detail = string(message.get("summary"))
            self.transcript.mark_changed(divider)
        elif kind not in ("synthetic", "system") and not string(kind).endswith("-switched"):
            self.transcript.warnings.unknown("message", kind)

    def _content_v2(self, message_id: str, items: list[Json], at: float | None) -> None:
        seen: Counter[str] = Counter()
        for item in items:
            kind = string(item.get("type"))
            if kind == "tool":
                state, times = obj(item.get("state")), obj(item.get("time"))
                self.tool(message_id, string(item.get("id")), string(item.get("name")), state, times)
            elif kind in TEXTS:
                key = kind, string(item.get("id")) or seen[kind]
                self.reply(message_id).whole_text(key, TEXTS[kind], string(item.get("text")), at)
                seen[kind] += 1
            else:
                self.transcript.warnings.unknown("part", kind)

    def _typed_v2(self, message: Json, message_id: str, at: float | None) -> None:
        self._order.setdefault(message_id)
        call = self._entries.get(message_id)
        if not isinstance(call, Call):
            call = Call(message_id, "shell", {"command": string(message.get("command"))}, at=at, by_user=True)
            self._entries[message_id] = self.transcript.add(call, into=self.here())
        if message.get("status") != "running":
            output = string(dig(message, "output", "output") or message.get("output"))
            ended = number(dig(message, "time", "completed"))
            self.transcript.answer(
                call, Result(output, is_error=False, exit_code=integer(message.get("exit")), ended=ended)
            )


def _essentials(info: Json) -> Json:
    kept = {"role": info.get("role"), "parentID": info.get("parentID"), "summary": info.get("summary") is True}
    return {key: value for key, value in kept.items() if value} | {"at": number(dig(info, "time", "created"))}


def _tokens(figures: Json) -> Tokens:
    """OpenCode alone counts reasoning apart from the output."""
    written = integer(dig(figures, "cache", "write")) or 0
    return Tokens(
        input=(integer(figures.get("input")) or 0) + written,
        output=(integer(figures.get("output")) or 0) + (integer(figures.get("reasoning")) or 0),
        cached=integer(dig(figures, "cache", "read")) or 0,
        cache_writes=written,
    )
