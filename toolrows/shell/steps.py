"""The one place that decides whether each command of a line ran, and how it ended."""

import re

from msgspec import Struct

from toolrows.model.findings import CheckResult
from toolrows.shell import effect_results
from toolrows.shell.check_results import CheckReader
from toolrows.shell.commands import SimpleCommand
from toolrows.shell.programs import checks, effects
from toolrows.shell.programs.checks import Runner
from toolrows.shell.programs.effects import Rule
from toolrows.shell.progress import Ending, LineRun, Progress


class Step(Struct, frozen=True, kw_only=True):
    """A command, with what became of it."""

    command: SimpleCommand
    ending: Ending
    is_suspect: bool = False  # the line failed, and this command can be why
    runner: Runner | None = None  # set if it is a check, unless it was mistyped or missing
    result: CheckResult = "unknown"  # of the check, which its exit code does not always tell
    shares_failure: bool = False  # this check failed, or another of the line with the same mark did
    effect: Rule | None = None
    proof: tuple[re.Match[str], ...] = ()  # the lines that show the effect


def of(run: LineRun) -> tuple[Step, ...]:
    """The exit code speaks first, then what effects printed, and then what checks printed."""
    runners = checks.in_line(run.line)
    rules = effects.in_line(run.line)
    proofs = effects.proofs(run.parsed, rules, run.output)
    reader = CheckReader(run, runners)
    unproven = {index: rule for index, rule in rules.items() if index not in proofs}
    progress = Progress(run, seen=[*proofs, *effect_results.seen_to_fail(unproven, run), *reader.seen_to_start])
    for index in proofs:
        progress.settle(index, succeeded=True)
    progress.skipped |= reader.unannounced()
    progress.follow()
    effect_results.read(unproven, run, progress)
    reader.read(progress)
    began = {index: runner for index, runner in runners.items() if not reader.never_began(index, progress)}
    failed_together = reader.failed_together(progress)
    suspects = {command.index for command in progress.suspects()}
    return tuple(
        Step(
            command=command,
            ending=progress.ending(command.index),
            is_suspect=command.index in suspects,
            runner=began.get(command.index),
            result=reader.result(command.index, progress) if command.index in began else "unknown",
            shares_failure=command.index in failed_together,
            effect=rules.get(command.index),
            proof=proofs.get(command.index, ()),
        )
        for command in run.parsed.commands
    )
