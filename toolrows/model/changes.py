"""What an edit did to a file."""

from typing import Literal, NamedTuple

from msgspec import UNSET, Struct, UnsetType

from toolrows.model.deferred import Deferred

ChangeKind = Literal["added", "modified", "deleted", "renamed", "written"]
# How a harness's hunks show a line's indentation: as it is, with two spaces for a tab, or less what all lines share.
Indentation = Literal["kept", "tabs_as_spaces", "dedented"]


class Counts(NamedTuple):
    """Lines added and removed."""

    added: int
    removed: int


class Hunk(Struct, frozen=True):
    """Adjacent lines of a diff, joined by newlines. Each starts with a space, `+`, `-` or a backslash."""

    text: str
    old_start: int | None = None
    new_start: int | None = None
    masked: bool | UnsetType = UNSET  # set, and saved, only if its text is no longer what the file holds


class FileDiff(Struct, frozen=True):
    """One file's part of an edit. `added` and `removed` are None unless they are known to hold for the file."""

    path: str
    change: ChangeKind
    hunks: tuple[Hunk, ...] = ()
    added: int | None = None
    removed: int | None = None
    source: str | None = None  # a rename's old path
    each_match: bool = False  # the hunks were applied an unknown number of times
    exact: bool = True  # False where the change was too large to compare, and shows as one block
    new_text: str | None = None  # set where the hunks may hold only parts of lines, and so make no patch
    lacks_final_newline: bool = False  # said of a whole file, whose hunk does not show it


class Replacement(Struct, frozen=True):
    """What an edit asked for."""

    old: str
    new: str
    every: bool = False
    whole_lines: bool = False  # `old` starts where a line does
    takes_newline: bool = False  # a newline that follows `old` goes with it

    @classmethod
    def of_hunk(cls, hunk: Hunk) -> "Replacement":
        lines = hunk.text.split("\n")
        old, new = (
            "".join([line[1:] + "\n" for line in lines if not line.startswith((other, "\\"))]) for other in "+-"
        )
        return cls(old, new, whole_lines=True)


class Snapshot(Struct, frozen=True, eq=False):
    """A file's text: `middle`, between the first `head` and the last `tail` characters of an earlier version."""

    middle: str
    base: "Snapshot | None" = None
    head: int = 0
    tail: int = 0
    depth: int = 0


class Basis(Struct, frozen=True, kw_only=True):
    """What the transcript has of an edit beyond the hunks that show it."""

    before: Snapshot | str | None = None  # the whole file
    after: str | None = None
    replacements: tuple[Replacement, ...] = ()
    indentation: Indentation = "kept"
    creates: bool = False  # the tool says that there was no such file
    may_lack_newline: bool = False  # the hunks would look the same if the file had no final newline
    was_attempted: bool = False  # the tool began to write, so a failure may have left some of it behind


class RecordedDiff(FileDiff, frozen=True):
    """A diff with its basis. The basis is never masked, so a row holds only the plain diff."""

    basis: Basis = Basis()


class Version(Struct, frozen=True):
    """A whole file as a harness copied it. Its text is None if there was no such file."""

    path: str
    text: str | None


class Measurement(Struct, frozen=True, kw_only=True):
    """What a harness saw on the disk around a call. It can hold changes that someone else made."""

    changed: tuple[FileDiff, ...] = ()  # while the call ran; a file without counts is only named
    undone: tuple[str, ...] = ()  # these changed too, but later went back to what they were before the prompt
    is_complete: bool = False  # no other file that git watches changed
    is_shared: bool = False  # other calls ran in the same time, and any of them may be the cause
    before: Deferred[list[Version]] | None = None
    after: Deferred[list[Version]] | None = None
    is_backup: bool = False  # `after` was taken much later, and also has files that did not change
