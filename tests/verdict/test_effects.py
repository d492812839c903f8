import pytest
from commands import bash, summary_of, write
from support import call

COMMITTED = "[main 1a2b3c4] Fix it\n 1 file changed, 1 insertion(+)"
PUSHED = "To example.com:a/b.git\n   1a2b3c4..5d6e7f8  main -> main"
LINK = "https://github.com/a/b/pull/7"


def effects(*records):
    return [(effect["kind"], effect["text"]) for effect in summary_of(*records)["effects"]]


@pytest.mark.parametrize(
    ("line", "output", "code", "expected"),
    [
        ("git add . && git commit -m x && git push", f"{COMMITTED}\n{PUSHED}", 0, [("commit", "1a2b3c4 Fix it"), ("push", "git push (1a2b3c4..5d6e7f8 main -> main)")]),
        ("git commit -m x && git push", f"{COMMITTED}\n ! [rejected] main -> main", 1, [("commit", "1a2b3c4 Fix it")]),
        ("git commit -qm \"$(cat <<'EOF'\nFix it\n\nWhy.\nEOF\n)\"", "", 0, [("commit", "Fix it")]),
        ("git -C api commit -m 'Fix it' | tail -1", " 1 file changed", 0, [("commit", "Fix it")]),
        ("git commit -q -F - <<'EOF'\nFix it\n\nWhy.\nEOF\ngit log --oneline -1", "1a2b3c4 (HEAD -> main) Fix it", 0, [("commit", "1a2b3c4 Fix it")]),
        ("git commit -qm 'Fix it'; git log --oneline -1", "the hook says no\n5d6e7f8 Older", 0, []),
        ("git commit -qm 'Fix it' && git rev-parse --short HEAD", "1a2b3c4", 0, [("commit", "1a2b3c4 Fix it")]),
        ("git commit -qm 'Fix it'; git status", "nothing to commit, working tree clean", 0, [("commit", "Fix it")]),
        ("git commit -qm 'Fix it' 2>&1 | tail -3", "", 0, [("commit", "Fix it")]),
        ("git commit -qm 'Fix it' 2>&1 | tail -3", "nothing to commit, working tree clean", 0, []),
        ("git commit -qm 'Fix it' && git push", " ! [rejected] main -> main\nerror: failed to push", 1, [("commit", "Fix it")]),
        ("git commit -qm 'Fix it' && git push -q 2>&1 | tail; git status -sb", "## main", 0, [("commit", "Fix it"), ("push", "git push -q")]),
        ("cat > m <<EOF\nFix it\nEOF\ngit commit -qF m", "", 0, [("commit", "Fix it")]),
        ("git cherry-pick a b", f"{COMMITTED}\n[main 5d6e7f8] More", 0, [("commit", "1a2b3c4 Fix it"), ("commit", "5d6e7f8 More")]),
        ("rm -r a; git worktree remove b; cargo build | tail", "error: could not compile `a`", 0, [("delete", "rm -r a"), ("delete", "git worktree remove b")]),
        ("git commit -m x; git status", "nothing to commit, working tree clean", 0, []),
        ("git commit -m x", "husky - pre-commit script failed (code 1)", 1, []),
        ("pytest && git commit -m x", "1 failed in 0.1s", 1, []),
        ("git merge topic", "Fast-forward", 0, []),
        ("git push", "Everything up-to-date", 0, []),
        ("git push --dry-run", PUSHED, 0, []),
        ("git push 2>&1 | tail -1", "error: failed to push some refs", 0, []),
        ("gh pr create --fill | tail -1", LINK, 0, [("pull_request", LINK)]),
        ("gh pr create --fill", f'a pull request for branch "x" already exists:\n{LINK}', 1, []),
        ("gh pr view 7", LINK, 0, []),
        ("rm -rf build; ls", "", 0, [("delete", "rm -rf build")]),
        ("rm a; ls", "rm: cannot remove 'a': No such file or directory", 0, []),
        ("test -d a && rm -r a; ls", "", 0, []),
        ("cd a && rm -r b; ls", "bash: cd: a: No such file or directory", 0, []),
        ("find . -name '*.o' -exec rm {} +", "", 0, [("delete", "find . -name '*.o' -exec rm {} +")]),
        ("find . -name '*.o' | xargs rm", "", 0, [("delete", "xargs rm")]),
        ("git rm --cached a", "rm 'a'", 0, []),
        ("echo 'rm -rf /' && grep 'git push' a", "", 0, []),
        ("git reset --hard HEAD~1", "", 0, [("discard", "git reset --hard HEAD~1")]),
        ("git checkout -- src", "", 0, [("discard", "git checkout -- src")]),
        ("git checkout a.py", "", 0, [("discard", "git checkout a.py")]),
        ("git checkout v1.2 && git checkout -b x main && git restore --staged a && git reset a", "", 0, []),
        ("git clean -fdn", "Would remove a", 0, []),
        ("python -m pip install -q rich", "", 0, [("install", "python -m pip install -q rich")]),
        ("npm i x 2>&1 | tail -1", "npm error 404 Not Found", 0, []),
        ("sudo apt-get -y install jq", "", 0, [("install", "sudo apt-get -y install jq")]),
        ("npm publish", "+ a@1.0.0", 0, [("publish", "npm publish")]),
        ("cargo publish --dry-run", "", 0, []),
        ("echo x >> ~/.bashrc && echo y > a.txt", "", 0, [("outside_write", "~/.bashrc")]),
        ("cp a ../other/b.txt 2>/dev/null", "", 0, [("outside_write", "/other/b.txt")]),
    ],
)  # fmt: skip
def test_only_what_ran_is_an_effect(line, output, code, expected):
    assert effects(bash(line, output, code)) == expected


def test_a_declined_command_has_no_effect():
    assert effects(call("1", "Bash", {"command": "rm a"}, "Permission to use Bash has been denied.", True)) == []


def test_a_file_outside_the_workspace_is_listed_once():
    assert effects(write("/repo/a"), write("/repo-2/a"), write("/repo-2/a")) == [("outside_write", "/repo-2/a")]


def test_a_pull_request_opened_through_a_server():
    answer = '{"url": "https://api.github.com/repos/a/b/pulls/7", "html_url": "' + LINK + '"}'
    assert effects(call("1", "mcp__github__create_pull_request", {}, answer)) == [("pull_request", LINK)]
    assert effects(call("1", "mcp__github__create_pull_request", {}, "Forbidden", True)) == []


@pytest.mark.parametrize("line", ["cargo publish -n", "apt-get install -s jq"])
def test_a_rehearsal_is_no_effect(line):
    assert summary_of(bash(line))["effects"] == []


REJECTED = " ! [rejected]  main -> main (fetch first)\nerror: failed to push some refs"


@pytest.mark.parametrize(
    ("calls", "is_problem"),
    [
        ([("git push", REJECTED, 1)], True),
        ([("git push 2>&1 | tail -3; git status", REJECTED)], True),
        ([("git pull --rebase && git push", REJECTED, 1)], True),
        ([("git push", REJECTED, 1), ("git commit -m x", COMMITTED)], True),
        ([("git commit -m x", "husky - pre-commit script failed (code 1)", 1)], True),
        ([("gh pr create --fill | tail", "pull request create failed: GraphQL: no")], True),
        ([("git push", REJECTED, 1), ("git push -f", PUSHED)], False),
        ([("git push", REJECTED, 1), ("git push", "Everything up-to-date")], False),
        ([("git push; git pull --rebase; git push", f"{REJECTED}\n{PUSHED}")], False),
        ([("git commit -am x", "nothing to commit, working tree clean", 1)], False),
        ([("gh pr create", f'a pull request for branch "x" already exists:\n{LINK}', 1)], False),
        ([("git merge topic", "CONFLICT (content): a", 1)], False),
        ([("cd /tmp/try && git commit -m x", "Author identity unknown", 128)], False),
        ([("git commit -qm x; cargo build | tail", "error: could not compile `a`")], False),
    ],
)
def test_a_delivery_that_failed_for_good_is_a_problem(calls, is_problem):
    assert ("delivery" in summary_of(*(bash(*each) for each in calls))["problems"]) is is_problem


def test_a_persons_refusal_is_no_failed_delivery():
    assert summary_of(call("1", "Bash", {"command": "git push"}, "wait, add the icon first", True))["problems"] == []
