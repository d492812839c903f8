"""What a call shows of a file, or does to it. The edit tools and the shell both come down to these."""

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


class Copied(Struct, frozen=True):
    path: str
    target: str


class FolderMade(Struct, frozen=True):
    path: str


class Touched(Struct, frozen=True):
    """A change whose lines the transcript does not have."""

    path: str  # a file, a folder or a glob
    why: str
    sure: bool = True  # if not, it casts doubt on files that other calls changed, and lists none
    may_create: bool = False
    creates: bool = False
    restores: bool = False  # it brings back a file that was deleted
    suffixes: tuple[str, ...] = ()  # in a folder, only such files


FileEvent = Seen | Recorded | Patched | Replaced | Written | Appended | Removed | Moved | Copied | FolderMade | Touched
