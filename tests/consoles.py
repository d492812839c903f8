"""Windows' console, which is its terminal. A process has only one, so a test runs this file to reach another."""

import ctypes
import os
import subprocess
import sys

OWN_CONSOLE = 0x08000000  # CREATE_NO_WINDOW
_SCREEN_CELLS = 10_000


def press_ctrl_c(process):
    """The process must have been started with `OWN_CONSOLE`."""
    subprocess.run([sys.executable, __file__, "interrupt", str(process.pid)], check=True, timeout=60)


def screen_after(command, **settings):
    """The text that a command leaves on a new console."""
    runner = [sys.executable, __file__, "run", *map(str, command)]
    done = subprocess.run(runner, creationflags=OWN_CONSOLE, capture_output=True, timeout=120, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def _interrupt(process_id):
    kernel = ctypes.windll.kernel32
    kernel.FreeConsole()
    assert kernel.AttachConsole(int(process_id))
    kernel.SetConsoleCtrlHandler(None, True)  # this process ignores it
    assert kernel.GenerateConsoleCtrlEvent(0, 0)


def _run(*command):
    import msvcrt

    screen = os.open("CONOUT$", os.O_RDWR)
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=screen, check=True)
    text, count = ctypes.create_unicode_buffer(_SCREEN_CELLS), ctypes.c_ulong()
    handle = ctypes.c_void_p(msvcrt.get_osfhandle(screen))
    assert ctypes.windll.kernel32.ReadConsoleOutputCharacterW(handle, text, len(text), 0, ctypes.byref(count))
    sys.stdout.buffer.write(text[: count.value].encode())


if __name__ == "__main__":
    {"interrupt": _interrupt, "run": _run}[sys.argv[1]](*sys.argv[2:])
