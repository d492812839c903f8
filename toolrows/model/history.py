"""What became of each file, step by step. The net change of any turns follows from this alone."""

from typing import Annotated

from msgspec import Struct

from toolrows.model.verbatim import VERBATIM, Key

BETWEEN_TURNS = -1  # stands for the turn of a step that was made while the agent was idle


class MaskedLine(Struct, frozen=True):
    """A line that had a secret in it. Two have the same number only if they were the same line."""

    text: str
    number: int


# A line keeps its line end. None is a line that is there, but that the transcript never showed.
FileLine = str | MaskedLine | None
FileLines = Annotated[tuple[FileLine, ...], VERBATIM]  # they are masked beforehand, each among its neighbours


class KnownText(Struct, frozen=True, omit_defaults=True):
    """As much of a file as is known, from its first line on."""

    lines: FileLines = ()
    ends: bool = False  # no more lines follow
    placed: bool = True  # if not, the lines stand somewhere in the file, and may be parts of lines

    @property
    def is_whole(self) -> bool:
        return self.ends and all(self.lines)


class Splice(Struct, frozen=True, array_like=True):
    """Lines that replace `removed` others, starting at an index."""

    at: int
    removed: int
    added: FileLines


class FileStep(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One change of a file. Its splices apply to its own `text`, or else to what the step before it left."""

    turn: int
    key: Key | None = None  # the row that made it; None for a change that later evidence gave away
    call_id: Key | None = None
    text: KnownText | None = None  # takes the place of all that was known
    splices: tuple[Splice, ...] = ()
    writes: bool = False  # the call itself supplied `text`
    deletes: bool = False
    moves_to: str | None = None
    doubt: str | None = None  # why the step does not account for the change
    sure: bool = True  # if not, nothing may have happened
    tidies: bool = False  # the doubt is a formatter's
    merges: bool = False  # whatever it changed is not the session's work
    measured: bool = False  # `text` was copied from the disk, so it settles every doubt before it
    undoes: int = 0  # how many of the steps just before it were thrown away
    executable: bool | None = None  # the mode that it gave the file


class FileHistory(Struct, frozen=True, kw_only=True):
    path: str  # at the start
    existed: bool | None  # None if the transcript does not say
    text: KnownText
    steps: tuple[FileStep, ...]


class History(Struct, frozen=True, omit_defaults=True):
    files: tuple[FileHistory, ...] = ()
    command_turns: tuple[int, ...] = ()  # turns in which a command ran that may have changed any file
    unread_turns: tuple[int, ...] = ()  # turns in which a limit kept a command from being read
    unnamed: tuple[Key, ...] = ()  # the rows that changed files which cannot be named
    masked_lines: int = 0  # every masked line's number is below this
