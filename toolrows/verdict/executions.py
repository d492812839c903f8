"""Each command line that a session ran, joined to the later calls that saw more of it."""

from collections.abc import Iterable

from msgspec import Struct, field

from toolrows.harnesses import lookup
from toolrows.model.actions import Command, ProcessNews
from toolrows.model.session import Row
from toolrows.rows import views
from toolrows.shell import parsing
from toolrows.shell.commands import DEPENDABLE, CommandLine, SimpleCommand
from toolrows.text import escapes, paths

_SOME_FAILURE = 1  # stands for the exit code of a call that is only flagged as failed
# A harness that only flags failures may let these exit with 1, and so hide the failure of a command before them.
_ANSWER_BY_EXIT_CODE = frozenset("diff egrep fgrep find grep rg test".split())
_COMMON = frozenset("OK ok PASS PASSED done Done".split())


class Execution(Struct, kw_only=True):
    row: Row  # the call that started it
    last: Row  # the last call that heard from it
    command: Command
    folder: str | None  # where it began
    printed: list[str] = field(default_factory=list)
    log: str | None = None  # the file that its output goes to, in the background
    exit_code: int | None = None
    finished: bool = False  # it ran to its own end
    shares_output: bool = False  # it is one of several in a script

    @property
    def parsed(self) -> CommandLine:
        return parsing.read(self.command.line)

    @property
    def output(self) -> str:
        return escapes.line_ends(escapes.strip("\n".join(self.printed)))

    @property
    def exited_zero(self) -> bool:
        if self.exit_code != 0:
            return False
        commands = self.parsed.commands
        is_implied = self.last.exit_code is None
        return not (is_implied and commands and commands[-1].program in _ANSWER_BY_EXIT_CODE)

    @property
    def surely_ended(self) -> bool:
        """A script can print what a command has written so far, and leave out that it is still running."""
        return self.exit_code is not None or (self.finished and self.row.parent_id is None)

    def ending(self, size: int) -> str:
        return escapes.line_ends(escapes.strip(self.printed[-1][-size:])).rstrip()

    def folder_of(self, command: SimpleCommand) -> str | None:
        if command.folder is None:
            return None
        return paths.join(self.folder or ".", command.folder or ".")


class Progress(Struct):
    """How far a line got, by the indexes of its commands."""

    started: set[int]
    succeeded: set[int]
    suspects: list[int]  # if the line failed, the commands that can have caused it


def executions(rows: Iterable[Row]) -> list[Execution]:
    found: list[Execution] = []
    running: dict[str, list[Execution]] = {}  # by the handle that later calls use
    for row in rows:
        action = row.action
        if not (action.kind in ("shell", "script") or action.refers in running) or not _began(row):
            continue
        news = lookup.process_news(row.call)
        if action.refers:
            heard = running.get(action.refers, [])
        else:
            heard = _started_by(row, news)
            found += heard
        for execution in heard:
            _hear(execution, row, news)
        for name in filter(None, (action.defines, news.running_as)):
            running[name] = heard
    return found


def _began(row: Row) -> bool:
    if row.outcome in ("declined", "turn_failed"):
        return False
    return row.outcome == "ok" or not lookup.never_started(row.call)


def _started_by(row: Row, news: ProcessNews) -> list[Execution]:
    commands = news.starts
    if isinstance(row.action.content, Command):
        commands = (row.action.content,)
    elif any(child.action.kind == "shell" for child in row.children):
        return []
    cwd = row.call.cwd
    return [
        Execution(
            row=row,
            last=row,
            command=command,
            folder=paths.join(cwd, command.cwd) if command.cwd else cwd,
            log=news.log,
            shares_output=len(commands) > 1,
        )
        for command in commands
    ]


def _hear(execution: Execution, row: Row, news: ProcessNews) -> None:
    execution.printed.append(views.result_text(row))
    if row.outcome not in ("ok", "error") or execution.command.timed_out or execution.shares_output:
        return
    code = news.exit_code if row.exit_code is None else row.exit_code
    # The failure of a poll or a script, such as an unknown process, says nothing about the command.
    is_own_result = row is execution.row and row.action.kind == "shell"
    if code is None and is_own_result and row.outcome == "error":
        code = _SOME_FAILURE
    if code is not None:
        execution.last = row
        execution.exit_code = code
        execution.finished = True
    elif is_own_result:
        execution.finished = not row.action.defines and not news.running_as


def progress(execution: Execution, output: str, *, seen: Iterable[int] = ()) -> Progress:
    """`seen` are the commands whose own words are in the output."""
    parsed = execution.parsed
    exited_zero = execution.exited_zero
    shown = {*seen, *echoes_seen(parsed, output)}
    succeeded = parsed.succeeded(exited_zero=exited_zero, seen=shown)
    started = shown | succeeded
    failed_cd = parsing.cd_failed(output)
    if execution.finished and not failed_cd:
        started = parsed.started(exited_zero=exited_zero, seen=shown)
    if not execution.exit_code:
        return Progress(started, succeeded, [])
    suspects = [
        command.index
        for command in parsed.commands
        if command.decides and command.index not in succeeded and _can_fail(command, failed_cd=failed_cd)
    ]
    return Progress(started, succeeded, suspects)


def _can_fail(command: SimpleCommand, *, failed_cd: bool) -> bool:
    if command.program == "cd":
        return failed_cd
    return bool(command.words) and command.program not in DEPENDABLE


def markers(parsed: CommandLine) -> dict[int, str]:
    """What each `&& echo done` prints, where no other `echo` of the line prints the same."""
    said = {command.index: " ".join(command.arguments) for command in parsed.commands if command.program == "echo"}
    owners: dict[str, list[int]] = {}
    for index, text in said.items():
        owners.setdefault(text, []).append(index)
    return {
        index: text
        for index, text in said.items()
        if len(owners[text]) == 1 and _is_marker(parsed.commands[index], text)
    }


def _is_marker(echo: SimpleCommand, text: str) -> bool:
    is_shown = echo.piped_to is None and not echo.redirects and not echo.captured
    is_plain = all(word.literal for word in echo.words) and text.isprintable() and "\\" not in text
    is_distinct = any(map(str.isalpha, text)) and not text.startswith(("-e ", "-n "))
    return bool(echo.needs) and is_shown and is_plain and is_distinct


def echoes_seen(parsed: CommandLine, output: str) -> set[int]:
    expected = markers(parsed)
    if not expected:
        return set()
    printed = set(output.split("\n"))
    last = output.rstrip().rpartition("\n")[2]
    # Runners print such words too, on the way to a failure.
    return {index for index, text in expected.items() if text == last or (text in printed and text not in _COMMON)}
