"""Gemini CLI's sessions. A message is written again each time that it grows, under the same id."""

from pathlib import Path

from msgspec import Struct

from toolrows.data.values import dig, instant, integer, obj, objects, string
from toolrows.harnesses.gemini import calls, folders, parts
from toolrows.harnesses.gemini.sub_agents import SubAgents
from toolrows.model.calls import Call, Json, Message
from toolrows.model.usage import Tokens
from toolrows.reading import notices
from toolrows.reading.reader import Reader
from toolrows.text import paths


class _Stored(Struct, kw_only=True, eq=False):
    """What has been made of one message so far."""

    entries_before: int
    is_prompt: bool = False
    thoughts: int = 0
    reply: Message | None = None


class GeminiReader(Reader):
    harness = "gemini"

    def begin(self) -> None:
        self._session = ""
        self._project_hash = ""
        self._chats = self.path.parent if self.path else None
        if self._chats and self.parent:
            self._chats = self._chats.parent
        self._messages: dict[str, _Stored] = {}
        self._history: dict[str, None] = {}  # the ids of those that the model still sees, in order
        self._interruption: Json | None = None
        self._sub_agents = SubAgents(self.transcript, lambda path, call: GeminiReader(self.transcript, path, call))

    def read(self, record: Json) -> None:
        if "$patch" in record:
            self._read_patch(obj(record["$patch"]))
        elif "$rewindTo" in record:
            self._rewind_to(string(record["$rewindTo"]))
        elif "$set" in record:
            self._read_fields(obj(record["$set"]))
        elif "projectHash" in record:
            self._read_header(record)
        else:
            self._read_message(record)

    def look_beside(self, path: Path) -> None:
        if self.parent is None:
            self.transcript.workspace = self.transcript.workspace or folders.project_root(path, self._project_hash)

    def flush(self) -> None:
        self._show_interruption()
        if self._chats:
            self._sub_agents.pump(self._chats, self._session)

    def close(self) -> None:
        self._sub_agents.close()

    # The document

    def _read_header(self, header: Json) -> None:
        transcript = self.transcript
        session = string(header.get("sessionId"))
        if self._session and session != self._session:
            self._show_interruption()
            notices.add_session_break(transcript)
            self._history = {}
        self._session = session
        self._project_hash = string(header["projectHash"])
        if self.parent is None and not transcript.id:
            transcript.id = session
            transcript.is_auxiliary = header.get("kind") == "subagent"
            for folder in header.get("directories") or ():
                self._try_workspace(string(folder))
        self._read_fields(header)

    def _read_fields(self, fields: Json) -> None:
        if self.parent is None and not self.transcript.is_auxiliary:  # a sub-agent's summary is its answer
            self.transcript.title = string(fields.get("summary")) or self.transcript.title
        if "messages" in fields:
            messages = objects(fields["messages"])
            for message in messages:
                if string(message.get("id")) not in self._messages or "toolCalls" in message:
                    self._read_message(message)
            self._remove(self._history.keys() - {string(message.get("id")) for message in messages})

    def _read_patch(self, patch: Json) -> None:
        """Patches trim what the model sees, so all that they can add is the result of a call that was killed."""
        for update in objects(patch.get("updates")) or [patch]:
            for stored in objects(update.get("toolCalls")):
                call = self.transcript.find_call(string(stored.get("id")))
                if call and call.output is None and stored.get("result"):
                    calls.answer(self.transcript, call, stored)
        if type(removed := patch.get("removeIds")) is list:
            self._remove(set(map(string, removed)))

    def _rewind_to(self, message_id: str) -> None:
        """An id that is not in the history removes all of it."""
        removed = set()
        for later in reversed(self._history):
            removed.add(later)
            if later == message_id:
                break
        self._remove(removed)

    def _remove(self, ids: set[str]) -> None:
        """The user went back if a prompt goes, with all that came after it.

        Anything else stays as it happened: the program also removes a reply whose call was refused, and the start of
        a conversation that it compacts.
        """
        self._show_interruption()
        first_prompt = None
        for message_id in reversed(self._history):
            if message_id not in ids:
                break
            if self._messages[message_id].is_prompt:
                first_prompt = self._messages[message_id]
        if first_prompt and self.parent is None:
            abandoned = self.transcript.entries_since(first_prompt.entries_before)
            self.transcript.rewind([entry for entry in abandoned if entry.parent is None])
        for message_id in ids:
            self._history.pop(message_id, None)

    # Messages

    def _read_message(self, message: Json) -> None:
        kind = message.get("type")
        if kind not in ("user", "gemini", "info", "warning", "error"):
            self.transcript.warnings.unknown("record", kind)
            return
        text = parts.text_of(message.get("content"))
        at = instant(message.get("timestamp"))
        message_id = string(message.get("id")) or f"#{len(self._messages)}"
        is_new = message_id not in self._messages
        if is_new and (text or kind != "gemini"):
            self._show_interruption()
        stored = self._messages.setdefault(message_id, _Stored(entries_before=len(self.transcript.entries)))
        self._history[message_id] = None
        if kind == "gemini":
            self._read_reply(message, stored, text, at)
        elif is_new and kind == "user":
            self._read_user(message, stored, text, at)
        elif is_new:
            self._read_remark(message, text, at)

    def _read_user(self, message: Json, stored: _Stored, text: str, at: float | None) -> None:
        content = parts.listed(message.get("content"))
        if any("functionResponse" in part for part in content):  # it repeats the results
            return
        if self.parent is None:
            self.transcript.end_run()  # nothing can be typed into a turn, so one that still goes on was killed
        images = parts.images_of(content)
        stored.is_prompt = parts.add_user_text(self.transcript, text, images=images, at=at, into=self.parent)

    def _read_remark(self, message: Json, text: str, at: float | None) -> None:
        transcript = self.transcript
        if not transcript.turns:  # it is about starting up
            return
        if text == "Request cancelled.":
            self._interruption = message
        elif message["type"] == "error" and transcript.is_live:
            transcript.fail_turn(text, at=at, into=self.parent)
        else:
            notices.add_text(transcript, text, at=at, into=self.parent)

    def _show_interruption(self) -> None:
        """It is held back because it can be stored before the call that it ends."""
        if self._interruption:
            self.transcript.interrupt_turn(at=instant(self._interruption.get("timestamp")), into=self.parent)
            self._interruption = None

    def _read_reply(self, message: Json, stored: _Stored, text: str, at: float | None) -> None:
        transcript = self.transcript
        if text in parts.STAND_IN_REPLIES and not message.get("tokens"):
            return
        for thought in objects(message.get("thoughts"))[stored.thoughts :]:
            stored.thoughts += 1
            transcript.add_message("reasoning", _thought_text(thought), at=at, into=self.parent)
        if stored.reply and text.strip():
            stored.reply.text = text
            transcript.mark_changed(stored.reply)
        elif text.strip():
            stored.reply = transcript.add_message("reply", text, at=at, into=self.parent)
            transcript.finish_turn(self.parent)  # a call, if one follows, resumes the turn
        for stored_call in objects(message.get("toolCalls")):
            call = calls.update(transcript, stored_call, at=at, into=self.parent)
            self._sub_agents.note(call, string(stored_call.get("agentId")))
            self._try_workspace(_path_in(call, stored_call))
            if call.tool == "complete_task" and call.is_error is False:  # how a sub-agent ends
                transcript.finish_turn(self.parent)
        if usage := obj(message.get("tokens")):
            transcript.record_usage(stored, model=string(message.get("model")), tokens=_tokens(usage), into=self.parent)

    def _try_workspace(self, path: str) -> None:
        """A session that was copied away from its folder has only the hash of its workspace."""
        if not self.transcript.workspace and paths.is_absolute(path):
            self.transcript.workspace = folders.folder_with_hash(path, self._project_hash)


def _path_in(call: Call, stored: Json) -> str:
    return string(dig(stored, "resultDisplay", "filePath") or dig(call.arguments, "file_path"))


def _thought_text(thought: Json) -> str:
    subject = string(thought.get("subject"))
    description = string(thought.get("description"))
    return f"**{subject}**\n\n{description}".rstrip() if subject else description


def _tokens(usage: Json) -> Tokens:
    """Its input includes the cached tokens, but its output leaves out the thoughts."""
    given, output, cached, thoughts = (
        integer(usage.get(key)) or 0 for key in ("input", "output", "cached", "thoughts")
    )
    return Tokens(input=max(given - cached, 0), output=output + thoughts, cached=cached)
