"""A command line as data: its simple commands, and what their order lets us conclude."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from toolrows.model.actions import Shell
from toolrows.text import paths


class Word(NamedTuple):
    """A word without its quotes. If the shell would expand it, it is not literal, and expansions stay as written."""

    text: str
    literal: bool = True


NOWHERE = Word("/dev/null")
FED = Word("…", literal=False)  # the last arguments, where they come from a pipe


class Redirect(Struct, frozen=True):
    """A redirection to or from a file. Those between descriptors, such as `2>&1`, are not kept."""

    operator: str  # one of < > >> &> &>>
    target: Word
    descriptor: int | None = None
    shared: bool = False  # it belongs to a group or loop that the command is in

    @property
    def writes(self) -> bool:
        return self.operator != "<" and not self.target.text.startswith("/dev/")

    @property
    def takes_output(self) -> bool:
        return self.operator != "<" and self.descriptor in (None, 1)


class SimpleCommand(Struct, frozen=True, kw_only=True):
    """One program with its arguments. Other commands of the line are named by their `index`."""

    index: int
    program: str  # without its folder; empty if it is not literal, or if there are only assignments or redirections
    words: tuple[Word, ...]  # from the program on, without wrappers
    wrappers: tuple[Word, ...] = ()  # the words before the program, such as `uv run`
    assignments: tuple[tuple[str, Word], ...] = ()
    variables: tuple[tuple[str, Word], ...] = ()  # each value that the line may have given to a name by now
    redirects: tuple[Redirect, ...] = ()
    merges_errors: bool = False  # by `2>&1`
    stdin: Word | None = None  # a here-document or here-string
    text: str = ""  # as written, from the first wrapper to the last argument
    folder: str | None = ""  # after `cd`, from where the line began; None if that cannot be told
    shell: Shell = "bash"
    is_cmdlet: bool = False  # so `program` and `words` may be those of its twin, the Unix command that does the same
    elsewhere: bool = False  # in a container or on another machine, so its paths are not the workspace's

    needs: tuple[int, ...] = ()  # it starts only if these succeeded
    conditional: bool = False  # whether it starts depends on more than `needs`: `||`, `if`, a function, `xargs`
    proven: bool = False  # an exit code of 0 for the line proves that it ran and succeeded
    decides: bool = False  # its failure can become the line's exit code
    piped_from: int | None = None
    piped_to: int | None = None
    background: bool = False
    repeated: bool = False  # in a loop
    captured: bool = False  # inside `$(…)`, so its output does not show

    @property
    def is_muted(self) -> bool:
        """Whether its complaints go to a file, or nowhere."""
        return any(redirect.descriptor == 2 or "&" in redirect.operator for redirect in self.redirects)

    @property
    def name(self) -> str:
        """What to call it: a cmdlet goes by its own name, and not by its twin's."""
        return self.text.partition(" ")[0] if self.is_cmdlet else self.program

    @property
    def arguments(self) -> tuple[str, ...]:
        return tuple([word.text for word in self.words[1:]])

    def path(self, word: Word) -> str | None:
        """The file that a word names, from where the line began. None if that cannot be told."""
        if not word.literal or not word.text or self.elsewhere:
            return None
        if self.folder is None and not paths.is_absolute(word.text):
            return None
        return paths.join(self.folder or ".", word.text)


class CommandLine(Struct, frozen=True):
    """The simple commands of a line or script, in the order in which they start."""

    commands: tuple[SimpleCommand, ...] = ()
    understood: bool = True  # if not, some commands may be absent, and all the others are conditional

    def succeeded(self, *, exited_zero: bool, seen: Iterable[int] = ()) -> set[int]:
        """The commands that surely succeeded. `seen` are those that other evidence shows to have started."""
        found = {command.index for command in self.commands if exited_zero and command.proven}
        started = found.union(seen)
        for command in reversed(self.commands):
            if command.index in started:
                found.update(command.needs)
                started.update(command.needs)
        return found
