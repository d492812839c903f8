"""`hook`: the verdict on the turn that has just ended."""

import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path

from msgspec.structs import replace

from toolrows import api
from toolrows.cli import output
from toolrows.errors import Error
from toolrows.harnesses import stop_hook
from toolrows.model.calls import Json
from toolrows.model.session import Session
from toolrows.opening import open_source
from toolrows.rows.filters import LAST_TURN, Filter
from toolrows.text import escapes, words
from toolrows.verdict.headline import headline, net_lines
from toolrows.verdict.record import Check, Summary
from toolrows.verdict.summary import summarise
from toolrows.writers import records

_LINE_CHARS = 300
_MOST_CHECKS = 5


def hook(parse: Callable[[], Namespace]) -> None:
    """Whatever goes wrong is told in the answer. An exit status of 2 would send the agent back to work for ever."""
    usage = StringIO()
    try:
        with redirect_stderr(usage):
            options = parse()
        answer = _answer(options)
    except SystemExit as stop:
        if not stop.code:  # the help was asked for
            return
        answer = stop_hook.answer(_line(usage.getvalue().rpartition("error: ")[2]))
    except Error as error:
        answer = stop_hook.answer(_line(str(error)))
    except Exception as error:
        answer = stop_hook.answer(_line(f"the transcript could not be read ({type(error).__name__})"))
    output.stream(records.lines([answer]))


def _answer(options: Namespace) -> Json:
    stop = stop_hook.read(b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read())
    if not stop.transcript:
        raise Error("this session is not saved, so there is no verdict")
    summary = summarise(_last_turn(api.read_all(open_source(Path(stop.transcript), None), options.redact)))
    verdict = " · ".join(filter(None, (headline(summary)[0], net_lines(summary.files))))
    if options.block and stop.may_block and summary.failing:
        return stop_hook.answer(_line(verdict), _request(summary))
    return stop_hook.answer(_line(verdict))


def _last_turn(session: Session) -> Session:
    """It is finished, though a harness may write its last reply, or its end, only after the hook."""
    session = Filter(turns=(LAST_TURN,), keeps_lines=True).session(session)
    turns = [replace(turn, state="done") if turn.state in ("live", "cut") else turn for turn in session.turns]
    return replace(session, turns=tuple(turns))


def _request(summary: Summary) -> str:
    failing = summary.failing
    lines = [f"{words.count(len(failing), 'check')} that you ran in this turn still failed at the end of it."]
    lines += [f"- {_failure(check)}" for check in failing[:_MOST_CHECKS]]
    lines.append("Fix the cause and run the check again, or tell the user why it cannot pass.")
    return "\n".join(lines)


def _failure(check: Check) -> str:
    command = _plain(check.command)
    if check.cause:
        return f"{command}\n  Its output said: {_plain(check.cause)}"
    return command


def _line(text: str) -> str:
    return f"toolrows: {_plain(text)}"


def _plain(text: str) -> str:
    return escapes.visible(words.one_line(text, _LINE_CHARS))
