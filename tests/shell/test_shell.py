import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from toolrows import limits
from toolrows.shell import parsing, reads
from toolrows.shell.commands import Word
from toolrows.shell.progress import LineRun, Progress


def commands(line):
    return parsing.read(line).commands


def progress_of(line, exit_code):
    progress = Progress(LineRun(line=line, exit_code=exit_code, finished=True))
    progress.follow()
    return progress


def named(line, indexes):
    return " ".join(command.program for command in commands(line) if command.index in indexes)


@pytest.mark.parametrize(
    ("written", "text", "literal"),
    [
        ("a\\ b\"c\"'d'", "a bcd", True),
        ("'$HOME/*'", "$HOME/*", True),
        ('"\\$5 é\\n"', "$5 é\\n", True),
        ("~/😀", "~/😀", True),
        ('"$HOME/x"', "$HOME/x", False),
        ("*.py", "*.py", False),
        ("a.{c,h}", "a.{c,h}", False),
        ("`pwd`", "`pwd`", False),
    ],
)
def test_a_word_loses_its_quotes(written, text, literal):
    assert commands(f"rm {written} z")[-1].words[1:] == (Word(text, literal), Word("z"))


@pytest.mark.parametrize(
    "line",
    [
        "sudo -u me env A=1 timeout -k 5 60 pytest -q",
        "uv run --with rich python -m pytest -q",
        "'C:\\bin\\pwsh.exe' -NoProfile -Command 'pytest -q'",
        "bash -lc 'npx -y pytest -q'",
        "mise exec python@3 -- .venv/bin/pytest -q",
        "bash <<'EOF'\npytest -q\nEOF",
        "docker compose exec -T -e A=1 web pytest -q",
    ],
)
def test_wrappers_are_seen_through(line):
    assert [(c.program, c.arguments, c.proven) for c in commands(line)] == [("pytest", ("-q",), True)]


def test_asking_for_a_program_does_not_run_it():
    assert [command.program for command in commands("command -v pytest")] == ["command"]


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("cat > f <<'EOF' && ls\n\n  $x é\nEOF\npwd", Word("\n  $x é\n")),
        ("cat <<-EOF > f\n\t\\$a\n\tEOF", Word("$a\n")),
        ("cat > f <<EOF\nEOF", Word("")),
        ("cat > f <<EOF\n$x\nEOF", Word("$x\n", literal=False)),
        ("cat <<< hi > f", Word("hi\n")),
    ],
)
def test_a_here_document_is_the_input(line, body):
    first = commands(line)[0]
    assert (first.stdin, [redirect.target.text for redirect in first.redirects]) == (body, ["f"])


def test_a_redirection_and_a_pipe_belong_to_the_command_before_them():
    _, test, tail = commands("cd a && go test 2>&1 | tail > out")
    assert (test.redirects, test.piped_to, test.proven) == ((), tail.index, False)
    assert tail.path(tail.redirects[0].target) == "a/out"


def test_lines_after_a_long_pipeline_are_commands_of_their_own():
    line = "a | b | c # note\nrm x\nfor f in y; do d; done\ne f > g"
    assert [command.text for command in commands(line)] == ["a", "b", "c", "rm x", "d", "e f"]


@pytest.mark.parametrize(
    ("line", "folder"),
    [
        ("cd a && cd ../b; x", "b"),
        ("(cd a); x", ""),
        ("cd $D; x", None),
        ("pushd a; popd; x", None),
        ("cd $D; cd /tmp; x", "/tmp"),
        ("make && cd a; x", None),
        ("cd a || exit 1; x", "a"),
        ("uv run --directory a x", "a"),
    ],
)
def test_the_folder_follows_cd(line, folder):
    assert commands(line)[-1].folder == folder


@pytest.mark.parametrize(
    ("line", "succeeded", "started"),
    [
        ("a && b", "a b", "a b"),
        ("a; b", "b", "a b"),
        ("a | b", "b", "a b"),
        ("set -eo pipefail; a | b; c", "set a b c", "set a b c"),
        ("a || b", "", "a"),
        ("a && b; c", "c", "a c"),
        ("cd x && b; c", "cd c", "cd b c"),
        ("a || { b; exit 1; }; c; d", "d", "a d"),
        ("a || exit 0; b", "", "a"),
        ("a &", "", "a"),
        ("if a; then b; fi", "", "a"),
        ("f() { a; }", "", ""),
        ("a && 'b", "", ""),
    ],
)
def test_what_an_exit_code_of_zero_shows(line, succeeded, started):
    progress = progress_of(line, 0)
    assert named(line, progress.succeeded) == succeeded
    assert named(line, progress.started) == started


def _joined(parts):
    return st.one_of(
        st.tuples(parts, st.sampled_from([" && ", " || ", "; ", "\n", " | ", " 2>&1 | "]), parts).map("".join),
        parts.map("( {} )".format),
        parts.map("{{ {} || exit 1; }}".format),
        parts.map("{{ {}; }}".format),
        parts.map("( ! {} )".format),
        parts.map("for i in 1; do {}; done".format),
        st.tuples(parts, parts).map(lambda pair: "if {}; then {}; fi".format(*pair)),
    )


SCRIPTS = st.recursive(st.sampled_from(["good @", "good @", "bad @", "good @ > /dev/null"]), _joined, max_leaves=7)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(["", "set -e; ", "set -o pipefail; ", "set -euo pipefail\n"]), SCRIPTS)
def test_bash_agrees_on_what_ran_and_what_succeeded(options, shape):
    first, *rest = shape.split("@")
    script = options + first + "".join(f"{number}{text}" for number, text in enumerate(rest))
    stubs = "exec 3>&1; good() { echo $1 >&3; }; bad() { echo $1 >&3; return 1; }\n"
    run = subprocess.run(["bash", "-c", stubs + script], capture_output=True, text=True)
    progress = progress_of(script, run.returncode)
    for command in commands(script):
        if command.program in ("good", "bad"):
            if command.arguments[0] not in run.stdout.split():
                truth = ("skipped", "may_have_run")
            else:
                truth = ("succeeded" if command.program == "good" else "failed", "ran", "may_have_run")
            assert progress.ending(command.index) in truth


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"ab \n'\"\\$(){}<>|&;#=`😀\r", "<<E", "\nE\n", "if ", "bash -c ", "cd "])).map("".join)
)
def test_any_text_can_be_read(line):
    found = commands(line)
    assert [command.index for command in found] == list(range(len(found)))


@pytest.mark.parametrize("line", ["( " * 500 + "a" + " )" * 500, "a " * limits.SHELL_CHARS], ids=["deep", "long"])
def test_a_line_past_a_limit_is_not_read(line):
    assert (commands(line), parsing.read(line).understood) == ((), False)


@pytest.mark.parametrize(
    ("line", "look"),
    [
        ("cd src && sed -n '1,80p' a.py", ("read", ["src/a.py"])),
        ("nl -ba 'a b.py' | sed -n 5,9p", ("read", ["a b.py"])),
        ("head -n 5 a b 2>/dev/null", ("read", ["a", "b"])),
        ("ls -la", ("listing", ["."])),
        ("cat a | sh", None),
        ("cat a > b", None),
        ("sed -n 1p -i a", None),
        ("ls && rm a", None),
    ],
)
def test_a_line_that_only_looks(line, look):
    assert reads.only_look(line) == look


def test_files_read_among_other_commands():
    assert reads.files_read("make; tail -n 3 log | grep x; cat $F; sed s/a/b/ c") == ["log"]


def test_the_parser_is_not_loaded_for_a_line_that_cannot_matter():
    program = (
        "import sys; from toolrows.shell import reads; reads.files_read('git log'); print('tree_sitter' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "False\n"
