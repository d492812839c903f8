"""Small builders of Codex's records."""

import json

from support import session_of

STARTED = {"type": "session_meta", "payload": {"id": "t1", "cwd": "/repo"}}


def event(kind, **more):
    return {"type": "event_msg", "payload": {"type": kind, **more}}


def completed(kind, **more):
    return event("item_completed", item={"type": kind, **more})


def item(kind, **more):
    return {"type": "response_item", "payload": {"type": kind, **more}}


def said(role, text, **more):
    return item("message", role=role, content=[{"type": "input_text", "text": text}], **more)


def asked(text):
    return [said("user", text), event("user_message", message=text)]


def function(name, arguments, output, call_id="c1"):
    return [
        item("function_call", name=name, call_id=call_id, arguments=json.dumps(arguments)),
        item("function_call_output", call_id=call_id, output=output),
    ]


def rollout(*records):
    return session_of(STARTED, *records)
