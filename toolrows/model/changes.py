"""What an edit did to a file."""

from typing import Literal, NamedTuple

from msgspec import Struct

Change = Literal["added", "modified", "deleted", "renamed", "written"]


class Counts(NamedTuple):
    """Lines added and removed."""

    added: int
    removed: int


class Hunk(Struct, frozen=True):
    """Adjacent lines of a diff, joined by newlines. Each starts with a space, `+`, `-` or a backslash."""

    text: str
    old_start: int | None = None
    new_start: int | None = None


class FileDiff(Struct, frozen=True):
    """One file's part of an edit. `added` and `removed` are None unless they are known to hold for the file."""

    path: str
    change: Change
    hunks: tuple[Hunk, ...] = ()
    added: int | None = None
    removed: int | None = None
    source: str | None = None  # a rename's old path
    each_match: bool = False  # the hunks were applied an unknown number of times
    exact: bool = True  # False where the change was too large to compare, and shows as one block
