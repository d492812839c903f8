"""What the recordings' truth does not say: conversation, companions, durations, tokens, stores."""

import re
import shutil
import sqlite3

import pytest
from support import (
    RECORDINGS,
    WINDOWS,
    call,
    card,
    claude,
    jsonl,
    messages,
    prompt,
    raw,
    recording,
    reply,
    result,
    session_of,
    streamed,
    use,
)

import toolrows


def load(pattern, session=None):
    return toolrows.load(recording(pattern), session)


def tree(session):
    return [(row.parent_id is not None, row.title) for row in session.rows]


@pytest.mark.parametrize("pattern", ["claude/2.0.77/interactive/*.jsonl", "codex/0.130.0/interactive/*.jsonl"])
def test_only_the_users_words_are_prompts(pattern):
    session = load(pattern)
    assert messages(session, "prompt") == [
        "Update the title colour",
        "Try the names list instead",
        "Clean up old files",
        "Run the slow check",
        "Add the missing import",
        "Use casefold for whispering",
        "Run the greeter once more",
    ]
    assert messages(session, "compaction") == ["Conversation compacted"]
    assert messages(session, "reply").count("Changed.") == 1
    assert [(row.title, row.outcome) for row in session.rows if row.call.by_user] == [("git status --short", "ok")]
    assert [turn.number for turn in session.turns if turn.prompt.rewound] == [5]


def test_injected_context_and_slash_commands():
    session = session_of(
        prompt([{"type": "text", "text": "<ide_opened_file>x</ide_opened_file>"}, {"type": "text", "text": "mine"}]),
        prompt("<command-name>/model</command-name>"),
        prompt("<local-command-stdout>set</local-command-stdout>"),
        prompt("<command-message>pr</command-message><command-name>/pr</command-name><command-args>7</command-args>"),
        prompt("The expanded command", isMeta=True),
        reply("done"),
    )
    assert messages(session, "prompt") == ["mine", "/pr 7"]
    assert messages(session, "notice") == ["Context sent with the prompt", "/model", "Instructions for the model"]


@pytest.mark.parametrize(
    "pattern",
    [
        "claude/1.0.128/subagent/*.jsonl",
        "claude/2.0.77/subagent/[0-9a-f][0-9a-f]*-*-*.jsonl",
        "claude/2.0.77/subagent/stream.jsonl",
        "claude/2.1.358/subagent-background/0*.jsonl",
        "codex/0.130.0/subagent/rollout*.jsonl",
        "codex/0.177.4/subagent/rollout*.jsonl",
        "pi/0.73.1/subagent.jsonl",
        "opencode/1.1.65/storage",
    ],
)
def test_a_sub_agents_edit_nests_under_its_call(pattern):
    session = load(pattern)
    (agent,) = [row for row in session.rows if row.title.startswith("Sub-agent")]
    assert [row.counts for row in toolrows.Turn(1, agent.items).rows if row.counts] in ([(2, 1)], [(3, 2)])
    assert (len(session.turns), session.warnings) == (1, ())


def test_a_sub_agent_inside_progress_records():
    def progress(record):
        return {"type": "progress", "parentToolUseID": "t", "data": {"type": "agent_progress", "message": record}}

    inner = [progress(record) for record in call("i", "Read", {"file_path": "a"})]
    session = session_of(use("t", "Task", {"description": "Look"}), inner, inner, result("t", "seen"))
    assert tree(session) == [(False, "Sub-agent: Look"), (True, "Read a")]


def test_background_work_ends_in_its_own_row():
    (agent, *_) = load("claude/2.1.358/subagent-background/0*.jsonl").rows
    assert (agent.output, agent.duration_ms) == ("The change is made.", 662)
    rows = load("claude/2.1.358/shell/*.jsonl").rows
    assert [(row.outcome, row.exit_code) for row in rows if row.arguments.get("run_in_background")] == [("error", 4)]


def test_a_spilled_output_is_read_and_its_absence_is_said(tmp_path):
    source = recording("claude/2.1.358/shell/*.jsonl")
    (whole,) = [row for row in toolrows.load(source).rows if "persisted-output" in raw(row)]
    assert whole.output.rstrip().endswith("log line 400")
    alone = toolrows.load(shutil.copy(source, tmp_path))
    assert alone.warnings == ("an output was saved whole in a file that is not with this transcript",)


def test_a_missing_sub_agent_is_said(tmp_path):
    session = toolrows.load(shutil.copy(recording("codex/0.177.4/subagent/rollout*.jsonl"), tmp_path))
    assert "calls are absent" in session.warnings[0]
    assert [row.title for row in session.rows if "calls are absent" in card(row)] == ["Sub-agent: one_change"]


def test_a_rewound_codex_thread_takes_its_start_from_the_earlier_file(tmp_path):
    later = recording("codex/0.177.4/interactive/*_*.jsonl")
    session = toolrows.load(later)
    assert messages(session, "prompt")[0] == "Update the title colour"
    assert [row.title for row in session.rows if row.rewound] == ["cat greet.py"]
    assert "earlier file" in toolrows.load(shutil.copy(later, tmp_path)).warnings[0]


def test_a_later_call_names_what_it_waits_for():
    def item(**payload):
        return {"type": "response_item", "payload": payload}

    running = "Chunk ID: 1\nWall time: 1.0 seconds\nProcess running with session ID 7\nOutput:\n"
    session = session_of(
        item(type="function_call", call_id="a", name="exec_command", arguments='{"cmd": "make"}'),
        item(type="function_call_output", call_id="a", output=running),
        item(type="function_call", call_id="b", name="write_stdin", arguments='{"session_id": 7}'),
        item(type="web_search_call", status="completed", action={"type": "search", "query": "q"}),
        item(type="function_call", call_id="c", name="spawn_agent", arguments="{}"),
        item(type="function_call_output", call_id="c", output="Too many agents."),
    )
    assert [(row.title, row.outcome) for row in session.rows] == [
        ("make", "ok"),
        ("Wait for: make", "no_output"),
        ('Web search: "q"', "ok"),
        ("Run sub-agent", "error"),
    ]


def test_durations_are_the_tools_own_or_absent():
    assert load("pi/1.11.0/mcp.jsonl").rows[-5].duration_ms == 468
    batch = [row for row in load("pi/0.73.1/explore.jsonl").rows if row.call.at is None]
    assert [row.duration_ms for row in batch] == [None, None]


def test_tokens_are_counted_once_per_reply():
    usage = {"input_tokens": 5, "cache_creation_input_tokens": 10, "cache_read_input_tokens": 100, "output_tokens": 7}
    record = reply("a")
    record["message"] |= {"id": "m", "model": "some-model", "usage": usage}
    (turn,) = session_of(prompt("p"), record, record).turns
    assert (turn.model, turn.usage) == ("some-model", (15, 7, 100))
    assert load("codex/0.130.0/shell-command/rollout*.jsonl").turns[0].usage == (4800, 160, 0)


def test_pi_can_return_to_a_branch_that_it_left():
    def entry(node, parent):
        return {"type": "message", "id": node, "parentId": parent, "message": {"role": "user", "content": node}}

    session = session_of(
        {"type": "session", "cwd": "/repo"}, entry("a", None), entry("b", "a"), entry("c", "a"), entry("d", "b")
    )
    assert [turn.prompt.text for turn in session.turns if turn.prompt.rewound] == ["c"]


def test_opencode_servers_come_only_from_the_users_configuration(home):
    assert {row.server for row in load("opencode/1.19.5/mcp.export.json").rows} == {None}
    (home / ".config/opencode").mkdir(parents=True)
    (home / ".config/opencode/opencode.jsonc").write_text(
        '{ // mine\n"mcp": {"my": {}, "my_db": {"url": "http://x"}, "github": {},}}'
    )
    rows = {row.tool: (row.server, row.title) for row in load("opencode/1.19.5/mcp.export.json").rows}
    assert rows["my_db_list_tables"] == ("my_db", "List tables")
    assert rows["github_get_issue"][0] == "GitHub"
    assert rows["MyCRM_findContact"][0] is None


def test_a_database_is_read_in_place_while_it_is_written(tmp_path):
    name = "open code#%41.db" if WINDOWS else "open code?#%41.db"
    path = shutil.copy(RECORDINGS / "opencode/2.2.5/opencode.db", tmp_path / name)
    writer = sqlite3.connect(path)
    writer.execute("pragma journal_mode = wal")
    writer.execute("update session_v2 set title = 'Only in the log'")
    writer.commit()
    writer.execute("update session_v2 set title = 'Not committed'")
    assert toolrows.load(path).title == "Only in the log"
    writer.close()
    before = path.read_bytes()
    assert toolrows.load(path).rows
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_only_session_tables_are_read():
    path = RECORDINGS / "opencode/2.2.5/opencode.db"
    statements = []
    connect = sqlite3.connect

    def traced(*arguments, **settings):
        connection = connect(*arguments, **settings)
        connection.set_trace_callback(statements.append)
        return connection

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite3, "connect", traced)
        toolrows.load(path)
    tables = {name for statement in statements for name in re.findall(r"from (\w+)", statement)}
    assert tables == {"sqlite_master", "session_v2", "session_message", "session_part"}


def test_a_store_names_the_candidates():
    with pytest.raises(toolrows.Error, match="several sessions that start with 'ses_'"):
        load("opencode/2.2.5/opencode.db", "ses_")
    with pytest.raises(toolrows.Error, match="has no session 'x'"):
        load("opencode/2.2.5/opencode.db", "x")


def test_omnigent_pages_and_exports_read_alike():
    items = [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "p"}]},
        {"type": "message", "role": "user", "is_meta": True, "content": [{"type": "input_text", "text": "injected"}]},
        {"type": "native_tool", "item": {"type": "web_search_call", "action": {"query": "q"}}},
        {"type": "routing_decision", "model": "databricks-gpt-5", "applied": False, "rationale": "cheap"},
        {"type": "function_call_output", "call_id": "nobody", "output": "draws nothing"},
        {"type": "function_call", "call_id": "c", "name": "sys_os_shell", "arguments": '{"command": "make"}'},
        {"type": "message", "role": "assistant", "interrupted": True, "content": []},
    ]
    items = [{"id": f"i{n}", "response_id": "r", "created_at": 100 + n, **item} for n, item in enumerate(items)]
    pages = jsonl({"object": "list", "data": items[:4]}, {"object": "list", "data": items[3:]})
    export = jsonl({"record_type": "session_meta", "id": "conv"}, [{"record_type": "item", **item} for item in items])
    for session in (streamed(pages), streamed(export)):
        assert [(row.title, row.outcome) for row in session.rows] == [
            ('Web search: "q"', "ok"),
            ("Smart routing: gpt-5", "ok"),
            ("make", "cancelled"),
        ]
        assert (messages(session, "prompt"), card(session.rows[1])) == (
            ["p"],
            "Smart routing · advisory This turn gpt-5 cheap",
        )


def test_a_future_block_does_not_hide_its_neighbours():
    session = session_of(claude("assistant", [{"type": "hologram"}, {"type": "tool_use", "id": "t", "name": "x"}]))
    assert (len(session.rows), session.warnings) == (1, ("line 1: skipped a block of unknown type 'hologram'",))


def test_a_title_is_this_sessions_own():
    def summary(leaf):
        return {"type": "summary", "summary": f"Up to {leaf}", "leafUuid": leaf}

    assert session_of(summary("elsewhere"), prompt("/mode"), prompt("First words", uuid="u")).title == "First words"
    assert session_of(summary("u"), summary("elsewhere"), prompt("First words", uuid="u")).title == "Up to u"


def test_an_interrupted_sub_agent_is_found_by_its_task(tmp_path):
    task = use("t", "Task", {"description": "Look", "prompt": "Find it"})
    (tmp_path / "s1.jsonl").write_text(
        jsonl(prompt("p"), task, result("t", "[Request interrupted by user for tool use]", True))
    )
    for name, session in (("other", "s0"), ("mine", "s1")):
        (tmp_path / f"agent-{name}.jsonl").write_text(
            jsonl(prompt("Find it", sessionId=session), call(name, "Read", {"file_path": name}))
        )
    assert tree(toolrows.load(tmp_path / "s1.jsonl")) == [(False, "Sub-agent: Look"), (True, "Read mine")]
    with pytest.raises(toolrows.Error, match="is one session, and not 'zzz'"):
        toolrows.load(tmp_path / "s1.jsonl", "zzz")


def test_any_call_that_a_codex_script_made_has_a_row():
    session = session_of(
        {
            "type": "response_item",
            "payload": {"type": "custom_tool_call", "call_id": "a", "name": "exec", "input": "x()"},
        },
        {
            "type": "event_msg",
            "payload": {"type": "item_completed", "item": {"type": "ImageView", "id": "exec-1", "path": "a.png"}},
        },
    )
    assert tree(session) == [(False, "Script: read 1 file"), (True, "View image a.png")]
