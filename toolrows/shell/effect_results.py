"""How a command with an effect ended, when its exit code is hidden and it printed no line of success."""

import re

from toolrows.shell import commit_messages, visibility
from toolrows.shell.commands import SimpleCommand
from toolrows.shell.programs import effects, plain
from toolrows.shell.programs.effects import Rule
from toolrows.shell.progress import LineRun, Progress

_COMMIT_END = re.compile(r"(?m)^ ?(?:\d+ files? changed|(?:create|delete) mode |rename )")


def seen_to_fail(rules: dict[int, Rule], run: LineRun) -> list[int]:
    """The deliveries whose refusals are in the output, and can be no other command's."""
    kinds = [rule.kind for rule in rules.values()]
    sole = {index: rule for index, rule in rules.items() if rule.delivers and kinds.count(rule.kind) == 1}
    return [index for index, rule in sole.items() if effects.shows_refusal(rule, run.output)]


def read(rules: dict[int, Rule], run: LineRun, progress: Progress) -> None:
    """Adds what the output says of these commands to `progress`."""
    for index, rule in rules.items():
        command = run.parsed.commands[index]
        if progress.ending(index) not in ("ran", "may_have_run") or plain.of(command):  # `progress` hears those
            continue
        succeeded = _succeeded(command, rule, run, progress)
        if succeeded is not None:
            progress.settle(index, succeeded=succeeded)
            progress.follow()


def _succeeded(command: SimpleCommand, rule: Rule, run: LineRun, progress: Progress) -> bool | None:
    has_started = progress.ending(command.index) == "ran"
    if has_started and effects.was_refused(rule, command, run.parsed, run.output):
        return False
    if rule.kind == "commit" and effects.is_quiet(command) and commit_messages.printed(command, (), run):
        return True
    if not has_started or not rule.always_speaks or command in progress.suspects():
        return None
    return True if _worked_unheard(command, rule, run) else None


def _worked_unheard(command: SimpleCommand, rule: Rule, run: LineRun) -> bool:
    """Whether it was kept from saying that it worked, but would have been heard to fail."""
    if effects.has_complaint(run.output) or command.background:
        return False
    if rule.kind == "commit":
        if commit_messages.is_missing_from_log(command, run):
            return False
        if command.piped_to is not None and _COMMIT_END.search(run.output):  # `tail` can cut off its first line
            return True
    view = visibility.view_of(command, run.parsed)
    if view.loses_errors or view.greps or view.is_reworked:
        return False
    is_cut_short = rule.kind == "push" and view.lost_start(run.output) and "hint: " not in run.output
    return effects.is_quiet(command) or (is_cut_short and bool(run.output.strip()))
