"""The events of `opencode serve`, in the 1.x dialect, the 2.x one and its preview, and the lines of `opencode run`."""

from toolrows.data.values import dig, integer, number, obj, string
from toolrows.harnesses.opencode.sessions import TEXTS, Thread
from toolrows.harnesses.opencode.version1 import PartedMessages
from toolrows.harnesses.opencode.version2 import WholeMessages
from toolrows.model.calls import Call, Json

_CALL_STATES = {"success": "completed", "failed": "error", "called": "running"}
_GOES_ON = ("tool", "tool-calls")  # a step that ends so is followed by another


class ThreadReader:
    """Reads one session's messages and events. An upgraded store has both versions in one session."""

    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self._version1 = PartedMessages(thread)
        self._version2 = WholeMessages(thread)

    def read_message(self, record: Json) -> None:
        if "info" in record:
            self._version1.read_whole(record)
        else:
            self._version2.read(record)

    def read_event(self, kind: str, data: Json, *, event_id: str, at: float | None) -> None:
        thread = self.thread
        part = obj(data.get("part"))
        if kind == "message.updated":
            self._version1.read_info(obj(data.get("info")))
        elif kind == "message.part.updated":  # where it also has a `delta`, its text already includes that
            self._version1.read_part(part, string(part.get("messageID")))
        elif kind == "message.part.delta":
            thread.reply(string(data.get("messageID"))).delta(string(data.get("partID")), string(data.get("delta")))
        elif kind == "message.removed":
            thread.withdraw([string(data.get("messageID"))])
        elif kind == "session.revert.committed":
            thread.withdraw_from(string(data.get("to")))
        elif kind in ("session.shell.started", "session.shell.ended"):
            shell = obj(data.get("shell")) | {"output": data.get("output")}
            self._version2.read_command_event(event_id.replace("evt_", "msg_"), shell, at=at)
        elif kind == "session.idle" or (kind == "session.status" and dig(data, "status", "type") == "idle"):
            thread.end()
        elif kind in ("session.error", "error"):
            thread.fail(obj(data.get("error")), at=at)
        elif part:
            self._version1.read_part(part, string(part.get("messageID")), stored=True)
            if kind == "step_finish" and part.get("reason") not in _GOES_ON:
                thread.end()
        elif kind.startswith("session."):
            step = kind.removeprefix("session.").removeprefix("next.")
            self._read_step(step, data, at=at or number(data.get("timestamp")), is_preview=".next." in kind)

    def _read_step(self, kind: str, data: Json, *, at: float | None, is_preview: bool) -> None:
        thread = self.thread
        message_id = string(data.get("assistantMessageID"))
        what, _, stage = kind.partition(".")
        queued = dig(data, "item", "type") if kind == "inbox.enqueued" else None
        if kind == "prompted" or queued == "user":
            text = string(dig(data, "prompt", "text") or dig(data, "item", "payload", "text"))
            thread.set_prompt(string(data.get("messageID") or data.get("inboxID")), text, at=at)
        elif queued == "synthetic":
            self._version2.read_injected(
                string(data.get("inboxID")), string(dig(data, "item", "payload", "text")), at=at
            )
        elif what in TEXTS:
            key = what, string(data.get(f"{what}ID")) or integer(data.get("ordinal")) or 0
            reply = thread.reply(message_id)
            reply.whole_text(key, TEXTS[what], string(data.get("text")), at, closed=stage == "ended")
            reply.delta(key, string(data.get("delta")))
        elif what == "tool":
            self._read_call(message_id, data, stage=stage, at=at)
        elif kind == "step.started":
            thread.record_usage(message_id, {}, model=string(dig(data, "model", "id")))
        elif kind in ("step.ended", "step.failed"):
            thread.record_usage(message_id, data)
            thread.reply(message_id).end(normally=stage == "ended")
            if is_preview:  # it has no event for the end of a turn
                self._end_preview_turn(data, at=at)
        elif kind == "execution.succeeded":
            thread.end()
        elif kind == "execution.failed":
            thread.fail(obj(data.get("error")), at=at)
        elif kind == "execution.interrupted":
            thread.fail({"type": "aborted"}, at=at)

    def _end_preview_turn(self, data: Json, *, at: float | None) -> None:
        if error := obj(data.get("error")):
            self.thread.fail(error, at=at)
        elif data.get("finish") not in _GOES_ON:
            self.thread.end()

    def _read_call(self, message_id: str, data: Json, *, stage: str, at: float | None) -> None:
        call = Call(string(data.get("callID") or data.get("id")), string(data.get("name") or data.get("tool")), "")
        state = data | {"status": _CALL_STATES.get(stage, "pending"), "input": data.get("input", data.get("text"))}
        times = {"ran": at if stage == "called" else None, "completed": at}
        call_id = call.id
        self.thread.set_call(message_id, call, state=state, times=times)
        self.thread.reply(message_id).delta(call_id, string(data.get("delta")))
