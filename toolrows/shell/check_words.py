"""What the output of a line says about one of its checks, for when no exit code does."""

import re
from functools import cached_property

from toolrows.shell import options, visibility
from toolrows.shell.commands import SimpleCommand
from toolrows.shell.programs import banners, checks, closing_lines, misuse, plain, scopes
from toolrows.shell.programs.checks import Runner
from toolrows.shell.programs.families import FAMILIES
from toolrows.shell.progress import LineRun

_TRAILING_LINES = 8  # after its closing line, a runner may still print a time or the place of a report
_LAST_WORDS = 3  # lines
_COVERAGE_REPORT = re.compile(r"(?i)coverage|^TOTAL |^All files", re.MULTILINE)


class CheckWords:
    def __init__(self, run: LineRun, command: SimpleCommand, runner: Runner, text: str) -> None:
        """`text` is the bare part of the output in which the check's lines must be. Others' may be there too."""
        self.command = command
        self.runner = runner
        self.text = text
        self._run = run
        self._families = [runner.family] if runner.family else closing_lines.suiting(runner.kind)

    @cached_property
    def passes(self) -> dict[int, str]:
        return closing_lines.passes(self._families, self.text)

    @cached_property
    def failures(self) -> set[str]:
        """The lines that tell of its failure, if they are its own."""
        if self._view.is_hidden and self._view.loses_errors:
            return set()
        giving_up = closing_lines.giving_up(self.text)
        if self.runner.family:
            sure = closing_lines.failures(self._families, self.text)
            signs = closing_lines.signs(self._families, self.text) | giving_up
            if not sure and self._failure_samples and self._saw_all:  # its own failure would have had a closing line
                signs = giving_up
        else:
            sure = closing_lines.task_failures(self.text) | giving_up
            signs = closing_lines.signs(closing_lines.distinct(), self.text)
        if signs and not sure and max(signs) < max(self.passes, default=0) and self._closes_well:
            return set()
        return {*sure.values(), *signs.values()}

    @cached_property
    def likely_failures(self) -> set[str]:
        """Those of `failures` that suit it better than they would suit just any task."""
        families = self._families if self.runner.family else closing_lines.distinct(self._families)
        suiting = closing_lines.failures(families, self.text) | closing_lines.signs(families, self.text)
        names_task = re.compile(rf"[\s\[`'\"]{re.escape(self.runner.task)}[\]`'\"]")
        named = [line for line in closing_lines.giving_up(self.text).values() if names_task.search(line)]
        return self.failures.intersection([*suiting.values(), *named])

    @cached_property
    def ran_no_tests(self) -> bool:
        if self.runner.kind != "test" or not closing_lines.empties(self._families, self.text) or self.passes:
            return False
        return not self._ends_on_empty_part

    @cached_property
    def never_began(self) -> bool:
        """Whether it was mistyped or missing. A test can log such words too, but then a runner has spoken as well."""
        complaints = misuse.complaints(self.command, self.text) or self._missing_inside
        if not complaints:
            return False
        before = self.text.partition(complaints[0])[0]
        if before.count("\n") > 2 * _TRAILING_LINES or (self.runner.kind == "test" and self.passes):
            return False
        others = self.failures.difference(complaints, closing_lines.giving_up(self.text).values())
        return all(map(misuse.may_follow_complaint, others))

    @property
    def _missing_inside(self) -> list[str]:
        """The last words of a task, if they say that a program is missing."""
        if self.runner.family or not any(map(misuse.missing_program, self.text.split("\n"))):
            return []
        said = [line for line in self._unexplained if not closing_lines.giving_up(line)]
        return [line for line in said[-1:] if misuse.missing_program(line)]

    def shows_pass(self, alike: int) -> bool:
        """`alike` counts the checks whose closing lines would look the same, this one included."""
        if self.failures or self.ran_no_tests or self.command.repeated or self._view.is_hidden:
            return False
        if len(self.passes) >= alike and self._closes_well:
            return alike == 1 or self._is_final or not self._unexplained
        return self._ends_on_empty_part and self._saw_end and self._view.would_show(self._failure_samples)

    def shows_no_failure(self) -> bool:
        """Whether it would have said so, had it failed. That is a pass, if it is known to have started."""
        if self.failures or self.ran_no_tests or not self._saw_end or self._view.loses_errors:
            return False
        if self._run.exit_code is None or checks.hides_failures(self.command, self.runner):
            return False
        return self._did_not_give_up or self._was_silent

    # What can be seen

    @cached_property
    def _view(self) -> visibility.View:
        return visibility.view_of(self.command, self._run.parsed)

    @cached_property
    def _saw_end(self) -> bool:
        if not self._run.surely_ended or self._run.may_lack_end or self.command.background:
            return False
        if any(word.text.endswith("timeout") for word in self.command.wrappers):  # it may have been cut short
            return False
        return self._view.reaches_end(self.text)

    @property
    def _saw_all(self) -> bool:
        return self._saw_end and not self._view.greps and not self._view.lost_start(self.text)

    @cached_property
    def _unexplained(self) -> list[str]:
        """The lines that are neither chatter, nor a pass, nor echoed by the line itself."""
        commands = self._run.parsed.commands
        known = {" ".join(command.arguments).strip() for command in commands if command.program == "echo"}
        known.update(closing_lines.passes(FAMILIES, self.text).values())
        return [line for line in self.text.split("\n") if line not in known and not closing_lines.is_chatter(line)]

    # Closing lines

    @property
    def _is_final(self) -> bool:
        return bool(self.runner.family) and FAMILIES[self.runner.family].final

    @property
    def _failure_samples(self) -> list[str]:
        if self.runner.family:
            return list(FAMILIES[self.runner.family].always)
        if self.runner.kind != "test":  # it is likely to have other steps, which fail in other words
            return []
        seen = [name for name in self._families if closing_lines.passes([name], self.text)]
        return [line for name in seen for line in FAMILIES[name].always]

    @cached_property
    def _closes_well(self) -> bool:
        """Whether its last line of success can be trusted to speak for the whole run."""
        if not self.passes or self._may_have_missed_threshold:
            return False
        if closing_lines.lacks_counts_above(self.text) and self._view.lost_start(self.text):
            return False
        if self._is_final and not closing_lines.is_progress(self.passes[max(self.passes)]):
            return True
        if not self._saw_end or not self._view.would_show(self._failure_samples):
            return False
        if not self.runner.family:
            return self._nothing_failed_later
        return not (FAMILIES[self.runner.family].by_test and self._view.lost_start(self.text))

    @property
    def _may_have_missed_threshold(self) -> bool:
        """A run can fail for its coverage or its warnings, and say so apart from its closing line."""
        arguments = self.command.arguments
        if any(argument.startswith("--max-warnings") for argument in arguments):
            return bool(self._view.greps) or not self._view.reaches_end(self.text)
        if any(argument.startswith("--cov-fail-under") for argument in arguments):
            return not _COVERAGE_REPORT.search(self.text)
        return False

    @property
    def _nothing_failed_later(self) -> bool:
        """One step of a script does not speak for those after it."""
        rest = self.text[max(self.passes) :].strip().split("\n")[1:]
        if len(rest) > _TRAILING_LINES or closing_lines.hints_at_trouble("\n".join(rest)):
            return False
        if self.runner.kind == "lint" and not set(rest).isdisjoint(self._unexplained):
            return False
        if banners.lines(self.command.program, "\n".join(rest)):
            return False
        last_steps = [script[-1] for script in self._scripts[-1:] if script]
        return all(map(_fails_aloud, last_steps)) or len(self._scripts[-1]) == 1

    @cached_property
    def _ends_on_empty_part(self) -> bool:
        """Go and Cargo end on a word of failure if any part failed, and their last part often has no tests."""
        parts = closing_lines.empties(("go", "cargo test"), self.text) if self.runner.kind == "test" else {}
        if not parts or "\n" not in self.text.strip() or not self._view.lost_start(self.text):
            return False
        return not scopes.of(self.command, self.runner, ".")[0].names

    # Silence

    @cached_property
    def _scripts(self) -> list[tuple[SimpleCommand, ...]]:
        return banners.scripts(self.command.program, self.text)

    @property
    def _did_not_give_up(self) -> bool:
        if self.runner.task and closing_lines.signs_off(self.text):
            return True
        if not self.text and self._view.lost_start(self.text):
            return False
        if not self.runner.gives_up or not self._view.would_show([self.runner.gives_up]):
            return False
        if not self.passes and not all(grep.is_inverted for grep in self._view.greps):
            return False
        last_words = self.text.rstrip().split("\n")[-_LAST_WORDS:]
        return not closing_lines.hints_at_trouble("\n".join(last_words))

    @property
    def _was_silent(self) -> bool:
        if self._unexplained:
            return False
        if not self.runner.family:
            steps = [command for script in self._scripts for command in script]
            return self._saw_all and bool(steps) and all(map(_fails_aloud, steps)) and self.runner.kind != "test"
        family = FAMILIES[self.runner.family]
        if family.kind == "test" or (self.runner.kind == "test" and not self.runner.task):
            return False
        if family.passed and not family.silent and not options.has(self.command.arguments, "-q --quiet"):
            return False
        if self._view.greps:
            # With `-v`, every line of a failure may be among those that were dropped.
            is_choosing = not any(grep.is_inverted for grep in self._view.greps)
            return is_choosing and family.terse and self._view.would_show(family.always)
        ends_on_words = family.terse and "--pretty" not in self.command.arguments
        others = closing_lines.passes(FAMILIES, self.text).values()
        own = "\n".join(line for line in self.text.split("\n") if line not in others and not line.startswith("?"))
        return not self._view.lost_start(own) or (ends_on_words and not own.strip())


def _fails_aloud(command: SimpleCommand) -> bool:
    return checks.recognise(command) is not None or plain.fails(command) in ("aloud", "hardly")
