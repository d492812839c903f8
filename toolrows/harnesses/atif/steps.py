"""The steps of one trajectory. One step of the agent holds a reply, its calls and their results."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from toolrows.data.values import arguments_of, dig, instant, obj, objects, string
from toolrows.harnesses.atif import agents, folders
from toolrows.harnesses.atif.spending import Spending
from toolrows.harnesses.gemini.parts import STAND_IN_REPLIES
from toolrows.model.calls import Call, Image, Json, Message, Result
from toolrows.reading import notices
from toolrows.reading.transcript import Transcript

# Some agents end with a call, and not with a reply.
_CLOSING_TOOLS = ("mark_task_complete", "task_complete", "complete_task", "finish", "submit")
_SHARED_RESULT = "The calls of this step share one result, which is with the last of them."


class Steps:
    def __init__(
        self,
        transcript: Transcript,
        trajectory: Json,
        *,
        path: Path | None,
        parent: Call | None,
        spending: Spending,
        follow: Callable[[Json, Call | None], None],
    ) -> None:
        self.transcript = transcript
        self.path = path
        self.parent = parent
        self.is_aside = False  # it is a sub-agent's that no call started, so its words are not the conversation's
        self.resumes_turn = False  # its first prompt only hands over the work of an earlier document
        self.has_finished = False  # the agent's latest step was its last word
        self.calls: list[Call] = []
        self._spending = spending
        self._follow = follow  # reads the sub-agent that a result refers to
        self._agent = agents.by_name(string(dig(trajectory, "agent", "name")), transcript)
        self._model = string(dig(trajectory, "agent", "model_name"))

    def read(self, step: Json) -> None:
        source = step.get("source")
        owner = self._agent.owner(step) or self.parent
        at = instant(step.get("timestamp"))
        text, images = self._content(step.get("message"))
        calls: list[Call] = []
        if source == "agent":
            calls = self._add_work(step, text, images, at=at, into=owner)
        elif source not in ("user", "system"):
            self.transcript.warnings.unknown("step", source)
        elif source == "system":
            self._add_system_text(step, text, at=at, into=owner)
        elif self.is_aside:
            self._add_notice("Task for a sub-agent", text, at=at, into=owner)
        elif self.resumes_turn:
            self.transcript.add(Message("prompt", text, at=at, images=images), into=owner)
        else:
            self._agent.add_user_text(text, images, at=at, into=owner)
        self.calls += calls
        self._add_results(step, calls, at=at, into=owner)
        if source == "agent" and not self.is_aside:
            self.resumes_turn = False
            if owner is None:
                self.has_finished = calls[-1].tool in _CLOSING_TOOLS if calls else bool(text.strip())
                self.transcript.expect_more(not self.has_finished)

    def close(self) -> None:
        self._agent.close()

    def _add_work(
        self, step: Json, text: str, images: tuple[Image, ...], *, at: float | None, into: Call | None
    ) -> list[Call]:
        transcript = self.transcript
        self._agent.model_spoke()
        if self.is_aside:
            self._add_notice(notices.REPORT, text, at=at, into=into)
        else:
            if reasoning := string(step.get("reasoning_content")):
                transcript.add_message("reasoning", reasoning, at=at, into=into)
            if (text.strip() or images) and text not in STAND_IN_REPLIES:
                transcript.add(Message("reply", text, at=at, images=images), into=into)
        cwd = string(dig(step, "extra", "cwd")) or None
        calls = []
        for made in objects(step.get("tool_calls")):
            arguments = arguments_of(made.get("arguments"))
            call = Call(string(made.get("tool_call_id")), string(made.get("function_name")), arguments, at=at, cwd=cwd)
            if self._agent.is_call(call):
                self._agent.add_call(call, into=into)
                calls.append(call)
        model = string(step.get("model_name")) or self._model
        self._spending.add_step(obj(step.get("metrics")), model=model, into=into)
        return calls

    def _add_system_text(self, step: Json, text: str, *, at: float | None, into: Call | None) -> None:
        """Alone, it is the system prompt or a reminder for the model. With a result, it is an event."""
        if self.transcript.turns and objects(dig(step, "observation", "results")):
            notices.add_text(self.transcript, text, at=at, into=into)

    def _add_results(self, step: Json, calls: list[Call], *, at: float | None, into: Call | None) -> None:
        """An id is unique only within its step."""
        results = objects(dig(step, "observation", "results"))
        named = {string(result.get("source_call_id")) for result in results}
        unnamed = [call for call in calls if call.id not in named]
        waiting: dict[str, list[Call]] = {}
        for made in reversed(calls):
            waiting.setdefault(made.id, []).append(made)
        loose = [result for result in results if not result.get("source_call_id")]
        for result in results:
            call = None
            if namesakes := waiting.get(string(result.get("source_call_id"))):
                call = namesakes.pop()
            elif unnamed and not result.get("source_call_id"):
                call = unnamed.pop(0) if len(loose) == len(calls) else self._last_of_sharing(unnamed)
            text, images = self._content(result.get("content"))
            if call:
                extra = obj(result.get("extra") or dig(step, "extra", "tool_call_details", call.id))
                if not extra and len(calls) == 1:  # before 1.7, only a step had room for a converter's own data
                    extra = obj(step.get("extra"))
                is_absent = result.get("content") is None and not result.get("subagent_trajectory_ref")
                self._agent.answer(call, Result(text, images, state="no_output" if is_absent else None), extra)
            else:
                self._add_notice("Observation", text, at=at, into=into)
            for reference in objects(result.get("subagent_trajectory_ref")):
                self._follow(reference, call or into)

    def _last_of_sharing(self, calls: list[Call]) -> Call:
        """Takes all of the calls off the list."""
        last = calls.pop()
        while calls:
            call = calls.pop()
            self.transcript.answer(call, Result("", state="no_output"))
            self.transcript.add_note(call, _SHARED_RESULT)
            self.transcript.add_note(last, _SHARED_RESULT)
        return last

    def _add_notice(self, label: str, text: str, *, at: float | None, into: Call | None) -> None:
        if text.strip():
            self.transcript.add_message("notice", label, at=at, into=into, detail=text)

    def _content(self, value: Any) -> tuple[str, tuple[Image, ...]]:
        """A picture or a sound is never data, but the name of a file or a URL."""
        if type(value) is not list:
            return string(value), ()
        texts = []
        images = []
        for part in objects(value):
            name = string(dig(part, "source", "path"))
            path = folders.named_file(self.path, name) if part.get("type") == "image" else None
            if path and (image := folders.image_in(path, string(dig(part, "source", "media_type")))):
                self.transcript.inputs.add(path)
                images.append(image)
            else:
                texts.append(f"[{part.get('type')}: {name}]" if name else string(part.get("text")))
        return "\n\n".join(filter(None, texts)), tuple(images)
