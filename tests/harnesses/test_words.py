"""Whose words are whose, and that nothing typed or reported is lost."""

import json

import pytest
from rollouts import STARTED, asked, completed, event, function, item, rollout, said
from support import call, card, jsonl, messages, prompt, raw, reply, result, session_of, use

import toolrows

PI_HEADER = {"type": "session", "id": "p1", "cwd": "/repo"}


def folds(session):
    items = [item for turn in session.turns for item in turn.items if isinstance(item, toolrows.Message)]
    return {item.text: item.detail for item in items if item.kind == "notice"}


def queue(operation, content=None, **more):
    return {"type": "queue-operation", "operation": operation, **({"content": content} if content else {}), **more}


def attached(text):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": text}}


def notification(task, report="", status="completed"):
    tags = f"<task-id>{task}</task-id><status>{status}</status><summary>Ended</summary><result>{report}</result>"
    return f"<task-notification>{tags}</task-notification>"


def pi(role, text, **more):
    return {"type": "message", "message": {"role": role, "content": [{"type": "text", "text": text}], **more}}


# Prompts


@pytest.mark.parametrize(
    "first", ["# Context from my IDE setup:", "# Files mentioned by the user:", "# Selected text:"]
)
@pytest.mark.parametrize("heading", ["## My request for Codex:", "## My request:"])
def test_codex_s_request_follows_its_heading(first, heading):
    session = rollout(asked(f"\n{first}\n\n## cart.py\n\n{heading}\nSort the cart\n"))
    assert (session.title, messages(session, "prompt")) == ("Sort the cart", ["Sort the cart"])
    assert "cart.py" in folds(session)["Context sent with the prompt"]


@pytest.mark.parametrize(
    "text", ["<system-reminder> tags are in my logs", "<bash-input> means what?", "<task-notification> why?"]
)
def test_a_tag_that_never_closes_was_typed(text):
    assert messages(session_of(prompt(text)), "prompt") == [text]


def test_pasted_text_loses_its_tags():
    pasted = prompt('Why?\n<pasted_content id="0a1b">\nKeyError\n</pasted_content id="0a1b">\n')
    assert messages(session_of(pasted), "prompt") == ["Why?\nKeyError"]


@pytest.mark.parametrize(("typed", "shown"), [("\n\nLook at the cart", "Look at the cart"), ("", "/skill:review")])
def test_pi_folds_a_skill(typed, shown):
    session = session_of(PI_HEADER, pi("user", f'<skill name="review" location="/s">\nRead twice.\n</skill>{typed}'))
    assert (messages(session, "prompt"), folds(session)) == ([shown], {"Skill: review": "Read twice."})


def test_pi_folds_an_attached_file():
    session = session_of(PI_HEADER, pi("user", '<file name="/repo/a.py">\nx = 1\n</file>\nExplain'))
    assert (messages(session, "prompt"), folds(session)) == (["Explain"], {"File: /repo/a.py": "x = 1"})


def test_codex_folds_a_skill():
    skill = said("user", "<skill>\n<name>review</name>\n<path>/s</path>\nRead twice.\n</skill>")
    assert folds(rollout(asked("$review"), skill)) == {"Skill: review": "Read twice."}


def test_claude_keeps_a_skill_inside_its_call():
    session = session_of(
        prompt("go"), call("a", "Skill", {"skill": "x"}), prompt("Rules", isMeta=True, sourceToolUseID="a")
    )
    assert messages(session, "prompt") == ["go"]
    assert [item.detail for item in session.rows[0].items] == ["Rules"]


def test_opencode_folds_what_it_wrote_for_the_user():
    parts = [
        {"id": "a", "type": "text", "text": "Plan mode", "synthetic": True},
        {"id": "b", "type": "text", "text": "hi"},
    ]
    session = session_of({"info": {"id": "ses_1"}, "messages": [{"info": {"id": "m", "role": "user"}, "parts": parts}]})
    assert [item.text for item in session.turns[0].items] == ["hi", "Context for the model"]
    assert folds(session) == {"Context for the model": "Plan mode"}


@pytest.mark.parametrize("lead", ["", "Another Claude session sent a message while you were working:\n"])
def test_a_teammate_is_not_the_user(lead):
    sent = '<teammate-message teammate_id="ada" summary="Done">\nGreen.\n</teammate-message>\n'
    sent += '<cross-session-message from="bob">Red.</cross-session-message>\nA notice for the model.'
    session = session_of(prompt("go"), prompt(lead + sent))
    assert messages(session, "prompt") == ["go"]
    assert folds(session) == {"Message from ada: Done": "Green.", "Message from bob": "Red."}


@pytest.mark.parametrize(
    ("queued", "expected"),
    [
        ([queue("enqueue", "stop"), queue("remove")], ["stop"]),
        ([queue("enqueue", "stop"), queue("remove", "stop", reason="absorbed_mid_turn"), attached("stop")], ["stop"]),
        ([queue("enqueue", "stop"), attached("stop"), queue("remove")], ["stop"]),
        ([queue("enqueue", "stop"), queue("remove")] * 2, ["stop", "stop"]),
        ([queue("enqueue", "a"), queue("enqueue", "b"), queue("dequeue"), prompt("a"), queue("remove")], ["a", "b"]),
        ([queue("enqueue", "/model"), queue("enqueue", "b"), queue("remove")], ["b"]),
        ([queue("enqueue", "a"), queue("popAll", "a"), queue("enqueue", "b"), queue("remove")], ["b"]),
        ([queue("enqueue", notification("x")), queue("remove")], []),
    ],
)
def test_a_message_typed_in_mid_turn_shows_once(queued, expected):
    assert messages(session_of(prompt("go"), *queued, reply("ok")), "prompt") == ["go", *expected]


def test_a_message_that_is_still_queued_at_the_end_is_kept():
    session = session_of(prompt("go"), queue("enqueue", "and then?"), reply("ok"))
    assert (messages(session, "prompt"), folds(session)) == (
        ["go"],
        {"A message was typed, and never sent": "and then?"},
    )
    assert folds(session_of(queue("enqueue", "go"), prompt("go"), reply("ok"))) == {}


def test_a_message_that_was_not_delivered_is_kept_but_is_no_prompt():
    session = session_of(prompt("go"), queue("enqueue", "stop"), queue("remove", "stop", reason="cleared"))
    assert (messages(session, "prompt"), folds(session)) == (["go"], {"A message left the queue (cleared)": "stop"})


def test_slash_commands_in_system_records_and_before_the_first_prompt():
    def local(content):
        return {"type": "system", "subtype": "local_command", "sessionId": "s1", "content": content}

    session = session_of(
        prompt("<command-name>/model</command-name>"),
        prompt("go"),
        local("<command-name>/rename</command-name><command-args>cart</command-args>"),
        local("<local-command-stdout>Renamed</local-command-stdout>"),
    )
    assert len(session.turns) == 1
    assert folds(session) == {"Before this prompt: /model": "", "/rename cart": "Renamed"}


def test_a_goal_is_the_prompt_once():
    goal = event("thread_goal_updated", goal={"objective": "Pass the tests"})
    repeated = item("function_call_output", name="goal_objective", output="Pass the tests")
    session = rollout(goal, event("task_started"), repeated, event("agent_message", message="On it"), goal)
    assert (messages(session, "prompt"), session.warnings) == (["Pass the tests"], ())


def test_a_rollout_without_events_has_its_prompts():
    session = rollout(
        said("user", "<environment_context>x</environment_context>"), said("user", "hi"), said("assistant", "yo")
    )
    assert [item.text for item in session.turns[0].items] == ["hi", "yo"]


def test_a_replayed_prompt_and_a_local_command_in_a_stream():
    session = session_of(
        {"type": "system", "subtype": "init", "session_id": "s"},
        prompt("/context", isReplay=True),
        {"type": "assistant", "message": {"model": "<synthetic>", "content": "Context: 4% used"}},
        {"type": "result", "subtype": "success", "session_id": "s", "result": "Context: 4% used"},
    )
    assert [(item.kind, item.text) for item in session.turns[0].items] == [
        ("prompt", "/context"),
        ("notice", "Context: 4% used"),
    ]
    assert ([turn.state for turn in session.turns], session.warnings) == (["done"], ())


def test_a_message_that_steers_pi_does_not_cut_its_stream():
    ended = [
        pi(role, text) | {"type": "message_end"} for role, text in (("user", "a"), ("assistant", "b"), ("user", "c"))
    ]
    session = session_of(PI_HEADER, {"type": "agent_start"}, ended, {"type": "agent_end"})
    assert ([turn.state for turn in session.turns], session.warnings) == (["done", "done"], ())


def test_omnigent_s_commands():
    def stored(number, kind, /, **more):
        return {"record_type": "item", "id": str(number), "type": kind, **more}

    session = session_of(
        stored(1, "slash_command", kind="skill", name="simplify", arguments="src"),
        stored(2, "terminal_command", kind="input", input="pwd"),
        stored(3, "terminal_command", kind="output", stdout="/repo"),
        stored(4, "slash_command", kind="command", name="model", arguments="", output="Set"),
    )
    assert (messages(session, "prompt"), folds(session)) == (["/simplify src"], {"/model": "Set"})
    assert [(row.title, row.output) for row in session.rows] == [("pwd", "/repo")]


# Replies


@pytest.mark.parametrize("order", [1, -1])
def test_a_reply_stored_with_and_without_its_citation_is_one(order):
    cited = "Sorted.\n\n<oai-mem-citation>\n<citation_entries>\nM.md:3\n</citation_entries>\n</oai-mem-citation>"
    copies = [event("agent_message", message="Sorted.\n\n"), said("assistant", cited)][::order]
    assert messages(rollout(asked("go"), copies), "reply") == ["Sorted."]


def test_equal_replies_in_different_places_are_two():
    step = function("shell", {"command": ["ls"]}, "")
    session = rollout(asked("go"), event("agent_message", message="Again"), step, said("assistant", "Again"))
    assert messages(session, "reply") == ["Again", "Again"]


@pytest.mark.parametrize(
    "events", [[], [completed("AgentMessage", id="m", content="Plan:"), completed("Plan", text="# Move")]]
)
def test_a_proposed_plan_shows_once_without_its_tags(events):
    whole = said("assistant", "Plan:\n<proposed_plan>\n# Move\n</proposed_plan>", id="m")
    assert messages(rollout(asked("go"), events, whole), "reply") == ["Plan:", "# Move"]


def test_directives_read_as_text_except_in_code():
    comment = '::code-comment{title="Empty \\"cart\\"" body="It {divides}." file="a.py" start=4 end=5}'
    text = f'{comment}\n::git-push{{cwd="/repo" branch="fix"}}\n```\n::git-push{{}}\n```'
    (shown,) = messages(rollout(event("agent_message", message=text)), "reply")
    assert shown == '**Empty "cart"** (`a.py:4-5`)\n\nIt {divides}.\n\n*Git push*: fix\n\n```\n::git-push{}\n```'


def test_thinking_aloud_is_reasoning():
    session = session_of(reply("<thinking>\nHm.\n</thinking>\nYes."))
    assert (messages(session, "reasoning"), messages(session, "reply")) == (["Hm."], ["Yes."])


def test_a_history_s_reply_is_not_a_repeat_for_being_inside_another():
    history = [{"role": "user", "content": "Up?"}, *({"role": "assistant", "content": t} for t in ("Now on it", "No"))]
    assert messages(session_of(*history, history[-1]), "reply") == ["Now on it", "No", "No"]
    requests = [{"messages": history[:2]}, {"messages": history}, {"messages": history}]
    assert messages(session_of(*requests), "reply") == ["Now on it", "No"]


@pytest.mark.parametrize(
    "records",
    [
        [{"type": "assistant", "message": {"content": "I can st", "stop_reason": "refusal"}}],
        [PI_HEADER, pi("assistant", "cut of", stopReason="length")],
        [{"role": "assistant", "type": "message", "content": "cut of", "stop_reason": "max_tokens"}],
        [
            {"type": "message_start"},
            {"type": "message_delta", "delta": {"stop_reason": "refusal"}},
            {"type": "message_stop"},
        ],
        [
            {
                "info": {"id": "ses_1"},
                "messages": [{"info": {"id": "m", "role": "assistant", "finish": "length"}, "parts": []}],
            }
        ],
    ],
)
def test_a_reply_that_stopped_early_says_so(records):
    (notice,) = folds(session_of(records))
    assert notice.startswith("The reply was stopped early")


# Reports


def test_the_card_has_the_report_and_raw_has_the_notice_around_it():
    framed = "  <tools-used-before-summary>Bash</tools-used-before-summary>\n[Subagent hand-back] A notice:\n"
    row = toolrows.row("Agent", {"prompt": "see __init__.py"}, framed + "  One.\n\n  Two.\nagentId: a1 (x)")
    assert card(row).endswith("see __init__.py Result One. Two.")
    assert "hand-back" in raw(row)


def test_a_second_report_does_not_replace_the_first():
    launched = call(
        "a",
        "Agent",
        {"prompt": "x"},
        "Async agent launched",
        toolUseResult={"status": "async_launched", "agentId": "a1"},
    )
    first = notification("a1", "FIRST")
    session = session_of(
        prompt("go"), launched, queue("enqueue", first), prompt(first), prompt(notification("a1", "SECOND"))
    )
    assert session.rows[0].output == "FIRST"
    assert [item.detail for item in session.turns[0].items[2:]] == ["", "SECOND"]


def test_a_report_whose_call_is_absent_is_kept():
    assert folds(session_of(prompt("go"), attached(notification("gone", "REPORT")))) == {"Ended": "REPORT"}


def test_codex_s_reports_in_notifications():
    def news(text):
        body = json.dumps({"agent_path": "b1", "status": {"completed": text}})
        return said("user", f"<subagent_notification>\n{body}\n</subagent_notification>")

    session = rollout(asked("go"), function("spawn_agent", {"message": "x"}, '{"agent_id":"b1"}'), news("A"), news("B"))
    assert (session.rows[0].output, folds(session)) == ("A", {"Report from a sub-agent": "B"})


def test_only_a_sub_agent_s_task_and_last_reply_are_left_to_its_card():
    inside = [prompt("Look"), reply("No"), reply("No bugs"), reply("No bugs")]
    session = session_of(
        use("a", "Task", {"prompt": "Look"}), [r | {"parent_tool_use_id": "a"} for r in inside], result("a", "No bugs")
    )
    assert [item.text for item in session.rows[0].items] == ["No", "No bugs"]


def test_a_workflow_has_its_agents_calls(tmp_path):
    folder = tmp_path / "s1" / "subagents" / "workflows" / "wf_1"
    folder.mkdir(parents=True)
    for agent, time in (("a", "2027-01-02"), ("b", "2027-01-01")):
        written = call(
            agent, "Write", {"file_path": f"/repo/{agent}", "content": "x\n"}, "File created successfully at: x"
        )
        (folder / f"agent-{agent}.jsonl").write_text(jsonl(prompt("make it", timestamp=time), written))
    facts = {"status": "async_launched", "taskId": "w1", "runId": "wf_1"}
    launched = call("w", "Workflow", {"script": "export const meta = {name: 'maker'}"}, toolUseResult=facts)
    (tmp_path / "s1.jsonl").write_text(jsonl(prompt("go"), launched, prompt(notification("w1", status="failed"))))
    workflow, *inner = toolrows.load(tmp_path / "s1.jsonl").rows
    assert (workflow.title, workflow.outcome) == ("Run workflow: maker", "error")
    assert [(row.title, row.counts) for row in inner] == [("Write b", (1, 0)), ("Write a", (1, 0))]


# Warnings


@pytest.mark.parametrize(
    ("start", "declared"),
    [
        (prompt("hi"), [{"type": t} for t in ("prompt_suggestion", "conversation_reset", "active_goal", "relocated")]),
        (
            STARTED,
            [{"type": t, "payload": {}} for t in ("inter_agent_communication", "realtime_item", "retained_context")],
        ),
        (STARTED, [item("configuration_update"), item("context_compaction"), event("agent_reasoning", text="x")]),
        (
            PI_HEADER,
            [{"type": t} for t in ("entry_appended", "thinking_level_changed", "summarization_retry_finished")],
        ),
        ({"role": "user", "content": "hi"}, [{"type": t} for t in ("additional_tools", "current_time_reminder")]),
    ],
)
def test_declared_records_give_no_warning(start, declared):
    assert not session_of(start, declared).warnings


@pytest.mark.parametrize(
    "records",
    [
        [prompt("hi"), {"type": "system", "subtype": "novel", "content": "words"}],
        [STARTED, event("novel", message="words")],
        [{"role": "user", "content": "hi"}, {"role": "assistant", "body": "words"}],
        [
            {"type": "message_start"},
            {"type": "content_block_start", "content_block": {"type": "novel"}},
            {"type": "message_stop"},
        ],
    ],
)
def test_text_that_is_not_understood_gives_one(records):
    assert len(session_of(records).warnings) == 1


def test_a_message_made_of_parts():
    assert messages(session_of({"role": "assistant", "parts": [{"type": "text", "text": "hi"}]}), "reply") == ["hi"]


# Several sessions, and the shortest form


def test_two_sessions_in_one_file_are_not_a_rewind():
    def claude(session):
        return [prompt("go", parentUuid=None, sessionId=session), *call(session, "Bash", {"command": "ls"})]

    def pi_session(name):
        typed = {"role": "bashExecution", "command": "ls", "output": ""}
        return [PI_HEADER | {"id": name}, {"type": "message", "id": name, "parentId": None, "message": typed}]

    for session in (session_of(claude("a"), claude("b")), session_of(pi_session("a"), pi_session("b"))):
        assert [row.rewound for row in session.rows] == [False, False]
        assert "Another session follows" in folds(session)
    again = session_of(claude("a"), prompt("again", parentUuid=None, sessionId="a"))
    assert again.rows[0].rewound


def test_output_format_json_has_the_answer_and_what_was_refused():
    denied = [{"tool_name": "Bash", "tool_use_id": "a", "tool_input": {"command": "rm x"}}]
    ending = {"type": "result", "subtype": "success", "session_id": "s", "result": "No.", "total_cost_usd": 0.01}
    session = session_of(ending | {"permission_denials": denied}, ending | {"session_id": "t", "result": "Yes."})
    assert (messages(session, "reply"), len(session.turns), session.cost_usd) == (["No.", "Yes."], 2, 0.02)
    assert [(row.title, row.outcome) for row in session.rows] == [("rm x", "declined")]
