"""Sorts the text in `user` records, most of which is not the user's: interruptions, notifications, context."""

from typing import Any

from msgspec import Struct

from toolrows.data.content import flatten
from toolrows.data.values import dig, instant, obj, objects, string
from toolrows.harnesses.claude import background, tags
from toolrows.harnesses.claude.background import Background
from toolrows.harnesses.claude.prompts import Prompts
from toolrows.harnesses.claude.queue import Queue
from toolrows.model.calls import Call, Image, Json, Message, Result
from toolrows.reading import notices
from toolrows.reading.transcript import Transcript
from toolrows.text import escapes
from toolrows.text.patterns import lazy

_SKILL = "Base directory for this skill:"
SUMMARY_OPENING = "This session is being continued from a previous conversation"
_BOILERPLATE = ("Caveat: The messages below", "[Image: ", "[Image source: ", "Continue from where you left off.")
_SENDERS = {"peer": "another session", "channel": "a channel", "coordinator": "the coordinator"}
_NEWEST_COMMIT = lazy(r"\nRecent commits:\s+([0-9a-f]{7,64}) ")
_FILE_TOOLS = ("Bash", "Edit", "MultiEdit", "Read", "Write")


class _Said(Struct, kw_only=True):
    record: Json
    text: str
    context: str  # what an editor or a hook added
    images: tuple[Image, ...]
    at: float | None
    owner: Call | None


def _said(record: Json, content: Any, owner: Call | None) -> _Said:
    blocks: list[Json | str] = []
    context: list[str] = []
    for block in [{"text": content}] if type(content) is str else objects(content):
        if text := string(block.get("text")):
            words, added = tags.without_context(text)
            blocks.append(words)
            context += added
        else:
            blocks.append(block)
    text, images = flatten(blocks)
    at = instant(record.get("timestamp"))
    return _Said(record=record, text=text, context="\n\n".join(context), images=images, at=at, owner=owner)


class UserText:
    def __init__(self, transcript: Transcript, prompts: Prompts, tasks: Background) -> None:
        self.transcript = transcript
        self._prompts = prompts
        self._background = tasks
        self._queue = Queue()
        self._shell_command: Call | None = None

    def read(self, record: Json, content: Any, owner: Call | None) -> None:
        said = _said(record, content, owner)
        text = said.text
        if record.get("isCompactSummary") or (record.get("isSynthetic") and text.startswith(SUMMARY_OPENING)):
            self._add_summary(said)
        elif text.startswith("[Request interrupted by user"):
            self.transcript.interrupt_turn(at=said.at, into=owner)
        elif self._add_command(said) or self._add_from_others(said, mid_turn=False):
            return
        elif record.get("isMeta") or record.get("isSynthetic") or text.startswith(_SKILL):
            self._add_instructions(said)
        else:
            if text or said.images:
                self._prompts.add(record, text, at=said.at, images=said.images, owner=owner)
            self._add_context(said)

    def read_local_command(self, record: Json, content: str, owner: Call | None) -> None:
        """Newer releases store a slash command, and what it printed, as `system` records."""
        said = _said(record, content, owner)
        if self._add_command(said):
            return
        if said.text.startswith("/"):
            self._prompts.begin_command(record, said.text, at=said.at)
        else:
            self._prompts.end_command(escapes.strip(said.text))

    def read_queue_operation(self, record: Json, owner: Call | None) -> None:
        if record.get("operation") == "enqueue":  # a task has ended, whether or not the model ever hears of it
            for news in background.news_in_text(string(record.get("content"))):
                self._background.apply(news)
        text = self._queue.apply(record)
        if not text:
            return
        said = _said(record, text, owner)
        reason = string(record.get("reason"))
        if reason and not reason.startswith("absorbed"):
            if not background.news_in_text(text):
                self._add_notice(said, f"A message left the queue ({reason.replace('_', ' ')})", said.text)
        elif self._queue.is_first_record(text, "queue"):
            self._add_mid_turn(said)

    def close(self) -> None:
        for text in self._queue.left_over():
            # Older releases do not say which message left the queue, so one that seems left over may have been sent.
            if text.strip() not in (prompt.strip() for prompt in self.transcript.texts("prompt")):
                self.transcript.add_message("notice", "A message was typed, and never sent", detail=text)

    def read_attachment(self, record: Json, owner: Call | None) -> None:
        """All but these kinds are context for the model."""
        attachment = obj(record.get("attachment"))
        if attachment.get("type") == "queued_command":
            self._add_queued(record, attachment, owner)
        elif attachment.get("type") == "edited_text_file":
            if (path := string(attachment.get("filename"))) and (call := self.transcript.last_call(_FILE_TOOLS)):
                call.changed_after += (path,)
                self.transcript.mark_changed(call)
        elif attachment.get("type") == "session_context" and not self.transcript.commit:
            if newest := _NEWEST_COMMIT.search(string(obj(attachment.get("context")).get("gitStatus"))):
                self.transcript.commit = newest[1]
        elif attachment.get("type") == "teammate_mailbox":
            for message in objects(attachment.get("messages")):
                said = _said(record, string(message.get("text")), owner)
                self._add_notice(said, f"Message from {string(message.get('from')) or 'a teammate'}", said.text)

    def _add_queued(self, record: Json, attachment: Json, owner: Call | None) -> None:
        content = attachment.get("prompt")
        said = _said(record | attachment, content, owner)
        if self._queue.is_first_record(flatten(content)[0], "attachment"):
            self._add_mid_turn(said)
        elif said.images:  # the queue's records have only the text
            self.transcript.add(Message("prompt", "", at=said.at, images=said.images), into=owner)

    def _add_mid_turn(self, said: _Said) -> None:
        if self._add_from_others(said, mid_turn=True):
            return
        if said.record.get("isMeta") or said.record.get("commandMode", "prompt") != "prompt":
            self._add_instructions(said)
        elif said.text or said.images:
            self.transcript.add(Message("prompt", said.text, at=said.at, images=said.images), into=said.owner)
            self._add_context(said)

    def _add_notice(self, said: _Said, label: str, detail: str = "") -> None:
        self.transcript.add_message("notice", label, at=said.at, into=said.owner, detail=detail)

    def _add_context(self, said: _Said) -> None:
        if said.context and self.transcript.turns:
            self._add_notice(said, notices.CONTEXT, said.context)

    def _add_summary(self, said: _Said) -> None:
        divider = self.transcript.last_entry(said.owner)
        if not (isinstance(divider, Message) and divider.kind == "compaction"):
            divider = self.transcript.add_compaction("", at=said.at, into=said.owner)
        divider.detail = said.text
        self.transcript.mark_changed(divider)

    def _add_instructions(self, said: _Said) -> None:
        """The text of a skill or a slash command, a hook's feedback and the like."""
        if not said.text or said.text.startswith(_BOILERPLATE):
            return
        if skill := self.transcript.find_call(string(said.record.get("sourceToolUseID"))):
            said.owner = skill
        elif said.owner is None:
            self._prompts.model_spoke()  # only a command that the model will answer has instructions
        self._add_notice(said, notices.INSTRUCTIONS, said.text)

    def _add_command(self, said: _Said) -> bool:
        """A slash command or a `!` command, or what one printed."""
        text = said.text
        if not text.startswith("<"):
            return False
        if tags.opens_with(text, "command-name", "command-message"):
            line = f"{tags.inside(text, 'command-name')} {tags.inside(text, 'command-args')}".strip()
            if said.owner:
                self._add_notice(said, line)
            else:
                self._prompts.begin_command(said.record, line, at=said.at)
        elif tags.opens_with(text, "local-command-stdout", "local-command-stderr"):
            printed = tags.inside(text, "local-command-stdout") + tags.inside(text, "local-command-stderr")
            self._prompts.end_command(escapes.strip(printed))
        elif tags.opens_with(text, "user-memory-input"):
            self._add_notice(said, "Added to memory", tags.inside(text, "user-memory-input"))
        elif tags.opens_with(text, "bash-input"):
            arguments = {"command": tags.inside(text, "bash-input")}
            call = Call(string(said.record.get("uuid")), "Bash", arguments, harness="claude", at=said.at, by_user=True)
            self._shell_command = self.transcript.add(call, into=said.owner)
            self._answer_shell_command(said)
        elif tags.opens_with(text, "bash-stdout", "bash-stderr"):
            self._answer_shell_command(said)
        else:
            return False
        return True

    def _answer_shell_command(self, said: _Said) -> None:
        text = said.text
        if self._shell_command is None or ("<bash-stdout>" not in text and "<bash-stderr>" not in text):
            return
        printed = "\n".join(filter(None, (tags.inside(text, "bash-stdout"), tags.inside(text, "bash-stderr"))))
        code = tags.inside(text, "bash-exit-code")
        exit_code = int(code[:9]) if code.isdecimal() else None
        self.transcript.answer(self._shell_command, Result(printed, is_error=False, exit_code=exit_code, ended=said.at))

    def _add_from_others(self, said: _Said, *, mid_turn: bool) -> bool:
        """A background task's news, or a message from another agent."""
        origin = string(dig(said.record, "origin", "kind"))
        if origin == "human":
            return False
        if all_news := background.news_in_text(said.text):
            for news in all_news:
                report = self._background.apply(news)
                if report or not mid_turn:  # between turns, it is why the model speaks again
                    self._add_notice(said, news.summary or "A background task ended", report)
        elif messages := tags.peer_messages(said.text):
            for message in messages:
                self._add_notice(said, message.label, message.text)
        elif origin in _SENDERS:
            self._add_notice(said, f"Message from {_SENDERS[origin]}", said.text)
        elif tags.opens_with(said.text, "tick"):
            self._add_notice(said, "Woken by a timer")
        else:
            return False
        return True
