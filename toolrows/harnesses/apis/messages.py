"""Anthropic Messages."""

from toolrows.data.values import dig, integer, obj, objects, string
from toolrows.harnesses.apis import items
from toolrows.harnesses.apis.protocol import Protocol
from toolrows.model.calls import Json
from toolrows.reading.collector import Reply, TextKind

_TEXTS: dict[str, TextKind] = {"text": "reply", "thinking": "reasoning"}


class Messages(Protocol):
    def reset(self) -> None:
        self._stop = ""

    def read(self, event: Json, kind: str) -> None:
        if kind == "message_start":
            message = obj(event.get("message"))
            reply = self.begin(message.get("id"), message.get("model"))
            self.count(message.get("usage"))
            for position, block in enumerate(objects(message.get("content"))):
                _block(reply, ("whole", position), block)
        elif kind == "message_delta":
            self._stop = string(dig(event, "delta", "stop_reason"))
            self.count(event.get("usage"))
        elif kind == "message_stop":
            self.finish(self._stop)
        else:
            content_event(self.current(), event)


def content_event(reply: Reply, event: Json) -> None:
    kind = event.get("type")
    index = integer(event.get("index"))
    if kind == "content_block_start":
        _block(reply, index, obj(event.get("content_block")))
    elif kind == "content_block_delta":
        delta = obj(event.get("delta"))
        what = string(delta.get("type")).removesuffix("_delta")
        if what == "compaction":
            reply.transcript.add_compaction(string(delta.get("content")), into=reply.place)
        else:
            reply.delta(index, string(delta.get(what if what in _TEXTS else "partial_json")), _TEXTS.get(what))
    elif kind == "content_block_stop":
        reply.snapshot(index, "", closed=True)


def _block(reply: Reply, index: object, content: Json) -> None:
    kind = string(content.get("type"))
    if kind in _TEXTS:
        reply.whole_text(index, _TEXTS[kind], string(content.get(kind)), closed=False)
    elif call := items.call_of(content):
        reply.call(index, call)
        reply.arguments(index, content.get("input"))
    elif result := items.result_of(content):
        reply.transcript.add_result(items.answered_id(content), result)
    elif kind != "compaction" and kind not in items.QUIET:  # a summary comes whole, in its one delta
        reply.transcript.warnings.unknown("block", kind)
