"""What differs on Windows. The tests that can also run elsewhere do."""

import os
import shutil
import stat
import subprocess
import sys

import pytest
from commands import write
from consoles import screen_after
from support import COMMAND, DEMO, WINDOWS, append, call, jsonl, prompt, records, run, run_process, running

from toolrows.browse import editor
from toolrows.errors import Error
from toolrows.rows.excerpts import Place

windows_only = pytest.mark.skipif(not WINDOWS, reason="it needs Windows")
GREETING = "Grüße, 世界"


def saved(path, *entries, cwd="/repo"):
    flat = [one for entry in entries for one in (entry if isinstance(entry, list) else [entry])]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(jsonl([record | {"cwd": str(cwd), "sessionId": path.stem} for record in flat]))
    return path


@pytest.fixture
def long_session(tmp_path):
    """Its output is more than a pipe holds."""
    return saved(tmp_path / "long.jsonl", *(call(str(n), "Bash", {"command": f"make {n:080}"}) for n in range(3_000)))


@pytest.mark.parametrize(
    ("workspace", "wanted", "matches"),
    [
        ("/repo", r"tests\test_greet.py", True),
        ("/repo", r".\tests\*.py", True),
        ("/repo", "tests\\", True),
        ("/repo", r"other\test_greet.py", False),
        ("/repo", "TESTS/test_greet.py", False),
        (r"C:\My Repo", r"tests\test_greet.py", True),
        (r"C:\My Repo", "Tests/Test_Greet.py", True),
        (r"C:\My Repo", r"c:\my repo\tests\test_greet.py", True),
        (r"C:\My Repo", r"D:\My Repo\tests\test_greet.py", False),
    ],
)
def test_a_file_is_named_with_either_slash(workspace, wanted, matches, tmp_path):
    file = workspace + "/tests/test_greet.py".replace("/", "\\" if ":" in workspace else "/")
    path = saved(tmp_path / "s.jsonl", prompt("Test it"), write(file), write(f"{workspace}/greet.py"), cwd=workspace)
    for command in (["calls", path], ["diff", path], ["list", tmp_path]):
        assert len(records(*command, "--file", wanted)) == matches, command


@windows_only
def test_a_projects_sessions_are_found_in_the_profile_whatever_their_case(tmp_path):
    profile, project = tmp_path / "Zoë Smith", tmp_path / "My Project"
    project.mkdir()
    spellings = {"lower": str(project).lower(), "forward": project.as_posix(), "drive": "Q" + str(project)[1:]}
    for name, workspace in spellings.items():
        saved(profile / f".claude/projects/C--My-Project/{name}.jsonl", prompt("Hi"), cwd=workspace)
    found = records("list", cwd=project, env={"USERPROFILE": str(profile), "HOME": "/c/elsewhere"})
    assert sorted(session["id"] for session in found) == ["forward", "lower"]


def test_paths_may_have_spaces_and_any_letters(tmp_path):
    source = saved(tmp_path / "my runs 世界" / "a b.jsonl", prompt(GREETING))
    run_process("export", source.parent, "-o", tmp_path / "my site é")
    assert GREETING in (tmp_path / "my site é" / "index.html").read_text()


def test_a_pipe_gets_utf_8_and_plain_newlines(tmp_path):
    def output(*arguments, **given):
        done = subprocess.run([*COMMAND, *arguments], capture_output=True, **given)
        return (done.stdout + done.stderr).decode()

    assert f"┃ {GREETING}\n" in output("show", "-", input=jsonl(prompt(GREETING)).encode())
    assert output("show", "世界.jsonl") == "toolrows: 世界.jsonl: no such file\n"
    assert "\r" not in output("completion", "bash")


def test_a_code_page_can_still_be_asked_for(tmp_path):
    command = [*COMMAND, "show", saved(tmp_path / "s.jsonl", prompt(GREETING))]
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp850"})
    assert "Grüße, ?" in shown.decode("cp850")


def test_piped_input_is_read_as_bytes():
    """As text, Windows would end it at the first 0x1A, which is half of this letter in UTF-16."""
    transcript = jsonl(prompt("before LETTER after")).replace("LETTER", "К").encode("utf-16")
    assert "before К after" in subprocess.check_output([*COMMAND, "show", "-"], input=transcript).decode()


def test_a_reader_that_has_had_enough_is_no_error(long_session):
    with subprocess.Popen([*COMMAND, "show", long_session], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_file_is_followed_while_its_writer_keeps_it_open(tmp_path):
    path = saved(tmp_path / "s1.jsonl", prompt("first"))
    with path.open("a", newline="\r\n") as writer, running("show", path, "--follow") as shown:
        shown.wait_for("first")
        print(jsonl(prompt("second")), end="", file=writer, flush=True)
        shown.wait_for("second")
        append(path, prompt("third"))
        shown.wait_for("third")


@windows_only
def test_an_export_cannot_replace_a_file_that_is_open_and_says_so(tmp_path):
    target = tmp_path / "s.html"
    target.write_text("old")
    with target.open():
        assert "may be open in another program" in run("export", DEMO, "-o", target, status=1).stderr
    assert (target.read_text(), os.listdir(tmp_path)) == ("old", ["s.html"])
    run("export", DEMO, "-o", target)
    assert "greet.py" in target.read_text()


@windows_only
def test_a_read_only_target_leaves_no_draft(tmp_path):
    target = tmp_path / "s.html"
    target.write_text("old")
    target.chmod(stat.S_IREAD)
    subprocess.run([*COMMAND, "export", DEMO, "-o", target], capture_output=True)  # Wine may let it be replaced
    assert os.listdir(tmp_path) == ["s.html"]


@windows_only
def test_an_input_is_not_written_over_under_another_case(tmp_path):
    source = saved(tmp_path / "s.json", prompt("Hi"))
    assert "is an input" in run("export", source, "-o", str(source).upper(), status=1).stderr


@windows_only
def test_a_console_shows_what_its_code_page_lacks(tmp_path):
    assert GREETING in screen_after([*COMMAND, "show", saved(tmp_path / "s.jsonl", prompt(GREETING))])


@pytest.fixture
def pager(tmp_path):
    """Settings for a pager that is in a folder with a space, and quits after one line."""
    script = tmp_path / "Program Files" / "pager.cmd"
    script.parent.mkdir()
    script.write_text(f'@"{sys.executable}" -c "import sys; sys.stdin.buffer.readline(); print(\'PAGED\')"\n')
    return os.environ | {"PAGER": f'"{script}" --quiet'}


@windows_only
def test_a_pager_may_be_quoted_and_may_quit_early(pager, long_session):
    assert screen_after([*COMMAND, "show", long_session], env=pager).split() == ["PAGED"]


@windows_only
def test_output_to_nul_starts_no_pager(pager, tmp_path):
    (tmp_path / "Program Files" / "pager.cmd").write_text("@echo PAGED 1>&2\n")
    with open(os.devnull, "wb") as nul:
        done = subprocess.run([*COMMAND, DEMO], env=pager | {"LINES": "5"}, stdout=nul, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")


@windows_only
def test_a_program_in_the_current_folder_is_not_taken_for_git(tmp_path):
    """Another program under git's name would answer, where no git at all is reported as missing."""
    shutil.copy(os.environ["COMSPEC"], tmp_path / "git.exe")
    path = os.pathsep.join(folder for folder in os.get_exec_path() if not os.path.exists(rf"{folder}\git.exe"))
    assert "needs git" in run_process("blame", "a.py", cwd=tmp_path, env={"PATH": path}, status=1).stderr


@windows_only
def test_an_editor_that_is_a_batch_file_is_found_and_gets_no_commands(tmp_path, monkeypatch):
    for name in ("code.cmd", "a.py", "a&b.py"):
        (tmp_path / name).write_text("")
    monkeypatch.setenv("PATH", str(tmp_path))
    for setting in ("code", str(tmp_path / "code.cmd")):
        monkeypatch.setenv("VISUAL", setting)
        program, *arguments = editor.command(Place(path="a.py", line=3), str(tmp_path))
        assert (os.path.samefile(program, tmp_path / "code.cmd"), arguments) == (
            True,
            ["--goto", rf"{tmp_path}\a.py:3"],
        )
        with pytest.raises(Error, match="batch file"):
            editor.command(Place(path="a&b.py", line=3), str(tmp_path))
