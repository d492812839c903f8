"""Requests, stored histories and unstreamed replies. A request repeats all that came before, which adds nothing."""

from collections import Counter

from toolrows.data.content import flatten
from toolrows.data.values import obj, objects, string
from toolrows.model.calls import Call, Json, Message, MessageKind
from toolrows.readers import shapes
from toolrows.reading.collector import CUT_NOTE
from toolrows.reading.transcript import Draft, Place, Transcript

_QUIET = ("redacted_thinking", "item_reference", "mcp_list_tools", "compaction")


def settle(log: Transcript, place: Place) -> None:
    """A reply that leaves calls waiting only pauses its turn."""
    turn = log.turn_of(place)
    if turn.state == "live" and all(call.state != "running" for call in turn.waiting.values()):
        log.end_turn("done", turn)


def answer(log: Transcript, item: Json, known: dict[str, Call] | None = None) -> None:
    result = shapes.result_of(item)
    if result is None:
        return
    tool = string(item.get("type")).removesuffix("_result")
    found = (known or {}).get(result.call_id) or log.find(result.call_id)
    # A built-in tool's result may name no call. It then answers all the calls of its kind that are waiting.
    calls = [found] if found else [call for call in log.turn_of().waiting.values() if call.tool == tool]
    for call in calls:
        if call.output is None:
            log.answer(call, result.text, **result.evidence)
    if not calls and result.call_id:
        log.result(result.call_id, result.text, **result.evidence)


class History:
    """One pass over a list of items."""

    def __init__(self, log: Transcript, from_start: bool) -> None:
        self.log = log
        self._ahead = [turn for turn in reversed(log.turns) if _asked(turn) is not None] if from_start else []
        self._turn: Draft | None = None
        self._calls: dict[str, Call] = {}
        self._earlier: list[Call | Message] | None = None
        self._matched: Counter[str] = Counter()
        self.answered = False

    def item(self, item: Json) -> None:
        kind, role, content = string(item.get("type")), item.get("role"), item.get("content")
        self.answered = role in ("assistant", "model") or kind == "model_output"
        if call := shapes.whole_call(item):
            self._call(call, item)
        elif shapes.result_of(item):
            answer(self.log, item, self._calls)
        elif role == "user" or kind == "user_input":
            self._user(content)
        elif kind in ("reasoning", "thought", "thinking"):
            self._say("reasoning", string(item.get("thinking")) or shapes.reasoning_of(item))
        elif self.answered:
            self._say("reasoning", string(item.get("reasoning_content")))
            self._say("reply", string(content) or string(item.get("text")))
            for block in [*objects(content), *objects(item.get("tool_calls"))]:
                self.item(block)
            self.answered = True
        elif kind in ("text", "output_text", "refusal"):
            self._say("reply", flatten([item])[0])
        elif role not in ("system", "developer") and kind not in _QUIET:
            self.log.warnings.unknown("block", kind)

    def _user(self, content: object) -> None:
        blocks = objects(content)
        for block in blocks:
            answer(self.log, block, self._calls)
        text, images = flatten([block for block in blocks if not shapes.result_of(block)] if blocks else content)
        if not text and not images:
            return
        self._earlier, last = None, self.log.turns[-1] if self.log.turns else None
        if self._ahead and _asked(self._ahead[-1]) == text:
            self._turn = self._ahead.pop()
        elif self._turn is None and last and _asked(last) == text and _unfinished(self.log, last):
            self._turn, self._ahead = last, []  # a retry
        else:
            self.log.prompt(text, None, images)
            self.log.must_end = False
            self._turn, self._ahead = self.log.turn_of(), []

    def _seen_before(self) -> list[Call | Message]:
        if self._earlier is None:
            self._earlier = list(self.log.turn_of(self._turn).entries)
        return self._earlier

    def _say(self, kind: MessageKind, text: str) -> None:
        if not text:
            return
        earlier = (entry.text for entry in self._seen_before() if isinstance(entry, Message) and entry.kind == kind)
        if "".join(text.split()) not in "".join("".join(earlier).split()):
            self.log.say(kind, text, None, self._turn)

    def _call(self, call: Call, item: Json) -> None:
        same = (
            entry
            for entry in self._seen_before()
            if isinstance(entry, Call)
            and (entry.id == call.id or not call.id)
            and (entry.tool, entry.arguments) == (call.tool, call.arguments)
            and not self._matched[entry.key]
        )
        known = next(same, None) or self.log.add(call, self._turn)
        self._calls[known.id] = known
        self._matched[known.key] += 1
        if (result := shapes.own_result(item)) and known.output is None:
            self.log.answer(known, result.text, **result.evidence)
        elif item.get("status") == "incomplete" and known.output is None:
            known.state = "turn_failed"
            self.log.note(known, CUT_NOTE)


def _asked(turn: Draft) -> str | None:
    first = turn.entries[0] if turn.entries else None
    return first.text if isinstance(first, Message) and first.kind == "prompt" else None


def _unfinished(log: Transcript, turn: Draft) -> bool:
    return turn.state in ("failed", "cut") or log.must_end or len(turn.entries) == 1


def read(log: Transcript, record: Json) -> None:
    continues = record.get("previous_response_id") or record.get("previous_interaction_id")
    given = record.get("messages", record.get("input")) if "type" not in record else None
    history = History(log, from_start=type(given) is list and not continues)
    items = [{"role": "user", "content": given}] if type(given) is str else objects(given)
    items += [obj(choice.get("message")) for choice in objects(record.get("choices"))]
    if "type" in record or "role" in record:
        items = [record]
    else:
        items += objects(record.get("output") or record.get("steps") or record.get("outputs"))
    for item in items:
        history.item(item)
    if not items:
        log.warnings.unknown("record", record.get("object"))
    elif history.answered and not log.must_end:
        settle(log, None)
    if usage := shapes.usage_of(record.get("usage")):
        log.spend(string(record.get("id")), string(record.get("model")), usage)
