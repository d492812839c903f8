"""The events of `opencode serve`, in the 1.x dialect, the 2.x one and its preview, and the lines of `opencode run`."""

from toolrows.data.values import dig, integer, number, obj, string
from toolrows.harnesses.opencode.sessions import TEXTS, Thread
from toolrows.model.calls import Json


def apply(thread: Thread, kind: str, data: Json, *, event_id: str, at: float | None) -> None:
    if kind == "message.updated":
        thread.info(obj(data.get("info")))
    elif kind == "message.part.updated":  # where it also has a `delta`, its text already includes that
        part = obj(data.get("part"))
        thread.part(part, string(part.get("messageID")))
    elif kind == "message.part.delta":
        thread.reply(string(data.get("messageID"))).delta(string(data.get("partID")), string(data.get("delta")))
    elif kind == "message.removed":
        thread.withdraw([string(data.get("messageID"))])
    elif kind == "session.revert.committed":
        thread.withdraw_from(string(data.get("to")))
    elif kind in ("session.shell.started", "session.shell.ended"):
        shell = obj(data.get("shell")) | {"output": data.get("output")}
        thread.typed_command(event_id.replace("evt_", "msg_"), shell, at)
    elif kind == "session.idle" or (kind == "session.status" and dig(data, "status", "type") == "idle"):
        thread.end()
    elif kind in ("session.error", "error"):
        thread.fail(obj(data.get("error")), at)
    elif "part" in data:
        part = obj(data["part"])
        thread.part(part, string(part.get("messageID")), stored=True)
        if kind == "step_finish" and part.get("reason") not in ("tool", "tool-calls"):
            thread.end()
    elif kind.startswith("session."):
        _step(
            thread, kind.removeprefix("session.").removeprefix("next."), data, at or number(data.get("timestamp")), kind
        )


def _step(thread: Thread, kind: str, data: Json, at: float | None, full_name: str) -> None:
    what, _, stage = kind.partition(".")
    message_id = string(data.get("assistantMessageID"))
    if kind == "prompted" or (kind == "inbox.enqueued" and dig(data, "item", "type") == "user"):
        text = string(dig(data, "prompt", "text") or dig(data, "item", "payload", "text"))
        thread.prompt(string(data.get("messageID") or data.get("inboxID")), "", text, (), at)
    elif what in TEXTS:
        key = what, string(data.get(f"{what}ID")) or integer(data.get("ordinal")) or 0
        reply = thread.reply(message_id)
        reply.whole_text(key, TEXTS[what], string(data.get("text")), at, closed=stage == "ended")
        reply.delta(key, string(data.get("delta")))
    elif what == "tool":
        _tool(thread, stage, message_id, data, at)
    elif kind == "step.started":
        thread.record_usage(message_id, {}, model=string(dig(data, "model", "id")))
    elif kind in ("step.ended", "step.failed"):
        thread.record_usage(message_id, data)
        thread.reply(message_id).end(normally=stage == "ended")
        if ".next." in full_name:  # the preview has no event for the end of a turn
            _end_preview_turn(thread, data, at)
    elif kind == "execution.succeeded":
        thread.end()
    elif kind in ("execution.failed", "execution.interrupted"):
        thread.fail(obj(data.get("error")) if stage == "failed" else {"type": "aborted"}, at)


def _end_preview_turn(thread: Thread, data: Json, at: float | None) -> None:
    if error := obj(data.get("error")):
        thread.fail(error, at)
    elif data.get("finish") not in ("tool", "tool-calls"):
        thread.end()


def _tool(thread: Thread, stage: str, message_id: str, data: Json, at: float | None) -> None:
    call_id = string(data.get("callID") or data.get("id"))
    status = {"success": "completed", "failed": "error", "called": "running"}.get(stage, "pending")
    state = data | {"status": status, "input": data.get("input", data.get("text"))}
    times = {"ran": at if stage == "called" else None, "completed": at}
    thread.tool(message_id, call_id, string(data.get("name") or data.get("tool")), state, times)
    thread.reply(message_id).delta(call_id, string(data.get("delta")))
