"""Finds the runs of checks, and tells which are runs of the same one."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from toolrows.facts.executions import Execution
from toolrows.facts.record import Facts
from toolrows.model.actions import Command
from toolrows.model.findings import CheckRun
from toolrows.shell import check_results, reads, visibility
from toolrows.shell.commands import SimpleCommand
from toolrows.shell.programs import checks
from toolrows.shell.programs.checks import Runner
from toolrows.shell.steps import Step
from toolrows.text import escapes, paths
from toolrows.verdict import causes, places

# These change how a run looks, or when it gives up, but not what is checked.
_MANNER = re.compile(
    r"--?|-[qvxs]+|--(?:quiet|verbose|silent|no-header|no-color|exitfirst|run)|--(?:tb|colou?r|reporter)=\w+|-count=1"
)
_MANNER_SETTINGS = ("CI", "NO_COLOR", "FORCE_COLOR", "TERM", "PYTHONUNBUFFERED", "RUST_BACKTRACE")
# A wrapper with one of these words changes what is checked: another Python, a container, a package of a workspace.
_TELLING_WRAPPER = re.compile(r"--(?!yes$)\w.*|-[pwn]|(?:.*/)?python\d\.\d+|docker.*|podman")
_CALLS_TO_READ_A_LOG = 50


def runs(calls: Sequence[Facts]) -> dict[str, list[CheckRun]]:
    """By the key of the call that started them."""
    numbers: dict[object, int] = {}
    found: dict[str, list[CheckRun]] = {}
    for position, facts in enumerate(calls):
        if facts.action.unread and facts.started:
            found[facts.key] = [_unread(facts, numbers.setdefault(facts.key, len(numbers)))]
        for execution in facts.executions:
            for step in execution.steps if checks.in_line(execution.run.line) else ():
                if step.runner is None or step.ending == "skipped":
                    continue
                folder = _folder(execution.folder_of(step.command), facts.workspace)
                number = numbers.setdefault((folder, *_identity(step.command)), len(numbers))
                run = _run(step, step.runner, execution, facts, number=number, folder=folder)
                log = visibility.log_of(step.command) or execution.log
                if run.result == "unknown" and log:
                    later = calls[position + 1 : position + 1 + _CALLS_TO_READ_A_LOG]
                    run = _told_by_log(run, step.runner, paths.placed(log, execution.folder, facts.workspace), later)
                found.setdefault(facts.key, []).append(run)
    _mark_covered(found)
    return found


def _mark_covered(found: dict[str, list[CheckRun]]) -> None:
    next_pass: dict[int, str] = {}
    for key, its_runs in reversed(found.items()):
        for position, run in reversed(list(enumerate(its_runs))):
            its_runs[position] = replace(run, covered_by=next_pass.get(run.check))
            if run.result == "passed":
                next_pass[run.check] = key


def _unread(facts: Facts, number: int) -> CheckRun:
    """It may hold a check, so the verdict must not look complete."""
    text = "(a command that was too long to read)"
    return CheckRun(check=number, kind="test", text=text, result="unknown", shown_by=(facts.key,))


def _run(
    step: Step, runner: Runner, execution: Execution, facts: Facts, *, number: int, folder: str | None
) -> CheckRun:
    return CheckRun(
        check=number,
        kind=runner.kind,
        text=_text(step.command),
        folder=folder,
        result=step.result,
        shown_by=execution.heard_by,
        cause=causes.telling_line(execution.run.output) if step.result == "failed" else "",
        changed_after=places.changes_after(step.command, execution, facts.workspace),
    )


def _folder(folder: str | None, workspace: str | None) -> str | None:
    if folder is None:
        return "…"
    inside = paths.relative(folder, workspace)
    return None if inside == "." else inside


def _identity(command: SimpleCommand) -> tuple[object, ...]:
    arguments = [argument for argument in command.arguments if not _MANNER.fullmatch(argument)]
    if command.program in ("npm", "pnpm", "yarn") and arguments[:1] == ["run"]:
        del arguments[0]
    wrappers = tuple(word.text for word in command.wrappers)
    is_telling = any(map(_TELLING_WRAPPER.fullmatch, wrappers))
    settings = tuple((name, value.text) for name, value in command.assignments if name not in _MANNER_SETTINGS)
    return settings, wrappers if is_telling else (), command.program, tuple(arguments)


def _text(command: SimpleCommand) -> str:
    settings = [f"{name}={value.text}" for name, value in command.assignments]
    return " ".join([*settings, command.text])


def _told_by_log(run: CheckRun, runner: Runner, log: str, later: Sequence[Facts]) -> CheckRun:
    """A run in the background, or sent to a file, is often followed by a look at its log."""
    name = paths.split(log)[1]
    for facts in later:
        content = facts.action.content
        if isinstance(content, Command) and name in content.line:
            read = [facts.placed(path) for path in reads.files_read(content.line)]
            if read != [log] or reads.writes_anything(content.line):
                break
        elif facts.action.kind != "read" or facts.path != log:
            continue
        text = escapes.line_ends(escapes.strip(facts.text))
        result = check_results.told_by_log(runner, text)
        if result != "unknown":
            cause = causes.telling_line(text) if result == "failed" else ""
            return replace(run, result=result, shown_by=(facts.key,), cause=cause)
    return run
