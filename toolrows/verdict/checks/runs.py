"""Gathers the runs of each distinct check."""

import re
from collections.abc import Sequence

from toolrows.model.actions import Command
from toolrows.model.session import Row
from toolrows.rows import views
from toolrows.shell import reads
from toolrows.shell.commands import SimpleCommand
from toolrows.text import escapes, paths
from toolrows.verdict import places
from toolrows.verdict.checks import results, visibility
from toolrows.verdict.checks.results import Found
from toolrows.verdict.executions import Execution
from toolrows.verdict.findings import Check, Run

# These change how a run looks, or when it gives up, but not what is checked.
_MANNER = re.compile(
    r"--?|-[qvxs]+|--(?:quiet|verbose|silent|no-header|no-color|exitfirst|run)|--(?:tb|colou?r|reporter)=\w+|-count=1"
)
_MANNER_SETTINGS = ("CI", "NO_COLOR", "FORCE_COLOR", "TERM", "PYTHONUNBUFFERED", "RUST_BACKTRACE")
# A wrapper with one of these words changes what is checked: another Python, a container, a package of a workspace.
_TELLING_WRAPPER = re.compile(r"--(?!yes$)\w.*|-[pwn]|(?:.*/)?python\d\.\d+|docker.*|podman")
_CALLS_TO_READ_A_LOG = 50


def checks(executions: Sequence[Execution], rows: Sequence[Row], workspace: str | None) -> list[Check]:
    """In the order of their last runs. `stale` is left for the caller, who knows what changed."""
    positions = {row.key: position for position, row in enumerate(rows)}
    gathered: dict[tuple[object, ...], Check] = {}
    for execution in executions:
        for found in results.judge(execution):
            run = Run(row=execution.row, result=found.result, told_by=execution.last)
            run.changed_after = places.changes_after(found.command, execution)
            if found.result == "failed":
                run.output = execution.output
            elif found.result == "unknown":
                start = positions[execution.row.key] + 1
                _read_log(run, found, execution, rows[start : start + _CALLS_TO_READ_A_LOG], workspace)
            folder = _folder(execution.folder_of(found.command), workspace)
            identity = (folder, *_identity(found.command))
            earlier = gathered.pop(identity, None)
            runs = earlier.runs if earlier else []
            runs.append(run)
            gathered[identity] = Check(text=_text(found.command), folder=folder, kind=found.runner.kind, runs=runs)
    return list(gathered.values())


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


def _read_log(run: Run, found: Found, execution: Execution, later: Sequence[Row], workspace: str | None) -> None:
    """A run in the background, or sent to a file, is often followed by a look at its log."""
    log = visibility.log_of(found.command) or execution.log
    if not log:
        return
    name = paths.split(log)[1]
    log = paths.relative(paths.join(execution.folder, log), workspace)
    for row in later:
        content = row.action.content
        if isinstance(content, Command) and name in content.line:
            read = [paths.join(row.call.cwd, path) for path in reads.files_read(content.line)]
            if [paths.relative(path, workspace) for path in read] != [log] or reads.writes_anything(content.line):
                return
        elif row.action.kind != "read" or row.path != log:
            continue
        text = escapes.line_ends(escapes.strip(views.result_text(row)))
        run.result = results.told_by_log(found, text)
        if run.result != "unknown":
            run.told_by = row
            run.output = text
            return
