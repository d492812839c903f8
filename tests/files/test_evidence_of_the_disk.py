"""What harnesses measured, and what git printed."""

import hashlib
import json

import pytest
import support
from scripted_agents import ROOT, Claude, Codex, MeasuringClaude, MeasuringOpenCode, OpenCode, Pi

import toolrows

TEXT = "one\ntwo\nthree\n"


def blob(text):
    return hashlib.sha1(f"blob {len(text)}\0{text}".encode()).hexdigest()[:7]


def git_diff(lines, old="1111111", new="2222222"):
    return f"diff --git a/a.go b/a.go\nindex {old}..{new} 100644\n--- a/a.go\n+++ b/a.go\n@@ -1,3 +1,3 @@\n{lines}"


def formatted(kind=Claude):
    agent = kind({"a.go": TEXT})
    agent.edit("a.go", "two", "2")
    agent.run("gofmt -w .")
    return agent


@pytest.mark.parametrize("kind", [Claude, Codex])
@pytest.mark.parametrize(
    ("line", "lines", "confirms"),
    [
        ("git diff", " one\n-two\n+2\n three\n", True),
        ("git --no-pager diff HEAD -- a.go", " one\n-two\n+2\n three\n", True),
        ("git diff", " one\n-two\n+ 2\n three\n", False),
        ("git diff | head -9", " one\n-two\n+2\n three\n", False),
        ("git diff --cached", " one\n-two\n+2\n three\n", False),
        ("git diff -w", " one\n-two\n+2\n three\n", False),
        ("git diff HEAD~1 HEAD", " one\n-two\n+2\n three\n", False),
        ("git show; git diff", " one\n-two\n+2\n three\n", False),
    ],
)
def test_only_a_whole_diff_of_the_working_tree_confirms_a_file(kind, line, lines, confirms):
    agent = formatted(kind)
    agent.run(line, git_diff(lines))
    change = agent.changes()["a.go"]
    assert (change.exact, change.unconfirmed) == (confirms, not confirms)


def test_a_diff_since_a_later_commit_says_nothing_of_the_formatter():
    agent = formatted(Codex)
    agent.run("git commit -am a")
    agent.edit("a.go", "three", "3")
    agent.run("git diff", git_diff(" one\n 2\n-three\n+3\n"))
    assert not agent.changes()["a.go"].exact


def test_hashes_give_what_a_formatter_did():
    agent = formatted()
    agent.run("git diff", git_diff("-one\n-two\n+ONE\n+2\n three", blob(TEXT), blob("ONE\n2\nthree\n")))
    change = agent.changes()["a.go"]
    assert "+ONE\n" in change.patch
    assert change.unattributed == 2


def test_a_hash_does_not_clear_a_command_that_ran_before_the_file_was_seen():
    agent = Claude({"a.go": "ONE\ntwo\nthree\n"})
    agent.run("sed -i s/one/ONE/ a.go")
    agent.edit("a.go", "two", "2")
    agent.run("git diff", git_diff("-one\n-two\n+ONE\n+2\n three", blob(TEXT), blob(agent.files["a.go"])))
    assert not agent.changes()["a.go"].exact


def test_a_diff_gives_away_an_unseen_change():
    agent = Claude({"a.go": TEXT})
    agent.edit("a.go", "two", "2")
    agent.run("git diff", git_diff(" one\n-two\n+II\n three"))
    assert not agent.changes()["a.go"].exact


def test_git_names_what_a_glob_reached_but_not_what_was_changed_before():
    agent = Claude()
    agent.run("git status --short", " M old.go\n")
    sed = agent.run("find . -name '*.go' -exec sed -i s/a/b/ {} +")
    assert [row.id for row in agent.session().changes.unnamed] == [sed]
    assert "#2" in support.run("summary", stdin=agent.transcript()).stdout.partition("Changed")[2]
    agent.run("git diff --stat", " d/a.go | 2 +-\n notes.md | 1 +\n old.go | 1 +\n 3 files changed")
    assert {path: change.calls for path, change in agent.changes().items()} == {"d/a.go": [sed]}


def test_a_commit_says_that_a_written_file_is_new():
    agent = Pi()
    agent.write("a.go", TEXT)
    assert (agent.changes()["a.go"].added, agent.changes()["a.go"].removed) == (3, None)
    agent.run("git add . && git commit -m a", "[main 1a2b3c4] a\n 1 file changed\n create mode 100644 a.go")
    assert "new file mode 100644" in agent.changes()["a.go"].patch


@pytest.mark.parametrize("line", ["git checkout -- a.go", "git restore .", "git reset --hard"])
def test_work_that_git_threw_away_is_not_counted(line):
    agent = Claude({"a.go": TEXT, "b.go": TEXT})
    agent.edit("a.go", "one", "1")
    agent.run(line)
    assert not agent.changes()
    agent.files["a.go"] = TEXT
    agent.edit("a.go", "two", "2")
    agent.run("git commit -am a")
    agent.edit("a.go", "three", "3")
    agent.run(line)
    assert [part.hunk.text for part in agent.changes()["a.go"].hunks] == [" one\n-two\n+2\n three"]


def test_lines_that_a_merge_brought_in_are_not_the_sessions():
    agent = Claude({"a.go": TEXT, "b.go": TEXT})
    agent.read("b.go")
    agent.edit("a.go", "one", "1")
    agent.run("git commit -am a && git merge other")
    agent.files = {path: text + "theirs\n" for path, text in agent.files.items()}
    agent.edit("a.go", "two", "2")
    agent.edit("b.go", "two", "2")
    assert [(change.counts, change.exact) for change in agent.session().changes] == [((2, 2), False), ((1, 1), True)]


def test_a_conflict_is_not_the_starting_text():
    agent = Claude({"a.go": "<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> b\n"})
    agent.run("git merge b", "CONFLICT (content): Merge conflict in a.go\n", 1)
    agent.write("a.go", "2\n")
    assert not agent.changes()["a.go"].exact


def test_a_task_reaches_only_the_languages_of_the_formatter_that_it_printed():
    agent = Claude({"a.go": TEXT, "a.md": TEXT})
    for path in agent.files:
        agent.edit(path, "two", "2")
    agent.run("mise run fmt", "[fmt] $ gofmt -w .")
    assert [change.exact for change in agent.session().changes] == [False, True]
    agent.run("npm run format", "\n> shop@1.0.0 format\n> gofmt -w . && ./tidy\n")
    assert [change.exact for change in agent.session().changes] == [False, False]


def test_a_mode_is_part_of_the_patch_and_a_draft_may_replace_a_file():
    agent = Claude()
    agent.write("run", "x\n")
    agent.write("a.go.new", TEXT)
    agent.run("chmod +x run && mv a.go.new a.go")
    changes = agent.changes()
    assert "new file mode 100755" in changes["run"].patch
    assert [(change.change, change.exact) for change in changes.values()] == [("written", False), ("added", True)]


def test_a_patch_in_a_longer_line_follows_a_file_without_a_suffix():
    agent = Codex({"Makefile": TEXT})
    agent.read("Makefile")
    patch = "*** Begin Patch\n*** Update File: Makefile\n@@\n-two\n+2\n*** Add File: bin/run\n+x\n*** End Patch"
    agent.run(f"mkdir -p bin && apply_patch <<'EOF'\n{patch}\nEOF\nls", "Success. Updated the following files:\n")
    assert [(change.counts, change.exact) for change in agent.session().changes] == [((1, 1), True), ((1, 0), True)]


def test_a_measured_command_has_its_diff_and_makes_checks_stale():
    agent = MeasuringClaude({"a.go": TEXT})
    agent.run("pytest", "2 passed in 0.1s")
    agent.files["a.go"] = "one\n2\nthree\n"
    agent.run("./bump")
    agent.run("gofmt -w .")
    session = agent.session()
    assert session.rows[1].counts == (1, 1)
    assert "+2" in toolrows.to_markdown(session.rows[1])
    assert session.changes[0].exact
    assert session.summary()["checks"][0]["stale"]


def test_a_notebook_edit_has_a_diff():
    agent = Claude()
    details = {"original_file": TEXT, "updated_file": "one\n2\nthree\n"}
    agent.call("NotebookEdit", {"notebook_path": f"{ROOT}/a.ipynb"}, "Updated cell", details)
    assert agent.session().rows[0].counts == agent.changes()["a.ipynb"].counts == (1, 1)


def test_backups_give_line_ends_and_what_a_command_did(tmp_path):
    agent = Claude({"a.go": TEXT})
    agent.records[0] |= {"sessionId": "s1"}
    agent.records.append({"type": "file-history-delta", "trackingPath": "a.go", "backup": {"backupFileName": "a@v1"}})
    agent.edit("a.go", "two", "2")
    agent.run("sed -i s/one/1/ a.go")
    snapshot = {"trackedFileBackups": {"a.go": {"backupFileName": "b@v2"}}, "timestamp": "2099-01-01T00:00:00Z"}
    agent.records.append({"type": "file-history-snapshot", "snapshot": snapshot})
    path = tmp_path / "projects/repo/s1.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text(agent.transcript())
    assert not toolrows.load(path).changes[0].exact
    backups = tmp_path / "file-history/s1"
    backups.mkdir(parents=True)
    (backups / "a@v1").write_bytes(b"one\r\ntwo\r\nthree\r\n")
    (backups / "b@v2").write_bytes(b"1\r\n2\r\nthree\r\n")
    assert toolrows.load(path).changes[0].patch.endswith("-one\r\n-two\r\n+1\r\n+2\r\n three\r\n")


def test_a_line_that_no_call_wrote_is_marked_in_every_form(tmp_path):
    agent = MeasuringOpenCode({"a.go": TEXT})
    agent.edit("a.go", "two", "2")
    agent.files["a.go"] += "by hand\n"
    agent.run("ls")
    agent.prompt("Thanks.")
    changes = agent.session().changes
    assert (changes[0].exact, changes.unattributed) == (True, 1)
    assert "+?by hand" in support.printed(changes)
    assert "+by hand\n\\ No known call changed the 1 line above" in toolrows.to_markdown(changes)
    assert toolrows.to_html(changes).count("tr-nobody") == 1
    saved = tmp_path / "saved.json"
    support.run("export", "-o", saved, stdin=agent.transcript())
    assert toolrows.load(saved).changes[0].hunks == changes[0].hunks


@pytest.mark.parametrize(("reads", "old", "new"), [(True, "c", "x"), (False, "c\n\t\td", "x\n\t\td")])
def test_an_opencode_edit_shows_its_true_indentation(reads, old, new):
    agent = OpenCode({"a.go": "top\n" + "".join(f"\t\t{letter}\n" for letter in "12345abcdefghi")})
    if reads:
        agent.read("a.go")
    agent.edit("a.go", old, new)
    assert "\n-\t\tc\n+\t\tx\n \t\td" in agent.session().rows[-1].files[0].hunks[0].text


def test_acp_writes_and_moves_change_files():
    def update(**fields):
        return {
            "method": "session/update",
            "params": {"sessionId": "s", "update": {"sessionUpdate": "tool_call", **fields}},
        }

    messages = [
        {"id": 1, "method": "session/new", "params": {"cwd": "/p"}},
        update(toolCallId="1", kind="edit", title="Change", status="in_progress", locations=[{"path": "/p/a"}]),
        {"id": 2, "method": "fs/read_text_file", "params": {"sessionId": "s", "path": "/p/a"}},
        {"id": 2, "result": {"content": TEXT}},
        {"id": 3, "method": "fs/write_text_file", "params": {"sessionId": "s", "path": "/p/a", "content": "one\n"}},
        {"id": 3, "result": None},
        update(sessionUpdate="tool_call_update", toolCallId="1", status="completed"),
        update(toolCallId="2", kind="move", status="completed", locations=[{"path": "/p/a"}, {"path": "/p/b"}]),
        {"id": 4, "method": "fs/write_text_file", "params": {"sessionId": "s", "path": "/p/c", "content": "x\n"}},
        {"id": 4, "result": None},
    ]
    changes = support.streamed("".join(json.dumps({"jsonrpc": "2.0", **one}) + "\n" for one in messages)).changes
    assert [(one.source, one.path, one.counts) for one in changes] == [("a", "b", (0, 2)), (None, "c", (1, 0))]


@pytest.mark.parametrize(
    ("line", "output", "is_exact"),
    [
        ("ruff format . && ruff check .", "3 files left unchanged\nAll checks passed!", True),
        ("ruff format .", "1 file reformatted, 2 files left unchanged", False),
        ("ruff format . && ruff format .", "1 file reformatted\n1 file left unchanged", False),
    ],
)
def test_a_formatter_may_say_that_it_changed_nothing(line, output, is_exact):
    agent = Claude({"a.py": TEXT})
    agent.edit("a.py", "two", "2")
    agent.run(line, output)
    assert agent.changes()["a.py"].exact == is_exact


def test_a_second_run_of_a_formatter_doubts_only_what_changed_since():
    agent = formatted()
    agent.read("a.go")
    agent.run("gofmt -w .")
    assert agent.changes()["a.go"].exact
    agent.edit("a.go", "one", "1")
    agent.run("gofmt -w .")
    assert not agent.changes()["a.go"].exact


def test_a_formatter_that_failed_may_do_more_the_next_time():
    agent = Claude({"a.go": TEXT})
    agent.edit("a.go", "two", "2")
    agent.run("make fmt", "no rule", 2)
    agent.read("a.go")
    agent.run("make fmt")
    assert not agent.changes()["a.go"].exact
