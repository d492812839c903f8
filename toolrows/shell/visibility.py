"""How much of a command's output reached the transcript, past its pipes and redirections, and where it is."""

import re
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from toolrows.shell import options
from toolrows.shell.commands import CommandLine, SimpleCommand
from toolrows.shell.programs import greps, plain
from toolrows.shell.programs.greps import Grep

_LINE_COUNT = re.compile(r"(?:-n ?|-|--lines=)(\d{1,9})(?: |$)")
_DEFAULT_LINES = 10


class View(Struct, kw_only=True):
    """What stands between a command and the transcript."""

    is_hidden: bool = False  # none of its output is shown
    is_reworked: bool = False  # by a program whose effect is not known, such as `awk`
    loses_errors: bool = False
    head: int | None = None
    tail: int | None = None
    greps: tuple[Grep, ...] = ()

    def reaches_end(self, text: str) -> bool:
        if self.is_hidden or self.is_reworked:
            return False
        # A harness may trim blank lines, so the output has to be well short of the cut.
        return self.head is None or _line_count(text) + 3 < self.head

    def lost_start(self, text: str) -> bool:
        return self.tail is not None and _line_count(text) + 2 >= self.tail

    def would_show(self, lines: Iterable[str]) -> bool:
        """Whether its `grep`s, if it has any, would keep one of these lines."""
        return not self.greps or any(all(grep.keeps(line) for grep in self.greps) for line in lines)


def view_of(command: SimpleCommand, parsed: CommandLine) -> View:
    view = View(is_reworked=command.captured)
    view.loses_errors = any(redirect.descriptor == 2 for redirect in command.redirects)
    current = command
    while True:
        if any(redirect.takes_output for redirect in current.redirects):
            following = _reader_of(log_of(current), parsed.commands[current.index + 1 :])
            if following is None:
                return View(is_hidden=True, loses_errors=command.is_muted or command.merges_errors)
        elif current.piped_to is not None:
            following = parsed.commands[current.piped_to]
        else:
            return view
        _pass_through(view, following)
        current = following


def log_of(command: SimpleCommand) -> str | None:
    """The file that takes the command's output."""
    targets = [redirect.target for redirect in command.redirects if redirect.takes_output and redirect.writes]
    if not targets:
        return None
    return command.path(targets[-1])


def headings(parsed: CommandLine, lines: list[str]) -> dict[int, int]:
    """The `echo`s that divide an output, as in `echo "== lint =="`: each one's index, and the number of its line."""
    echoes = [command for command in parsed.commands if command.program == "echo" and not command.repeated]
    said = {echo.index: " ".join(echo.arguments).strip() for echo in echoes}
    times_said = Counter(said.values())
    places: dict[str, list[int]] = {text: [] for text in times_said if text}
    for number, line in enumerate(lines):
        if line in places:
            places[line].append(number)
    unused = {text: iter(numbers) for text, numbers in places.items() if len(numbers) == times_said[text]}
    found = {index: next(unused[text]) for index, text in said.items() if text in unused}
    is_in_order = list(found.values()) == sorted(found.values())
    return found if is_in_order else {}


def _line_count(text: str) -> int:
    return text.strip().count("\n") + 1 if text.strip() else 0


def _reader_of(log: str | None, later: tuple[SimpleCommand, ...]) -> SimpleCommand | None:
    for command in later if log else ():
        names = options.operands(command.words[1:])
        if plain.role(command) in ("prints", "searches") and log in map(command.path, names):
            return command
    return None


def _pass_through(view: View, command: SimpleCommand) -> None:
    is_cut = view.head is not None or view.tail is not None  # after a cut, lines can no longer be counted
    if command.program in ("cat", "tee"):
        return
    if command.program in ("head", "tail") and not is_cut and (count := _lines_kept(command)):
        if command.program == "head":
            view.head = count
        else:
            view.tail = count
    elif (grep := greps.of(command)) and not is_cut:
        view.greps += (grep,)
    else:
        view.is_reworked = True


def _lines_kept(command: SimpleCommand) -> int | None:
    if not any(argument.startswith("-") for argument in command.arguments):
        return _DEFAULT_LINES
    count = _LINE_COUNT.match(" ".join(command.arguments))
    return int(count[1]) if count else None
