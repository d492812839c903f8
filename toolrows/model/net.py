"""The net change: what is different at the end, file by file."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct

from toolrows.model.calls import Json, Message
from toolrows.model.changes import ChangeKind, Counts, Hunk
from toolrows.model.display import Displayable
from toolrows.model.session import Row, Turn
from toolrows.model.verbatim import Key


class Origin(Struct, frozen=True):
    """A call that changed a file, and why."""

    row: Row
    prompt: Message | None
    reason: str | None = None  # what the agent said just before the call
    session: str = ""  # the start of its session's id, where calls of several sessions stand together

    @property
    def label(self) -> str:
        """As `toolrows show` takes it."""
        return f"{self.session} #{self.row.number}".lstrip()


class NetHunk(Struct, frozen=True, dict=True):
    """Changed lines with their context."""

    hunk: Hunk
    authors: tuple[Key | None, ...] = ()  # for each line, the key of the row that added or removed it
    above: Hunk | None = None  # more unchanged lines, where they are known
    below: Hunk | None = None
    note: str = ""  # what happened since the hunk before, if this one is of a later version of the file

    @cached_property
    def unattributed(self) -> list[bool]:
        """For each line, whether it changed though no known call changed it: a person or a tool may have."""
        lines = self.hunk.text.split("\n")
        authors = self.authors or (None,) * len(lines)
        return [key is None and line.startswith(("+", "-")) for line, key in zip(lines, authors, strict=False)]


class NetFile(Struct, Displayable, frozen=True, kw_only=True):
    """One file, from the start of the session to its end. It has the keys of `to_dict()` as attributes."""

    path: str
    source: str | None = None  # the record's `from`
    change: ChangeKind
    why: str | None = None
    unconfirmed: bool = False  # no lines are known to be missing, but something may have changed the file again
    added: int | None = None
    removed: int | None = None  # None beside a count of added lines, if the file's earlier text is not known
    patch: str | None = None
    calls: list[Key] = []  # ids
    sessions: list[str] = []  # the ids of those calls' sessions
    origins: dict[str, Origin] = {}  # the same calls, by the keys of their rows
    hunks: tuple[NetHunk, ...] = ()
    from_workspace: str | None = None  # its path as rows give it, where `path` starts from a repository's root instead

    @property
    def row_path(self) -> str:
        return self.from_workspace or self.path

    @property
    def exact(self) -> bool:
        """Whether the transcript accounts for every change that it shows to this file."""
        return self.why is None

    @property
    def counts(self) -> Counts | None:
        if self.added is None:
            return None
        return Counts(self.added, self.removed or 0)

    @property
    def unattributed(self) -> int:
        """How many of its changed lines no known call changed."""
        return sum(sum(hunk.unattributed) for hunk in self.hunks)

    def origins_of(self, hunk: NetHunk) -> list[Origin]:
        """The calls that wrote a hunk, in the order of time."""
        authors = set(hunk.authors)
        return [origin for key, origin in self.origins.items() if key in authors]

    @property
    def origins_outside_hunks(self) -> list[Origin]:
        """The calls that changed the file, but none of the lines that show."""
        shown = {key for hunk in self.hunks for key in hunk.authors}
        return [origin for key, origin in self.origins.items() if key not in shown]

    def __getattr__(self, name: str) -> Any:
        if name == "from":  # a keyword, so it cannot be declared
            return self.source
        raise AttributeError(name)

    def to_dict(self) -> Json:
        """The change record, as `toolrows diff --json` prints it."""
        return {
            "path": self.path,
            "from": self.source,
            "change": self.change,
            "exact": self.exact,
            "why": self.why,
            "added": self.added,
            "removed": self.removed,
            "patch": self.patch,
            "calls": self.calls,
            "sessions": self.sessions,
            "unattributed": self.unattributed,
        }

    def __repr__(self) -> str:
        return f"<NetFile {self.path!r} {self.change}>"


class Stage(Struct, frozen=True, kw_only=True):
    """A part of a session's work that has a net change of its own: a turn, or the calls from one commit to the next."""

    key: str
    kind: Literal["turn", "commit"]
    label: str
    turns: tuple[Turn, ...]
    calls: frozenset[str | None] | None = None  # the keys of its rows, if it is not made of whole turns


class NetChange(list[NetFile], Displayable):
    """The changed files, in the order of their paths."""

    def __init__(
        self,
        files: Iterable[NetFile] = (),
        *,
        ran_commands: bool = False,
        notes: Iterable[str] = (),
        unnamed: Iterable[Row] = (),
    ) -> None:
        super().__init__(files)
        self.notes = list(notes)  # such as what git compared
        self.ran_commands = ran_commands  # they may have changed files that are not listed
        self.unnamed = list(unnamed)  # the calls that changed files which cannot be named

    def only(self, files: Iterable[NetFile]) -> "NetChange":
        """These files in place of its own, with all that it says about the whole."""
        other = copy(self)
        other[:] = files
        return other

    @property
    def counts(self) -> Counts:
        """The sum of what is known."""
        return Counts(sum(file.added or 0 for file in self), sum(file.removed or 0 for file in self))

    @property
    def unattributed(self) -> int:
        return sum(file.unattributed for file in self)

    @property
    def inexact(self) -> list[NetFile]:
        return [file for file in self if not file.exact]
