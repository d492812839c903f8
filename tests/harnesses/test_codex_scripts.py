"""The calls of a script that has no events, read from its source and from what it printed."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rollouts import asked, completed, function, item, rollout
from support import card

from toolrows import limits

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-x\n+y\n*** End Patch"
MISSED = "Script error:\napply_patch verification failed: Failed to find expected lines"


def record(output, **more):
    return json.dumps({"chunk_id": "a1", "wall_time_seconds": 0.2, "output": output, **more})


def blocks(state, printed):
    return [{"type": "input_text", "text": t} for t in (f"Script {state}\nWall time 0.3 seconds\nOutput:\n", *printed)]


def script(source, *printed, state="completed", events=(), call_id="s1"):
    return [
        item("custom_tool_call", name="exec", call_id=call_id, input=source),
        *events,
        item("custom_tool_call_output", call_id=call_id, output=blocks(state, printed)),
    ]


def inner(*records):
    session = rollout(asked("go"), *records)
    assert not session.warnings
    return [(row.title, row.outcome, row.exit_code, row.output) for row in session.rows if row.parent_id]


@pytest.mark.parametrize(
    "source",
    [
        """text(await tools.exec_command({"cmd": "echo \\"a\\" 'b'"}))""",
        """const r = await tools.exec_command({cmd: 'echo "a" \\'b\\'', tty: false}); text(JSON.stringify(r));""",
        """const r = await tools.exec_command({workdir: "/repo", cmd: `echo "a" 'b'`,})\ntext(r)""",
        """const cmd = String.raw`echo "a" 'b'`; text(JSON.stringify(await tools.exec_command({cmd}), null, 2));""",
        """// @exec: {"yield_time_ms": 500}\nconst w = "\\x61"; text(await tools["exec_command"]({cmd: `echo "${w}"` + " 'b'"}));""",
    ],
)
def test_a_command_in_any_quoting(source):
    assert inner(script(source, record("FAIL\n", exit_code=1))) == [("echo \"a\" 'b'", "error", 1, "FAIL\n")]


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1).filter(str.strip))
@settings(max_examples=50, derandomize=True, deadline=None)
def test_any_text_in_a_literal_comes_back(text):
    source = f"text(await tools.exec_command({{cmd: {json.dumps('echo ' + text)}}}))"
    assert rollout(script(source, record("", exit_code=0))).rows[1].arguments == {"cmd": "echo " + text}


@pytest.mark.parametrize(
    ("printing", "printed", "expected"),
    [
        ("text(r.output)", ['{"exit_code": 3}'], ("ok", None, '{"exit_code": 3}')),
        ("text(r.output.trim())", ["out"], ("ok", None, "out")),
        ("text(`exit=${r.exit_code}\\n${r.output}`)", ["exit=2\nout"], ("error", 2, "out")),
        ("text(r.output); text('exit=' + r.exit_code)", ["out", "exit=0"], ("ok", 0, "out")),
        ("text(JSON.stringify({code: r.exit_code, said: r.output}))", ['{"code":4,"said":"x"}'], ("error", 4, "x")),
        ("text(r.output.slice(0, 3))", ["out"], ("no_output", None, None)),
        ("if (r.exit_code) text('bad'); text(r.output)", ["bad", "out"], ("no_output", None, None)),
        ("text('done')", ["done"], ("no_output", None, None)),
    ],
)
def test_only_what_was_printed_is_claimed(printing, printed, expected):
    source = "const r = await tools.exec_command({cmd: 'make'}); " + printing
    assert inner(script(source, *printed)) == [("make", *expected)]


@pytest.mark.parametrize(
    "source",
    [
        "const rs = await Promise.all([tools.exec_command({cmd: 'a'}), tools.exec_command({cmd: 'b'})]); for (const r of rs) text(r);",
        "for (const cmd of ['a', 'b']) { text(await tools.exec_command({cmd})); }",
        "const rs = await Promise.all(['a', 'b'].map(cmd => tools.exec_command({cmd}))); for (let i = 0; i < rs.length; i++) text(rs[i]);",
        "const b = await tools.exec_command({cmd: 'a'}), a = await tools.exec_command({cmd: 'b'}); text(b); text(a);",
    ],
)
def test_several_commands_each_get_their_own_result(source):
    printed = record("A", exit_code=0), record("B", exit_code=3)
    assert inner(script(source, *printed)) == [("a", "ok", 0, "A"), ("b", "error", 3, "B")]


@pytest.mark.parametrize(
    "source",
    [
        "if (false) text(await tools.exec_command({cmd: 'rm a'}))",
        "ready && text(await tools.exec_command({cmd: 'rm a'}))",
        "// await tools.exec_command({cmd: 'rm a'})\ntext('x')",
        "text(\"await tools.exec_command({cmd: 'rm a'})\")",
        "const later = async () => await tools.exec_command({cmd: 'rm a'});",
        "if (done) exit(); text(await tools.exec_command({cmd: 'rm a'}))",
        "try { risky(); await tools.exec_command({cmd: 'rm a'}) } catch {}",
        "let cmd = 'rm a'; cmd += 'b'; text(await tools.exec_command({cmd}))",
        "const all = ['rm a']; all.pop(); for (const cmd of all) text(await tools.exec_command({cmd}))",
        "const cmd = 'rm a'; for (const cmd of load('x')) text(await tools.exec_command({cmd}))",
        "text(await tools.exec_command({cmd: `rm ${name}`}))",
        "tools.exec_command({cmd: 'rm a'})",
        "text(await tools.exec_command({cmd: 'rm a'}",
    ],
)
def test_a_call_that_may_not_have_run_is_not_invented(source):
    assert inner(script(source, record("", exit_code=0))) == []


def test_a_script_that_failed_has_only_the_calls_that_it_got_past():
    source = "text(await tools.exec_command({cmd: 'a'})); missing.value; text(await tools.exec_command({cmd: 'b'}))"
    printed = record("A", exit_code=0), "Script error:\nReferenceError: missing is not defined"
    assert inner(script(source, *printed, state="failed")) == [("a", "ok", 0, "A")]


def test_a_patch_has_its_diff_and_counts_only_if_it_applied():
    source = f"const patch = {json.dumps(PATCH)}; text(await tools.apply_patch(patch));"
    applied = rollout(script(source, "{}")).rows[1]
    missed = rollout(script(source, MISSED, state="failed")).rows[1]
    assert (applied.title, applied.outcome, applied.counts) == ("Edit a.py", "ok", (1, 1))
    assert (missed.title, missed.outcome, missed.counts) == ("Edit a.py", "error", None)


def test_a_patch_that_missed_is_one_failure():
    session = rollout(script(f"await tools.apply_patch({json.dumps(PATCH)})", MISSED, state="failed"))
    assert [failure["title"] for failure in session.summary()["failures"]] == ["Edit a.py"]


def test_which_of_two_patches_failed_is_not_guessed():
    assert inner(script(f"await tools.apply_patch({json.dumps(PATCH)});" * 2, MISSED, state="failed")) == []


@pytest.mark.parametrize(("state", "lead", "code"), [("completed", "", 0), ("failed", "Script error:\n", 1)])
def test_windows_scripts_call_shell_command(state, lead, code):
    source = 'text(await tools.shell_command({"command": "pytest -q"}))'
    outer, row = rollout(
        script(source, f"{lead}Exit code: {code}\nWall time: 1 seconds\nOutput:\nran", state=state)
    ).rows
    assert (row.title, row.exit_code, row.failed) == ("pytest -q", code, bool(code))
    assert "ran" in card(row)
    assert "Wall time" not in card(row) + card(outer)


def test_a_script_that_yields_is_read_when_its_wait_ends():
    started = script("text(await tools.exec_command({cmd: 'make'}))", state="running with cell ID 7")
    assert inner(started) == []
    waited = function("wait", {"cell_id": "7"}, blocks("completed", [record("built", exit_code=0)]))
    assert inner(started, waited) == [("make", "ok", 0, "built")]
    assert "chunk_id" not in card(rollout(started, waited).rows[-1])


@pytest.mark.parametrize("late", [False, True])
def test_a_command_with_an_event_shows_once(late):
    told = completed("CommandExecution", id="exec-1", command=["sh", "-c", "make"], exit_code=2, aggregated_output="x")
    source, printed = "text(await tools.exec_command({cmd: 'make'}))", record("", session_id=9)
    records = [*script(source, printed), told] if late else script(source, printed, events=[told])
    assert inner(records) == [("make", "error", 2, "x")]


def test_a_poll_in_a_later_script_is_titled_after_its_command():
    first = script("text(await tools.exec_command({cmd: 'make'}))", record("", session_id=9))
    second = script("text(await tools.write_stdin({session_id: 9}))", record("no", exit_code=2), call_id="s2")
    assert inner(first, second) == [("make", "ok", None, ""), ("Wait for: make", "error", 2, "no")]


def test_a_source_that_multiplies_itself_is_given_up():
    doubling = "".join(f"const a{n + 1} = a{n} + a{n}, b{n + 1} = [b{n}, b{n}];" for n in range(60))
    for argument in ("a60", "b60"):
        source = f"const a0 = 'x', b0 = 1; {doubling} await tools.exec_command({{cmd: {argument}}})"
        [row] = rollout(asked("go"), script(source)).rows
        assert "too large to read in full" in card(row)


COUNTING = "for (let i = 0; i < xs.length; i++) "


@pytest.mark.parametrize(
    ("work", "is_unread"),
    [
        pytest.param("// " + "x" * limits.SCRIPT_CHARS, True, id="long"),
        pytest.param("1;" * limits.SCRIPT_STEPS, True, id="many steps"),
        pytest.param(f"const xs = {list(range(100))}; {COUNTING * 6} {{}}", True, id="empty loops"),
        pytest.param("(" * 3_000 + "1" + ")" * 3_000 + ";", True, id="deep"),
        pytest.param("if (Date.now()) exit();", False, id="a branch is no limit"),
    ],
)
def test_a_script_past_a_limit_says_so(work, is_unread):
    [row] = rollout(asked("go"), script(work + "\nawait tools.exec_command({cmd: 'pytest'})")).rows
    assert row.action.unread == is_unread
    assert ("too large to read in full" in card(row)) == is_unread


def test_a_scripts_call_that_a_hook_blocked_is_declined():
    blocked = "Command blocked by PreToolUse hook: no"
    records = script("await tools.exec_command({cmd: 'rm a'})", f"Script error:\n{blocked}", state="failed")
    assert inner(records) == [("rm a", "declined", None, blocked)]


def test_an_event_finds_its_script_after_hundreds_more():
    scripts = [
        record | {"timestamp": f"2027-01-01T00:{n // 60:02}:{n % 60:02}Z"}
        for n in range(300)
        for record in script("text(1)", "1", call_id=f"s{n}")
    ]
    late = completed("CommandExecution", id="exec-1", command="make", exit_code=0)
    late["payload"]["started_at_ms"] = 1_798_761_601_500
    assert [row.parent_id for row in rollout(asked("go"), scripts, late).rows if row.parent_id] == ["s1"]
