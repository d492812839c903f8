"""Finds the runs of checks, tells which are runs of the same one, and which later pass covers each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from toolrows.facts.executions import Execution
from toolrows.facts.record import Facts
from toolrows.model.actions import Command
from toolrows.model.findings import CheckRun
from toolrows.shell import check_results, parsing, reads, visibility
from toolrows.shell.commands import SimpleCommand
from toolrows.shell.programs import checks, scopes
from toolrows.shell.programs.checks import Runner
from toolrows.shell.programs.scopes import Scope
from toolrows.shell.steps import Step
from toolrows.text import escapes, paths
from toolrows.verdict import causes, covering, places
from toolrows.verdict.covering import Attempt

_CALLS_TO_READ_A_LOG = 50


class _Found(NamedTuple):
    run: CheckRun
    attempts: list[Attempt]  # several, if the run stands for checks of which one failed


def runs(calls: Sequence[Facts], artifacts: frozenset[str]) -> dict[str, list[CheckRun]]:
    """By the key of the call that started them."""
    finder = _Finder(calls, artifacts)
    found = [(facts.key, each) for position, facts in enumerate(calls) for each in finder.in_call(position)]
    cover = covering.Cover()
    for place, (_, each) in enumerate(found):
        if each.run.result != "passed":
            cover.wait(place, each.attempts)
        else:
            cover.passed(place, each.attempts[0])
    by_key: dict[str, list[CheckRun]] = {}
    for place, (key, each) in enumerate(found):
        later = cover.found_for(place)
        by_key.setdefault(key, []).append(replace(each.run, covered_by=None if later is None else found[later][0]))
    return by_key


class _Finder:
    def __init__(self, calls: Sequence[Facts], artifacts: frozenset[str]) -> None:
        self._calls = calls
        self._artifacts = artifacts
        self._numbers: dict[object, int] = {}
        self._steps_of_tasks: dict[int, Sequence[Scope]] = {}

    def in_call(self, position: int) -> Iterator[_Found]:
        facts = self._calls[position]
        if facts.action.unread and facts.started:  # it may hold a check, so the verdict must not look complete
            text = "(a command that was too long to read)"
            number = self._number(facts.key)
            yield _Found(CheckRun(check=number, kind="test", text=text, result="unknown", shown_by=(facts.key,)), [])
        for execution in facts.executions:
            together = []
            for step in execution.steps if checks.in_line(execution.run.line) else ():
                if step.runner is None or step.ending == "skipped":
                    continue
                found = self._of_step(step, step.runner, execution, position)
                if step.shares_failure:
                    together.append(found)
                else:
                    yield found
            if together:
                yield self._joined(together, execution)

    def _number(self, identity: object) -> int:
        return self._numbers.setdefault(identity, len(self._numbers))

    def _of_step(self, step: Step, runner: Runner, execution: Execution, position: int) -> _Found:
        command = step.command
        workspace = self._calls[position].workspace
        folder = _folder(execution.folder_of(command), workspace)
        number = self._number((folder, *_identity(command)))
        attempt = Attempt(
            command=command, runner=runner, folder=folder or ".", workspace=workspace, output=execution.run.output
        )
        attempt.known_steps = covering.announced(attempt) or self._steps_of_tasks.get(number, [])
        self._steps_of_tasks[number] = attempt.known_steps
        is_of_stash = places.is_stashed(command, execution)
        result = "unknown" if is_of_stash else step.result  # it says nothing of the session's changes
        run = CheckRun(
            check=number,
            kind=runner.kind,
            text=_text(command),
            folder=folder,
            result=result,
            shown_by=execution.heard_by,
            cause=causes.telling_line(execution.run.output) if result == "failed" else "",
            changed_after=is_of_stash or places.changes_after(command, execution, workspace, self._artifacts),
            breadth=attempt.breadth,
        )
        log = visibility.log_of(command) or execution.log
        if step.result == "unknown" and log and not is_of_stash:
            later = self._calls[position + 1 : position + 1 + _CALLS_TO_READ_A_LOG]
            run = _told_by_log(run, runner, paths.placed(log, execution.folder, workspace), later)
        return _Found(run, [attempt])

    def _joined(self, parts: list[_Found], execution: Execution) -> _Found:
        run = replace(
            parts[-1].run,
            check=self._number(tuple(part.run.check for part in parts)),
            text=" or ".join(part.run.text for part in parts),
            result="failed",
            cause=causes.telling_line(execution.run.output),
        )
        return _Found(run, [part.attempts[0] for part in parts])


def _folder(folder: str | None, workspace: str | None) -> str | None:
    if folder is None:
        return "…"
    inside = paths.relative(folder, workspace)
    return None if inside == "." else inside


def _identity(command: SimpleCommand) -> tuple[object, ...]:
    arguments = [argument for argument in command.arguments if not scopes.is_manner(argument)]
    if command.program in ("npm", "pnpm", "yarn") and arguments[:1] == ["run"]:
        del arguments[0]
    return tuple(scopes.settings(command)), scopes.machine(command), command.program, tuple(arguments)


def _text(command: SimpleCommand) -> str:
    settings = [f"{name}={value.text}" for name, value in command.assignments]
    return " ".join([*settings, command.text])


def _told_by_log(run: CheckRun, runner: Runner, log: str, later: Sequence[Facts]) -> CheckRun:
    """A run in the background, or sent to a file, is often followed by a look at its log."""
    name = paths.split(log)[1]
    for facts in later:
        content = facts.action.content
        if isinstance(content, Command) and name in content.line:
            line = parsing.line_of(content)
            read = [facts.placed(path) for path in reads.files_read(line)]
            if read != [log] or reads.writes_anything(line):
                break
        elif facts.action.kind != "read" or facts.path != log:
            continue
        text = escapes.line_ends(escapes.strip(facts.text))
        result = check_results.told_by_log(runner, text)
        if result != "unknown":
            cause = causes.telling_line(text) if result == "failed" else ""
            return replace(run, result=result, shown_by=(facts.key,), cause=cause)
    return run
