"""How the checks of one line ended. A check passed only if its exit code or its own closing line says so."""

import re
from collections import Counter
from functools import cached_property

from toolrows.model.findings import CheckResult
from toolrows.shell import visibility
from toolrows.shell.commands import SimpleCommand
from toolrows.shell.programs import closing_lines
from toolrows.shell.programs.checks import Runner
from toolrows.shell.progress import LineRun, Progress

_ALWAYS_EXITS_ZERO = ("--exit-zero", "--issues-exit-code=0", "--fail-never", "-Dmaven.test.failure.ignore=true")
_CLOSING_LINES = 8
_SURELY_WHOLE_CHARS = 4_000  # harnesses cut longer outputs
_MORE_WORK = re.compile(
    r"(?im)^[>$] \S|(?<!\b0 )(?<!no )\b(?:errors?|fail\w*|fatal|exception|traceback|panic)\b(?!:? +0\b)"
)


def told_by_log(runner: Runner, text: str) -> CheckResult:
    """What a later look at a run's log shows. The log may be unfinished, or only partly shown."""
    text = closing_lines.bare(text)
    if closing_lines.failure(runner.family, text) or closing_lines.gave_up(text):
        return "failed"
    is_final = bool(runner.family) and closing_lines.FAMILIES[runner.family].final
    if is_final and closing_lines.passes(runner.family, runner.kind, text):
        return "passed"
    return "unknown"


class CheckReader:
    """Reads one output for all the checks that share it. A check is named by its command's index."""

    def __init__(self, run: LineRun, runners: dict[int, Runner]) -> None:
        self._run = run
        self._commands = run.parsed.commands
        self._runners = runners
        self._families = Counter(runner.family for runner in runners.values())
        self._kinds = Counter(runner.kind for runner in runners.values())

    @cached_property
    def _text(self) -> str:
        return closing_lines.bare(self._run.output)

    @cached_property
    def seen_to_start(self) -> list[int]:
        proven = self._run.parsed.succeeded(exited_zero=self._run.exited_zero)
        return [index for index in self._runners if index not in proven and self._shows_start(index)]

    def unannounced(self) -> set[int]:
        """The scripts of a failed line that did not start, as their runner announced an earlier one and not them."""
        if not self._run.exit_code or len(self._run.output) > _SURELY_WHOLE_CHARS:
            return set()
        if any(command.piped_to for command in self._commands):
            return set()
        tasks = [self._commands[index] for index, runner in self._runners.items() if runner.task]
        scripts = [command for command in tasks if not command.redirects]
        announcing = {script.program for script in scripts if script.index in self.seen_to_start}
        last = max(self.seen_to_start, default=0)
        return {script.index for script in scripts if script.index > last and script.program in announcing}

    def results(self, progress: Progress) -> dict[int, CheckResult]:
        """What their words say of the checks is added to `progress`."""
        open_checks = [index for index in self._runners if self._is_open(index, progress)]
        by_words = {index: self._by_words(index, alone=len(open_checks) == 1) for index in open_checks}
        for index, result in by_words.items():
            if result != "unknown" and self._exit_code_counts(index) and index not in progress.skipped:
                progress.settle(index, succeeded=result == "passed")
                progress.follow()
        return {index: self._by_status(index, progress) or by_words.get(index, "unknown") for index in self._runners}

    def _is_open(self, index: int, progress: Progress) -> bool:
        return index not in progress.skipped and self._by_status(index, progress) is None

    def _exit_code_counts(self, index: int) -> bool:
        return not any(option in self._commands[index].arguments for option in _ALWAYS_EXITS_ZERO)

    def _by_status(self, index: int, progress: Progress) -> CheckResult | None:
        if not self._exit_code_counts(index):
            return None
        if index in progress.failed:
            return "failed"
        if index not in progress.succeeded:
            return None
        return "unknown" if self._contradicts_zero(index) else "passed"

    def _contradicts_zero(self, index: int) -> bool:
        """A script such as `jest || true` exits with 0 just after it has counted its failures."""
        runner = self._runners[index]
        if runner.kind != "test" or len(self._runners) > 1 or index != len(self._commands) - 1:
            return False
        last_lines = self._run.output.rstrip().rsplit("\n", _CLOSING_LINES)[-_CLOSING_LINES:]
        closing = closing_lines.bare("\n".join(last_lines))
        if not runner.family:
            return "fail" in closing.lower() and closing_lines.failure_of_kind("test", closing)
        has_passed = closing_lines.passes(runner.family, "test", closing)
        return closing_lines.failure(runner.family, closing) and not has_passed

    def _shows_start(self, index: int) -> bool:
        runner = self._runners[index]
        if not runner.family:
            # Before a script, npm and pnpm print its package and name, and mise its name.
            task = re.escape(runner.task)
            banner = re.search(rf"^(?:> (?:\S+@\S* )?{task}(?: |$)|\[{task}\] \$ )", self._run.output, re.MULTILINE)
            is_unique = [other.task for other in self._runners.values()].count(runner.task) == 1
            return bool(runner.task and banner and is_unique)
        if self._families[runner.family] > 1 or self._families[""] or runner.kind != "test":
            return False
        return bool(closing_lines.passes(runner.family, runner.kind, self._text)) or self._is_sole_failure(index)

    def _is_sole_failure(self, index: int) -> bool:
        """The output has this runner's words for a failure, and they cannot be those of another in the line."""
        others = (runner.family for other, runner in self._runners.items() if other != index)
        failed = closing_lines.failure(self._runners[index].family, self._text)
        return failed and not any(closing_lines.failure(family, self._text) for family in others)

    def _by_words(self, index: int, *, alone: bool) -> CheckResult:
        """`alone` means that no other check of the line can have failed."""
        runner = self._runners[index]
        if self._run.shares_output:
            return "unknown"
        own_failure = closing_lines.failure(runner.family, self._text)
        if self._is_missing(self._commands[index]) or (alone and (own_failure or closing_lines.gave_up(self._text))):
            return "failed"
        if own_failure:
            return "failed" if self._owns_failure(index) else "unknown"
        if closing_lines.gave_up(self._text) and not runner.family:
            return "unknown"
        return "passed" if self._closes_well(index) else "unknown"

    def _is_missing(self, command: SimpleCommand) -> bool:
        name = command.program
        output = self._run.output + "\n"
        phrases = (f"{name}: command not found", f"command not found: {name}", f"{name}: not found")
        return any(phrase in output for phrase in phrases) or f"No module named {name}\n" in output

    def _owns_failure(self, index: int) -> bool:
        runner = self._runners[index]
        if runner.family:
            return self._families[runner.family] == 1 and self._is_sole_failure(index)
        is_only_test = runner.kind == "test" and self._kinds["test"] == 1
        return is_only_test and closing_lines.failure_of_kind("test", self._text)

    def _closes_well(self, index: int) -> bool:
        runner = self._runners[index]
        command = self._commands[index]
        run = self._run
        seen = visibility.seen_of(command, run.parsed, run.output)
        ends = closing_lines.passes(runner.family, runner.kind, self._text)
        rivals = self._families[runner.family] if runner.family else self._kinds[runner.kind]
        if seen == "nothing" or len(ends) < rivals or command.repeated:
            return False
        if closing_lines.lacks_counts_above(self._text) and visibility.lost_start(command, run.parsed, run.output):
            return False
        if runner.family and closing_lines.FAMILIES[runner.family].final:
            return True
        if seen != "end" or not run.surely_ended or command.background or rivals > 1:
            return False
        if any(word.text.endswith("timeout") for word in command.wrappers):  # it may have been cut short
            return False
        if runner.family:
            return True
        rest = self._text[ends[-1] :].partition("\n")[2].strip()
        return rest.count("\n") < _CLOSING_LINES and not _MORE_WORK.search(rest)
