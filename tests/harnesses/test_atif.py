"""ATIF: what its recordings do not already hold it to."""

import json
import shutil

import pytest
from support import card, link, recording, records, run, session_of

import toolrows


def trajectory(*steps, agent="someone", **more):
    return {"agent": {"name": agent, "version": "1"}, "steps": list(steps), **more}


def said(source, text, **more):
    return {"source": source, "message": text, **more}


def step(calls, *results, **more):
    made = [
        {"tool_call_id": f"c{n}", "function_name": name, "arguments": given} for n, (name, given) in enumerate(calls)
    ]
    return said("agent", "", tool_calls=made, observation={"results": list(results)}, **more)


def delegating(path):
    return step([("delegate", {})], {"source_call_id": "c0", "subagent_trajectory_ref": [{"trajectory_path": path}]})


def save(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=2))
    return path


def test_a_job_has_each_trial_once_under_its_own_name(tmp_path):
    job = tmp_path / "job"
    for trial in ("fix__a1", "fix__b2"):
        save(job / trial / "agent/trajectory.json", trajectory(said("user", "Fix it"), said("agent", "Done.")))
        save(job / trial / "agent/trajectory.cont-1.json", trajectory(said("user", "Go on")))
        save(job / trial / "result.json", {"reward": 1})
        shutil.copytree(recording("pi/1.11.0/edits.jsonl").parent, job / trial / "agent/sessions")
    assert sorted(found["title"] for found in records("list", job)) == ["fix__a1: Fix it", "fix__b2: Fix it"]
    summary = run("summary", job)
    assert ("fix__a1" in summary.stdout, "fix__b2" in summary.stdout, summary.stderr) == (True, True, "")
    run("export", job, "-o", tmp_path / "site")
    assert len(list((tmp_path / "site").glob("*fix__*.html"))) == 2


@pytest.mark.parametrize(("agent", "title"), [("pi", "Find files: *.py"), ("someone", "Find *.py")])
def test_only_the_named_agent_s_table_is_used(agent, title):
    [row] = session_of(trajectory(step([("find", {"pattern": "*.py"})]), agent=agent)).rows
    assert (row.title, row.outcome) == (title, "no_output")


def test_a_sub_agent_s_file_is_read_and_searched(tmp_path):
    save(tmp_path / "inner/child.json", trajectory(step([("look", {"for": "zebra"})]), delegating("child.json")))
    path = save(tmp_path / "trajectory.json", trajectory(said("user", "go"), delegating("inner/child.json")))
    assert [(row.tool, row.parent_id) for row in toolrows.load(path).rows] == [
        ("delegate", None),
        ("look", "c0"),
        ("delegate", "c0"),
    ]
    assert records("search", "zebra", path)


@pytest.mark.parametrize("name", ["../child.json", "{outside}/child.json", "link.json", "file://{outside}/child.json"])
def test_a_file_outside_the_trajectory_s_folder_is_not_read(name, tmp_path):
    child = save(tmp_path / "child.json", trajectory(step([("look", {})])))
    path = save(tmp_path / "trial/trajectory.json", trajectory(delegating(name.format(outside=tmp_path))))
    link(path.with_name("link.json"), child)
    [row] = toolrows.load(path).rows
    assert "is not with this one" in card(row)


def test_only_a_picture_is_taken_for_one(tmp_path):
    viewed = [row for row in toolrows.load(recording("atif/*/codex-shell/trajectory.json")).rows if row.call.images]
    assert [row.tool for row in viewed] == ["view_image"]
    (tmp_path / "notes.txt").write_text("private")
    picture = {"type": "image", "source": {"media_type": "image/png", "path": "notes.txt"}}
    path = save(tmp_path / "t.json", trajectory(step([("look", {})], {"content": [picture]})))
    [row] = toolrows.load(path).rows
    assert (row.call.images, row.call.output) == ((), "[image: notes.txt]")


def test_a_continuation_goes_on_without_what_it_copied(tmp_path):
    first = step([("one", {})], {"content": "ok"}, metrics={"prompt_tokens": 10, "cached_tokens": 4, "cost_usd": 1})
    path = save(
        tmp_path / "trajectory.json", trajectory(said("user", "go"), first, continued_trajectory_ref="next.json")
    )
    assert toolrows.load(path).warnings == ("the trajectory goes on in a file that is not with this one",)
    later = [first | {"is_copied_context": True}, said("user", "Take over"), step([("mark_task_complete", {})], {})]
    totals = {"total_prompt_tokens": 30, "total_cached_tokens": 4, "total_cost_usd": 3}
    save(tmp_path / "next.json", trajectory(*later, final_metrics=totals))
    session = toolrows.load(path)
    assert [row.tool for row in session.rows] == ["one", "mark_task_complete"]
    assert ([(turn.state, turn.usage) for turn in session.turns], session.cost_usd) == ([("done", (26, 0, 4))], 3)


def test_a_terminal_s_screen_proves_no_command_s_success():
    typed = [("bash_command", {"keystrokes": keys}) for keys in ("cd app\n", "pytest\n")]
    session = session_of(trajectory(step(typed, {"content": "New Terminal Output:\n$ pytest"}), agent="terminus-2"))
    assert [(row.title, row.outcome) for row in session.rows] == [("cd app", "no_output"), ("pytest", "ok")]
    assert [check["result"] for check in session.summary()["checks"]] == ["unknown"]


def test_a_codex_script_s_calls_come_back_from_its_source():
    session = toolrows.load(recording("atif/*/codex-subagent/trajectory.json"))
    assert ([change.path for change in session.changes], [row.exit_code for row in session.rows if row.exit_code]) == (
        ["colors.py"],
        [3],
    )


@pytest.mark.parametrize(
    ("agent", "made", "content", "extra", "ending"),
    [
        ("pi", ("read", {"path": "a"}), "ENOENT", {"is_error": True}, ("error", None)),
        ("opencode", ("read", {"filePath": "a"}), "Gone", {"error": "Gone"}, ("error", None)),
        ("codex", ("shell", {"command": ["ls"]}), "Error: a name", {"metadata": {"exit_code": 0}}, ("ok", 0)),
        ("codex", ("shell", {"command": ["ls"]}), "", {"metadata": {"exit_code": 2}}, ("error", 2)),
        ("copilot-cli", ("view", {"path": "a"}), 'No\n{"code": "denied"}', {"success": False}, ("declined", None)),
        (
            "copilot-cli",
            ("bash", {"command": "ls"}),
            '<exited with exit code 3>\n{"detailedContent": ""}',
            {"success": True},
            ("error", 3),
        ),
    ],
)
def test_what_a_converter_kept_of_an_outcome_counts(agent, made, content, extra, ending):
    [row] = session_of(trajectory(step([made], {"content": content, "extra": extra}), agent=agent)).rows
    assert (row.outcome, row.exit_code) == ending


def test_a_codex_script_s_message_is_no_second_call():
    script = step([("exec", {"input": "notify('half')"})], {"source_call_id": "c0", "content": "Script completed"})
    message = step([("exec", {})], {"source_call_id": "c0", "content": "half"})
    assert len(session_of(trajectory(script, message, agent="codex")).rows) == 1


def test_claude_code_s_own_texts_are_not_prompts():
    texts = ["go", "<bash-input>ls</bash-input>", "This session is being continued from a previous conversation."]
    session = session_of(trajectory(*(said("user", text) for text in texts), agent="claude-code"))
    assert (len(session.turns), [row.title for row in session.rows]) == (1, ["ls"])


@pytest.mark.parametrize(("result", "parent"), [('{"agent_id": "t2"}', "c0"), ("Started.", None)])
def test_a_sub_agent_that_nothing_refers_to_is_still_shown(result, parent):
    child = trajectory(said("user", "Look"), step([("look", {})], {"content": "ok"}), trajectory_id="t2")
    steps = [said("user", "go"), step([("spawn", {})], {"content": result}), said("agent", "Done.")]
    session = session_of(trajectory(*steps, subagent_trajectories=[child]))
    assert [(row.tool, row.parent_id) for row in session.rows] == [("spawn", None), ("look", parent)]
    assert [turn.state for turn in session.turns] == ["done"]
