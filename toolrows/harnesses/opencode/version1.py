"""The messages of OpenCode 1.x: an `info` record, and parts that are stored and sent one by one."""

from msgspec import Struct

from toolrows.data.content import flatten
from toolrows.data.values import dig, number, obj, objects, string
from toolrows.harnesses.opencode.sessions import TEXTS, Thread
from toolrows.model.calls import Call, Json, Message

_QUIET_PARTS = ("agent", "file", "retry", "snapshot", "step-start")
_USER_COMMAND = "The following tool was executed by the user"


class _Header(Struct, kw_only=True):
    """What a message's parts need to know about it."""

    role: str = ""
    asked: str = ""  # the id of the prompt that it answers
    is_summary: bool = False
    at: float | None = None
    runs_command: bool = False  # it is a command that the user typed
    injected: dict[str, str] = {}  # by part id
    call_parts: dict[str, str] = {}  # the part that first had each call id


class PartedMessages:
    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self._headers: dict[str, _Header] = {}
        self._divider: Message | None = None

    def read_whole(self, record: Json) -> None:
        info = obj(record["info"])
        message_id = self._note_header(info)
        for part in objects(record.get("parts")):
            self.read_part(part, message_id, stored=True)
        self._show_injected(message_id)
        self.read_info(info, stored=True)

    def read_info(self, info: Json, *, stored: bool = False) -> None:
        message_id = self._note_header(info)
        self.thread.disk.read_info(info)
        if info.get("role") == "assistant":
            self.thread.set_reply_state(message_id, info, stored=stored)

    def read_part(self, part: Json, message_id: str, *, stored: bool = False) -> None:
        thread = self.thread
        header = self._header(message_id)
        kind = string(part.get("type"))
        part_id = string(part.get("id"))
        at = number(dig(part, "time", "start")) or header.at
        if header.role == "user":
            self._read_user_part(part, message_id, at=at)
        elif kind == "text" and header.is_summary and self._divider:
            self._divider.detail = string(part.get("text"))
            thread.transcript.mark_changed(self._divider)
        elif kind in TEXTS:
            closed = stored or dig(part, "time", "end") is not None
            thread.reply(message_id).whole_text(part_id, TEXTS[kind], string(part.get("text")), at, closed)
        elif kind == "tool":
            self._read_call(part, message_id)
        elif kind == "step-finish":
            thread.record_usage(message_id, part, step=part_id)
            thread.disk.read_part(part, message_id, asked=header.asked)
        elif kind == "patch":
            thread.disk.read_part(part, message_id, asked=header.asked)
        elif kind not in _QUIET_PARTS:
            thread.transcript.warnings.unknown("part", kind)

    def _header(self, message_id: str) -> _Header:
        if message_id not in self._headers:
            self._headers[message_id] = _Header()
        return self._headers[message_id]

    def _note_header(self, info: Json) -> str:
        message_id = string(info.get("id"))
        header = self._header(message_id)
        header.role = string(info.get("role")) or header.role
        header.asked = string(info.get("parentID")) or header.asked
        header.is_summary |= info.get("summary") is True
        header.at = number(dig(info, "time", "created"))
        if header.role == "assistant":
            self._show_injected(header.asked)
            self.thread.reply(message_id, asked=header.asked)
        return message_id

    def _read_call(self, part: Json, message_id: str) -> None:
        header = self._header(message_id)
        part_id = string(part.get("id"))
        state = obj(part.get("state"))
        call_id = string(part.get("callID")) or part_id
        if header.call_parts.setdefault(call_id, part_id) != part_id:  # some providers give every call one id
            call_id = part_id
        call = Call(call_id, string(part.get("tool")), "")
        call = self.thread.set_call(message_id, call, state=state, times=obj(state.get("time")))
        call.by_user = self._header(header.asked).runs_command
        self.thread.disk.read_part(part, message_id, asked=header.asked, call=call)

    def _read_user_part(self, part: Json, message_id: str, *, at: float | None) -> None:
        header = self._header(message_id)
        kind = part.get("type")
        part_id = string(part.get("id"))
        if kind == "compaction":
            self._divider = self.thread.divider(message_id, at=at)
        elif part.get("synthetic") and part.get("text") == _USER_COMMAND:
            header.runs_command = True
        elif part.get("synthetic") or part.get("ignored"):
            if text := string(part.get("text")):
                header.injected[part_id] = text
        elif kind in ("text", "file"):
            text, images = flatten([part])
            self.thread.set_prompt(message_id, text, at=at, images=images, part_id=part_id)
        elif kind == "subtask":
            self.thread.set_prompt(message_id, string(part.get("prompt")), at=at, part_id=part_id)
        elif kind not in _QUIET_PARTS:
            self.thread.transcript.warnings.unknown("part", kind)

    def _show_injected(self, message_id: str) -> None:
        """It waits until the message is whole, as the user's own words may come after it."""
        header = self._header(message_id)
        if header.injected:
            self.thread.set_injected(message_id, list(header.injected.values()), at=header.at)
