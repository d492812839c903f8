import pytest
from rollouts import asked, function, rollout
from support import call, printed, prompt, session_of

import toolrows


@pytest.mark.parametrize(
    ("name", "arguments", "title"),
    [
        ("Read", {"file_path": "/repo/src/a.py"}, "Read src/a.py"),
        ("Read", {"file_path": "/repository/a.py"}, "Read /repository/a.py"),
        ("Read", {"file_path": "/repo/../etc/passwd"}, "Read /etc/passwd"),
        ("read", {"filePath": "/repo/a.py"}, "Read a.py"),
        ("read", '{"path": "a.py"}', "Read a.py"),
        ("NotebookEdit", {"notebook_path": "/repo/n.ipynb"}, "Edit n.ipynb"),
        ("Bash", {"command": "ls", "description": "List files"}, "List files"),
        ("bash", {"command": "ls", "description": "List files"}, "ls"),
        ("bash", {"command": "# why\nmake \\\n  all\n\n"}, "make +2 lines"),
        ("bash", {"command": "cd /repo && make"}, "make"),
        ("bash", {"command": "cd /repo/src && make"}, "make (in src)"),
        ("bash", {"command": "a\nb"}, "a +1 line"),
        ("shell", {"command": "/bin/zsh -lc 'echo '\"'\"'hi'\"'\"''"}, "echo 'hi'"),
        ("shell", {"command": 'bash -c "echo \\"hi\\""'}, 'echo "hi"'),
        ("shell", {"command": "bash -lc 'a' extra"}, "bash -lc 'a' extra"),
        ("shell", {"command": ["bash", "-lc", "ls -a"]}, "ls -a"),
        ("shell", {"command": ["git", "commit", "-m", "a b"]}, "git commit -m 'a b'"),
        ("bash", {"command": "bash -lc 'ls'"}, "bash -lc 'ls'"),
        ("exec_command", {"cmd": "pytest -q"}, "pytest -q"),
        ("write_stdin", {"session_id": 7, "chars": ""}, "Wait for: process 7"),
        ("exec", 'text(await tools.exec_command({cmd: "ls -a"}))', "Script: ls -a"),
        ("Grep", {"pattern": "a.*b"}, "Search: a.*b"),
        ("grep", {"pattern": "x"}, "Search: x"),
        ("glob", {"pattern": "*.py"}, "Find files: *.py"),
        ("find", {"pattern": "*.py"}, "Find files: *.py"),
        ("ls", {"path": "/repo/docs"}, "List docs"),
        ("ls", {}, "List files"),
        ("web_search", {"query": "q"}, 'Web search: "q"'),
        ("web_read", {"url": "https://example.com"}, "Web read: https://example.com"),
        ("web_fetch", {"query": "q", "url": "u"}, 'Web fetch: "q"'),
        ("web_fetch", {"url": "u"}, "Web fetch: u"),
        ("TodoWrite", {"todos": []}, "Update todos"),
        ("Task", {}, "Run sub-agent"),
        ("Agent", {"description": "Look"}, "Sub-agent: Look"),
        ("TaskCreate", {"subject": "Ship"}, "Add task: Ship"),
        ("sys_session_send", {"session_id": "c1", "agent": "a", "title": "t"}, "Send to session: c1"),
        ("sys_session_send", {"tool": "a", "session": "t"}, "Start child session: 'a - t'"),
        ("sys_session_send", {"message": "hi"}, "Send session hi"),
        ("sys_session_close", {"agent": "a", "title": "t"}, "Close child session: 'a - t'"),
        ("sys_session_close", {"conversation_id": "c1"}, "Close session c1"),
        ("sys_session_create", {}, "Create session"),
        ("sys_session_get_history", {"conversation_id": "c1"}, "Get session history: c1"),
        ("sys_call_async", {"tool": "build"}, "Dispatch async: build"),
        ("sys_timer_set", {"seconds": 1.5}, "Set timer: 1.5s"),
        ("sys_terminal_launch", {"terminal": "a", "session": "b"}, "Launch terminal 'a:b'"),
        ("sys_terminal_send", {"terminal": "a", "session": "b", "keys": "C-c"}, "Send to 'a:b': C-c"),
        ("sys_terminal_send", {"terminal": "a", "session": "b"}, "Send to 'a:b'"),
        ("sys_advise_models", {"tasks": [{"title": "x"}]}, "Smart routing: 1 task"),
        ("sys_scheduled_task_create", {}, "Create scheduled task"),
        ("sys_scheduled_task_list", {}, "Scheduled task list"),
        ("list_item_create", {}, "List item create"),
        ("mcp__github__github", {}, "Github"),
        ("mcp__db__getHTTPUrls", {}, "Get HTTP URLs"),
        ("lookup", {"a": " x ", "b": "y", "c": "z", "d": "w"}, "Lookup x · y · z"),
        ("lookup", {"port": 80, "limit": 5, "on": True, "no": None, "o": {"a": 1}}, "Lookup 80"),
        ("lookup", {"a": "x" * 201, "b": "two\nlines", "c": ["p", "q"], "d": [1]}, "Lookup p, q · 1 item"),
        ("lookup", {"output_fields": ["id"], "expand": "all", "q": "x"}, "Lookup x"),
        ("lookup", {"author": "ada", "api_key": "k", "key": "k", "issue_key": "G-1"}, "Lookup ada · G-1"),
        ("lookup", "{not json", "Lookup"),
        ("", {}, "Tool call"),
    ],
)
def test_title(name, arguments, title):
    assert toolrows.row(name, arguments, "ok", workspace="/repo").title == title


@pytest.mark.parametrize(
    ("name", "server"),
    [
        ("mcp__PAGERDUTY__ack", "PagerDuty"),
        ("gitlab__get", "GitLab"),
        ("mcp__my_db__a__b", "my_db"),
        ("mcp__Omnigent__x", "omnigent"),
        ("mcp__omnigent__x", None),
        ("__init__", None),
        ("a-__b", None),
        ("a___b", None),
    ],
)
def test_server_tag(name, server):
    assert toolrows.row(name).server == server


def test_a_servers_tool_never_takes_a_built_in_view():
    row = toolrows.row("mcp__files__edit", {"path": "a", "oldText": "x", "newText": "y"}, "Successfully replaced 1")
    assert (row.title, row.counts, row.files) == ("Edit a · x · y", None, ())


def test_the_raw_name_shows_on_hover():
    assert 'title="Get issue (mcp__github__get_issue)"' in toolrows.to_html(toolrows.row("mcp__github__get_issue"))


def test_windows_paths_are_relative_to_their_workspace():
    assert toolrows.row("Read", {"file_path": r"c:\Repo\src\a.py"}, workspace="C:\\Repo").title == "Read src/a.py"


@pytest.mark.parametrize(
    ("ms", "shown"),
    [
        (0, "1ms"),
        (340, "340ms"),
        (4150, "4.2s"),
        (9960, "10s"),
        (42499, "42s"),
        (59500, "1m 0s"),
        (185000, "3m 5s"),
        (4320000, "1h 12m"),
    ],
)
def test_duration(ms, shown):
    assert f'class="tr-time" data-ui>{shown}<' in toolrows.to_html(toolrows.row("x", {}, "ok", duration_ms=ms))


def test_a_host_can_register_a_tool_and_a_brand():
    toolrows.register("ship_it", title="Deploy {service} to {stage}", icon="send", view=lambda _, out: {"url": out})
    toolrows.register(server="acmecrm", brand="AcmeCRM")
    row = toolrows.row("ship_it", {"service": "api", "stage": "prod"}, "https://example.com")
    assert row.title == "Deploy api to prod"
    assert '<dt data-ui>URL</dt><dd><a href="https://example.com"' in toolrows.to_html(row)
    assert toolrows.row("ship_it", {"service": "api"}).title == "Ship it api"
    assert toolrows.row("mcp__AcmeCrm__find").server == "AcmeCRM"
    with pytest.raises(toolrows.Error, match="unknown icon"):
        toolrows.register("x", icon="rocket")


def test_a_tool_that_cannot_be_understood_still_has_its_row():
    toolrows.register("fragile", view=lambda *_: 1 / 0)
    row = toolrows.row("fragile", {"name": "x"}, "fine")
    assert (row.title, row.outcome) == ("Fragile x", "ok")
    assert "raised ZeroDivisionError" in toolrows.to_html(row)


@pytest.mark.parametrize(
    ("statuses", "title"),
    [
        (("completed", "pending", "in_progress"), "Update todos: c (1 of 3 done)"),
        (("completed", "pending", "pending"), "Update todos: b (1 of 3 done)"),
        (("completed",) * 3, "Update todos: c (3 of 3 done)"),
    ],
)
def test_todos_name_a_task(statuses, title):
    todos = [{"content": name, "status": status} for name, status in zip("abc", statuses, strict=True)]
    assert toolrows.row("TodoWrite", {"todos": todos}).title == title


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("cd /home/a/app/ && make", "make"),
        ('cd "/home/a/app/my docs"; make', "make (in my docs)"),
        ("cd /home/a/lib && make", "make (in ~/lib)"),
        ("cd /home/a/app.worktrees/fix/src && make", "make (in fix/src)"),
        ("cd /private/tmp/a-very-long-name/and-another-one/pad && make", "make (in …/pad)"),
        ("cd src && make", "cd src && make"),
        ("cd /home/a/$NAME && make", "cd /home/a/$NAME && make"),
        ("cd /home/a/lib || exit", "cd /home/a/lib || exit"),
    ],
)
def test_a_leading_cd_gives_way_to_the_command(line, title):
    assert toolrows.row("Bash", {"command": line}, workspace="/home/a/app").title == title


def test_it_does_so_after_a_description_too():
    session = session_of(call("a", "Bash", {"command": "cd /repo && make", "description": "Build"}))
    assert "Build  make" in printed(session.rows[0])


@pytest.mark.parametrize(
    ("path", "title"),
    [
        ("/w/app__worktrees/fix/src/a.py", "Read fix: src/a.py"),
        ("/w/app/.claude/worktrees/fix/a.py", "Read fix: a.py"),
        ("/w/app/src/worktrees/list/a.py", "Read src/worktrees/list/a.py"),
    ],
)
def test_a_file_in_another_worktree(path, title):
    assert toolrows.row("Read", {"file_path": path}, workspace="/w/app").title == title


def test_a_worktree_that_the_session_made_is_known_by_any_name():
    patch = "*** Begin Patch\n*** Add File: /repo-fix/a.py\n+x\n*** End Patch"
    made = function("exec_command", {"cmd": "git worktree add -b fix ../repo-fix main"}, "", call_id="w")
    row = rollout(asked("go"), made, function("apply_patch", {"input": patch}, "Success.")).rows[1]
    assert (row.title, row.files[0].path) == ("Edit repo-fix: a.py", "/repo-fix/a.py")


def test_after_a_move_titles_are_relative_to_the_worktree():
    before, after = call("a", "Read", {"file_path": "/repo/a"}), call("b", "Read", {"file_path": "/tmp/fix/b"})
    session = session_of(prompt("go"), before, {"type": "relocated", "relocatedCwd": "/tmp/fix"}, after)
    assert [(row.title, row.path) for row in session.rows] == [("Read a", "a"), ("Read b", "/tmp/fix/b")]


@pytest.mark.parametrize(
    ("workspace", "name"),
    [
        ("/home/ann/shop", "shop"),
        ("/home/ann/shop/.worktrees/1", "shop/1"),
        ("/home/ann/shop/.claude/worktrees/fix-login/", "shop/fix-login"),
        ("/srv/shop-worktrees/2", "shop/2"),
        ("C:\\code\\shop\\.worktrees\\1", "shop/1"),
        ("/home/ann/.codex/worktrees/a1b2/shop", "shop"),
        ("/home/ann/.tool/worktrees/1", "worktrees/1"),
    ],
)
def test_a_worktree_is_named_with_its_project(workspace, name):
    session = toolrows.load([{"type": "user", "cwd": workspace, "message": {"role": "user", "content": "hello"}}])
    assert f"Claude Code · {name} · 1 turn" in toolrows.to_markdown(session)
