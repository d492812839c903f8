"""Copilot CLI's `events.jsonl`. A sub-agent's events are in the same file."""

import re
from pathlib import Path

from toolrows.data.values import dig, first_string, instant, obj, objects, parsed, string
from toolrows.harnesses.copilot.calls import Calls, images_in
from toolrows.harnesses.copilot.spending import Spending
from toolrows.model.calls import Call, Json, Message
from toolrows.reading import files, notices
from toolrows.reading.reader import Reader
from toolrows.tools.table import between

# In flat YAML, a value goes on over the indented lines below its key. Older releases call the name a summary.
_NAME = re.compile(r"^(?:name|summary): +(?:[|>][+-]?\r?\n)?(.*(?:\n +.*)*)", re.MULTILINE)


class CopilotReader(Reader):
    harness = "copilot"

    def begin(self) -> None:
        self._calls = Calls(self.transcript)
        self._spending = Spending(self.transcript)
        self._session = ""
        self._entries_before: dict[str, int] = {}  # how many there were, by the id of each event
        self._agents: dict[str, Call] = {}  # the call that started each
        self._has_answered = False  # the latest reply made no call

    def read(self, record: Json) -> None:
        kind = string(record.get("type"))
        data = obj(record.get("data"))
        if event_id := string(record.get("id")):
            if event_id in self._entries_before:
                return
            self._entries_before[event_id] = len(self.transcript.entries)
        at = instant(record.get("timestamp"))
        agent = string(record.get("agentId"))
        owner = self._agents.get(agent) or self.transcript.find_call(string(data.get("parentToolCallId")))
        family, _, event = kind.partition(".")
        if kind == "user.message":
            self._read_prompt(data, at, owner)
        elif kind == "abort":
            self.transcript.interrupt_turn(at=at, into=owner)
        elif kind == "system.notification":
            self._read_notification(data, at, owner)
        elif family == "assistant":
            self._read_model_event(event, data, at, owner)
        elif family in ("tool", "permission"):
            self._read_call_event(kind, data, at, owner)
        elif family == "subagent":
            self._read_sub_agent_event(event, data, at, agent)
        elif family == "session":
            self._read_session_event(event, data, at, owner)
        elif not event or "data" not in record:  # of its many other events, none is conversation
            self.transcript.warnings.unknown("record", record.get("type"))

    def look_beside(self, path: Path) -> None:
        settings = path.with_name("workspace.yaml")
        text = files.spilled(path.parent, settings) or ""
        named = _NAME.search(text)
        if not named or not self.transcript.id or self.transcript.id not in text:
            return
        self.transcript.inputs.add(settings)
        name = _unquoted(" ".join(named[1].split()))
        opening = " ".join((self.transcript.opening() or "").split())
        if not opening.startswith(name.removesuffix("...")):  # until it is named, it holds the start of the prompt
            self.transcript.title = name

    def _read_prompt(self, data: Json, at: float | None, owner: Call | None) -> None:
        transcript = self.transcript
        text = string(data.get("content"))
        is_injected = string(data.get("source")).startswith(("skill", "system")) or data.get("isAutopilotContinuation")
        if is_injected:
            if text:
                transcript.add_message("notice", notices.INSTRUCTIONS, at=at, into=owner, detail=text)
            return
        attachments = objects(data.get("attachments"))
        if data.get("delivery") == "steering" and transcript.is_live:  # typed while the agent worked
            transcript.add(Message("prompt", text, at=at, images=images_in(attachments)), into=owner)
        else:
            transcript.add_prompt(text, at=at, images=images_in(attachments), into=owner)
        names = [first_string(one.get("path"), one.get("url"), one.get("displayName")) for one in attachments]
        if listed := "\n".join(filter(None, names)):
            transcript.add_message("notice", notices.CONTEXT, at=at, into=owner, detail=listed)

    def _read_model_event(self, event: str, data: Json, at: float | None, owner: Call | None) -> None:
        """What Copilot calls a turn is one reply and its calls."""
        if event == "message":
            if reasoning := string(data.get("reasoningText")):
                self.transcript.add_message("reasoning", reasoning, at=at, into=owner)
            if (text := string(data.get("content"))).strip():
                self.transcript.add_message("reply", text, at=at, into=owner)
            requests = objects(data.get("toolRequests"))
            for request in requests:
                self._calls.add(request, at=at, into=owner)
            self._spending.add_reply(data, into=owner)
            if not owner:
                self._has_answered = not requests
        elif event == "turn_start" and not owner:
            self._has_answered = False
        elif event == "turn_end" and not owner and self._has_answered:
            self.transcript.finish_turn()

    def _read_call_event(self, kind: str, data: Json, at: float | None, owner: Call | None) -> None:
        if kind == "tool.execution_start":
            self._calls.start(data, at=at, into=owner)
        elif kind == "tool.execution_complete":
            self._calls.complete(data, at=at)
        elif kind == "tool.user_requested":
            self._calls.add(data, at=at, into=owner, by_user=True)
        elif kind == "permission.requested":
            self._calls.ask_permission(data)
        elif kind == "permission.completed":
            self._calls.settle_permission(data, at=at)

    def _read_sub_agent_event(self, event: str, data: Json, at: float | None, agent: str) -> None:
        call = self.transcript.find_call(string(data.get("toolCallId")))
        if call and agent and event == "started":
            self._agents[agent] = call
        elif call and event == "failed":
            self.transcript.fail_turn(string(data.get("error")) or "The sub-agent failed.", at=at, into=call)

    def _read_notification(self, data: Json, at: float | None, owner: Call | None) -> None:
        if dig(data, "kind", "type") == "shell_completed":
            self._calls.end_in_background(data["kind"])
        text = string(data.get("content"))
        self._add_remark(between(text, "<system_notification>", "</system_notification>") or text, at, owner)

    def _read_session_event(self, event: str, data: Json, at: float | None, owner: Call | None) -> None:
        transcript = self.transcript
        if event == "usage_record":
            self._spending.add_request(obj(data.get("usage")), into=owner)
        elif event == "error":
            transcript.fail_turn(string(data.get("message")) or "The request failed.", at=at, into=owner)
        elif event == "warning":
            self._add_remark(string(data.get("message")), at, owner)
        elif event == "compaction_complete" and data.get("success"):
            transcript.add_compaction(string(data.get("summaryContent")), at=at, into=owner)
        elif owner:  # the others would be its own settings
            return
        elif event in ("start", "resume"):
            self._open_session(data)
        elif event == "context_changed":
            self._calls.cwd = string(data.get("cwd")) or self._calls.cwd
        elif event == "model_change":
            self._spending.model = string(data.get("newModel"))
        elif event == "title_changed":
            transcript.title = string(data.get("title"))
        elif event == "task_complete" and data.get("success") is not False:
            transcript.finish_turn()
        elif event == "snapshot_rewind":
            self._rewind(string(data.get("upToEventId")), at)
        elif event == "shutdown":
            self._spending.add_totals(data)

    def _open_session(self, data: Json) -> None:
        transcript = self.transcript
        transcript.end_run()
        session = string(data.get("sessionId")) or self._session
        if self._session and session != self._session:
            notices.add_session_break(transcript)
            self._spending = Spending(transcript)
        self._session = session
        self._spending.resume()
        self._spending.model = string(data.get("selectedModel")) or self._spending.model
        self._calls.cwd = string(dig(data, "context", "cwd")) or self._calls.cwd
        if not transcript.id:
            transcript.id = session
            transcript.commit = string(dig(data, "context", "headCommit"))
        transcript.workspace = transcript.workspace or self._calls.cwd

    def _rewind(self, event_id: str, at: float | None) -> None:
        """The events from that one on may also have been taken out of the file."""
        if event_id in self._entries_before:
            self.transcript.rewind(self.transcript.entries_since(self._entries_before[event_id]))
        self._add_remark("Went back to an earlier point", at, None)

    def _add_remark(self, text: str, at: float | None, owner: Call | None) -> None:
        if self.transcript.turns:  # before that, it is about starting up
            notices.add_text(self.transcript, text, at=at, into=owner)


def _unquoted(value: str) -> str:
    if value.startswith("'"):
        return value[1:-1].replace("''", "'")
    if value.startswith('"') and (decoded := parsed(f"[{value}]")):
        return " ".join(string(decoded[0]).split())
    return value
