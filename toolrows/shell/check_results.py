"""How the checks of one line ended, from its exit code where that tells, and else from what they printed."""

import re
from functools import cached_property

from toolrows.model.findings import CheckResult
from toolrows.shell import visibility
from toolrows.shell.check_words import CheckWords
from toolrows.shell.programs import closing_lines
from toolrows.shell.programs.checks import Runner
from toolrows.shell.programs.families import FAMILIES
from toolrows.shell.progress import LineRun, Progress

_ALWAYS_EXITS_ZERO = ("--exit-zero", "--issues-exit-code=0", "--fail-never", "-Dmaven.test.failure.ignore=true")
_CLOSING_LINES = 8
_SURELY_WHOLE_CHARS = 4_000  # harnesses cut longer outputs


def told_by_log(runner: Runner, text: str) -> CheckResult:
    """What a later look at a run's log shows. The log may be unfinished, or only partly shown."""
    text = closing_lines.bare(text)
    if closing_lines.giving_up(text):
        return "failed"
    if not runner.family:
        has_failed = closing_lines.task_failures(text) or closing_lines.signs(closing_lines.distinct(), text)
        return "failed" if has_failed else "unknown"
    family = [runner.family]
    if closing_lines.failures(family, text):
        return "failed"
    closing = [line for line in closing_lines.passes(family, text).values() if not closing_lines.is_progress(line)]
    if closing and FAMILIES[runner.family].final:
        return "passed"
    return "failed" if closing_lines.signs(family, text) else "unknown"


class CheckReader:
    """Reads one output for all the checks that share it. A check is named by its command's index."""

    def __init__(self, run: LineRun, runners: dict[int, Runner]) -> None:
        self._run = run
        self._commands = run.parsed.commands
        self._runners = runners
        self._by_words: dict[int, CheckResult] = {}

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

    def read(self, progress: Progress) -> None:
        """Adds what their words say of the checks to `progress`."""
        for index in self._runners if not self._run.shares_output else ():
            if not self._is_open(index, progress):
                continue
            result = self._by_words[index] = self._told_by_words(index, progress)
            if result != "unknown" and self._exit_code_counts(index):
                progress.settle(index, succeeded=result == "passed")
                progress.follow()

    def result(self, index: int, progress: Progress) -> CheckResult:
        return self._by_status(index, progress) or self._by_words.get(index, "unknown")

    def never_began(self, index: int, progress: Progress) -> bool:
        if progress.ending(index) in ("succeeded", "skipped") or self._run.shares_output:
            return False
        return self._words[index].never_began

    def failed_together(self, progress: Progress) -> set[int]:
        """Checks of which one surely failed, though nothing tells which."""
        still_open = [index for index in self._runners if self._is_open(index, progress)]
        unknown = {index for index in still_open if self._by_words.get(index) == "unknown"}
        failed = [index for index in self._runners if self.result(index, progress) == "failed"]
        explained = set[str]().union(*(self._words[index].failures for index in failed)) if unknown else set()
        accused = {index for index in unknown if self._words[index].failures - explained}
        if len(accused) > 1:
            return accused
        suspects = {command.index for command in progress.suspects()}
        return suspects if len(suspects) > 1 and suspects <= unknown and not self._run.may_be_refusal else set()

    # Exit codes

    def _is_open(self, index: int, progress: Progress) -> bool:
        return index not in progress.skipped and self._by_status(index, progress) is None

    def _exit_code_counts(self, index: int) -> bool:
        return not any(option in self._commands[index].arguments for option in _ALWAYS_EXITS_ZERO)

    def _by_status(self, index: int, progress: Progress) -> CheckResult | None:
        if not self._exit_code_counts(index):
            return None
        if index in progress.failed:
            return "unknown" if self._may_only_have_warned(index) else "failed"
        if index not in progress.succeeded:
            return None
        return "unknown" if index in self._hollow_zeros else "passed"

    def _may_only_have_warned(self, index: int) -> bool:
        """Windows PowerShell takes a program for failed if it writes anything to a redirected stderr."""
        command = self._commands[index]
        if command.shell != "powershell" or not (command.merges_errors or command.is_muted):
            return False
        words = self._words[index]
        return not words.failures and (bool(words.passes) or "NativeCommandError" in self._run.output)

    @cached_property
    def _hollow_zeros(self) -> set[int]:
        """The runs of tests for which an exit code of 0 would be no pass."""
        tests = [index for index, runner in self._runners.items() if runner.kind == "test"]
        return {index for index in tests if self._words[index].ran_no_tests or self._contradicts_zero(index)}

    def _contradicts_zero(self, index: int) -> bool:
        """A script such as `jest || true` exits with 0 just after it has counted its failures."""
        if len(self._runners) > 1 or index != len(self._commands) - 1:
            return False
        closing = "\n".join(self._text.rstrip().rsplit("\n", _CLOSING_LINES)[-_CLOSING_LINES:])
        if family := self._runners[index].family:
            return bool(closing_lines.failures([family], closing)) and not closing_lines.passes([family], closing)
        families = closing_lines.distinct(closing_lines.suiting("test"))
        return "fail" in closing.lower() and bool(closing_lines.failures(families, closing))

    # Words

    @cached_property
    def _text(self) -> str:
        return closing_lines.bare(self._run.output)

    @cached_property
    def _spans(self) -> dict[int, range]:
        """The lines in which each check's output must be. Unless it is merged, a harness may put stderr last."""
        lines = self._text.split("\n")
        headings = visibility.headings(self._run.parsed, lines)
        spans = dict.fromkeys(self._runners, range(len(lines)))
        for index in self._runners:
            command = self._commands[index]
            if command.merges_errors and not command.background and not visibility.log_of(command):
                start = max((line + 1 for echo, line in headings.items() if echo < index), default=0)
                end = min((line for echo, line in headings.items() if echo > index), default=len(lines))
                spans[index] = range(start, end)
        return spans

    @cached_property
    def _words(self) -> dict[int, CheckWords]:
        lines = self._text.split("\n")
        texts = {span: "\n".join(lines[span.start : span.stop]).strip("\n") for span in set(self._spans.values())}
        return {
            index: CheckWords(self._run, self._commands[index], runner, texts[self._spans[index]])
            for index, runner in self._runners.items()
        }

    def _peers(self, index: int) -> list[int]:
        """The other checks whose output may be mixed with this one's."""
        own = self._spans[index]
        overlapping = [other for other, span in self._spans.items() if span.start < own.stop and own.start < span.stop]
        return [other for other in overlapping if other != index]

    def _alike(self, index: int, peers: list[int]) -> int:
        own = self._runners[index]
        if own.family:
            return 1 + sum(self._runners[peer].family == own.family for peer in peers)
        return 1 + sum(self._runners[peer].kind == own.kind for peer in peers)

    def _shows_start(self, index: int) -> bool:
        runner = self._runners[index]
        if not runner.family:
            # Before a script, npm and pnpm print its package and name, and mise its name.
            task = re.escape(runner.task)
            banner = re.search(rf"^(?:> (?:\S+@\S* )?{task}(?: |$)|\[{task}\] \$ )", self._run.output, re.MULTILINE)
            is_unique = [other.task for other in self._runners.values()].count(runner.task) == 1
            return bool(runner.task and banner and is_unique)
        if runner.kind != "test":
            return False
        peers = self._peers(index)
        if any(self._runners[peer].family in (runner.family, "") for peer in peers):
            return False
        words = self._words[index]
        return bool(words.passes) or (bool(words.likely_failures) and self._owns_failure(index, peers))

    def _owns_failure(self, index: int, peers: list[int]) -> bool:
        others = [self._words[peer] for peer in peers]
        if not any(other.failures for other in others):
            return True
        return bool(self._words[index].likely_failures.difference(*(other.likely_failures for other in others)))

    def _told_by_words(self, index: int, progress: Progress) -> CheckResult:
        words = self._words[index]
        if words.never_began:
            return "failed"
        peers = [peer for peer in self._peers(index) if peer not in progress.skipped]
        if words.failures:
            may_have_failed = [peer for peer in peers if peer not in progress.succeeded]
            return "failed" if self._owns_failure(index, may_have_failed) else "unknown"
        if words.shows_pass(self._alike(index, peers)):
            return "passed"
        is_suspect = any(command.index == index for command in progress.suspects())
        if progress.ending(index) == "ran" and not is_suspect and words.shows_no_failure():
            return "passed"
        return "unknown"
