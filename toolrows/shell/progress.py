"""How far a command line got: which of its commands started, and how each ended."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from msgspec import Struct

from toolrows.shell import parsing
from toolrows.shell.commands import CommandLine, Redirect, SimpleCommand
from toolrows.shell.programs import cmdlets, misuse, plain
from toolrows.text import escapes
from toolrows.text.patterns import lazy

# A command that `ran` started, with no sign of how it ended. One that `may_have_run` has no sign of either.
Ending = Literal["succeeded", "failed", "ran", "may_have_run", "skipped"]

_COMPLAINT = lazy(r"\n(?:/\S*/)?([\w()-]+):")
_SHELL = ""
_COMPLAINS_AS = {"fatal": "git", "error": "git", **dict.fromkeys(("bash", "zsh", "sh", "(eval)"), _SHELL)}
_FAILED_CD = lazy(r"\bcd:(?:\d+:)? .{0,500}(?:[Nn]o such file|can't cd|[Nn]ot a directory)")
_CANNOT_OPEN = "(?:no such file or directory|permission denied|is a directory|read-only file system)"
_STATUS = lazy(r"\$\?|\$\{PIPESTATUS\[0\]\}|\$\{?pipestatus\[1\]\}?")
_EDGE_CHARS = 500
_OFTEN_CUT_CHARS = 25_000
_RUNNERS_SAY_TOO = frozenset("OK ok PASS PASSED done Done".split())


class LineRun(Struct, frozen=True, kw_only=True, dict=True):
    """One run of a command line, as the transcript tells of it."""

    line: str
    printed: tuple[str, ...] = ()  # by the call that started it, and then by each poll
    exit_code: int | None = None
    code_is_implied: bool = False  # the harness only said whether the call failed
    finished: bool = False  # it ran to its own end
    surely_ended: bool = False  # nothing that it printed is still to come
    shares_output: bool = False  # it is one of several in a script

    @property
    def parsed(self) -> CommandLine:
        return parsing.read(self.line)

    @cached_property
    def output(self) -> str:
        return escapes.line_ends(escapes.strip("\n".join(self.printed)))

    @property
    def may_lack_end(self) -> bool:
        """Harnesses cut a long output, and most then say so above or below it."""
        edges = self.output[:_EDGE_CHARS] + self.output[-_EDGE_CHARS:]
        return len(self.output) > _OFTEN_CUT_CHARS or "truncated" in edges or "too large" in edges

    @property
    def exited_zero(self) -> bool:
        """A harness that only flags failures lets a last `grep` exit with 1, which hides a failure before it."""
        if self.exit_code != 0:
            return False
        commands = self.parsed.commands
        if any(command.proven and command.program in self.failed_cmdlets for command in commands):
            return False  # the harness gave `$LASTEXITCODE`, which cmdlets do not set
        return not (self.code_is_implied and commands and plain.fails(commands[-1]) == "silently")

    @property
    def may_be_refusal(self) -> bool:
        """A failure with no exit code may be the harness's refusal to start the line."""
        return bool(self.exit_code) and self.code_is_implied

    @cached_property
    def cd_failed(self) -> bool:
        if not self.failed_cmdlets.isdisjoint(("cd", "pushd")):
            return True
        return "cd:" in self.output and bool(_FAILED_CD.search(self.output))

    @cached_property
    def failed_cmdlets(self) -> set[str]:
        """By the programs that they are read as."""
        if all(command.shell == "bash" for command in self.parsed.commands):
            return set()
        return cmdlets.complainers(self.output)


class Progress:
    """Commands by their indexes. After adding to what is known, call `follow` to draw the conclusions."""

    def __init__(self, run: LineRun, seen: Iterable[int] = ()) -> None:
        """`seen` are the commands whose own words are in the output."""
        self._run = run
        self._commands = run.parsed.commands
        self._uses = Counter(command.program for command in self._commands)
        self._markers = _markers(run.parsed)
        self._complainers = {_COMPLAINS_AS.get(name, name) for name in _COMPLAINT.findall("\n" + run.output)}
        shown = {*seen, *self._printed_markers()}
        self.succeeded = run.parsed.succeeded(exited_zero=run.exited_zero, seen=shown)
        self.started = shown | self.succeeded
        self.failed: set[int] = set()
        self.skipped: set[int] = set()

    def ending(self, index: int) -> Ending:
        if index in self.succeeded:
            return "succeeded"
        if index in self.failed:
            return "failed"
        if index in self.started:
            return "ran"
        if index in self.skipped:
            return "skipped"
        return "may_have_run"

    def settle(self, index: int, *, succeeded: bool) -> None:
        if index not in self.started:
            needed = self._run.parsed.succeeded(exited_zero=False, seen=[index]) - self.failed
            self.succeeded |= needed
            self.started |= needed | {index}
        if succeeded:
            self.succeeded.add(index)
        else:
            self.failed.add(index)

    def follow(self) -> None:
        self._go_down_the_line()
        suspects = self.suspects()
        if len(suspects) == 1 and suspects[0].index in self.started:
            self.settle(suspects[0].index, succeeded=False)
            self._go_down_the_line()

    def suspects(self) -> list[SimpleCommand]:
        """If the line failed, the commands that can have caused it."""
        if not self._run.exit_code:
            return []
        cleared = self.succeeded | self.skipped
        deciding = [command for command in self._commands if command.decides and command.index not in cleared]
        likely = [command for command in deciding if not self._is_cleared(command)]
        return likely or [command for command in deciding if not plain.hardly_fails(command)]

    def _go_down_the_line(self) -> None:
        suspects = {command.index for command in self.suspects()}
        for command in self._commands:
            index = command.index
            if index not in self.started:
                self._start_or_skip(command)
            if self.ending(index) != "ran" or command.background:
                continue
            succeeded = self._told_by_echo(command)
            if succeeded is not None:
                self.settle(index, succeeded=succeeded)
            elif self._has_complained(command):
                self.settle(index, succeeded=False)
            elif index not in suspects and self._is_cleared(command):
                self.settle(index, succeeded=True)

    def _start_or_skip(self, command: SimpleCommand) -> None:
        if any(need in self.failed or need in self.skipped for need in command.needs):
            self.skipped.add(command.index)
        elif self._run.finished and not command.conditional and self.succeeded.issuperset(command.needs):
            self.started.add(command.index)

    # Everyday programs say so when they fail.

    def _is_cleared(self, command: SimpleCommand) -> bool:
        """Whether the output would show it, had the command failed."""
        if command.program in self._run.failed_cmdlets:
            return False
        if command.program == "cd":
            return not (self._run.cd_failed or command.is_muted)
        program = plain.of(command)
        if program and program.confirms:
            return self._run.output.count(program.confirms) >= self._uses[command.program]
        fails = plain.fails(command)
        if fails == "aloud":
            is_heard = not command.is_muted and not self._run.may_be_refusal
            return is_heard and self._complainers.isdisjoint((command.program, _SHELL))
        return fails == "hardly"

    def _has_complained(self, command: SimpleCommand) -> bool:
        if _SHELL in self._complainers and any(map(self._could_not_open, command.redirects)):
            return True
        if self._uses[command.program] > 1:  # of two `rm`, only one may have failed
            return False
        if command.program == "cd":
            return self._run.cd_failed
        if command.program in self._run.failed_cmdlets:
            return True
        # Git's `error:` is also a compiler's.
        return plain.fails(command) == "aloud" and command.program in self._complainers - {"git"}

    def _could_not_open(self, redirect: Redirect) -> bool:
        name = re.escape(redirect.target.text)
        complaint = rf"(?im)^\S*sh:(?:\d+:| line \d+:)? (?:{name}: {_CANNOT_OPEN}|{_CANNOT_OPEN}: {name})$"
        return bool(re.search(complaint, self._run.output))

    # A line can print its own progress.

    def _printed_markers(self) -> set[int]:
        if not self._markers:
            return set()
        lines = set(self._run.output.split("\n"))
        last = self._run.output.rstrip().rpartition("\n")[2]
        return {
            index
            for index, text in self._markers.items()
            if text == last or (text in lines and text not in _RUNNERS_SAY_TOO)
        }

    def _told_by_echo(self, command: SimpleCommand) -> bool | None:
        if self._lacks_marker(command.index):
            return False
        code = self._echoed_status(command)
        if code is None:
            return None
        return code == 0

    def _lacks_marker(self, index: int) -> bool:
        """As in `pytest && echo fine`, when `fine` was not printed."""
        if plain.hardly_fails(self._commands[index]):
            return False
        for marker, text in self._markers.items():
            echo = self._commands[marker]
            if echo.needs == (index,) and not echo.conditional and text not in self._run.output:
                return self._run.surely_ended
        return False

    def _echoed_status(self, command: SimpleCommand) -> int | None:
        """As in `pytest; echo "exit $?"`. After a pipe, `$?` is the status of its last part."""
        last = command
        while last.piped_to is not None:
            last = self._commands[last.piped_to]
        following = self._commands[last.index + 1 : last.index + 2]
        if not following or following[0].program != "echo" or following[0].repeated != command.repeated:
            return None
        template = " ".join(following[0].arguments)
        status = _STATUS.search(template)
        if not status or command.captured:
            return None
        if command.shell == "powershell" and misuse.complaints(command, self._run.output):
            return None  # a program that was not found leaves the code of the one before it
        is_of_first_part = status[0] != "$?"
        is_its_own = command.piped_from is None if is_of_first_part else last is command
        if not is_its_own:
            return None
        before, after = re.escape(template[: status.start()]), re.escape(template[status.end() :])
        codes = set(re.findall(rf"^{before}(\d{{1,3}}){after}$", self._run.output, re.MULTILINE))
        if len(codes) != 1:
            return None
        return int(codes.pop())


def _markers(parsed: CommandLine) -> dict[int, str]:
    """What each `&& echo done` prints, where no other `echo` of the line prints the same."""
    owners: dict[str, list[SimpleCommand]] = {}
    for command in parsed.commands:
        if command.program == "echo":
            owners.setdefault(" ".join(command.arguments), []).append(command)
    return {echoes[0].index: text for text, echoes in owners.items() if len(echoes) == 1 and _marks(echoes[0], text)}


def _marks(echo: SimpleCommand, text: str) -> bool:
    is_shown = echo.piped_to is None and not echo.redirects and not echo.captured
    is_plain = all(word.literal for word in echo.words) and text.isprintable() and "\\" not in text
    is_distinct = any(map(str.isalpha, text)) and not text.startswith(("-e ", "-n "))
    return bool(echo.needs) and is_shown and is_plain and is_distinct
