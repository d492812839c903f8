"""Requests, stored histories and unstreamed replies. A request repeats all that came before, which adds nothing."""

from collections import Counter

from toolrows.data.content import flatten
from toolrows.data.values import obj, objects, string
from toolrows.harnesses.apis import items
from toolrows.harnesses.apis.usage import tokens_of
from toolrows.model.calls import Call, Json, Message, MessageKind
from toolrows.reading.collector import CUT_NOTE
from toolrows.reading.transcript import Draft, Place, Transcript

_QUIET = ("redacted_thinking", "item_reference", "mcp_list_tools", "compaction")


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
    tool = string(item.get("type")).removesuffix("_result")
    found = (known or {}).get(call_id) or transcript.find_call(call_id)
    # A built-in tool's result may name no call. It then answers all the calls of its kind that are waiting.
    calls = [found] if found else [call for call in transcript.turn_of().waiting.values() if call.tool == tool]
    for call in calls:
        if call.output is None:
            transcript.answer(call, result)
    if not calls and call_id:
        transcript.add_result(call_id, result)


class History:
    """One pass over a list of items."""

    def __init__(self, transcript: Transcript, from_start: bool) -> None:
        self.transcript = transcript
        self._ahead = [turn for turn in reversed(transcript.turns) if _asked(turn) is not None] if from_start else []
        self._turn: Draft | None = None
        self._calls: dict[str, Call] = {}
        self._earlier: list[Call | Message] | None = None
        self._matched: Counter[str] = Counter()
        self.answered = False

    def item(self, item: Json) -> None:
        kind, role, content = string(item.get("type")), item.get("role"), item.get("content")
        self.answered = role in ("assistant", "model") or kind == "model_output"
        if call := items.whole_call(item):
            self._call(call, item)
        elif items.result_of(item):
            answer(self.transcript, item, self._calls)
        elif role == "user" or kind == "user_input":
            self._user(content)
        elif kind in ("reasoning", "thought", "thinking"):
            self._say("reasoning", string(item.get("thinking")) or items.reasoning_of(item))
        elif self.answered:
            self._say("reasoning", string(item.get("reasoning_content")))
            self._say("reply", string(content) or string(item.get("text")))
            for block in [*objects(content), *objects(item.get("tool_calls"))]:
                self.item(block)
            self.answered = True
        elif kind in ("text", "output_text", "refusal"):
            self._say("reply", flatten([item])[0])
        elif role not in ("system", "developer") and kind not in _QUIET:
            self.transcript.warnings.unknown("block", kind)

    def _user(self, content: object) -> None:
        blocks = objects(content)
        for block in blocks:
            answer(self.transcript, block, self._calls)
        text, images = flatten([block for block in blocks if not items.result_of(block)] if blocks else content)
        if not text and not images:
            return
        self._earlier, last = None, self.transcript.turns[-1] if self.transcript.turns else None
        if self._ahead and _asked(self._ahead[-1]) == text:
            self._turn = self._ahead.pop()
        elif self._turn is None and last and _asked(last) == text and _unfinished(self.transcript, last):
            self._turn, self._ahead = last, []  # a retry
        else:
            self.transcript.add_prompt(text, images=images)
            self.transcript.must_end = False
            self._turn, self._ahead = self.transcript.turn_of(), []

    def _seen_before(self) -> list[Call | Message]:
        if self._earlier is None:
            self._earlier = list(self.transcript.turn_of(self._turn).entries)
        return self._earlier

    def _say(self, kind: MessageKind, text: str) -> None:
        if not text:
            return
        earlier = (entry.text for entry in self._seen_before() if isinstance(entry, Message) and entry.kind == kind)
        if "".join(text.split()) not in "".join("".join(earlier).split()):
            self.transcript.add_message(kind, text, into=self._turn)

    def _call(self, call: Call, item: Json) -> None:
        same = (
            entry
            for entry in self._seen_before()
            if isinstance(entry, Call)
            and (entry.id == call.id or not call.id)
            and (entry.tool, entry.arguments) == (call.tool, call.arguments)
            and not self._matched[entry.key]
        )
        known = next(same, None) or self.transcript.add(call, into=self._turn)
        self._calls[known.id] = known
        self._matched[known.key] += 1
        if (result := items.own_result(item)) and known.output is None:
            self.transcript.answer(known, result)
        elif item.get("status") == "incomplete" and known.output is None:
            known.state = "turn_failed"
            self.transcript.add_note(known, CUT_NOTE)


def _asked(turn: Draft) -> str | None:
    first = turn.entries[0] if turn.entries else None
    return first.text if isinstance(first, Message) and first.kind == "prompt" else None


def _unfinished(transcript: Transcript, turn: Draft) -> bool:
    return turn.state in ("failed", "cut") or transcript.must_end or len(turn.entries) == 1


def read(transcript: Transcript, record: Json) -> None:
    continues = record.get("previous_response_id") or record.get("previous_interaction_id")
    given = record.get("messages", record.get("input")) if "type" not in record else None
    history = History(transcript, from_start=type(given) is list and not continues)
    listed = [{"role": "user", "content": given}] if type(given) is str else objects(given)
    listed += [obj(choice.get("message")) for choice in objects(record.get("choices"))]
    if "type" in record or "role" in record:
        listed = [record]
    else:
        listed += objects(record.get("output") or record.get("steps") or record.get("outputs"))
    for item in listed:
        history.item(item)
    if not listed:
        transcript.warnings.unknown("record", record.get("object"))
    elif history.answered and not transcript.must_end:
        settle(transcript, None)
    if usage := tokens_of(record.get("usage")):
        transcript.record_usage(string(record.get("id")), model=string(record.get("model")), tokens=usage)
