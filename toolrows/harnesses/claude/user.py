"""Text in `user` records, most of which is not the user's: commands, interruptions, notifications, context."""

import re
from typing import Any

from toolrows.data.content import flatten
from toolrows.data.values import instant, number, obj, objects, string
from toolrows.harnesses.claude import evidence
from toolrows.model.calls import Call, Json, Message, Outcome, Result
from toolrows.reading.transcript import Transcript
from toolrows.text import escapes

_INJECTED = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "local-command-caveat")
_EXIT_CODE = re.compile(r"exit code (-?\d{1,9})\)?\Z")
_ENDINGS: dict[str, Outcome] = {"failed": "error", "killed": "cancelled", "stopped": "cancelled"}
_TITLES = ("summary", "aiTitle", "customTitle")  # each outranks those before it


def tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def _without_context(text: str) -> str:
    start, end = 0, len(text.rstrip())
    while tag := next((tag for tag in _INJECTED if text.startswith(f"<{tag}>", start)), None):
        close = text.find(f"</{tag}>", start)
        start = end if close < 0 else close + len(tag) + 3
        while text[start : start + 1].isspace():
            start += 1
    while (
        text.endswith("</system-reminder>", start, end) and (cut := text.rfind("\n<system-reminder>", start, end)) >= 0
    ):
        end = cut
        while end > start and text[end - 1].isspace():
            end -= 1
    return text[start:end]


class UserText:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self._prompts: dict[str, int] = {}  # the turn of the latest prompt under each parent record
        self._command: tuple[Json, str, float | None] | None = None
        self._typed: Call | None = None
        self._tasks: dict[str, Call] = {}
        self._title_rank = -1
        self.summaries: dict[str, str] = {}

    def read(self, record: Json, content: Any, at: float | None, owner: Call | None) -> None:
        transcript = self.transcript
        blocks = [{"type": "text", "text": content}] if type(content) is str else objects(content)
        text, images = flatten(
            [b | {"text": _without_context(b["text"])} if string(b.get("text")) else b for b in blocks]
        )
        if record.get("isCompactSummary"):
            last = transcript.last_entry(owner)
            divider = (
                last
                if isinstance(last, Message) and last.kind == "compaction"
                else transcript.add_compaction("", at=at, into=owner)
            )
            divider.detail = text
            transcript.mark_changed(divider)
        elif text.startswith("[Request interrupted by user"):
            transcript.interrupt_turn(at=at, into=owner)
        elif text.startswith("<task-notification>"):
            self._notified(text)
            transcript.add_message("notice", tagged(text, "summary") or "A background task ended", at=at, into=owner)
        elif text.startswith(("<command-name>", "<command-message>")):
            self.flush_command()
            self._command = record, f"{tagged(text, 'command-name')} {tagged(text, 'command-args')}".strip(), at
        elif text.startswith(("<local-command-stdout>", "<local-command-stderr>")):
            self.flush_command(
                escapes.strip(tagged(text, "local-command-stdout") + tagged(text, "local-command-stderr"))
            )
        elif text.startswith("<bash-input>"):
            arguments = {"command": tagged(text, "bash-input")}
            self._typed = transcript.add(
                Call(string(record.get("uuid")), "Bash", arguments, at=at, by_user=True), into=owner
            )
        elif text.startswith(("<bash-stdout>", "<bash-stderr>")):
            printed = "\n".join(filter(None, (tagged(text, "bash-stdout"), tagged(text, "bash-stderr"))))
            if self._typed:
                transcript.answer(self._typed, Result(printed, is_error=False, ended=at))
        elif text.startswith("<teammate-message"):
            transcript.add_message("notice", "Message from a teammate", at=at, into=owner, detail=text)
        elif text or images:
            self.flush_command()
            self._prompt(record, text, at, images, owner)

    def answered(self) -> None:
        """A slash command is a prompt only if the model goes on to answer it."""
        if self._command:
            (record, text, at), self._command = self._command, None
            self._prompt(record, text, at, (), None)

    def flush_command(self, printed: str = "") -> None:
        if self._command:
            (_, text, at), self._command = self._command, None
            if self.transcript.turns:  # set-up before the first prompt is not part of the conversation
                self.transcript.add_message("notice", text, at=at, detail=printed.strip())

    def _prompt(self, record: Json, text: str, at: float | None, images: Any, owner: Call | None) -> None:
        transcript = self.transcript
        if owner and any(isinstance(e, Message) and e.text == text for e in transcript.children.get(owner.key, ())[:1]):
            return
        if owner is None and "parentUuid" in record and not record.get("isSidechain"):
            parent = string(record["parentUuid"])
            if parent in self._prompts:  # two prompts under one parent: the first was rewound
                transcript.rewind(
                    [entry for turn in transcript.turns[self._prompts[parent] :] for entry in turn.entries]
                )
            self._prompts[parent] = len(transcript.turns)
        if text == "Warmup" and not transcript.turns:  # Claude Code's own request, to fill the model's cache
            transcript.is_auxiliary = True
        transcript.add_prompt(text, at=at, images=images, into=owner)

    def queued(self, record: Json, owner: Call | None) -> None:
        attachment = obj(record.get("attachment"))
        delivered = attachment.get("type") == "queued_command"
        text, images = flatten(attachment.get("prompt") if delivered else record.get("content"))
        if text.startswith("<task-notification>"):
            self._notified(text)
        elif delivered and attachment.get("commandMode", "prompt") == "prompt" and (text or images):
            # Typed while the agent worked, so it does not start a turn.
            self.transcript.add(Message("prompt", text, at=instant(record.get("timestamp")), images=images), into=owner)

    def reached(self, uuid: str) -> None:
        """A summary names the last record that it covers, which is often another session's."""
        if uuid in self.summaries:
            self.titled({"summary": self.summaries.pop(uuid)})

    def titled(self, record: Json) -> None:
        for rank, key in enumerate(_TITLES):
            if string(record.get(key)) and rank >= self._title_rank:
                self.transcript.title, self._title_rank = record[key], rank

    def started(self, call: Call, facts: Json) -> None:
        """Notes a call whose work goes on in the background."""
        task = facts.get("backgroundTaskId") or (facts.get("status") == "async_launched" and facts.get("agentId"))
        if string(task):
            self._tasks[string(task)] = call
            call.ended = None if "agentId" in facts else call.ended

    def _notified(self, text: str) -> None:
        fields = {key: tagged(text, key.replace("_", "-")) for key in ("task_id", "status", "summary")}
        report = text.partition("<result>")[2].rpartition("</result>")[0]
        duration = tagged(text, "duration_ms")
        self.finished(
            fields | {"result": report, "usage": {"duration_ms": int(duration) if duration.isdigit() else None}}
        )

    def finished(self, news: Json) -> None:
        call = self._tasks.get(string(news.get("task_id")))
        if call is None:
            return
        summary = string(news.get("summary"))
        call.state = _ENDINGS.get(string(news.get("status")), call.state)
        call.duration_ms = number(obj(news.get("usage")).get("duration_ms")) or call.duration_ms
        if not evidence.of(call).background_task:
            call.full_output = string(news.get("result")) or summary or call.full_output
        elif code := _EXIT_CODE.search(summary):
            call.exit_code = int(code[1])
        self.transcript.mark_changed(call)
