"""Requests, stored histories and unstreamed replies. A request repeats all that came before, which adds nothing."""

from typing import Any

from toolrows.data.content import flatten
from toolrows.data.values import dig, first_string, obj, objects, string
from toolrows.harnesses.apis import items, usage
from toolrows.model.calls import Call, Json, Message, MessageKind
from toolrows.reading import notices
from toolrows.reading.collector import CUT_NOTE
from toolrows.reading.transcript import Draft, Place, Transcript

_CONTENT_KEYS = frozenset("content parts text tool_calls function_call refusal reasoning_content".split())


def settle(transcript: Transcript, place: Place) -> None:
    """A reply that leaves calls waiting only pauses its turn."""
    turn = transcript.turn_of(place)
    if all(call.state != "running" for call in turn.waiting.values()):
        transcript.finish_turn(turn)


def awaits_reply_to(transcript: Transcript, text: str) -> bool:
    """Whether the latest turn is this prompt and nothing more, as when a program has fed it ahead of its run."""
    return transcript.is_live and len(transcript.turn_of().entries) == 1 and _asked(transcript.turn_of()) == text


def answer(transcript: Transcript, item: Json, known: dict[str, Call] | None = None) -> None:
    result = items.result_of(item)
    if result is None:
        return
    call_id = items.answered_id(item)
    naming_key = "name" if item.get("role") == "function" else "type"
    tool = string(item.get(naming_key)).removesuffix("_result")
    found = (known or {}).get(call_id) or transcript.find_call(call_id)
    # A built-in tool's result may name no call. It then answers all the calls of its kind that are waiting.
    if found:
        calls = [found]
    else:
        calls = [call for call in transcript.turn_of().waiting.values() if call.tool == tool]
    for call in calls:
        if call.output is None:
            transcript.answer(call, result)
    if not calls and call_id:
        transcript.add_result(call_id, result)


def _squeezed(text: str) -> str:
    return "".join(text.split())


class _Earlier:
    """What a turn already holds. Each entry matches one repeated item only, and texts match in their order."""

    def __init__(self, entries: list[Call | Message]) -> None:
        self._calls = [entry for entry in entries if isinstance(entry, Call)]
        self._texts: dict[MessageKind, list[str]] = {}
        for entry in entries:
            if isinstance(entry, Message):
                self._texts.setdefault(entry.kind, []).append(_squeezed(entry.text))

    def take_call(self, call: Call) -> Call | None:
        for position, known in enumerate(self._calls):
            if call.id in (known.id, "") and (known.tool, known.arguments) == (call.tool, call.arguments):
                return self._calls.pop(position)
        return None

    def take_compaction(self) -> bool:
        return bool(self._texts.get("compaction")) and bool(self._texts["compaction"].pop())

    def take_text(self, kind: MessageKind, text: str) -> bool:
        """A history may join the parts that a stream kept apart, and leaves out an attempt that failed."""
        texts = self._texts.get(kind, [])
        wanted = _squeezed(text)
        for first in range(len(texts)):
            position = 0
            end = first
            while end < len(texts) and position < len(wanted) and wanted.startswith(texts[end], position):
                position = position + len(texts[end])
                end = end + 1
            if position == len(wanted):
                del texts[:end]
                return True
        return False


class History:
    """One pass over a list of items. Only where it `may_repeat` are they compared with what their turn holds."""

    def __init__(self, transcript: Transcript, *, from_start: bool, may_repeat: bool) -> None:
        self.transcript = transcript
        self.answered = False
        self._may_repeat = may_repeat or from_start
        if from_start:
            self._ahead = [turn for turn in reversed(transcript.turns) if _asked(turn) is not None]
        else:
            self._ahead = []
        self._turn: Draft | None = None
        self._calls: dict[str, Call] = {}
        self._earlier: _Earlier | None = None

    def item(self, item: Json) -> None:
        kind = string(item.get("type"))
        role = item.get("role")
        self.answered = role in ("assistant", "model") or kind == "model_output"
        if call := items.whole_call(item):
            self._add_call(call, item)
        elif items.result_of(item):
            answer(self.transcript, item, self._calls)
        elif role in ("user", "assistant", "model") and _CONTENT_KEYS.isdisjoint(item) and len(item) > 1:
            self.transcript.warnings.add("skipped a message whose content is not in a known form")
        elif role == "user" or kind == "user_input":
            self._add_user(item.get("content", item.get("parts", item.get("text"))))
        elif kind in ("reasoning", "thought", "thinking"):
            self._add_text("reasoning", string(item.get("thinking") or item.get("text")) or items.reasoning_of(item))
        elif self.answered:
            self._add_assistant(item)
        elif kind in ("text", "output_text", "refusal") or (not kind and not role and "text" in item):
            self._add_text("reply", flatten([item])[0])
        elif kind == "compaction":
            if not self._seen_before().take_compaction():
                self.transcript.add_compaction(string(item.get("content")), into=self._turn)
        elif role not in ("system", "developer") and kind not in items.QUIET:
            self.transcript.warnings.unknown("block", kind)

    def _add_assistant(self, item: Json) -> None:
        content = item.get("content", item.get("parts"))
        self._add_text("reasoning", string(item.get("reasoning_content") or item.get("reasoning")))
        self._add_text("reply", string(content) or string(item.get("text") or item.get("refusal")))
        blocks = [*objects(content), *objects(item.get("tool_calls"))]
        if older_call := obj(item.get("function_call")):
            blocks.append({"function": older_call})
        for block in blocks:
            self.item(block)
        self.answered = True

    def _add_user(self, content: Any) -> None:
        blocks = objects(content)
        for block in blocks:
            answer(self.transcript, block, self._calls)
        if blocks:
            content = [block for block in blocks if not items.result_of(block)]
        text, images = flatten(content)
        if not text and not images:
            return
        self._earlier = None
        last = self.transcript.turns[-1] if self.transcript.turns else None
        if self._ahead and _asked(self._ahead[-1]) == text:
            self._turn = self._ahead.pop()
        elif self._turn is None and last and _asked(last) == text and _unfinished(self.transcript, last):
            self._turn = last  # a retry
            self._ahead = []
        else:
            self.transcript.add_prompt(text, images=images)
            self.transcript.must_end = False
            self._turn = self.transcript.turn_of()
            self._ahead = []

    def _seen_before(self) -> _Earlier:
        if self._earlier is None:
            self._earlier = _Earlier(self.transcript.turn_of(self._turn).entries if self._may_repeat else [])
        return self._earlier

    def _add_text(self, kind: MessageKind, text: str) -> None:
        if text and not self._seen_before().take_text(kind, text):
            self.transcript.add_message(kind, text, into=self._turn)

    def _add_call(self, call: Call, item: Json) -> None:
        known = self._seen_before().take_call(call) or self._waiting_copy(call)
        known = known or self.transcript.add(call, into=self._turn)
        self._calls[known.id] = known
        if (result := items.own_result(item)) and known.output is None:
            self.transcript.answer(known, result)
        elif item.get("status") == "incomplete" and known.output is None:
            known.state = "turn_failed"
            self.transcript.add_note(known, CUT_NOTE)

    def _waiting_copy(self, call: Call) -> Call | None:
        """A request that goes on from an earlier reply may give that reply's calls again, beside their results."""
        known = None
        if call.id and call.id not in self._calls:
            known = self.transcript.find_call(call.id)
        is_same = known and known.output is None and (known.tool, known.arguments) == (call.tool, call.arguments)
        return known if is_same else None


def _asked(turn: Draft) -> str | None:
    first = turn.entries[0] if turn.entries else None
    if isinstance(first, Message) and first.kind == "prompt":
        return first.text
    return None


def _unfinished(transcript: Transcript, turn: Draft) -> bool:
    return turn.state in ("failed", "cut") or transcript.must_end or len(turn.entries) == 1


def read(transcript: Transcript, record: Json, *, may_repeat: bool = False) -> None:
    """A record `may_repeat` a reply if it has that reply's id, or comes straight after its stream."""
    continues = record.get("previous_response_id") or record.get("previous_interaction_id")
    given = None
    if "type" not in record:
        given = record.get("messages", record.get("input"))
    history = History(transcript, from_start=type(given) is list and not continues, may_repeat=may_repeat)
    listed = _items_in(record, given)
    for item in listed:
        history.item(item)
    if not listed:
        transcript.warnings.unknown("record", record.get("object"))
        return
    if (reason := _stop_reason(record)) in items.EARLY_STOPS:
        notices.add_early_stop(transcript, reason)
    if history.answered and not transcript.must_end:
        settle(transcript, None)
    if record.get("usage"):
        usage.record(
            transcript, string(record.get("id")) or object(), record["usage"], model=string(record.get("model"))
        )


def _items_in(record: Json, given: Any) -> list[Json]:
    if "type" in record or "role" in record:
        return [record]
    if type(given) is str:
        asked = [{"role": "user", "content": given}]
    else:
        asked = objects(given)
    chosen = [obj(choice.get("message")) for choice in objects(record.get("choices"))]
    return [*asked, *chosen, *objects(record.get("output") or record.get("steps") or record.get("outputs"))]


def _stop_reason(record: Json) -> str:
    finished = [choice.get("finish_reason") for choice in objects(record.get("choices"))]
    return first_string(record.get("stop_reason"), dig(record, "incomplete_details", "reason"), *finished)
