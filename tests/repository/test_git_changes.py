"""`--git`: the changes are git's, and the transcripts explain them."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from gitting import applied, files_in
from hypothesis import given, settings
from hypothesis import strategies as st
from support import unpacked, words
from workshop import Claude, Codex, Workshop

SUM = "    amount = sum(item.price for item in items)\n"
TAXED = "    amount += amount * TAX_RATE\n"


def by_path(changes):
    return {change["path"]: change for change in changes}


@pytest.fixture
def claude(shop):
    """It has added a line, which a formatter may have touched, and a person has changed other things."""
    agent = Claude(shop, "claude-one", "Add tax")
    agent.say("Tax goes on after the sum.")
    agent.edit("cart.py", SUM, SUM + TAXED)
    agent.call("Bash", {"command": "ruff format ."})
    agent.say("Done.")
    shop.commit()
    shop.change("cart.py", "len(list(items))", "len(items)")
    shop.write("new by hand.txt", "no final newline")
    return agent


def test_without_a_range_all_since_the_session_began_is_exact(shop, claude):
    changes = by_path(shop.records("diff", "--git"))
    assert {path: (one["exact"], one["added"], one["removed"], one["calls"]) for path, one in changes.items()} == {
        "cart.py": (True, 2, 1, ["claude-one-1"]),
        "new by hand.txt": (True, 1, 0, []),
    }
    shown = shop.run("diff", "--git").stdout
    base = shop.git("rev-parse", "--short=7", "HEAD~").strip()
    assert f"From git: {base}, the last commit before the session, to the working tree." in shown
    assert "No known call changed 3 lines" in shown
    assert "#1 · Turn 1 · “Tax goes on after the sum.”" in shown


def test_the_footnote_suggests_git_only_in_the_sessions_repository(shop, claude):
    for command in ("diff", "summary"):
        assert "--git" in shop.run(command, claude.path).stdout
        assert "--git" not in shop.run(command, claude.path, cwd=shop.home).stdout
        assert "--git" not in shop.run(command, "--git", claude.path).stdout


def test_the_recorded_commit_is_the_base(shop):
    recorded = shop.git("rev-parse", "HEAD").strip()
    shop.write("later.txt", "committed on another clock\n")
    shop.commit()
    codex = type("Early", (Codex,), {"commit": recorded})(shop, "codex-one")
    codex.edit("cart.py", SUM, TAXED)
    assert f"{recorded[:7]}, where the session began" in shop.run("diff", "--git", "--stat").stdout
    assert set(by_path(shop.records("diff", "--git"))) == {"cart.py", "later.txt"}


def test_claudes_recorded_commit_is_the_base(shop):
    recorded = shop.git("rev-parse", "--short=7", "HEAD").strip()
    shop.commit()
    claude = Claude(shop, "one")
    context = {"gitStatus": f"Current branch: main\n\nRecent commits:\n{recorded} Work\n1234567 Older"}
    claude.add(
        {"type": "attachment", "sessionId": "one", "attachment": {"type": "session_context", "context": context}}
    )
    assert f"{recorded}, where the session began" in shop.run("diff", "--git").stdout


@pytest.mark.parametrize("recorded", ["--output=pwned", "HEAD", "0" * 40])
def test_only_a_known_hash_is_taken_from_a_transcript(shop, recorded):
    type("Odd", (Codex,), {"commit": recorded})(shop, "codex-one").edit("cart.py", SUM, TAXED)
    assert "the last commit before the session" in shop.run("diff", "--git").stdout


def test_a_branch_is_explained_by_all_the_sessions_that_wrote_it(shop):
    shop.git("switch", "-c", "work")
    taxed = Claude(shop, "claude-one", "Add tax").edit("cart.py", SUM, SUM + TAXED)
    shop.commit()
    noted = Codex(shop, "codex-one", "Use dollars").edit(
        "notes.md", "Prices are in euros.\n", "Prices are in dollars.\n"
    )
    Claude(shop, "bystander", "Look at cart.py")
    shop.write("by_hand.txt", "a person wrote this\n")
    shop.commit()
    shop.git("switch", "main")
    shop.write("upstream.txt", "not of the branch\n")
    shop.commit()
    shop.git("switch", "work")
    shop.git("rebase", "main")
    changes = shop.records("diff", "--git", "main...work")
    assert [(one["path"], one["calls"], one["sessions"], one["unattributed"]) for one in changes] == [
        ("by_hand.txt", [], [], 1),
        ("cart.py", [taxed], ["claude-one"], 0),
        ("notes.md", [noted], ["codex-one"], 0),
    ]
    shown = shop.run("diff", "--git", "main...work").stdout
    assert "codex-on #1 · Turn 1: Use dollars" in shown
    assert shown.endswith("claude-o  Claude Code · Add tax\ncodex-on  Codex · Use dollars\n")


def test_a_line_that_a_person_committed_first_is_not_a_later_rewrites(shop):
    shop.change("cart.py", SUM, SUM + TAXED)
    shop.commit()
    rewritten = Claude(shop, "one").write(
        "cart.py", shop.read("cart.py").replace("len(list(items))", "len(set(items))")
    )
    shop.commit()
    [change] = shop.records("diff", "--git", "HEAD~2..HEAD")
    assert (change["calls"], change["unattributed"]) == ([rewritten], 1)


def test_a_deletion_and_a_move_lead_to_their_calls(shop):
    claude = Claude(shop, "one")
    removed = claude.bash("rm notes.md")
    moved = claude.bash("git mv cart.py basket.py")
    changes = shop.records("diff", "--git")
    assert [(one["change"], one["calls"], one["unattributed"]) for one in changes] == [
        ("renamed", [moved], 0),
        ("deleted", [removed], 0),
    ]


def test_every_form_has_gits_change(shop, claude):
    [summary] = shop.records("summary", "--git")
    assert [(file["path"], file["exact"]) for file in summary["files"]] == [
        ("cart.py", True),
        ("new by hand.txt", True),
    ]
    assert "From git:" in shop.run("summary", "--git").stdout
    assert "new by hand.txt" in shop.run("export", "--git", "--format", "md", "-o", "-").stdout
    page = words(unpacked(shop.run("export", "--git", "-o", "-").stdout))
    assert ("new by hand.txt" in page, "From git:" in page) == (True, True)


def test_gits_lines_are_masked(shop, claude):
    claude.call("Bash", {"command": "export API_TOKEN=" + "Vq83hTz01LmXe"})
    shop.write("copy.txt", "Vq83hTz01LmXe\n")
    shop.write(".env", "DB_PASSWORD=" + "Hn27bWx64Kp\n")
    for form in (["diff"], ["diff", "--json"], ["export", "-o", "-"]):
        shown = unpacked(shop.run(*form, "--git").stdout)
        assert ("Vq83" in shown, "Hn27" in shown) == (False, False)
    assert "Hn27" in shop.run("diff", "--git", "--patch", "--no-redact").stdout


def test_nothing_is_written_and_no_configured_program_runs(shop, claude):
    shop.write(".git/info/attributes", "* diff=spy\n")
    for setting in ("diff.external", "diff.spy.textconv", "diff.spy.command", "core.fsmonitor"):
        shop.git("config", setting, f"touch {shop.home}/ran; true")
    shop.git("config", "diff.noprefix", "true")
    shop.git("config", "color.ui", "always")
    (shop.root / "notes.md").touch()
    before = {path: path.stat().st_mtime_ns for path in shop.root.rglob("*")}
    assert set(by_path(shop.records("diff", "--git"))) == {"cart.py", "new by hand.txt"}
    assert shop.blamed("cart.py")[2] == "claude-one-1"
    assert not (shop.home / "ran").exists()
    assert {path: path.stat().st_mtime_ns for path in shop.root.rglob("*")} == before


def test_files_without_lines_are_listed_with_the_reason(shop):
    Claude(shop, "one")
    shop.write("logo.png", b"\x89PNG\0")
    shop.write("latin.txt", b"caf\xe9\n")
    untracked = shop.records("diff", "--git")
    shop.commit()
    for changes in (untracked, shop.records("diff", "--git")):
        assert [(one["path"], one["why"].split(",")[0]) for one in changes] == [
            ("latin.txt", "not UTF-8"),
            ("logo.png", "a binary or very large file"),
        ]


def test_modes_and_links_are_in_the_patch(shop):
    Claude(shop, "one")
    (shop.root / "cart.py").chmod(0o755)
    (shop.root / "link").symlink_to("/etc/passwd")
    patch = shop.run("diff", "--git", "--patch").stdout
    assert "old mode 100644\nnew mode 100755\n" in patch
    assert "new file mode 120000\n" in patch
    assert "+/etc/passwd\n\\ No newline" in patch


def test_staged_changes(shop, claude):
    shop.git("add", "cart.py")
    assert [(one["path"], one["added"]) for one in shop.records("diff", "--git=--cached")] == [("cart.py", 1)]


@pytest.mark.parametrize(
    ("arguments", "status", "answer"),
    [
        (["diff", "--git", "nowhere..HEAD"], 1, "git has no range nowhere..HEAD"),
        (["diff", "--git=--output=x"], 1, "is an option"),
        (["diff", "--git", "--turn", "1"], 2, "git knows no turns"),
        (["export", "--git", "--failed", "-o", "-"], 2, "git knows no turns"),
        (["export", "--git", "--format", "json", "-o", "-"], 2, "diff --git --json"),
    ],
)
def test_a_request_that_cannot_be_met_gets_a_plain_answer(shop, claude, arguments, status, answer):
    assert answer in shop.run(*arguments, status=status).stderr


def test_no_git_no_repository_and_a_shallow_clone_get_plain_answers(shop, claude):
    assert "needs git" in shop.run("diff", claude.path, "--git", env={"PATH": ""}, status=1).stderr
    assert "not a git repository" in shop.run("diff", claude.path, "--git", cwd=shop.home, status=1).stderr
    subprocess.run(["git", "clone", "-q", "--depth=1", shop.root.as_uri(), shop.home / "clone"], check=True)
    for given_range in ([], ["HEAD~..HEAD"]):
        done = shop.run("diff", claude.path, "--git", *given_range, cwd=shop.home / "clone", status=1)
        assert "git fetch --unshallow" in done.stderr


NAMES = st.sampled_from(["a.txt", "with space.txt", 'qu"ote.txt', "naïve/b.txt", "tab\t.txt"])
LINES = st.sampled_from(
    ["one\n", "two\n", "\n", "crlf\r\n", "diff --git a b\n", "@@ -1 +1 @@\n", "\\ x\n", "a\u2028b\n"]
)
TREES = st.dictionaries(NAMES, st.tuples(st.lists(LINES, max_size=9), st.sampled_from(["", "end"])), max_size=4)


@settings(max_examples=25)
@given(TREES, TREES, st.booleans())
def test_the_patch_gives_the_files(old, new, is_committed):
    before, after = ({path: "".join(lines) + end for path, (lines, end) in tree.items()} for tree in (old, new))
    with tempfile.TemporaryDirectory() as folder:
        shop = Workshop(Path(folder).resolve())
        for path, text in before.items():
            shop.write(path, text)
        shop.commit()
        claude = Claude(shop, "one")
        for path in before:
            (shop.root / path).unlink()
        for path, text in after.items():
            shop.write(path, text)
        if is_committed:
            shop.commit()
        patch = "".join(change["patch"] for change in shop.records("diff", claude.path, "--git"))
        shutil.rmtree(shop.root / ".git")
        assert applied(patch, before, shop.home / "copy") == files_in(shop.root)


def test_links_lead_to_the_files_of_a_session_that_ran_in_a_subfolder(shop):
    shop.write("api/app.py", "a\n")
    shop.commit()
    agent = Claude(shop, "inner")
    agent.edit("api/app.py", "a", "b")
    shop.change("cart.py", SUM, TAXED)
    agent.path.write_text(agent.path.read_text().replace(f'"{shop.root}"', f'"{shop.root}/api"'))
    page = unpacked(shop.run("export", "--git", "--editor", "x:{path}", "-o", "-").stdout)
    assert f'<a href="x:{shop.root}/api/app.py" data-ui>Open' in page
    assert f'<a href="x:{shop.root}/cart.py" data-ui>Open' in page
    assert 'href="#file=app.py"' in page


def test_a_secret_is_known_by_its_files_name_and_by_another_file(shop, claude):
    shop.write(".env", "DB_PASSWORD=" + "Hn27bWx64Kp\n")
    shop.write("a copy.txt", "log in with Hn27bWx64Kp\n")
    shop.write(".vault-token", "Vq83hTz01LmXe\n")
    for form in (["diff", "--git"], ["export", "--git", "-o", "-"], ["blame", ".vault-token"]):
        shown = unpacked(shop.run(*form).stdout)
        assert ("Vq83" in shown, "Hn27" in shown, "[redacted]" in shown) == (False, False, True)


def test_a_file_whose_mode_alone_changed_is_not_called_empty(shop):
    shop.git("update-index", "--chmod=+x", "cart.py")
    assert "No line changes." in shop.run("diff", "--git=--cached").stdout


def test_a_conflict_in_the_index_is_named_and_adds_no_lines_to_its_neighbour(shop):
    shop.git("checkout", "-b", "other")
    shop.change("cart.py", SUM, SUM + TAXED)
    shop.write("notes.md", "Prices are in yen.\n")
    shop.commit()
    shop.git("checkout", "-")
    shop.write("notes.md", "Prices are in pounds.\n")
    shop.commit()
    with pytest.raises(AssertionError):
        shop.git("merge", "other")
    changes = by_path(shop.records("diff", "--git=--cached"))
    assert (changes["cart.py"]["added"], changes["cart.py"]["removed"]) == (1, 0)
    assert not changes["notes.md"]["exact"]


def test_the_index_is_compared_before_the_first_commit(home):
    shop = Workshop(home)
    shop.write("a.txt", "one\n")
    shop.git("add", "a.txt")
    assert [(one["path"], one["added"]) for one in shop.records("diff", "--git=--cached")] == [("a.txt", 1)]


def test_the_summary_sets_gits_note_apart_from_the_doubt(shop, claude):
    shop.write("logo.png", b"\0")
    assert "lines missing · From git" in shop.run("summary", "--git").stdout
