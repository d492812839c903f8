"""The calls that failed: which were put right later, and which were no failure of the work at all."""

import re
from collections.abc import Sequence
from itertools import takewhile

import msgspec
from msgspec.structs import replace

from toolrows.facts.executions import Execution
from toolrows.facts.record import Facts
from toolrows.model.file_events import Seen
from toolrows.model.findings import CheckRun, Excuse, Failure
from toolrows.shell import options, parsing, reads
from toolrows.shell.commands import SimpleCommand
from toolrows.shell.programs import misuse, plain
from toolrows.verdict import causes

_SEARCHES = plain.named("searches")
_LOOKING_ROLES = {"searches", "prints", "lists", "filters", "looks"}
_FOUND_NOTHING = re.compile(r"\s*No (?:files|matches|results) found")
_COMPLAINT = re.compile(
    r"(?m)^(?:[\w./()-]+(?::\d+)?: (?:line \d+: )?.{0,300}(?:not found|[Nn]o such|error|denied)|fatal: )"
)
_UNPARSED = re.compile(r"(?:zsh|\(eval\)):\d+: (?:parse error|unmatched).*")  # zsh then runs none of the line
_CONFLICT = re.compile(r"(?m)^CONFLICT \(")

Attempt = tuple[object, ...]  # what a call tried to do; equal for two tries at the same thing


def of(calls: Sequence[Facts], runs: dict[str, list[CheckRun]]) -> tuple[dict[str, Failure], dict[str, Excuse]]:
    """The failures, and the calls that went wrong but are none, both by key."""
    shell_calls = [facts for facts in calls if facts.action.kind == "shell"]
    by_last_call = {execution.heard_by[-1]: execution for facts in shell_calls for execution in facts.executions}
    failed: dict[str, Failure] = {}
    excused: dict[str, Excuse] = {}
    retries = _Retries()
    for facts in calls:
        execution = by_last_call.get(facts.key)
        if facts.outcome == "ok":
            for key in retries.put_right_by(facts, execution):
                failed[key] = replace(failed[key], resolved_by=failed[key].resolved_by or facts.key)
        elif facts.outcome in ("running", "no_output"):
            continue
        elif excuse := _excuse(facts, execution):
            excused[facts.key] = excuse
        else:
            failed[facts.key] = Failure(cause=causes.cause(facts))
            retries.await_retry(facts, execution)
    # The same line can exit with 0 while its check, behind a pipe, still fails. So checks have the last word.
    for key, passed_in in _later_passes(runs).items():
        if key in failed:
            failed[key] = replace(failed[key], resolved_by=passed_in)
    return failed, excused


class _Retries:
    def __init__(self) -> None:
        self._waiting: dict[Attempt, list[str]] = {}
        # What has failed so far, so that most calls need no closer look.
        self._tools: set[str] = set()
        self._clues: set[str] = set()  # a word of each command

    def await_retry(self, facts: Facts, execution: Execution | None) -> None:
        self._tools.add(facts.call.tool)
        self._waiting.setdefault(_attempt(facts, execution), []).append(facts.key)
        if execution and (culprit := _culprit(execution)):
            self._clues.add(_clue(culprit))
            self._waiting.setdefault(_step(execution, culprit), []).append(facts.key)
        for command in _mistyped(execution) if execution else ():
            self._clues.add(command.program)
            self._waiting.setdefault(_gist(command), []).append(facts.key)
        if execution and _CONFLICT.search(execution.run.output):
            self._clues.add("git")
            self._waiting.setdefault(_conflict(execution), []).append(facts.key)

    def put_right_by(self, facts: Facts, execution: Execution | None) -> list[str]:
        """The keys of the failed calls that tried what this one has done."""
        if not self._waiting or not (facts.call.tool in self._tools or facts.files or execution):
            return []
        return [key for attempt in self._achieved(facts, execution) for key in self._waiting.pop(attempt, ())]

    def _achieved(self, facts: Facts, execution: Execution | None) -> list[Attempt]:
        if execution is None:
            return [_attempt(facts, None), *(("edit", file.path) for file in facts.files)]
        if not execution.run.finished:
            return []
        achieved = [_attempt(facts, execution)]
        if parsing.mentions(execution.run.line, self._clues):
            succeeded = [step.command for step in execution.steps if step.ending == "succeeded"]
            achieved += [_step(execution, command) for command in succeeded]
            achieved += map(_gist, succeeded)
            if any(map(_ends_conflict, succeeded)):
                achieved.append(_conflict(execution))
        return achieved


def _later_passes(runs: dict[str, list[CheckRun]]) -> dict[str, str | None]:
    """For each call in which checks failed, the call by which they had all passed, or None."""
    found: dict[str, str | None] = {}
    for its_runs in runs.values():
        for run in its_runs:
            if run.result == "failed" and found.get(run.shown_by[-1], "") is not None:
                found[run.shown_by[-1]] = run.covered_by
    return found


def _excuse(facts: Facts, execution: Execution | None) -> Excuse | None:
    if facts.outcome == "declined" or facts.outcome == "cancelled":
        return facts.outcome
    if not facts.started or (execution and _UNPARSED.fullmatch(execution.run.output.strip())):
        return "unstarted"
    if facts.action.kind == "search" and _FOUND_NOTHING.match(facts.text):
        return "empty"
    if execution and execution.run.exit_code == 1 and _only_searched(execution):
        return "empty"
    if facts.action.kind in ("read", "search", "listing") or (execution and _only_looked(execution)):
        return "lookup"
    return None


def _only_looked(execution: Execution) -> bool:
    """Whether all that can have failed was a look at something, as with a wrong guess at a path."""
    roles = {plain.role(step.command) for step in execution.steps if step.is_suspect}
    if not roles or not roles <= _LOOKING_ROLES or reads.writes_anything(execution.run.line):
        return False
    # A look that fails can keep real work from running, and `sed` or `find` can change files.
    kept_from_running = any(step.ending == "skipped" and plain.of(step.command) is None for step in execution.steps)
    return not kept_from_running and all(isinstance(event, Seen) for _, event in execution.events)


def _only_searched(execution: Execution) -> bool:
    if not parsing.mentions(execution.run.line, _SEARCHES) or _COMPLAINT.search(execution.run.output):
        return False
    roles = {plain.role(step.command) for step in execution.steps if step.is_suspect}
    # Commands that only look explain themselves when they fail, so in silence it was the search.
    return "searches" in roles and roles <= _LOOKING_ROLES


def _culprit(execution: Execution) -> SimpleCommand | None:
    suspects = [step.command for step in execution.steps if step.is_suspect]
    if len(suspects) == 1 and suspects[0].program and suspects[0].piped_from is None:
        return suspects[0]
    return None


def _clue(command: SimpleCommand) -> str:
    """Its longest word, which few other lines have."""
    return max(sorted(parsing.words_in(" ".join([command.program, *command.arguments]))), key=len, default="")


def _step(execution: Execution, command: SimpleCommand) -> Attempt:
    return "step", execution.folder_of(command), command.program, command.arguments, command.stdin


def _mistyped(execution: Execution) -> list[SimpleCommand]:
    suspects = [step.command for step in execution.steps if step.is_suspect and step.command.words]
    return [command for command in suspects if misuse.complaints(command, execution.run.output)]


def _gist(command: SimpleCommand) -> Attempt:
    """A command up to its first option, which stays the same when a mistyped option is put right."""
    return "gist", command.program, *takewhile(lambda argument: not argument.startswith("-"), command.arguments)


def _conflict(execution: Execution) -> Attempt:
    return "conflict", execution.folder


def _ends_conflict(command: SimpleCommand) -> bool:
    """Git refuses to commit, or to go on, while a conflict is open."""
    if command.program != "git":
        return False
    return command.arguments[:1] == ("commit",) or options.has(command.arguments, "--continue --abort")


def _attempt(facts: Facts, execution: Execution | None) -> Attempt:
    if execution:
        return "line", execution.folder, execution.run.line.strip()
    if facts.action.kind in ("edit", "read") and (path := facts.files[0].path if facts.files else facts.path):
        return facts.action.kind, path
    return "call", facts.call.tool, msgspec.json.encode(facts.call.arguments, order="sorted")
