"""The model's replies: whole in `assistant` records, one block to a record, and in pieces in `stream_event` records."""

import re
from collections import Counter

from toolrows.data.content import flatten
from toolrows.data.values import dig, obj, string
from toolrows.harnesses.apis import messages
from toolrows.harnesses.claude import tags
from toolrows.model.calls import Call, Json
from toolrows.reading import notices
from toolrows.reading.collector import Collector, Reply, TextKind
from toolrows.reading.transcript import Transcript

TEXT_BLOCKS: dict[str, TextKind] = {"text": "reply", "thinking": "reasoning"}
# A copy of an error in a fork, and one in an older stream, has lost its flag.
_ERROR = re.compile(r"API Error|Prompt is too long|Invalid API key|Credit balance is too low|Request timed out")


class Replies:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.collector = Collector(transcript)
        self._streaming: dict[str, Reply] = {}  # by the key of the sub-agent's call
        self._blocks_seen: Counter[tuple[str, str]] = Counter()
        self._starts: dict[str, float | None] = {}  # of calls that have not been read yet

    def streamed(self, message: Json) -> Reply | None:
        return self.collector.replies.get(string(message.get("id")))

    def read_event(self, record: Json, owner: Call | None) -> None:
        event = obj(record.get("event"))
        thread = owner.key if owner else ""
        if event.get("type") == "message_start":
            self._streaming[thread] = self.collector.begin(string(dig(event, "message", "id")), owner)
        elif event.get("type") == "message_stop" and thread in self._streaming:
            self._streaming.pop(thread).end(normally=True)
        elif thread in self._streaming:
            messages.content_event(self._streaming[thread], event)

    def add_synthetic(self, record: Json, *, at: float | None, owner: Call | None) -> None:
        """Claude Code's own words in the model's place: an error, or what a local command printed."""
        text = flatten(dig(record, "message", "content"))[0]
        if text == "No response requested.":
            return
        if record.get("isApiErrorMessage") or record.get("error") or _ERROR.match(text):
            self.transcript.fail_turn(text, at=at, into=owner)
        else:
            notices.add_text(self.transcript, text, at=at, into=owner)

    def add_text(self, message: Json, block: Json, *, at: float | None, owner: Call | None) -> None:
        kind = TEXT_BLOCKS[block["type"]]
        text = string(block.get(block["type"]))
        if streamed := self.streamed(message):
            rank = self._blocks_seen[message["id"], kind]
            self._blocks_seen[message["id"], kind] += 1
            keys = [key for key, part in streamed.parts.items() if part.kind == kind]
            streamed.whole_text(keys[rank] if rank < len(keys) else (kind, rank), kind, text, at)
            return
        if kind == "reply" and tags.opens_with(text, "thinking"):  # a model that thinks aloud in its answer
            self.transcript.add_message("reasoning", tags.inside(text, "thinking").strip(), at=at, into=owner)
            text = text.partition("</thinking>")[2]
        if text.strip() and text != "(no content)":
            self.transcript.add_message(kind, text, at=at, into=owner)

    def add_call(
        self, message: Json, block: Json, *, at: float | None, owner: Call | None, is_new: bool
    ) -> Call | None:
        """None for a copy of a known call, as progress records and resumed sessions hold.

        Some providers use one id again and again, so a record that `is_new` only repeats a call that is still open.
        """
        arguments = block.get("input")
        call = Call(string(block.get("id")), string(block.get("name")), {} if arguments is None else arguments)
        if streamed := self.streamed(message):
            call = streamed.call(call.id, call)
            streamed.arguments(call.id, arguments, closed=True)
        else:
            known = self.transcript.find_call(call.id)
            is_same = known and (known.tool, known.arguments) == (call.tool, call.arguments)
            if known and is_same and (known.output is None or not is_new):
                return None
            call.server = string(block.get("server_name")) or None
            self.transcript.add(call, into=owner)
        call.at = self._starts.pop(call.id, None) or at
        return call

    def note_start(self, call_id: str, at: float | None) -> None:
        """When a call really began, after any wait for approval."""
        if call := self.transcript.find_call(call_id):
            call.at = at or call.at
            self.transcript.mark_changed(call)
        else:
            self._starts[call_id] = at
