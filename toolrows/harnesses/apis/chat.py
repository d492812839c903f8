"""OpenAI Chat Completions, and the servers that imitate it."""

from toolrows.data.content import flatten
from toolrows.data.values import dig, integer, obj, objects, parsed, string
from toolrows.harnesses.apis.protocol import Protocol
from toolrows.model.calls import Call, Json
from toolrows.reading.collector import Reply


class Chat(Protocol):
    def reset(self) -> None:
        self._first_chunk: Json | None = None
        self._had_role = False

    def done(self) -> None:
        self.finish()  # some servers send no finish reason

    def read(self, event: Json, kind: str) -> None:
        """There is no opening event: a reply begins with a new id, or with its first chunk coming again."""
        choices = objects(event.get("choices"))
        chunk_id = string(event.get("id"))
        has_role = any(dig(choice, "delta", "role") for choice in choices)
        adds = any(value for choice in choices for key, value in obj(choice.get("delta")).items() if key != "role")
        ended = self.reply is None or not self.reply.open
        again = event == self._first_chunk and has_role and (ended or not self._had_role)
        # The closing chunk with the usage may name the role again, without being a new reply.
        if again or (adds and ended) or (has_role and (self.reply is None or (chunk_id and chunk_id != self.key))):
            self.begin(chunk_id or (self.key if again else None), event.get("model"))
            self._first_chunk = event
        self._had_role = has_role
        for choice in choices:
            self._choice(self.current(), integer(choice.get("index")) or 0, obj(choice.get("delta")))
        if event.get("usage"):
            self.count(event["usage"])
        reasons = [string(choice.get("finish_reason")) for choice in choices]
        if any(reasons) and "error" not in reasons and not event.get("error"):
            self.finish(max(reasons))

    def _choice(self, reply: Reply, choice: int, delta: Json) -> None:
        reply.delta((choice, "thought"), string(delta.get("reasoning_content") or delta.get("reasoning")), "reasoning")
        reply.delta((choice, "text"), flatten(delta.get("content"), "")[0] or string(delta.get("refusal")), "reply")
        older_call = obj(delta.get("function_call"))
        for piece in [{"function": older_call}] if older_call else objects(delta.get("tool_calls")):
            key = (choice, integer(piece.get("index")))
            function = obj(piece.get("function") or piece.get("custom"))
            if (
                function.get("name")
                and not piece.get("id")
                and function.get("arguments")
                and parsed(reply.part(key).text)
            ):
                reply.parts[object()] = reply.parts.pop(key)  # with no id or index, a whole call is followed by another
            if piece.get("id") or function.get("name"):
                reply.call(key, Call(string(piece.get("id")), string(function.get("name")), ""), "custom" in piece)
            arguments = function.get("arguments", function.get("input"))
            if type(arguments) is str:
                reply.delta(key, arguments)
            else:
                reply.arguments(key, arguments)
