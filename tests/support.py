"""Small builders of transcripts, and ways to look at output as a user would."""

import io
import json
import os
import queue
import re
import signal
import subprocess
import sys
import threading
import zlib
from base64 import b64decode
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from html import unescape
from pathlib import Path
from tempfile import TemporaryFile
from unittest.mock import patch

import consoles
import pytest
from rich.console import Console

import toolrows
from toolrows import cli

ROOT = Path(__file__).parent.parent
RECORDINGS = ROOT / "tests" / "recordings"
DEMO = ROOT / "stories" / "demo.jsonl"
COMMAND = [sys.executable, "-m", "toolrows"]
WINDOWS = sys.platform == "win32"
UPDATED = "The file /repo/a.py has been updated successfully."


def posix_only(facility):
    return pytest.mark.skipif(WINDOWS, reason=f"Windows has no {facility}")


def pseudo_terminal():
    return pytest.importorskip("pty", reason="Windows has no pseudo-terminals of this kind").openpty()


def link(path, target):
    with suppress(OSError):
        path.symlink_to(target)
    if not path.is_symlink():
        pytest.skip("symbolic links cannot be made here: Wine has none, and Windows asks for a privilege")


def in_json(path):
    """A path as it is written inside a JSON string."""
    return json.dumps(str(path))[1:-1]


def recording(pattern):
    return sorted(path for path in RECORDINGS.glob(pattern) if ".truth." not in path.name)[0]


def jsonl(*records):
    flat = [one for record in records for one in (record if isinstance(record, list) else [record])]
    return "".join(json.dumps(record) + "\n" for record in flat)


def claude(kind, content, **more):
    return {"type": kind, "sessionId": "s1", "cwd": "/repo", "message": {"role": kind, "content": content}, **more}


def prompt(text, **more):
    return claude("user", text, **more)


def reply(text, **more):
    return claude("assistant", [{"type": "text", "text": text}], **more)


def use(call_id, name, arguments, **more):
    return claude("assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": arguments}], **more)


def result(call_id, content, is_error=False, **more):
    return claude(
        "user", [{"type": "tool_result", "tool_use_id": call_id, "content": content, "is_error": is_error}], **more
    )


def call(call_id, name, arguments, content="ok", is_error=False, **more):
    return [use(call_id, name, arguments), result(call_id, content, is_error, **more)]


def streamed(*chunks, close=True, **options):
    stream = toolrows.Stream(**options)
    for chunk in chunks:
        stream.feed(chunk)
    if close:
        stream.close()
    return stream.session


def session_of(*records, **options):
    return streamed(jsonl(*records), **options)


def messages(session, kind):
    return [i.text for turn in session.turns for i in turn.items if isinstance(i, toolrows.Message) and i.kind == kind]


def words(html):
    """The text of some HTML, with a space for each tag that is not inside a line."""
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", re.sub(r"</?(?:span|b|strong)\b[^>]*>", "", str(html)))).split())


def unpacked(page):
    """A page with its packed markup in place, as its script leaves it."""
    pack = r'<script type="application/zlib" data-markup>([^<]*)</script>'
    return re.sub(pack, lambda found: zlib.decompress(b64decode(found[1])).decode(), page)


def card(row):
    """The words of a row's first view."""
    return words(
        str(toolrows.to_html(row)).partition('<div class="tr-view">')[2].partition('<div class="tr-view tr-raw">')[0]
    )


def raw(row):
    return words(str(toolrows.to_html(row)).partition('<div class="tr-view tr-raw">')[2])


def printed(renderable, width=100, **settings):
    console = Console(file=io.StringIO(), width=width, **settings)
    console.print(renderable)
    return console.file.getvalue()


def run(*arguments, status=0, stdin=None, env=None, cwd=None):
    """Runs a command in this process, with its own standard streams, environment and folder."""
    words, env = [str(argument) for argument in arguments], env or {}
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, env))
        stack.enter_context(chdir(cwd or Path.cwd()))
        stack.enter_context(_standard_input(stdin))
        out, err = stack.enter_context(TemporaryFile()), stack.enter_context(TemporaryFile())
        with (
            _descriptor(1, out, "w", encoding=env.get("PYTHONIOENCODING", "utf-8")) as stdout,
            _descriptor(2, err, "w", encoding="utf-8", errors="backslashreplace") as stderr,
            redirect_stdout(stdout),
            redirect_stderr(stderr),
        ):
            returned = cli.run(words)
        done = subprocess.CompletedProcess(words, returned, _written(out), _written(err))
    assert done.returncode == status, done.stderr
    return done


@contextmanager
def _descriptor(number, file, mode, **settings):
    """Points a standard descriptor at a file, as a shell would: toolrows also uses them by number."""
    original = os.dup(number)
    os.dup2(file.fileno(), number)
    try:
        with open(number, mode, closefd=False, newline="\n", **settings) as stream:
            yield stream
    finally:
        os.dup2(original, number)
        os.close(original)


@contextmanager
def _standard_input(text):
    with open(os.devnull, "w+b") if text is None else TemporaryFile() as file:
        file.write((text or "").encode())
        file.seek(0)
        with _descriptor(0, file, "r", encoding="utf-8") as stream, patch.object(sys, "stdin", stream):
            yield


def _written(file):
    file.seek(0)
    return file.read().decode()


def run_process(*arguments, status=0, stdin=None, env=None, cwd=None):
    """As `run`, for a test of what only a process has, such as a pipe, workers or threads that end only with it."""
    given = {"stdin": subprocess.DEVNULL} if stdin is None else {"input": stdin}
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(
        command,
        env=os.environ | (env or {}),
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=False,
        **given,
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def on_a_terminal(*arguments, **env):
    ours, theirs = pseudo_terminal()
    settings = os.environ | {"LINES": "10", "COLUMNS": "80"} | env
    process = subprocess.Popen(
        [*COMMAND, *map(str, arguments)], stdin=theirs, stdout=theirs, env=settings, start_new_session=True
    )
    os.close(theirs)
    shown = b""
    try:
        while data := os.read(ours, 1 << 16):
            shown += data
    except OSError:
        pass
    assert process.wait() == 0
    return shown.decode()


def records(*arguments, **settings):
    return [json.loads(line) for line in run(*arguments, "--json", **settings).stdout.split("\n") if line]


def exported(source, *options):
    """The JSON export of a file."""
    return run("export", source, *options, "--format", "json", "-o", "-").stdout


def append(path, *more):
    with path.open("a") as file:
        file.write(jsonl(*more))


class Running:
    """A command whose output is read while it runs."""

    def __init__(self, process):
        self.process, self.lines, self.seen = process, queue.Queue(), []
        threading.Thread(target=lambda: [self.lines.put(line) for line in process.stdout], daemon=True).start()

    def wait_for(self, text):
        while True:
            self.seen.append(self.lines.get(timeout=30))
            if text in self.seen[-1]:
                return self.seen[-1]

    def send(self, text):
        self.process.stdin.write(text)
        self.process.stdin.flush()

    def press_ctrl_c(self):
        if WINDOWS:
            consoles.press_ctrl_c(self.process)
        else:
            self.process.send_signal(signal.SIGINT)


@contextmanager
def running(*arguments, env=None):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    flags = consoles.OWN_CONSOLE if WINDOWS else 0
    process = subprocess.Popen(
        [*COMMAND, *map(str, arguments)], encoding="utf-8", env=os.environ | (env or {}), creationflags=flags, **pipes
    )
    try:
        yield Running(process)
    finally:
        process.kill()
        process.wait()
