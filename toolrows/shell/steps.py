"""The one place that decides whether each command of a line ran, and how it ended."""

import re

from msgspec import Struct

from toolrows.model.findings import CheckResult
from toolrows.shell.check_results import CheckReader
from toolrows.shell.commands import SimpleCommand
from toolrows.shell.programs import checks, effects, plain
from toolrows.shell.programs.checks import Runner
from toolrows.shell.programs.effects import Rule
from toolrows.shell.progress import Ending, LineRun, Progress


class Step(Struct, frozen=True, kw_only=True):
    """A command, with what became of it."""

    command: SimpleCommand
    ending: Ending
    is_suspect: bool = False  # the line failed, and this command can be why
    runner: Runner | None = None  # set if it is a check
    result: CheckResult = "unknown"  # of the check, which its exit code does not always tell
    effect: Rule | None = None
    proof: tuple[re.Match[str], ...] = ()  # the lines that show the effect


def of(run: LineRun) -> tuple[Step, ...]:
    """The exit code speaks first, then what effects printed, and then what checks printed."""
    runners = checks.in_line(run.line)
    rules = effects.in_line(run.line)
    proofs = effects.proofs(run.parsed, rules, run.output)
    reader = CheckReader(run, runners)
    progress = Progress(run, seen=[*proofs, *reader.seen_to_start])
    for index in proofs:
        progress.settle(index, succeeded=True)
    progress.skipped |= reader.unannounced()
    progress.follow()
    for index, rule in rules.items():
        is_told_by_complaints = plain.of(run.parsed.commands[index]) is not None
        if progress.ending(index) == "ran" and not is_told_by_complaints and effects.was_refused(rule, run.output):
            progress.settle(index, succeeded=False)
            progress.follow()
    results = reader.results(progress)
    suspects = {command.index for command in progress.suspects()}
    return tuple(
        Step(
            command=command,
            ending=progress.ending(command.index),
            is_suspect=command.index in suspects,
            runner=runners.get(command.index),
            result=results.get(command.index, "unknown"),
            effect=rules.get(command.index),
            proof=proofs.get(command.index, ()),
        )
        for command in run.parsed.commands
    )
