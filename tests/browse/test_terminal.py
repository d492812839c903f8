"""`toolrows browse` as a process, on a pseudo-terminal."""

import base64
import os
import select
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from support import COMMAND, DEMO, pseudo_terminal, run

termios = pytest.importorskip("termios", reason="Windows has no pseudo-terminals of this kind")
fcntl = pytest.importorskip("fcntl")

LEAVES_SCREEN, SHOWS_CURSOR, FREES_MOUSE = b"\x1b[?1049l", b"\x1b[?25h", b"\x1b[?1000l"


class Terminal:
    def __init__(self):
        self.ours, self.theirs = pseudo_terminal()
        termios.tcsetwinsize(self.theirs, (24, 80))
        self.settings, self.seen = termios.tcgetattr(self.theirs), b""

    def wait_for(self, text):
        while text not in self.seen:
            assert select.select([self.ours], [], [], 30)[0], self.seen[-2000:]
            self.seen += os.read(self.ours, 1 << 16)

    def is_restored(self):
        for sequence in (LEAVES_SCREEN, SHOWS_CURSOR, FREES_MOUSE):
            self.wait_for(sequence)
        return termios.tcgetattr(self.theirs) == self.settings


@contextmanager
def started(*words, stdin=None, controlling=True):
    """Only a controlling terminal sends a signal as it closes."""
    terminal = Terminal()
    process = subprocess.Popen(
        [*COMMAND, "browse", "--theme=dark", *map(str, words)],
        stdin=stdin or terminal.theirs,
        stdout=terminal.theirs,
        stderr=terminal.theirs,
        start_new_session=True,
        preexec_fn=(lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0)) if controlling else None,
    )
    try:
        yield terminal, process
    finally:
        process.kill()
        process.wait()
        os.close(terminal.ours)
        os.close(terminal.theirs)


@pytest.mark.parametrize(("ending", "status"), [(b"q", 0), (b"\x03", 0), (signal.SIGTERM, 143)])
def test_the_terminal_is_restored(ending, status):
    with started(DEMO) as (terminal, process):
        terminal.wait_for(b"turn 1 of 2")
        if isinstance(ending, bytes):
            os.write(terminal.ours, ending)
        else:
            process.send_signal(ending)
        terminal.wait_for(LEAVES_SCREEN)
        assert process.wait(60) == status
        assert terminal.is_restored()


def test_it_ends_when_its_terminal_vanishes_without_a_signal():
    with started(DEMO, controlling=False) as (terminal, process), open(os.devnull) as nothing:
        terminal.wait_for(b"turn 1 of 2")
        os.dup2(nothing.fileno(), terminal.ours)  # closes our end, and leaves its number to be closed later
        assert process.wait(60) == 128 + signal.SIGHUP


def test_a_file_that_is_no_transcript_ends_it_with_one_line(tmp_path):
    (tmp_path / "notes.txt").write_text("Buy milk\n")
    with started(tmp_path / "notes.txt") as (terminal, process):
        terminal.wait_for(b"toolrows: ")
        assert process.wait(60) == 1
        assert terminal.is_restored()
        assert b"Traceback" not in terminal.seen


def test_a_piped_session_takes_keys_from_the_terminal_and_copies_through_it():
    with DEMO.open("rb") as piped, started(stdin=piped) as (terminal, _):
        terminal.wait_for(b"turn 1 of 2")
        os.write(terminal.ours, b"nc")
        terminal.wait_for(b"\x1b]52;c;" + base64.b64encode(b"pytest -q"))


def test_it_needs_a_terminal():
    assert "needs a terminal" in run("browse", DEMO, status=2).stderr


def test_without_the_extra_it_says_what_to_install_and_show_still_prints():
    code = "import sys; sys.modules['textual'] = None; from toolrows.cli import main; main()"
    browse, show = (
        subprocess.run([sys.executable, "-c", code, name, DEMO], capture_output=True, check=False)
        for name in ("browse", "show")
    )
    assert (browse.returncode, show.returncode) == (1, 0)
    assert b"pip install 'toolrows[browse]'" in browse.stderr
