"""How each check in one command line ended. It passed only if its exit code or its own closing line says so."""

import re
from collections import Counter

from msgspec import Struct

from toolrows.shell import parsing
from toolrows.shell.commands import SimpleCommand
from toolrows.verdict import executions
from toolrows.verdict.checks import closing_lines, runners, visibility
from toolrows.verdict.checks.runners import Runner
from toolrows.verdict.executions import Execution, Progress
from toolrows.verdict.findings import Result

_ALWAYS_EXITS_ZERO = ("--exit-zero", "--issues-exit-code=0", "--fail-never", "-Dmaven.test.failure.ignore=true")
_CLOSING_LINES = 8
_CLOSING_CHARS = 1_500
_SURELY_WHOLE_CHARS = 4_000  # harnesses cut longer outputs
_STATUS = re.compile(r"\$\?|\$\{PIPESTATUS\[0\]\}|\$\{?pipestatus\[1\]\}?")
_MORE_WORK = re.compile(
    r"(?im)^[>$] \S|(?<!\b0 )(?<!no )\b(?:errors?|fail\w*|fatal|exception|traceback|panic)\b(?!:? +0\b)"
)


class Found(Struct):
    command: SimpleCommand
    runner: Runner
    result: Result = "unknown"


def judge(execution: Execution) -> list[Found]:
    """The checks of a line that ran, or may have."""
    checks = [Found(command, runner) for command, runner in runners.in_line(execution.command.line)]
    if not checks:
        return []
    if execution.exited_zero and all(_exit_code_counts(check) and check.command.proven for check in checks):
        for check in checks:
            if _contradicts_zero(check, execution, alone=len(checks) == 1):
                check.result = "unknown"
            else:
                check.result = "passed"
        return checks
    return _Line(execution, checks).judged()


def told_by_log(check: Found, text: str) -> Result:
    """What a later look at a run's log shows. The log may be unfinished, or only partly shown."""
    text = closing_lines.bare(text)
    family = check.runner.family
    if closing_lines.failure(family, text) or closing_lines.gave_up(text):
        return "failed"
    is_final = bool(family) and closing_lines.FAMILIES[family].final
    if is_final and closing_lines.passes(family, check.runner.kind, text):
        return "passed"
    return "unknown"


def _exit_code_counts(check: Found) -> bool:
    return not any(option in check.command.arguments for option in _ALWAYS_EXITS_ZERO)


def _contradicts_zero(check: Found, execution: Execution, *, alone: bool) -> bool:
    """A script such as `jest || true` exits with 0 just after it has counted its failures."""
    if check.runner.kind != "test" or not alone or check.command is not execution.parsed.commands[-1]:
        return False
    closing = closing_lines.bare("\n".join(execution.ending(_CLOSING_CHARS).split("\n")[-_CLOSING_LINES:]))
    if check.runner.family:
        return closing_lines.failure(check.runner.family, closing) and not closing_lines.passes(
            check.runner.family, "test", closing
        )
    return "fail" in closing.lower() and closing_lines.failure_of_kind("test", closing)


class _Line:
    """A line whose exit code does not settle all of its checks, so its output has to."""

    def __init__(self, execution: Execution, checks: list[Found]) -> None:
        self.execution = execution
        self.parsed = execution.parsed
        self.checks = checks
        self.output = execution.output
        self.text = closing_lines.bare(self.output)
        self.families = Counter(check.runner.family for check in checks)
        self.kinds = Counter(check.runner.kind for check in checks)
        self.markers = executions.markers(self.parsed)

    def judged(self) -> list[Found]:
        seen = [check.command.index for check in self.checks if self.shows_start(check)]
        progress = executions.progress(self.execution, self.output, seen=seen)
        if parsing.cd_failed(self.output):
            self.checks = [check for check in self.checks if not check.command.needs or check.command.index in seen]
        unannounced = self.unannounced(seen)
        progress.suspects = [index for index in progress.suspects if index not in unannounced]
        for check in self.checks:
            check.result = self.by_status(check, progress)
        undecided = [check for check in self.checks if check.result == "unknown"]
        for check in undecided:
            check.result = self.by_words(check, alone=len(undecided) == 1)
        self.blame_last_suspect(progress)
        return self.without_skipped(progress)

    def unannounced(self, seen: list[int]) -> set[int]:
        """Scripts that did not start, as their runner announced an earlier one and not them."""
        if len(self.output) > _SURELY_WHOLE_CHARS or any(command.piped_to for command in self.parsed.commands):
            return set()
        scripts = [check.command for check in self.checks if check.runner.task and not check.command.redirects]
        announcing = {script.program for script in scripts if script.index in seen}
        last = max(seen, default=0)
        return {script.index for script in scripts if script.index > last and script.program in announcing}

    def blame_last_suspect(self, progress: Progress) -> None:
        """The line failed, and all but one of the commands that can be why have said that they passed."""
        cleared = {check.command.index for check in self.checks if check.result == "passed"}
        remaining = [index for index in progress.suspects if index not in cleared]
        for check in self.checks:
            if remaining == [check.command.index] and not check.command.conditional:
                check.result = "failed"

    def without_skipped(self, progress: Progress) -> list[Found]:
        """Leaves out the checks that an earlier failure kept from starting."""
        stopped = {check.command.index for check in self.checks if check.result == "failed"}
        stopped = {index for index in stopped if index not in progress.succeeded}
        skipped = set()
        for command in self.parsed.commands:
            if command.index not in progress.started and stopped.intersection(command.needs):
                stopped.add(command.index)
                skipped.add(command.index)
        return [check for check in self.checks if check.command.index not in skipped]

    def shows_start(self, check: Found) -> bool:
        runner = check.runner
        if not runner.family:
            # Before a script, npm and pnpm print its package and name, and mise its name.
            task = re.escape(runner.task)
            banner = re.search(rf"^(?:> (?:\S+@\S* )?{task}(?: |$)|\[{task}\] \$ )", self.output, re.MULTILINE)
            is_unique = [other.runner.task for other in self.checks].count(runner.task) == 1
            return bool(runner.task and banner and is_unique)
        if self.families[runner.family] > 1 or self.families[""] or runner.kind != "test":
            return False
        return bool(closing_lines.passes(runner.family, runner.kind, self.text)) or self.is_sole_failure(check)

    def is_sole_failure(self, check: Found) -> bool:
        """The output has this runner's words for a failure, and they cannot be those of another in the line."""
        others = (other.runner.family for other in self.checks if other is not check)
        failed = closing_lines.failure(check.runner.family, self.text)
        return failed and not any(closing_lines.failure(family, self.text) for family in others)

    def by_status(self, check: Found, progress: Progress) -> Result:
        index = check.command.index
        if not _exit_code_counts(check):
            return "unknown"
        if index in progress.succeeded:
            return "passed"
        if index not in progress.started:
            return "unknown"
        if progress.suspects == [index] or self.lacks_marker(index):
            return "failed"
        code = self.echoed_status(check.command)
        if code is None:
            return "unknown"
        return "failed" if code else "passed"

    def lacks_marker(self, index: int) -> bool:
        """As in `pytest && echo fine`, when `fine` was not printed."""
        for marker, text in self.markers.items():
            echo = self.parsed.commands[marker]
            if echo.needs == (index,) and not echo.conditional and text not in self.output:
                return self.execution.surely_ended
        return False

    def echoed_status(self, command: SimpleCommand) -> int | None:
        """As in `pytest; echo "exit $?"`. After a pipe, `$?` is the status of its last part."""
        last = command
        while last.piped_to is not None:
            last = self.parsed.commands[last.piped_to]
        following = self.parsed.commands[last.index + 1 : last.index + 2]
        if not following or following[0].program != "echo" or following[0].repeated != command.repeated:
            return None
        if command.background or command.captured:
            return None
        template = " ".join(following[0].arguments)
        status = _STATUS.search(template)
        if not status or (status[0] == "$?" and last is not command):
            return None
        if status[0] != "$?" and command.piped_from is not None:
            return None
        before, after = re.escape(template[: status.start()]), re.escape(template[status.end() :])
        codes = set(re.findall(rf"^{before}(\d{{1,3}}){after}$", self.output, re.MULTILINE))
        if len(codes) != 1:
            return None
        return int(codes.pop())

    def by_words(self, check: Found, *, alone: bool) -> Result:
        """`alone` means that no other check of the line can have failed."""
        runner = check.runner
        if self.execution.shares_output:
            return "unknown"
        own_failure = closing_lines.failure(runner.family, self.text)
        if self.is_missing(check.command) or (alone and (own_failure or closing_lines.gave_up(self.text))):
            return "failed"
        if own_failure:
            if self.owns_failure(check):
                return "failed"
            return "unknown"
        if closing_lines.gave_up(self.text) and not runner.family:
            return "unknown"
        if self.closes_well(check):
            return "passed"
        return "unknown"

    def is_missing(self, command: SimpleCommand) -> bool:
        name = command.program
        phrases = (f"{name}: command not found", f"command not found: {name}", f"{name}: not found")
        return any(phrase in self.output for phrase in phrases) or f"No module named {name}\n" in self.output + "\n"

    def owns_failure(self, check: Found) -> bool:
        runner = check.runner
        if runner.family:
            return self.families[runner.family] == 1 and self.is_sole_failure(check)
        return (
            self.kinds[runner.kind] == 1 and runner.kind == "test" and closing_lines.failure_of_kind("test", self.text)
        )

    def closes_well(self, check: Found) -> bool:
        runner = check.runner
        execution = self.execution
        seen = visibility.seen_of(check.command, self.parsed, self.output)
        ends = closing_lines.passes(runner.family, runner.kind, self.text)
        if runner.family:
            rivals = self.families[runner.family]
        else:
            rivals = self.kinds[runner.kind]
        if seen == "nothing" or len(ends) < rivals or check.command.repeated:
            return False
        if closing_lines.lacks_counts_above(self.text) and visibility.lost_start(
            check.command, self.parsed, self.output
        ):
            return False
        if runner.family and closing_lines.FAMILIES[runner.family].final:
            return True
        if seen != "end" or not execution.surely_ended or check.command.background or rivals > 1:
            return False
        if any(word.text.endswith("timeout") for word in check.command.wrappers):  # it may have been cut short
            return False
        if runner.family:
            return True
        rest = self.text[ends[-1] :].partition("\n")[2].strip()
        return rest.count("\n") < _CLOSING_LINES and not _MORE_WORK.search(rest)
