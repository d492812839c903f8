"""What a call shows of a file, or does to it. The edit tools and the shell both come down to these."""

from typing import Literal

from msgspec import Struct

from toolrows.model.changes import Hunk, Indentation, Replacement, Snapshot


class Seen(Struct, frozen=True):
    """Adjacent lines of the file, as they were at that moment."""

    path: str
    text: str
    first_line: int = 1
    reaches_end: bool = False
    guesses_newline: bool = False  # the listing looks the same with and without a final newline
    longest_line: int | None = None  # the tool cuts lines at this length


class Recorded(Struct, frozen=True):
    """The whole file, as an edit tool found it or left it."""

    path: str
    text: Snapshot | str


class Patched(Struct, frozen=True):
    """An edit known by numbered hunks."""

    path: str
    hunks: tuple[Hunk, ...]
    indentation: Indentation = "kept"
    requested: tuple[Replacement, ...] = ()  # these have the true indentation


class Replaced(Struct, frozen=True):
    """An edit known only by its old and new text."""

    path: str
    replacement: Replacement


class Written(Struct, frozen=True):
    path: str
    text: str
    creates: bool = False  # the tool says that there was no such file
    adds: bool = False  # it is called new, by a tool that would say the same of a file that it overwrote


class Appended(Struct, frozen=True):
    path: str
    text: str


class Removed(Struct, frozen=True):
    path: str
    recursive: bool = False


class Moved(Struct, frozen=True):
    path: str
    target: str
    by_command: bool = False  # then either may be a folder
    may_replace: bool = False  # the command looks as if it expects a file at the target


class Copied(Struct, frozen=True):
    path: str
    target: str


class FolderMade(Struct, frozen=True):
    path: str


class ModeSet(Struct, frozen=True):
    path: str
    executable: bool


class Found(Struct, frozen=True):
    """The whole file, as the harness copied it from the disk. Anyone may have changed it."""

    path: str
    text: str | None  # None if there was no such file
    # A `start` comes before the call and an `end` after it. A `check` comes after it, and only settles a doubt.
    role: Literal["start", "end", "check"]


class Reported(Struct, frozen=True):
    """Git said that a file differs from an earlier version."""

    path: str  # the folder that git ran in
    name: str  # the file, from the top of the repository
    hunks: tuple[Hunk, ...] = ()  # from that version to the file on disk
    is_complete: bool = False  # no hunk was cut from the output
    old_hash: str = ""  # the start of each version's name in git
    new_hash: str = ""
    is_new: bool = False


class Staged(Struct, frozen=True):
    """Git keeps a copy of a file or folder, which a later command can bring back."""

    path: str


class Committed(Struct, frozen=True):
    path: str  # the folder that git ran in


Cause = Literal[
    "command",  # any that is none of those below
    "rewrite",  # a command that edits files in place, and may not name them
    "formatter",  # it often leaves a file as it is
    "mention",  # a command that we do not understand named the file
    "merge",  # git brought in work that is not the session's
    "unstaged",  # git threw away the changes that were not staged
    "uncommitted",  # git threw away the changes that were not committed
    "stranger",  # no known call: the user, a hook or another session
]


class Touched(Struct, frozen=True):
    """A change whose lines the transcript does not have."""

    path: str  # a file, a folder or a glob
    why: str
    sure: bool = True  # if not, it casts doubt on files that other calls changed, and lists none
    may_create: bool = False
    creates: bool = False
    restores: bool = False  # it brings back a file that was deleted
    suffixes: tuple[str, ...] = ()  # in a folder, only such files
    cause: Cause = "command"
    succeeded: bool = False  # the formatter is known to have run to its end


Change = Patched | Replaced | Written | Appended | Removed | Moved | Copied | ModeSet | Touched
FileEvent = Change | Seen | Recorded | Found | Reported | FolderMade | Staged | Committed
