"""One session of the protocol: its turns, and the updates within them."""

from collections.abc import Callable, Hashable
from typing import Any, ClassVar

from toolrows.data.content import flatten
from toolrows.data.values import dig, integer, number, obj, objects, string
from toolrows.harnesses.acp.connection import Connection
from toolrows.harnesses.acp.toolcall import ToolCall, find
from toolrows.model.actions import Described
from toolrows.model.calls import Call, Image, Json, Message
from toolrows.model.usage import Tokens
from toolrows.reading.collector import TextKind
from toolrows.reading.transcript import Draft
from toolrows.tools.table import plan

_QUIET = frozenset(
    (
        "available_commands_update current_mode_update config_option_update prompt_suggestions_update cursor_update"
        " plan_removed compaction_summary_chunk subagent_update"
    ).split()
)
_LIMITS = {
    "max_tokens": "The reply was stopped early (max tokens)",
    "max_turn_requests": "The turn was stopped early (too many requests)",
    "refusal": "The agent refused to go on",
}

_FIGURES = ("inputTokens", "outputTokens", "cachedReadTokens", "cachedWriteTokens", "totalTokens")
_PARALLEL_CALLS = 50  # a file request belongs to one of the latest calls


class Conversation:
    def __init__(self, connection: Connection, session_id: str) -> None:
        self.connection = connection
        self.transcript = connection.transcript
        self.id = session_id
        self.turn: Draft | None = None
        self.is_replaying = False  # the turn is from a loaded history, which does not mark its end
        self.is_repeating = False  # a history is being loaded that the log has already shown
        self._calls: dict[str, ToolCall] = {}
        self._open: list[ToolCall] = []
        self._last_read: tuple[ToolCall | None, str, str] | None = None  # through the client: a call, a path, its text
        self._writing: tuple[Hashable, object] | None = None  # what the next chunk must match, and its part's key
        self._typed: tuple[Any, Message] | None = None  # a replayed prompt that may go on, by its message id
        self._plan: list[Json] = []
        self._plans = 0
        self._usage_so_far: Any = None

    # A turn's life

    def prompt(self, blocks: list[Json], at: float | None = None, replayed: bool = False) -> Message:
        self._start_turn(replayed)
        text, images = _prompt_text(blocks)
        return self.transcript.add(Message("prompt", text, at=at, images=images), into=self.turn)

    def cancel(self) -> None:
        for told in self._open:
            if not told.finished:
                told.stopped = told.stopped or "cancelled"
                self.connection.mark_changed(told)
        self._open = []

    def stop(self, result: Json) -> None:
        turn = self.turn or self._place()
        reason = string(result.get("stopReason"))
        self._pause()
        self._count(turn, result)
        if reason in _LIMITS:
            self.transcript.stop_turn_early(_LIMITS[reason], into=turn)
        elif reason == "cancelled":
            self.transcript.interrupt_turn(into=turn)
        else:
            self.transcript.finish_turn(turn)

    def fail(self, error: str) -> None:
        self._pause()
        self.transcript.fail_turn(error, into=self._place())

    def loaded(self) -> None:
        if self.is_replaying:
            self._pause()
            self.transcript.finish_turn(self.turn)
        self.is_repeating = False

    def _start_turn(self, replayed: bool = False) -> Draft:
        self._pause()
        if self.transcript.turns and self.turn is not self.transcript.turns[-1]:
            self.transcript.must_end = False  # another session's turn has not been cut
        self.turn = self.transcript.start_turn()
        self.transcript.must_end = self.connection.hears_results and not replayed
        self.is_replaying = replayed
        self._open = []
        return self.turn

    def _place(self) -> Draft:
        """The turn for new work. Without the client's lines, the end of a turn is the only sign of the next."""
        if self.turn is None and self.transcript.is_live:
            return self.transcript.turn_of()  # a sub-agent's session, which nobody prompted
        if self.turn is None or (self.turn.state != "live" and not self.connection.hears_prompts):
            return self._start_turn()
        return self.turn

    def _pause(self) -> None:
        self._end_text()
        self.connection.flush()

    def _count(self, turn: Draft, result: Json) -> None:
        scope = self.connection.agent.usage
        if result.get("usage") and scope != "last reply":
            tokens = _tokens_of(result["usage"], since=self._usage_so_far)
            self._usage_so_far = result["usage"] if scope == "session" else None
            turn.usage.clear()  # these were the figures of its replies
            self.transcript.record_usage("turn", model=_model_of(result), tokens=tokens, into=turn)

    # Updates

    def update(self, update: Json) -> None:
        if self.is_repeating:
            return
        kind = string(update.get("sessionUpdate"))
        if handle := self._HANDLERS.get(kind):
            handle(self, update)
        elif kind not in _QUIET and not kind.startswith("_"):
            self.transcript.warnings.unknown("session update", kind)

    def ask(self, request: Json) -> ToolCall:
        told = self._calls.get(string(request.get("toolCallId")))
        if told is None or told.finished:
            told = self._new_call({key: value for key, value in request.items() if key != "content"})
        told.ask(request)
        self.connection.mark_changed(told)
        return told

    def note_read(self, path: str, text: str) -> None:
        self._last_read = (self._call_about(path), path, text)

    def note_write(self, path: str, text: str) -> None:
        """A write that no call owns up to gets a call of its own."""
        told = self._call_about(path)
        if told is None:
            call_id = f"write-{len(self._calls)}"
            self._tool_call({"toolCallId": call_id, "title": "write_text_file", "kind": "edit", "status": "completed"})
            told = self._calls[call_id]
        old = told.written[path][0] if path in told.written else None
        if path not in told.written and self._last_read and self._last_read[:2] == (told, path):
            old = self._last_read[2]
        told.written[path] = (old, text)
        self.connection.mark_changed(told)

    def _call_about(self, path: str) -> ToolCall | None:
        recent = [told for told in self._open[-_PARALLEL_CALLS:] if told.kind in ("edit", "other", "")]
        running = [told for told in recent if not told.finished]
        # Some agents write just after they report the call as done.
        about = [told for told in (*running, *recent[-1:]) if path in told.paths]
        return next(iter(about or running), None)

    def _tool_call(self, update: Json) -> None:
        told = self._calls.get(string(update.get("toolCallId")))
        if told is None or (update["sessionUpdate"] == "tool_call" and self._is_over(told, update)):
            told = self._new_call(update)
        else:
            told.update(update)
            self.connection.recognise(told)
        self.connection.mark_changed(told)

    def _is_over(self, told: ToolCall, announcement: Json) -> bool:
        """Whether a known id now stands for another call. Some agents number their calls anew for each reply."""
        if self.turn and (self.connection.calls[told].turn != self.turn.number or self.turn.state != "live"):
            return True
        return told.finished and announcement.get("status") != told.fields["status"]

    def _new_call(self, update: Json) -> ToolCall:
        place = self._place()
        self._end_text()
        told = ToolCall(string(update.get("toolCallId")), self.is_replaying)
        told.update(update)
        self.connection.recognise(told)
        self.connection.calls[told] = self.transcript.add(Call(told.id, "", {}), into=self._parent(update) or place)
        self._calls[told.id] = told
        self._open.append(told)
        return told

    def _parent(self, update: Json) -> Call | None:
        parent = self._calls.get(string(find(update, *self.connection.agent.parent)))
        if not parent:
            return None
        return self.connection.calls[parent]

    def _user_chunk(self, update: Json) -> None:
        block = obj(update.get("content"))
        agent = self.connection.agent
        text = string(block.get("text"))
        typed = self._typed
        if self.turn and self.turn.state == "live" and self.connection.hears_prompts and not self.is_replaying:
            return  # an echo of the prompt
        if agent.interruption.match(text):
            self._pause()
            self.transcript.interrupt_turn(into=self.turn)
        elif agent.injected.match(text):
            self._end_text()
        elif typed and typed[0] == update.get("messageId"):
            more, images = _prompt_text([block])
            typed[1].text += more if block.get("type") == "text" else f" {more} "
            typed[1].images += images
            self.transcript.mark_changed(typed[1])
        else:
            self._typed = update.get("messageId"), self.prompt([block], _time(update), replayed=True)

    def _reply_chunk(self, update: Json) -> None:
        self._chunk("reply", update, *flatten([obj(update.get("content"))]))
        if figures := dig(update, "_meta", "usage"):
            self._reply_usage({"usage": figures})

    def _thought_chunk(self, update: Json) -> None:
        text, images = flatten([obj(update.get("content"))])
        noise = self.connection.agent.injected.match(text)
        self._chunk("reasoning", update, text[noise.end() :] if noise else text, images)

    def _chunk(self, kind: TextKind, update: Json, text: str, images: tuple[Image, ...]) -> None:
        if not text and not images:
            return
        place = self._parent(update) or self._place()
        thread = place.key if isinstance(place, Call) else place.number
        identity = thread, kind, string(update.get("messageId"))
        if self._writing is None or self._writing[0] != identity:
            self._end_text()
            self._writing = identity, object()
        reply = self.connection.collector.reply(self._writing[1], place)
        message = reply.announce("text", kind, _time(update)).entry
        reply.delta("text", text)
        if message:
            message.images += images

    def _end_text(self) -> None:
        if self._writing:
            self.connection.collector.replies.pop(self._writing[1]).end(normally=True)
        self._writing = self._typed = None

    def _plan_update(self, update: Json) -> None:
        """A plan comes without a call, but stands for one, unless the agent has just sent that as well."""
        entries = objects(update.get("entries") or dig(update, "plan", "entries"))
        if text := string(dig(update, "plan", "content")):
            self.transcript.add_message("notice", "Plan", into=self._place(), detail=text)
        if not entries or entries == self._plan or (self._open and self._is_plan(self._open[-1], entries)):
            return
        place = self._place()
        self._end_text()
        self._plan = entries
        self._plans += 1
        call = Call(f"plan-{self._plans}", "plan", {"entries": entries}, output="", is_error=False, at=_time(update))
        if action := plan("Update todos", "entries")(call):
            call.evidence = Described(action)
        self.transcript.add(call, into=place)

    @staticmethod
    def _is_plan(told: ToolCall, entries: list[Json]) -> bool:
        steps = objects(told.arguments.get("todos"))
        return [step.get("content") for step in steps] == [entry.get("content") for entry in entries]

    def _reply_usage(self, update: Json) -> None:
        tokens = _tokens_of(update.get("usage"))
        place = self.turn or self._place()
        self.transcript.record_usage(object(), model=string(update.get("model")), tokens=tokens, into=place)

    def _cost(self, update: Json) -> None:
        if dig(update, "cost", "currency") == "USD":
            self.transcript.record_cost(self.id, number(dig(update, "cost", "amount")))  # a running total

    def _info(self, update: Json) -> None:
        if self.id == self.transcript.id:
            self.transcript.title = string(update.get("title")) or self.transcript.title

    def _notice(self, update: Json) -> None:
        self._end_text()
        detail = string(update.get("description"))
        self.transcript.add_message("notice", string(update.get("title")), into=self.turn, detail=detail)

    def _compaction(self, update: Json) -> None:
        if update.get("status") == "completed":
            self._end_text()
            self.transcript.add_compaction(flatten(update.get("summary"))[0], into=self.turn)

    _HANDLERS: ClassVar[dict[str, Callable[["Conversation", Json], None]]] = {
        "tool_call": _tool_call,
        "tool_call_update": _tool_call,
        "user_message_chunk": _user_chunk,
        "agent_message_chunk": _reply_chunk,
        "agent_thought_chunk": _thought_chunk,
        "plan": _plan_update,
        "plan_update": _plan_update,
        "token_usage": _reply_usage,
        "usage_update": _cost,
        "session_info_update": _info,
        "notice": _notice,
        "compaction_update": _compaction,
    }


def _time(update: Json) -> float | None:
    return number(dig(update, "_meta", "timestamp"))


def _prompt_text(blocks: list[Json]) -> tuple[str, tuple[Image, ...]]:
    """An editor sends a mentioned file as a block of its own, which shows as the mention."""
    shown: list[Any] = []
    for block in blocks:
        address = string(block.get("uri") or dig(block, "resource", "uri"))
        if block.get("type") in ("resource", "resource_link"):
            shown.append("@" + (string(block.get("name")) or address.removeprefix("file://")))
        else:
            shown.append(block)
    return flatten(shown, " ")


def _tokens_of(usage: Any, since: Any = None) -> Tokens:
    """`since` is an earlier reading, where the figures are running totals."""
    taken, given, read, stored, total = (_figure(usage, key) - _figure(since, key) for key in _FIGURES)
    # The protocol counts the cache inside the input, and some agents count it beside. The total tells which.
    beside = total >= taken + given + read + stored
    fresh = taken + stored if beside else taken - read
    return Tokens(input=max(fresh, 0), output=max(given, 0), cached=max(read, 0), cache_writes=max(stored, 0))


def _model_of(result: Json) -> str:
    models = objects(dig(result, "_meta", "quota", "model_usage"))
    if len(models) != 1:
        return ""
    return string(models[0].get("model"))


def _figure(usage: Any, key: str) -> int:
    return integer(obj(usage).get(key)) or 0
