"""What goes wrong around the program gets one line, and leaves nothing behind."""

import os
import shlex
import signal
import subprocess
import time
from contextlib import suppress

import pytest
from support import COMMAND, DEMO, call, jsonl, posix_only, prompt, run

TOOLROWS = shlex.join(COMMAND)


@posix_only("/dev/full, and keeps a folder that is in use")
@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{TOOLROWS} {DEMO} >/dev/full", "cannot write the output: no space left on device"),
        (f"{TOOLROWS} calls {DEMO} --json >/dev/full", "cannot write the output: no space left on device"),
        (f"{TOOLROWS} export {DEMO} --format md -o /dev/full", "cannot write the output: no space left on device"),
        (f"{TOOLROWS} {DEMO} >&-", "standard output is closed"),
        (f"mkdir gone; cd gone; rmdir ../gone; {TOOLROWS} list", "the current folder no longer exists"),
    ],
    ids=["full", "full with json", "full export", "closed", "deleted folder"],
)
def test_one_line_and_no_traceback(line, message, tmp_path):
    done = subprocess.run(["sh", "-c", line], cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, f"toolrows: {message}\n")


@posix_only("/dev/full")
@pytest.mark.parametrize("redirection", [">&-", ">/dev/full", "<&- >&- 2>&-"])
def test_a_hook_that_cannot_answer_still_exits_with_zero(redirection):
    line = f"{TOOLROWS} hook {redirection}"
    assert subprocess.run(["sh", "-c", line], input=b"{}", capture_output=True).returncode == 0


def test_an_unreadable_session_folder_is_named(tmp_path, monkeypatch):
    def refuse(path):  # permissions do not stop the superuser, who may be running this
        raise PermissionError(13, "Permission denied", path)

    monkeypatch.setattr(os, "scandir", refuse)
    assert run("list", tmp_path, status=1).stderr == f"toolrows: {tmp_path} cannot be read: permission denied\n"


def group_is_gone(process):
    for _ in range(300):
        try:
            os.killpg(process.pid, 0)
        except ProcessLookupError:
            return True
        time.sleep(0.1)
    return False


@posix_only("SIGTERM")
def test_a_terminated_export_leaves_no_workers_and_no_file(tmp_path):
    turns = [[prompt(f"turn {n}"), *call(str(n), "Bash", {"command": "make"}, "line\n" * 200)] for n in range(5_000)]
    (tmp_path / "s.jsonl").write_text(jsonl(*turns))
    (tmp_path / "out").mkdir()
    process = subprocess.Popen(
        [*COMMAND, "export", "s.jsonl", "-o", "out/s.html"], cwd=tmp_path, start_new_session=True
    )
    try:
        while process.poll() is None and not any((tmp_path / "out").iterdir()):
            time.sleep(0.002)
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM
        assert (group_is_gone(process), list((tmp_path / "out").iterdir())) == (True, [])
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
