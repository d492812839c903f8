"""LangChain's messages. A graph may send one as chunks, again whole, and again in every later state."""

from collections.abc import Hashable

from msgspec.structs import replace

from toolrows.data import content, results
from toolrows.data.values import arguments_of, compact, dig, integer, objects, pretty, string
from toolrows.harnesses.apis import items
from toolrows.harnesses.apis.unstreamed import awaits_reply_to, settle
from toolrows.harnesses.langchain import messages
from toolrows.model.calls import Call, Json, Message, Result
from toolrows.reading.collector import Collector, Reply
from toolrows.reading.reader import Reader

_MADE_UP_IDS = ("lc_run-", "run-")


class LangChainReader(Reader):
    harness = "langchain"

    def begin(self) -> None:
        self._collector = Collector(self.transcript)
        self._streaming: dict[str, tuple[str, Reply]] = {}  # the latest chunk's id and its reply, by thread
        self._seen: set[Hashable] = set()
        self._owners: dict[str, Call] = {}

    def read(self, record: Json) -> None:
        """A record with no messages is some other part of a graph's state."""
        listed = [messages.unwrapped(one) for one in objects(record.get("messages")) or [record]]
        thread = string(record.get("thread"))
        is_history = messages.role_of(listed[0]) in ("human", "system") and len(listed) > 1
        # A state can follow the chunks of its own replies. What led up to those would now be out of order.
        shown = (place for place, message in enumerate(listed) if string(message.get("id")) in self._seen)
        start = next(shown, 0) if is_history else 0
        self._seen.update(filter(None, (string(message.get("id")) for message in listed[:start])))
        lineage = 0
        for message in listed[start:]:
            if "content" not in message:
                continue
            if messages.is_chunk(message):
                self._chunk(message, thread)
                continue
            identity: Hashable = string(message.get("id"))
            if not identity and is_history:  # then it is known by all that leads up to it
                identity = lineage = hash((lineage, compact(message)))
            if identity not in self._seen:
                self._seen.update([identity] if identity else [])
                self._message(message, thread)

    def flush(self) -> None:
        self._collector.flush()

    def close(self) -> None:
        self._collector.close()

    def _owner(self, thread: str) -> Call | None:
        """The call whose tool runs this graph, if only one can be meant."""
        node, nested, _ = thread.partition("|")
        if nested and node not in self._owners and self.transcript.turns:
            running = [call for call in self.transcript.turn_of().waiting.values() if call.parent is None]
            if len(running) == 1:
                self._owners[node] = running[0]
        return self._owners.get(node) if nested else None

    def _message(self, message: Json, thread: str) -> None:
        role = messages.role_of(message)
        if role == "human":
            self._prompt(message, thread)
        elif role == "ai":
            self._reply(message, self._owner(thread))
        elif role == "tool":
            self._result(message)
        elif role == "interrupt":
            asked = message["content"]
            self.transcript.add_message("notice", "Waiting for an answer", detail=string(asked) or pretty(asked))
        elif role not in ("system", "remove"):
            self.transcript.warnings.unknown("message", role)

    def _prompt(self, message: Json, thread: str) -> None:
        text, images = content.flatten(messages.with_usual_blocks(message["content"]))
        if "|" in thread:
            self.transcript.add(Message("prompt", text, images=images), into=self._owner(thread))
            return
        self._end_replies()
        if not awaits_reply_to(self.transcript, text):
            self.transcript.add_prompt(text, images=images)

    def _reply(self, message: Json, owner: Call | None) -> None:
        for kind, _, text in messages.texts_of(message):
            if text:
                self.transcript.add_message(kind, text, into=owner)
        self._provider_calls(message, owner)
        for asked in [*objects(message.get("tool_calls")), *objects(message.get("invalid_tool_calls"))]:
            call = Call(string(asked.get("id")), string(asked.get("name")), arguments_of(asked.get("args")))
            known = self.transcript.find_call(call.id)
            if known is None or known.output is not None:
                known = self.transcript.add(call, into=owner)
            if asked.get("type") == "invalid_tool_call":
                complaint = string(asked.get("error")) or "The arguments could not be parsed, so the call did not run."
                self.transcript.answer(known, Result(complaint, is_error=True))
        self._count(message, owner)
        if owner is None:
            settle(self.transcript, None)

    def _provider_calls(self, message: Json, owner: Call | None) -> None:
        for block in messages.provider_blocks(message):
            if call := items.whole_call(block | {"arguments": block["args"]} if "args" in block else block):
                self.transcript.add(call, into=owner)
                if result := items.own_result(block):
                    self.transcript.answer(call, result)
            elif result := items.result_of(block):
                failed = result.is_error or block.get("status") == "error"
                self.transcript.add_result(items.answered_id(block), replace(result, is_error=failed))

    def _result(self, message: Json) -> None:
        call_id = string(message.get("tool_call_id"))
        call = self.transcript.find_call(call_id)
        for thread, (_, reply) in list(self._streaming.items()):
            if call and any(part.entry is call for part in reply.parts.values()):
                self._end_reply(thread)
        result = results.of_data(messages.with_usual_blocks(message["content"]))
        self.transcript.add_result(call_id, replace(result, is_error=message.get("status") == "error"))

    def _count(self, message: Json, owner: Call | None) -> None:
        """A chunk's figures add to those of the chunks before it."""
        model = string(dig(message, "response_metadata", "model_name"))
        tokens = messages.tokens_of(message)
        if model or tokens:
            self.transcript.record_usage(object(), model=model, tokens=tokens, into=owner)

    # Chunks

    def _chunk(self, chunk: Json, thread: str) -> None:
        chunk_id = string(chunk.get("id"))
        owner = self._owner(thread)
        if thread in self._streaming and _is_another(self._streaming[thread][0], chunk_id):
            self._end_reply(thread)
        _, reply = self._streaming.get(thread) or ("", self._collector.begin(object(), owner))
        self._streaming[thread] = chunk_id, reply
        self._seen.update([chunk_id] if chunk_id else [])
        for kind, index, text in messages.texts_of(chunk):
            reply.delta((kind, index), text, kind)
        for piece in objects(chunk.get("tool_call_chunks")):
            key = integer(piece.get("index"))
            if piece.get("id") or piece.get("name"):
                reply.call(key, Call(string(piece.get("id")), string(piece.get("name")), ""))
            reply.delta(key, string(piece.get("args")))
        self._provider_calls(chunk, owner)
        self._count(chunk, owner)
        if chunk.get("chunk_position") == "last":
            self._end_reply(thread)

    def _end_reply(self, thread: str) -> None:
        _, reply = self._streaming.pop(thread)
        reply.end(normally=True)
        if not isinstance(reply.place, Call):
            settle(self.transcript, reply.place)

    def _end_replies(self) -> None:
        for thread in list(self._streaming):
            self._end_reply(thread)


def _is_another(earlier: str, later: str) -> bool:
    """Some chunks of a reply have the provider's id, and the rest one that LangChain made up."""
    alike = earlier.startswith(_MADE_UP_IDS) == later.startswith(_MADE_UP_IDS)
    return bool(earlier and later) and earlier != later and alike
