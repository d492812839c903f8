"""Takes each record to its protocol. Requests, results and replies may be mixed, as a gateway sees them."""

from toolrows.data.values import objects, string
from toolrows.harnesses.apis import unstreamed
from toolrows.harnesses.apis.chat import Chat
from toolrows.harnesses.apis.interactions import Interactions
from toolrows.harnesses.apis.messages import Messages
from toolrows.harnesses.apis.protocol import Protocol
from toolrows.harnesses.apis.responses import Responses
from toolrows.model.calls import Json
from toolrows.reading.collector import Collector
from toolrows.reading.reader import Reader

_PROTOCOLS: dict[tuple[str, ...], type[Protocol]] = {
    ("message_", "content_block_"): Messages,
    ("response.",): Responses,
    ("interaction.", "step.", "content."): Interactions,
    ("chat",): Chat,
}


class ApiReader(Reader):
    harness = "api"

    def begin(self) -> None:
        self._collector = Collector(self.transcript)
        self._protocol = Protocol(self._collector)
        self._reply_ids: set[str] = set()
        self._follows_stream = False

    def read(self, record: Json) -> None:
        kind = string(record.get("event_type") or record.get("type"))
        if "choices" in record and not any("message" in choice for choice in objects(record["choices"])):
            kind = "chat"
        protocol = next((protocol for starts, protocol in _PROTOCOLS.items() if kind.startswith(starts)), None)
        if protocol:
            if type(self._protocol) is not protocol:
                self._protocol = protocol(self._collector)
            self._protocol.read(record, kind)
            self._follows_stream = True
        if kind == "error" or (kind in ("", "chat") and record.get("error")):
            self._protocol.fail(record.get("error") or record)
        elif kind == "[DONE]":
            self._protocol.done()
        elif protocol is None and kind not in ("ping", "keepalive"):
            self._collector.flush()  # a history is compared with what the streams have built
            reply_id = string(record.get("id"))
            is_known = reply_id in self._reply_ids or reply_id in self._collector.replies
            unstreamed.read(self.transcript, record, may_repeat=is_known or self._follows_stream)
            self._follows_stream &= record.get("role") not in ("user", "tool") and "output" not in record
            self._reply_ids.update(filter(None, [reply_id]))

    def flush(self) -> None:
        self._collector.flush()

    def close(self) -> None:
        self._collector.close()
