"""The Stop hook, which several harnesses call in the same way: a JSON object in, and another out."""

from msgspec import Struct

from toolrows.data.values import obj, parsed, string
from toolrows.errors import Error
from toolrows.model.calls import Json


class Stop(Struct, frozen=True, kw_only=True):
    """An agent has ended its turn."""

    transcript: str  # empty if the session is not being saved
    may_block: bool


def read(payload: bytes) -> Stop:
    event = obj(parsed(payload.decode("utf-8-sig", errors="replace")))
    if "transcript_path" not in event:
        raise Error("expected a Stop hook's JSON on standard input")
    was_sent_back = bool(event.get("stop_hook_active"))
    # To block another event would drop a prompt or refuse a call.
    is_stop = event.get("hook_event_name", "Stop") == "Stop"
    return Stop(transcript=string(event["transcript_path"]), may_block=is_stop and not was_sent_back)


def answer(for_user: str, for_agent: str = "") -> Json:
    """Words for the agent send it back to work."""
    if for_agent:
        return {"systemMessage": for_user, "decision": "block", "reason": for_agent}
    return {"systemMessage": for_user}
