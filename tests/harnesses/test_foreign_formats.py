"""A file of some other program is refused, however much it resembles one that toolrows reads."""

import pytest
from support import call, prompt, reply, session_of

import toolrows


def entry(role, block):
    return {"type": "message", "id": role, "parentId": None, "message": {"role": role, "content": [block]}}


FOREIGN = {
    "entries like Pi's": [
        {"type": "session_start", "id": "d1", "cwd": "/repo"},
        entry("user", {"type": "text", "text": "Run the tests"}),
        entry("assistant", {"type": "text", "text": "Running."}),
        entry("assistant", {"type": "tool_use", "id": "t1", "name": "Execute", "input": {}}),
    ],
    "a log of prompts": [{"sessionId": "s", "messageId": 0, "type": "user", "message": "hello"}],
    "any record with a session": [{"type": "click", "sessionId": "s"}],
    "dotted events": [{"type": "order.created", "data": {"id": 1}}],
    "an export with info": [{"info": {"exit_status": "Submitted"}, "messages": [{"text": "hi"}]}],
    "a message without content": [{"role": "user", "message": {"content": "hi"}}],
    "parts without types": [{"role": "user", "parts": [{"text": "hi"}]}],
    "a quiz": [{"question": "Which?", "choices": ["a", "b"]}],
    "analytics": [{"event_type": "page_view"}],
}


@pytest.mark.parametrize("name", FOREIGN)
def test_a_resemblance_is_not_enough(name):
    with pytest.raises(toolrows.Error, match="not a transcript in any format"):
        session_of(FOREIGN[name])


def test_a_transcript_that_is_mostly_not_understood_is_refused_with_the_cause():
    with pytest.raises(toolrows.Error, match=r"'claude'.* 3 of its 5 records .*line 2.*'tool_call'"):
        session_of(prompt("go"), [{"type": "tool_call", "subtype": "started"}] * 3, reply("done"))


def test_some_unknown_records_and_any_amount_of_other_output_are_only_skipped():
    understood = [prompt("go"), *call("1", "Bash", {"command": "ls"})]
    assert len(session_of(understood, [{"type": "novelty"}] * 3).rows) == 1
    assert len(session_of([{"level": 30, "msg": "building"}] * 20, understood).rows) == 1


def test_gemini_s_stream_is_named():
    with pytest.raises(toolrows.Error, match="Gemini CLI's output stream"):
        session_of({"type": "init", "session_id": "s", "model": "m"})


def test_a_fork_of_pi_has_its_title_before_the_header():
    header = {"type": "session", "id": "s", "cwd": "/repo"}
    session = session_of({"type": "title", "title": "Rounding"}, header, entry("user", {"type": "text", "text": "go"}))
    assert (session.title, session.warnings) == ("Rounding", ())
