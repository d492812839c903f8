"""The calls that failed: which were put right later, and which were no failure of the work at all."""

import re
from collections import Counter
from collections.abc import Sequence

import msgspec

from toolrows.harnesses import lookup
from toolrows.model.session import Row
from toolrows.rows import causes, views
from toolrows.shell import parsing
from toolrows.shell.commands import SimpleCommand
from toolrows.verdict import executions
from toolrows.verdict.executions import Execution
from toolrows.verdict.findings import Check, Failure

_SEARCHES = frozenset("ag egrep fgrep grep pgrep rg which".split())
_FOUND_NOTHING = re.compile(r"\s*No (?:files|matches|results) found")
_COMPLAINT = re.compile(
    r"(?m)^(?:[\w./()-]+(?::\d+)?: (?:line \d+: )?.{0,300}(?:not found|[Nn]o such|error|denied)|fatal: )"
)

Attempt = tuple[object, ...]  # what a call tried to do; equal for two tries at the same thing


def failures(
    rows: Sequence[Row], ran: Sequence[Execution], checks: Sequence[Check]
) -> tuple[list[Failure], Counter[str]]:
    """Unresolved ones first, each group from the latest. Also counts the calls that are not listed, by why."""
    by_last_call = {execution.last.key: execution for execution in ran if execution.last.action.kind != "script"}
    settled = _settled_by_checks(checks)
    unlisted: Counter[str] = Counter()
    found: list[Failure] = []
    waiting: dict[Attempt, list[Failure]] = {}
    # What has failed so far, so that most calls need no closer look.
    tools: set[str] = set()
    clues: set[str] = set()  # a word of each command
    for row in rows:
        execution = by_last_call.get(row.key)
        if row.outcome in ("declined", "cancelled"):
            unlisted[row.outcome] += 1
        elif row.outcome == "ok" and waiting and (row.tool in tools or row.files or execution):
            for attempt in _achieved(row, execution, clues):
                for failure in waiting.pop(attempt, ()):
                    failure.resolved = True
        elif row.failed and _only_passes_on(row):
            continue
        elif row.failed and (excuse := _excuse(row, execution)):
            unlisted[excuse] += 1
        elif row.failed:
            found.append(Failure(row=row, cause=causes.cause(row), resolved=settled.get(row.key, False)))
            tools.add(row.tool)
            attempts = [_attempt(row, execution)]
            if execution and (culprit := _culprit(execution)):
                attempts.append(_step(execution, culprit))
                clues.add(_clue(culprit))
            for attempt in attempts:
                waiting.setdefault(attempt, []).append(found[-1])
    for failure in found:  # the same line can exit with 0 while its check, behind a pipe, still fails
        failure.resolved = settled.get(failure.row.key, failure.resolved)
    found.reverse()
    return sorted(found, key=lambda failure: failure.resolved), unlisted


def _only_passes_on(row: Row) -> bool:
    """Whether a script ended on the error that its last call threw. That call is the one to list."""
    last = None
    if row.action.kind == "script" and row.children:
        last = row.children[-1]
    return bool(last and last.failed and last.output and (row.output or "").endswith(last.output))


def _settled_by_checks(checks: Sequence[Check]) -> dict[str, bool]:
    """For each call in which checks failed, whether they all passed later."""
    settled: dict[str, bool] = {}
    for check in checks:
        passed_later = False
        for run in reversed(check.runs):
            passed_later = passed_later or run.result == "passed"
            if run.result == "failed":
                settled[run.told_by.key] = passed_later and settled.get(run.told_by.key, True)
    return settled


def _excuse(row: Row, execution: Execution | None) -> str:
    if row.outcome == "turn_failed" or lookup.never_started(row.call):
        return "unstarted"
    if row.action.kind == "search" and _FOUND_NOTHING.match(views.result_text(row)):
        return "empty"
    if execution and execution.exit_code == 1 and _only_searched(execution):
        return "empty"
    return ""


def _only_searched(execution: Execution) -> bool:
    if not parsing.mentions(execution.command.line, _SEARCHES):
        return False
    output = execution.output
    commands = execution.parsed.commands
    suspects = [commands[index] for index in executions.progress(execution, output).suspects]
    if not suspects or _COMPLAINT.search(output):
        return False
    # Commands that only look explain themselves when they fail, so in silence it was the search.
    return any(map(_is_search, suspects)) and all(_is_search(other) or _only_looks(other) for other in suspects)


def _is_search(command: SimpleCommand) -> bool:
    return command.program in _SEARCHES or (command.program == "git" and command.arguments[:1] == ("grep",))


def _only_looks(command: SimpleCommand) -> bool:
    return command.program in ("cat", "find", "head", "ls", "nl", "sed", "sort", "tail", "wc")


def _culprit(execution: Execution) -> SimpleCommand | None:
    suspects = executions.progress(execution, execution.output).suspects
    culprit = None
    if len(suspects) == 1:
        culprit = execution.parsed.commands[suspects[0]]
    if culprit and culprit.program and culprit.piped_from is None:
        return culprit
    return None


def _clue(command: SimpleCommand) -> str:
    """Its longest word, which few other lines have."""
    return max(sorted(parsing.words_in(" ".join([command.program, *command.arguments]))), key=len, default="")


def _step(execution: Execution, command: SimpleCommand) -> Attempt:
    return "step", execution.folder_of(command), command.program, command.arguments, command.stdin


def _attempt(row: Row, execution: Execution | None) -> Attempt:
    if execution:
        return "line", execution.folder, execution.command.line.strip()
    if row.action.kind in ("edit", "read") and (path := row.files[0].path if row.files else row.path):
        return row.action.kind, path
    return "call", row.tool, msgspec.json.encode(row.arguments, order="sorted")


def _achieved(row: Row, execution: Execution | None, clues: set[str]) -> list[Attempt]:
    if execution is None:
        return [_attempt(row, None), *(("edit", file.path) for file in row.files)]
    if not execution.finished:
        return []
    achieved = [_attempt(row, execution)]
    if clues and parsing.mentions(execution.command.line, clues) and execution.exited_zero:
        achieved += [_step(execution, command) for command in execution.parsed.commands if command.proven]
    return achieved
