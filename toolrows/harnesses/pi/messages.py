"""Pi's messages, which are the same in a session file, in the stream and in a sub-agent's result."""

import re

from toolrows.data.content import flatten
from toolrows.data.values import arguments_of, dig, integer, number, obj, objects, string
from toolrows.harnesses.pi import evidence
from toolrows.model.calls import Call, Image, Json, Result
from toolrows.model.usage import Tokens
from toolrows.reading import notices
from toolrows.reading.collector import Reply, TextKind
from toolrows.reading.transcript import Transcript

TEXTS: dict[str, TextKind] = {"text": "reply", "thinking": "reasoning"}
_AT_ONCE_MS = 3
_NOTICEABLE_MS = 100

_SKILL = re.compile(r'<skill name="([^"\n]+)" location="[^"\n]*">\n(.*?)\n</skill>(?:\n\n|\s*\Z)', re.DOTALL)
_FILE = re.compile(r'<file name="([^"\n]+)">(.*?)</file>(?:\n|\Z)', re.DOTALL)


class Messages:
    def __init__(self, transcript: Transcript, parent: Call | None = None) -> None:
        self.transcript = transcript
        self.parent = parent
        self._previous: Call | None = None  # the last result of the batch that is running

    def add(self, message: Json, *, at: float | None, entry_id: str = "") -> None:
        transcript = self.transcript
        role = message.get("role")
        if role == "assistant":
            self.add_reply(message, at=at)
        elif role == "toolResult":
            self._add_result(message, at)
        elif role == "user":
            text, images = flatten(message.get("content"))
            _add_prompt(transcript, text, images=images, at=at, into=self.parent)
        elif role == "bashExecution":
            self._add_typed_command(message, at=at, entry_id=entry_id)
        elif role in ("custom", "hookMessage"):
            if message.get("display"):
                label = "Message from an extension"
            else:
                label = notices.INSTRUCTIONS
            if text := flatten(message.get("content"))[0]:
                transcript.add_message("notice", label, at=at, into=self.parent, detail=text)
        elif role == "compactionSummary":
            transcript.add_compaction(string(message.get("summary")), at=at, into=self.parent)
            self.record_side_usage(message)
        elif role == "branchSummary":
            summary = string(message.get("summary"))
            transcript.add_message("notice", "Went back to an earlier point", at=at, into=self.parent, detail=summary)
            self.record_side_usage(message)
        elif role != "system":
            transcript.warnings.unknown("message", role)

    def add_reply(self, message: Json, *, at: float | None, streamed: Reply | None = None) -> None:
        transcript = self.transcript
        stop = message.get("stopReason")
        self._previous = None
        for index, block in enumerate(objects(message.get("content"))):
            kind = string(block.get("type"))
            if kind == "toolCall":
                call = self._add_call(block, index=index, at=at, streamed=streamed)
                if stop == "error":
                    transcript.add_note(
                        call, "The reply broke off, so the call did not run. Its arguments may be cut short."
                    )
            elif kind not in TEXTS:
                transcript.warnings.unknown("block", kind)
            elif streamed:
                streamed.whole_text(index, TEXTS[kind], string(block.get(kind)), at)
            elif string(block.get(kind)):
                transcript.add_message(TEXTS[kind], block[kind], at=at, into=self.parent)
        if streamed:
            streamed.end(normally=True)
        usage = obj(message.get("usage"))
        request = object()
        transcript.record_usage(request, model=string(message.get("model")), tokens=_tokens(usage), into=self.parent)
        transcript.record_cost(request, number(dig(usage, "cost", "total")))
        if stop == "error":
            transcript.fail_turn(string(message.get("errorMessage")) or "The request failed.", at=at, into=self.parent)
        elif stop == "aborted":
            transcript.interrupt_turn(at=at, into=self.parent)
        elif stop == "length":
            notices.add_early_stop(transcript, "length", at=at, into=self.parent)
        elif stop == "stop" and self.parent is None and not transcript.must_end:
            transcript.finish_turn()

    def record_side_usage(self, record: Json) -> None:
        """What a summary, a tool or the warming of a cache spent."""
        if usage := obj(record.get("usage")):
            request = object()
            model = string(record.get("model"))
            self.transcript.record_side_usage(request, model=model, tokens=_tokens(usage), into=self.parent)
            self.transcript.record_cost(request, number(dig(usage, "cost", "total")))

    def _add_call(self, block: Json, *, index: int, at: float | None, streamed: Reply | None) -> Call:
        arguments = arguments_of(block.get("arguments"))
        call = Call(string(block.get("id")), string(block.get("name")), arguments, at=at)
        if streamed is None:
            return self.transcript.add(call, into=self.parent)
        call = streamed.call(index, call)
        streamed.arguments(index, arguments, closed=True)
        return call

    def _add_typed_command(self, message: Json, *, at: float | None, entry_id: str) -> None:
        call = Call(
            entry_id,
            "bashExecution",
            {"command": string(message.get("command"))},
            at=at,
            by_user=True,
            output=string(message.get("output")),
            exit_code=integer(message.get("exitCode")),
            is_error=False,
            state="cancelled" if message.get("cancelled") else None,
        )
        self.transcript.add(call, into=self.parent)

    def _add_result(self, message: Json, at: float | None) -> None:
        call = self.transcript.add_result(string(message.get("toolCallId")), result_of(message, at=at))
        if call is None:
            return
        details = obj(message.get("details"))
        if call.tool.startswith("mcp__") and string(details.get("server")):
            call.server = details["server"]
            call.name = string(details.get("tool")) or None
        self._time_within_batch(call)
        for inner in objects(dig(message, "nestedCalls", "calls")):
            self.transcript.add(_script_call(inner), into=call)
        runs = [objects(run["messages"]) for run in objects(details.get("results")) if run.get("messages")]
        for run in runs:
            sub_agent = Messages(self.transcript, parent=call)
            for said in run:
                sub_agent.add(said, at=number(said.get("timestamp")) if said.get("role") == "user" else None)
        if not runs:  # a sub-agent's replies have given their own figures
            self.record_side_usage(message)

    def _time_within_batch(self, call: Call) -> None:
        """Without its own duration a call starts when the last one ended, unless a batch's results came at once."""
        previous = self._previous
        self._previous = call
        if previous is None or not (call.ended and previous.ended and call.at):
            return
        if call.ended - previous.ended > _AT_ONCE_MS:
            call.at = previous.ended
        elif call.ended - call.at > _NOTICEABLE_MS:
            call.at = previous.at = None
            self.transcript.mark_changed(previous)


def result_of(message: Json, *, at: float | None = None) -> Result:
    text, images = flatten(message.get("content"))
    return Result(
        text,
        images=images,
        is_error=message.get("isError") is True,
        ended=at,
        duration_ms=number(message.get("durationMs")),
        evidence=evidence.read(obj(message.get("details"))),
    )


def _add_prompt(
    transcript: Transcript, text: str, *, images: tuple[Image, ...], at: float | None, into: Call | None
) -> None:
    """Pi writes a skill's text, and each file named with `@`, into the message. They are folded after the prompt."""
    folded: list[tuple[str, str]] = []
    typed: list[str] = []  # what stands for the prompt if there are no other words
    position = 0
    while attached := _FILE.match(text, position):
        folded.append((f"File: {attached[1]}", attached[2].strip("\n")))
        typed.append(f"@{attached[1]}")
        position = attached.end()
    if skill := _SKILL.match(text, position):
        folded.append((f"Skill: {skill[1]}", skill[2]))
        typed.append(f"/skill:{skill[1]}")
        position = skill.end()
    words = text[position:]
    if into:  # the example extension that runs sub-agents labels their task
        words = words.removeprefix("Task: ")
    transcript.add_prompt(words if words.strip() else " ".join(typed), at=at, images=images, into=into)
    for label, detail in folded:
        transcript.add_message("notice", label, at=at, into=into, detail=detail)


def _script_call(inner: Json) -> Call:
    status = inner.get("status")
    return Call(
        string(inner.get("id")),
        string(inner.get("name")),
        arguments_of(inner.get("arguments")),
        output=string(inner.get("error")),
        duration_ms=number(inner.get("durationMs")),
        is_error=status != "ok",
        state=None if status in ("ok", "error") else "cancelled",
        notes=("Pi keeps no output for a script's calls.",),
    )


def _tokens(usage: Json) -> Tokens:
    return Tokens.of_parts(
        fresh=integer(usage.get("input")),
        written=integer(usage.get("cacheWrite")),
        read=integer(usage.get("cacheRead")),
        output=integer(usage.get("output")),
    )
