"""The command lines that a call started, each joined to the later calls that saw more of it."""

from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from toolrows.model.actions import Command, ProcessNews
from toolrows.model.file_events import FileEvent
from toolrows.shell import files, parsing, steps
from toolrows.shell.commands import SimpleCommand
from toolrows.shell.progress import LineRun
from toolrows.shell.steps import Step
from toolrows.text import paths

if TYPE_CHECKING:
    from toolrows.facts.record import Facts

_SOME_FAILURE = 1  # stands for the exit code of a call that is only flagged as failed
_NO_NEWS = ProcessNews()


class Execution(Struct, frozen=True, kw_only=True, dict=True):
    run: LineRun
    folder: str | None  # where it began
    log: str | None  # the file that its output goes to, in the background
    heard_by: tuple[str, ...]  # the keys of the call that started it, and of its polls up to its end

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return steps.of(self.run)

    @cached_property
    def events(self) -> list[tuple[int, FileEvent]]:
        """What it did to files, each with the index of its command. Paths are from `folder`."""
        if not files.may_change_files(self.run):
            return []
        return files.events(self.run, lambda: self.steps)

    def folder_of(self, command: SimpleCommand) -> str | None:
        if command.folder is None:
            return None
        return paths.join(self.folder or ".", command.folder or ".")


def of(facts: "Facts") -> tuple[Execution, ...]:
    action = facts.action
    if action.kind not in ("shell", "script") or action.refers or not facts.started:
        return ()
    news = _news(facts)
    if isinstance(action.content, Command):
        commands: tuple[Command, ...] = (action.content,)
    elif any(inner.action.kind == "shell" for inner in facts.inner):  # those calls speak for themselves
        commands = ()
    else:
        commands = tuple(facts.table.with_shell(each, facts.call.cwd or facts.workspace) for each in news.starts)
    return tuple(_execution(facts, command, news, shares_output=len(commands) > 1) for command in commands)


def _news(facts: "Facts") -> ProcessNews:
    return facts.table.process_news(facts.call) or _NO_NEWS


def _execution(facts: "Facts", command: Command, news: ProcessNews, *, shares_output: bool) -> Execution:
    hearers = [facts, *facts.polls]
    printed = (facts.text.removesuffix(news.remark), *(poll.text for poll in facts.polls))
    run = LineRun(line=parsing.line_of(command), printed=printed, shares_output=shares_output)
    if not command.timed_out and not shares_output:
        run = _with_own_ending(run, facts, news)
        for count, poll in enumerate(facts.polls, 2):
            if (code := _exit_code(poll, _news(poll))) is not None:
                run = replace(run, exit_code=code, code_is_implied=False, finished=True, surely_ended=True)
                hearers = hearers[:count]
                break
    cwd = facts.call.cwd
    return Execution(
        run=run,
        folder=paths.join(cwd, command.cwd) if command.cwd else cwd,
        log=news.log,
        heard_by=tuple(each.key for each in hearers),
    )


def _exit_code(facts: "Facts", news: ProcessNews) -> int | None:
    if facts.outcome not in ("ok", "error"):
        return None
    return news.exit_code if facts.exit_code is None else facts.exit_code


def _with_own_ending(run: LineRun, facts: "Facts", news: ProcessNews) -> LineRun:
    code = _exit_code(facts, news)
    is_shell = facts.action.kind == "shell"  # the failure of a script says nothing about the command in it
    if code is None and is_shell and facts.outcome == "error":
        code = _SOME_FAILURE
    if code is not None:
        is_implied = facts.exit_code is None and not news.is_exact
        return replace(run, exit_code=code, code_is_implied=is_implied, finished=True, surely_ended=True)
    if is_shell and facts.outcome == "ok" and not facts.action.defines and not news.goes_on:
        # A script can print what a command has written so far, and leave out that it is still running.
        return replace(run, finished=True, surely_ended=facts.call.parent is None)
    return run
