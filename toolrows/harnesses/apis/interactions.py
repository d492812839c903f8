"""Gemini Interactions, under its present and earlier event names."""

from typing import Any

from toolrows.data.content import flatten
from toolrows.data.values import obj, objects, string
from toolrows.harnesses.apis import items, unstreamed
from toolrows.harnesses.apis.protocol import Protocol
from toolrows.model.calls import Json
from toolrows.reading.collector import Reply, TextKind

_TEXTS: dict[str, TextKind] = {
    "text": "reply",
    "model_output": "reply",
    "thought": "reasoning",
    "thought_summary": "reasoning",
}


class Interactions(Protocol):
    def reset(self) -> None:
        self._event_ids: set[str] = set()
        self._steps: dict[Any, Json] = {}

    def read(self, event: Json, kind: str) -> None:
        interaction = obj(event.get("interaction"))
        index = event.get("index")
        event_id = string(event.get("event_id"))
        if kind in ("interaction.created", "interaction.start"):
            self.begin(interaction.get("id"), interaction.get("model"))
        elif event_id and event_id in self._event_ids:
            return
        self._event_ids.add(event_id)
        reply = self.current()
        stage = kind.partition(".")[2]
        if kind in ("interaction.completed", "interaction.complete"):
            self._completed(reply, interaction)
        elif type(event.get("delta")) is str:  # a gateway's dialect
            reply.delta("answer", event["delta"], "reply")
        elif stage == "stop":
            reply.snapshot(index, "", closed=True)
        elif stage in ("start", "delta") and not kind.startswith("interaction."):
            self._step(reply, index, obj(event.get("step") or event.get("content") or event.get("delta")), stage)

    def _step(self, reply: Reply, index: Any, step: Json, stage: str) -> None:
        kind = string(step.get("type"))
        if kind == "arguments_delta":
            reply.delta(index, string(step.get("arguments")))
        elif kind in _TEXTS:
            inner = step.get("content") or step.get("summary")
            if obj(inner):
                inner = [inner]
            reply.delta(index, string(step.get("text")) or flatten(inner)[0], _TEXTS[kind])
        elif kind.endswith(("_call", "_result")):
            whole = self._steps[index] = self._steps.get(index, {}) | step
            if call := items.call_of(whole):
                arguments = call.arguments
                reply.call(index, call)
                reply.arguments(index, arguments)
            elif "result" in whole or stage == "delta":
                unstreamed.answer(self.transcript, whole)

    def _completed(self, reply: Reply, interaction: Json) -> None:
        answers = [key for key, part in reply.parts.items() if part.kind == "reply"] or ["answer"]
        steps = objects(interaction.get("steps"))
        texts = [
            string(s.get("text")) or flatten(s.get("content"))[0] for s in steps if s.get("type") == "model_output"
        ]
        for position, step in enumerate(steps):
            if string(step.get("type")).endswith(("_call", "_result")):
                self._step(reply, ("final", position), step, "delta")
        for position, text in enumerate(texts):
            key = answers[position] if position < len(answers) else ("answer", position)
            reply.whole_text(key, "reply", text)
        self.count(interaction.get("usage"))
        status = string(interaction.get("status"))
        if status == "failed":
            self.fail(interaction.get("error"))
        else:
            self.finish(status)
        if status == "cancelled":
            self.transcript.interrupt_turn(into=reply.place)
