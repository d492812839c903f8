"""What command lines do to the net change."""

import pytest
from scripted_agents import Claude, Codex

TEXT = "one\ntwo\nthree\n"


def after(line, output="", exit_code=0):
    """Each changed file, once src/a.py was edited, src/b.py read and the line run."""
    agent = Claude({"src/a.py": TEXT, "src/b.py": TEXT})
    agent.edit("src/a.py", "two", "2")
    agent.read("src/b.py")
    agent.run(line, output, exit_code)
    found = {}
    for change in agent.session().changes:
        sizes = f" +{change.added} -{change.removed}" if change.exact else f" ({change.why})"
        found[f"{change.source} > {change.path}" if change.source else change.path] = change.change + sizes
    return found


EDITED = {"src/a.py": "modified +1 -1"}


@pytest.mark.parametrize(
    "line",
    [
        "pytest -q > /dev/null 2>&1",
        "echo 'rm src/b.py' && git status",
        "git commit -m \"$(cat <<'EOF'\nrm src/b.py > x\nEOF\n)\"",
        "sed -n 1,2p src/a.py",
        "sed s/a/b/ src/a.py | head",
        "ruff format --check . && prettier --check src/a.py && gofmt -w . && cargo fmt",
        "git checkout -b feature && git checkout main && git restore --staged src/a.py",
        "git checkout --detach v4.40.1 && git checkout v2.0.0-rc1 && git switch release/3.x && git switch fix.typo",
        "mv Makefile .",
        "git rm --cached src/b.py",
        "rm -rf node_modules dist /tmp/scratch",
        "pytest > /tmp/out.log",
        "docker exec box rm src/b.py",
        "cat > try.py <<'EOF'\nprint(1)\nEOF\npython try.py; rm try.py",
        "mkdir scratch && rm -r scratch",
        'd=$(mktemp -d); echo x > "$d/a.py"; rm -rf "$d"',
        "find . -name '*.pyc' -delete; find . -name __pycache__ | xargs rm -rf",
        "gzip -k src/a.py -c | sort -o /tmp/sorted; curl -o /tmp/a.py localhost; cp -r src /tmp/copy; cp -r src lib",
        "cp src/a.py src/a.bak && sed -i s/1/2/ src/a.bak && rm src/a.bak",
    ],
)
def test_lines_that_leave_the_change_as_it_was(line):
    assert after(line) == EDITED


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("rm src/b.py", {"src/b.py": "deleted +0 -3"}),
        ("cd src && rm -f -- ./b.py; echo done", {"src/b.py": "deleted +0 -3"}),
        ("cd docs && cd - && rm src/b.py", {"src/b.py": "deleted +0 -3"}),
        ("eval 'rm src/b.py'", {"src/b.py": "deleted +0 -3"}),
        ("for f in b c; do sed -i 1d src/$f.py; done", {f"src/{f}.py": "modified (also changed by sed)" for f in "bc"}),
        ("git -C src rm -q /repo/src/b.py", {"src/b.py": "deleted +0 -3"}),
        ("rm other.py", {"other.py": "deleted (deleted, and not all of its text was recorded)"}),
        ("git mv src/b.py 'c d.py'", {"src/b.py > c d.py": "renamed +0 -0"}),
        ("mkdir -p lib && mv src/b.py lib", {"src/b.py > lib/b.py": "renamed +0 -0"}),
        ("mv src/b.py lib", {"src/b.py > lib": "renamed (moved to what may be a folder)"}),
        ("mv docs manual", {"docs > manual": "renamed (moved by a command, and may be a folder)"}),
        ("cat > src/b.py <<'EOF'\none\n$two\nEOF", {"src/b.py": "modified +1 -2"}),
        ("cat <<EOF | tee -a src/b.py\nfour\nEOF", {"src/b.py": "modified +1 -0"}),
        ("echo four >> src/b.py", {"src/b.py": "modified +1 -0"}),
        ("cat > src/b.py <<EOF\n$HOME\nEOF", {"src/b.py": "modified (also written by a redirection)"}),
        ("cat > c.py <<'EOF'\nx\nEOF", {"c.py": "written (any earlier text was not recorded)"}),
        ("make report > out.txt", {"out.txt": "written (also written by a redirection)"}),
        ("sed -i '' -e s/a/b/ -e s/c/d/ src/b.py", {"src/b.py": "modified (also changed by sed)"}),
        ("perl -0pi -e s/a/b/ Makefile", {"Makefile": "modified (also changed by perl)"}),
        ("test -f x || rm src/b.py", {"src/b.py": "modified (may have been changed by rm)"}),
    ],
)
def test_lines_that_change_another_file(line, expected):
    assert after(line) == EDITED | expected


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("sed -i.bak s/a/b/ src/a.py", "also changed by sed"),
        ("uv run ruff format src/a.py", "may have been changed by ruff format"),
        ("git checkout HEAD~2 -- src/a.py", "also changed by git checkout"),
        ("git commit -am a && git switch main", "may have been changed by git switch"),
        ("git commit -am a && git pull", "may have been changed by git pull"),
        ("./codegen --into src/a.py", "may have been changed by codegen"),
        ("python3 fix.py src/a.py", "may have been changed by python3"),
        ("tar xzf sources.tgz", "may have been changed by tar"),
        ("unzip -o sources.zip -d src", "may have been changed by unzip"),
        ("sed -n '1,2w src/a.py' other", "may have been changed by sed"),
        ("awk '{ print > \"src/a.py\" }' other", "may have been changed by awk"),
        ("uniq other src/a.py", "may have been changed by uniq"),
        ("trap 'rm src/a.py' EXIT", "may have been changed by a trap"),
        ("chmod -R +x src", "may have been changed by chmod"),
        ("black .", "may have been changed by black"),
        ("npm run format", "may have been changed by the format task"),
        ("sed -i s/a/b/ src/*.py", "may have been changed by sed"),
        ("grep -rl a . | xargs sed -i s/a/b/", "may have been changed by sed"),
        ("python3 - <<'EOF'\nopen('src/a.py', 'w').write('')\nEOF", "may have been changed by a python3 script"),
    ],
)
def test_lines_that_make_an_edited_file_inexact(line, why):
    assert after(line) == {"src/a.py": f"modified ({why})"}


@pytest.mark.parametrize(
    "line",
    [
        "F=src/a.py; echo x > $F",
        'for f in src/a.py; do echo x >> "$f"; done',
        "rm src/{a,z}.py",
        "mv src/a.py{,.bak}",
        'rm "$PWD/src/a.py"',
        'cd "$(git rev-parse --show-toplevel)" && rm src/a.py',
        "pushd docs && ls && popd && rm src/a.py",
        "git ls-files | xargs rm",
        "find . -name 'a.*' -delete",
        "find src -name '*.py' -exec sed -i s/a/b/ {} +",
        "truncate -s 0 src/a.py",
        "sort -o src/a.py src/a.py",
        "dd if=/dev/null of=src/a.py",
        "curl -sSLo src/a.py localhost",
        "ln -sf b.py src/a.py",
        "cp -r templates/. src/",
        "mv src/a.py absent/a.py 2>/dev/null; true",
        "echo ~ > src/a.py",
        "echo x > src/a.py > other.txt",
        "git revert --no-edit HEAD",
        "Remove-Item -Force src\\*.py",
        "'x' | Set-Content -Path 'src/a.py'",
        "apply_patch <<EOF\n*** Begin Patch\n*** Update File: src/a.py\n@@\n+$LINE\n*** End Patch\nEOF",
        "python3 -c \"(Path('src') / 'a.py').write_text('')\"",
    ],
)
def test_a_file_that_a_line_reaches_in_a_roundabout_way_is_not_exact(line):
    found = after(line)
    assert "(" in found["src/a.py"]


def test_a_failed_cd_leaves_the_next_command_where_it_was():
    assert "may have" in after("cd absent; rm src/a.py", "bash: cd: absent: No such file or directory")["src/a.py"]


def test_a_folder_takes_its_known_files_along():
    assert after("mv src lib") == {"src/a.py > lib/a.py": "renamed +1 -1", "src/b.py > lib/b.py": "renamed +0 -0"}
    assert after("rm -r src") == {"src/a.py": "deleted +0 -3", "src/b.py": "deleted +0 -3"}


def test_a_failed_line_counts_only_as_far_as_it_got():
    assert after("rm src/b.py && pytest", "1 failed", 1) == EDITED | {"src/b.py": "deleted +0 -3"}
    assert after("rm src/b.py", "rm: cannot remove 'src/b.py': Permission denied", 1) == EDITED
    assert after("rm src/b.py; ls", "rm: cannot remove 'src/b.py': Permission denied") == EDITED
    assert after("cp $(which x) c.py", "cp: x: No such file or directory", 1) == EDITED
    assert after("echo x > new/a.py; pytest", "zsh:1: no such file or directory: new/a.py", 1) == EDITED
    assert after("pytest && rm src/a.py", "1 failed", 1) == EDITED
    assert "may have" in after("./prepare && rm src/a.py && ./finish", "", 1)["src/a.py"]


def test_a_patch_inside_a_longer_line_is_followed():
    patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: n.txt\n+one\n+two\n*** End Patch\nEOF"
    assert after(f"cd src && {patch}\nls", "Success. Updated the following files:\nA n.txt") == EDITED | {
        "src/n.txt": "added +2 -0"
    }


def test_what_is_seen_afterwards_shows_what_a_command_did():
    agent = Claude({"a.py": TEXT, "b.py": TEXT, "c.py": TEXT})
    for path in agent.files:
        agent.edit(path, "two", "2")
    agent.run("ruff format a.py")
    sed = agent.run("sed -i s/one/1/ b.py")
    agent.run("git checkout -- c.py")
    agent.files |= {"b.py": "1\n2\nthree\n", "c.py": TEXT}
    for path in agent.files:
        agent.read(path)
    unformatted, by_sed = agent.session().changes
    assert (unformatted.exact, by_sed.why, by_sed.counts) == (True, "also changed by sed", (2, 2))
    assert sed in [origin.row.id for origin in by_sed.origins_of(by_sed.hunks[0])]


def test_edits_on_both_sides_of_a_command_are_composed():
    agent = Codex()
    agent.write("a.py", TEXT)
    agent.run("black a.py")
    agent.edit("a.py", "two", "2")
    change = agent.changes()["a.py"]
    assert (change.exact, change.counts, change.hunks[0].hunk.text) == (False, (3, 0), "+one\n+2\n+three")


def test_only_a_command_that_could_change_other_files_is_mentioned():
    agent = Claude()
    agent.run("git status && cat a.py | grep x")
    assert not agent.session().changes.ran_commands
    agent.run("make")
    assert agent.session().changes.ran_commands
