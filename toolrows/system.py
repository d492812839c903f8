"""What differs when toolrows itself runs on Windows. Paths in a transcript, from any system, are in `text/paths.py`."""

import errno
import io
import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

IS_WINDOWS = sys.platform == "win32"
_PROCESSES_ESCAPES = 0x0005  # ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING


def prepare_process() -> None:
    """Changes Windows' defaults, which only the owner of a process may do."""
    if not IS_WINDOWS:
        return
    # Else a git.exe or less.bat in the project that is being reviewed would be run in place of the user's own.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    if not sys.stdout.isatty():
        sys.stdout = io.TextIOWrapper(writer(sys.stdout.fileno()), sys.stdout.encoding)
    # Else a pipe gets CRLF, and a code page that lacks most of the world's letters.
    encoding = None if os.environ.get("PYTHONIOENCODING") else "utf-8"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors=stream.errors, newline="\n")


def stdout_is_terminal() -> bool:
    """A Windows console must first be told to obey escape sequences. NUL, which passes for a terminal, refuses."""
    if not sys.stdout.isatty():
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel = ctypes.windll.kernel32
        console, mode = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdout.fileno())), ctypes.c_ulong()
        if not kernel.GetConsoleMode(console, ctypes.byref(mode)):
            return False
        return bool(kernel.SetConsoleMode(console, mode.value | _PROCESSES_ESCAPES))
    return True


def writer(descriptor: int) -> io.BufferedWriter:
    """For what may be a pipe. If its reader has left, it raises `BrokenPipeError` on every system."""
    return io.BufferedWriter(_Output(descriptor, "w", closefd=False))


class _Output(io.FileIO):
    def write(self, data: "ReadableBuffer") -> int:
        try:
            return super().write(data)
        except OSError as error:
            if IS_WINDOWS and error.errno == errno.EINVAL:
                raise BrokenPipeError from None
            raise


def is_local_path(path: str) -> bool:
    r"""Whether a transcript's path is a whole one here. Asking about `\\server\share` would sign in there."""
    return Path(path).is_absolute() and not Path(path).drive.startswith("\\")


def command_words(setting: str) -> list[str]:
    """The words of a setting such as `EDITOR`, or none if a quote is not closed."""
    lexer = shlex.shlex(setting, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if IS_WINDOWS:
        lexer.escape = ""  # a backslash parts folders there
    try:
        return list(lexer)
    except ValueError:
        return []
