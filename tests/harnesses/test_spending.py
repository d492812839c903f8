"""Tokens by model and cost, each counted once."""

import pytest
from rollouts import STARTED, asked, event, function
from support import jsonl, prompt, recording, session_of

import toolrows

INIT = {"type": "system", "subtype": "init", "session_id": "s", "model": "m"}


def spent(session):
    return {model: (tokens.input, tokens.output, tokens.cached) for model, tokens in session.models.items()}


def answer(name, tokens, model="m", **usage):
    message = {"id": name, "model": model, "content": "ok", "usage": {"input_tokens": tokens, **usage}}
    return {"type": "assistant", "uuid": name, "message": message}


def totals(**models):
    return {model: {"inputTokens": tokens} for model, tokens in models.items()}


def ending(own, cost, **models):
    figures = {"usage": {"input_tokens": own}, "modelUsage": totals(**models), "total_cost_usd": cost}
    return {"type": "result", "subtype": "success", "session_id": "s", **figures}


def count(total, last):
    return event(
        "token_count", info={"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}}
    )


def test_a_stream_s_totals_run_on_from_turn_to_turn():
    session = session_of(
        INIT, answer("a", 10), ending(10, 1.0, m=30, h=5), INIT, answer("b", 7), ending(7, 1.5, m=37, h=5)
    )
    assert (spent(session), session.cost_usd) == ({"m": (37, 0, 0), "h": (5, 0, 0)}, 1.5)
    assert [turn.usage.input for turn in session.turns] == [35, 7]


def test_an_older_release_starts_them_again_on_resuming():
    session = session_of(INIT, ending(10, 1.0, m=10), INIT, ending(20, 2.0, m=20))
    assert (spent(session), session.cost_usd) == ({"m": (30, 0, 0)}, 3.0)


@pytest.mark.parametrize("name", ["stream.jsonl", "0*.jsonl"])
def test_a_sub_agent_in_the_stream_and_in_its_own_file_counts_once(name):
    session = toolrows.load(recording(f"claude/2.1.358/subagent-background/{name}"))
    assert (spent(session), session.cost_usd) == ({"claude-opus-5-6": (8400, 280, 0)}, 0.0392)


def test_a_file_s_totals_add_what_its_replies_leave_out():
    def state(cost, **models):
        return {"type": "cost-state", "startTime": 1, "totalCostUSD": cost, "modelUsage": totals(**models)}

    session = session_of(
        prompt("a"), answer("a", 10), state(1.0, m=10), answer("b", 5), state(2.0, **{"m[1m]": 90, "h": 3})
    )
    assert (spent(session), session.cost_usd) == ({"m": (90, 0, 0), "h": (3, 0, 0)}, 2.0)


def test_a_copy_of_a_reply_in_a_later_turn_is_not_counted():
    assert spent(session_of(prompt("a"), answer("a", 10), prompt("b"), answer("a", 10))) == {"m": (10, 0, 0)}


def test_advisors_and_compaction_are_billed_beside_the_reply():
    steps = [
        {"type": "message", "input_tokens": 10},
        {"type": "advisor_message", "model": "big", "input_tokens": 500},
        {"type": "compaction", "input_tokens": 70},
    ]
    whole = answer("a", 10, iterations=steps)
    for records in ([whole, whole | {"uuid": "next block"}], [whole["message"] | {"role": "assistant"}]):
        session = session_of(prompt("go") if "uuid" in records[0] else [], records)
        assert (spent(session), session.turns[0].model) == ({"m": (80, 0, 0), "big": (500, 0, 0)}, "m")


@pytest.mark.parametrize(("figures", "expected"), [((10, 25), 25), ((25, 10), 35)])
def test_codex_s_stream_gives_the_thread_s_running_total(figures, expected):
    runs = [
        [{"type": "thread.started", "thread_id": "t"}, {"type": "turn.completed", "usage": {"input_tokens": total}}]
        for total in figures
    ]
    assert spent(session_of(*runs)) == {"": (expected, 0, 0)}


def test_a_forked_sub_agent_does_not_repeat_its_parent(tmp_path):
    shared = [event("task_started", turn_id="1"), *asked("go"), count(100, 100)]
    spawned = function("spawn_agent", {"message": "x"}, '{"agent_id":"t2"}')
    (tmp_path / "rollout-a-t1.jsonl").write_text(jsonl(STARTED, shared, spawned, count(300, 200), count(300, 200)))
    child = {"type": "session_meta", "payload": {"id": "t2", "forked_from_id": "t1"}}
    own = [event("task_started", turn_id="2"), event("agent_message", message="Fine"), count(500, 400)]
    (tmp_path / "rollout-b-t2.jsonl").write_text(jsonl(child, STARTED, shared, own))
    session = toolrows.load(tmp_path / "rollout-a-t1.jsonl")
    assert (spent(session), [item.text for item in session.rows[0].items]) == ({"": (700, 0, 0)}, ["Fine"])


def test_pi_s_summaries_and_side_requests_count():
    usage = {"input": 10, "cost": {"total": 0.5}}
    session = session_of(
        {"type": "session", "cwd": "/repo"},
        {"type": "message", "message": {"role": "assistant", "model": "m", "content": [], "usage": usage}},
        {"type": "usage", "model": "h", "usage": usage},
        {"type": "compaction", "summary": "s", "usage": usage},
        {"type": "branch_summary", "summary": "s", "usage": usage},
    )
    assert (spent(session), session.cost_usd) == ({"m": (30, 0, 0), "h": (10, 0, 0)}, 2.0)


def test_opencode_counts_each_step_of_a_message():
    steps = [{"id": name, "type": "step-finish", "tokens": {"input": 10}, "cost": 0.5} for name in "ab"]
    info = {"id": "m1", "role": "assistant", "modelID": "m", "tokens": {"input": 10}, "cost": 1.0}
    session = session_of({"info": {"id": "ses_1"}, "messages": [{"info": info, "parts": steps}]})
    assert (spent(session), session.cost_usd) == ({"m": (20, 0, 0)}, 1.0)


def test_omnigent_s_totals():
    by_model = {"m": {"input_tokens": 10, "output_tokens": 2, "cache_read_input_tokens": 30}}
    session = session_of(
        {"record_type": "session_meta", "id": "c", "total_cost_usd": 0.4, "usage_by_model": by_model},
        {"record_type": "item", "type": "message", "role": "user", "content": "hi"},
    )
    assert (spent(session), session.cost_usd) == ({"m": (10, 2, 30)}, 0.4)


def test_gemini_s_thoughts_are_output():
    usage = {"total_input_tokens": 100, "total_output_tokens": 500, "total_thought_tokens": 1000}
    session = session_of(
        {"event_type": "interaction.completed", "interaction": {"status": "completed", "usage": usage}}
    )
    assert spent(session) == {"": (100, 1500, 0)}
