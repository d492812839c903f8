"""The command line. Results go to stdout, messages to stderr. The status is 1 for bad input and 2 for bad usage."""

import errno
import gc
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import NoReturn

from toolrows import system
from toolrows.cli import arguments
from toolrows.errors import Error, UsageError, reason_for


class _Terminated(BaseException):
    """Like an interrupt, it unwinds the program, so that workers are stopped and temporary files removed."""


def _terminate(number: int, _: object) -> NoReturn:
    signal.signal(number, signal.SIG_IGN)
    raise _Terminated(number)


def main() -> NoReturn:
    """The program: `run`, with the settings and the exit that only the owner of a process may choose."""
    # A session is a great many small objects that live to the end, so looking for cycles among them is wasted.
    gc.set_threshold(2_000_000, 10, 10)
    for number in signal.Signals:  # Windows has no SIGHUP, and only Windows has SIGBREAK
        if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK") and signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, _terminate)
    # A descriptor that was closed at the start has no stream. Writing to this stdout fails, as it should.
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    system.prepare_process()
    status = run(sys.argv[1:])
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(status)  # freeing those objects one by one would take a tenth of the run


def run(words: list[str]) -> int:
    """Carries out a command line, given without the program's name, and returns its exit status."""
    status: int | None = None
    try:
        status = _carry_out(words)
        sys.stdout.flush()
    except Error as error:
        _tell(str(error))
        return 2 if isinstance(error, UsageError) else 1
    except BrokenPipeError:  # the reader has all that it wants, as with `| head`
        return status or 0
    except OSError as error:
        _tell(_system_problem(error))
        return 0 if _is_hook(words) else 1  # an agent must not be disturbed because nobody can hear the answer
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except _Terminated as stop:
        return 128 + int(stop.args[0])
    return status or 0


def _is_hook(words: list[str]) -> bool:
    return arguments.split(words)[0] == "hook"


def _carry_out(words: list[str]) -> int | None:
    if _is_hook(words):  # it answers wrong usage in its own way
        from toolrows.cli.hook import hook

        hook(partial(arguments.parse, words))
        return 0
    try:
        options = arguments.parse(words)
    except SystemExit as stop:  # argparse has printed the help, the version or a usage error
        return int(stop.code or 0)
    module, _, function = options.run.partition(".")
    command: Callable[[Namespace], int | None] = getattr(import_module(f"toolrows.cli.{module}"), function)
    return command(options)


def _tell(message: str) -> None:
    from toolrows.cli import output  # not at the top, so that --help and --version start fast

    output.tell(message)


def _system_problem(error: OSError) -> str:
    cause = reason_for(error)
    if error.filename:
        return f"{error.filename}: {cause}"
    if error.errno == errno.ENOENT:  # only asking for the current folder fails so, with no name
        return "the current folder no longer exists"
    if error.errno == errno.EBADF:
        return "standard output is closed"
    return f"cannot write the output: {cause}"
