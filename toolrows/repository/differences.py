"""What git says is different over a range: each file's whole text before and after, and the blocks that changed."""

import os
import re
import stat
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from toolrows import limits
from toolrows.diffs.compare import ChangedBlock, with_ends
from toolrows.diffs.git_patch import EXECUTABLE_MODE, ORDINARY_MODE
from toolrows.repository.git import Repository, unquoted
from toolrows.repository.ranges import Range

_FORM = (
    "--no-ext-diff --no-textconv --no-color --no-prefix --find-renames --submodule=short --unified=1000000000"
).split()
_SECTION = re.compile(rb"^diff --git ", re.MULTILINE)
_HEADER = re.compile(rb"^(old mode|new mode|deleted file mode|new file mode|rename from|rename to|index) (.+)$", re.M)
_UNMERGED = re.compile(rb"^\* Unmerged path (.+)\n", re.MULTILINE)
_LINK = "120000"
_SUBMODULE = "160000"
_NO_TEXT = "a binary or very large file, whose lines are not compared"


class Difference(Struct, frozen=True, kw_only=True):
    old_path: str
    path: str
    old_mode: str | None  # None if there was no such file
    new_mode: str | None  # None if there is no such file any more
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    blocks: tuple[ChangedBlock, ...] = ()
    why: str | None = None  # what keeps its lines from being shown


def over(repository: Repository, compared: Range) -> list[Difference]:
    base = compared.base or repository.lines("hash-object", "-t", "tree", "--stdin")[0]
    ends = [*["--cached"] * compared.staged, base, *filter(None, [compared.tip])]
    printed = repository.run("diff", *_FORM, *ends, "--")
    _, *sections = _SECTION.split(_UNMERGED.sub(b"", printed))
    found = [*map(_difference, sections), *map(_in_conflict, _UNMERGED.findall(printed))]
    if compared.with_untracked:
        found += _untracked(repository)
    by_path = groupby(sorted(found, key=lambda one: one.path), key=lambda one: one.path)
    return [_as_one(*same) for _, same in by_path]


def _as_one(first: Difference, *later: Difference) -> Difference:
    """git gives a path twice if it became a link, or if it is still on disk but no longer tracked."""
    if not later:
        return first
    why = "it was replaced by a link, or by a file that git does not track"
    return replace(first, new_mode=later[-1].new_mode, before=(), blocks=(), why=why)


def _in_conflict(name: bytes) -> Difference:
    """During a merge, the index holds no one version of it."""
    path = os.fsdecode(name)
    why = "a conflict in it is not resolved"
    return Difference(old_path=path, path=path, old_mode=ORDINARY_MODE, new_mode=ORDINARY_MODE, why=why)


def _difference(section: bytes) -> Difference:
    """With unlimited context there is one hunk, and it is the whole file."""
    head, _, hunk = section.partition(b"\n@@ ")
    headers = {name.decode(): value for name, value in _HEADER.findall(head)}
    names = head.partition(b"\n")[0]
    name = names[: len(names) // 2]  # unless the file was renamed, the line has its name twice
    mode = headers.get("index", b"").partition(b" ")[2] or ORDINARY_MODE.encode()
    old_mode = headers.get("deleted file mode") or headers.get("old mode") or mode
    new_mode = headers.get("new file mode") or headers.get("new mode") or mode
    found = Difference(
        old_path=unquoted(headers.get("rename from", name)),
        path=unquoted(headers.get("rename to", name)),
        old_mode=None if "new file mode" in headers else old_mode.decode(),
        new_mode=None if "deleted file mode" in headers else new_mode.decode(),
    )
    if _SUBMODULE in (found.old_mode, found.new_mode):
        return replace(found, why="a submodule, whose own changes are not compared")
    if b"\nBinary files " in head:
        return replace(found, why=_NO_TEXT)
    return _with_lines(found, hunk.partition(b"\n")[2])


def _with_lines(found: Difference, body: bytes) -> Difference:
    try:
        lines = with_ends(body.decode())
    except UnicodeDecodeError:
        return replace(found, why="not UTF-8, so its lines are not compared")
    signed: list[str] = []
    for line in lines:
        if line.startswith("\\"):  # "No newline at end of file"
            signed[-1] = signed[-1].removesuffix("\n")
        else:
            signed.append(line)
    before: list[str] = []
    after: list[str] = []
    blocks = []
    for is_context, run in groupby(signed, key=lambda line: line.startswith(" ")):
        old_start, new_start = len(before), len(after)
        for line in run:
            if not line.startswith("+"):
                before.append(line[1:])
            if not line.startswith("-"):
                after.append(line[1:])
        if not is_context:
            blocks.append((old_start, len(before), new_start, len(after)))
    return replace(found, before=tuple(before), after=tuple(after), blocks=tuple(blocks))


def _untracked(repository: Repository) -> Iterator[Difference]:
    for name in repository.run("ls-files", "--others", "--exclude-standard", "-z").split(b"\0")[:-1]:
        path = os.fsdecode(name)
        try:
            yield new_file(repository, path)
        except OSError:
            yield Difference(old_path=path, path=path, old_mode=None, new_mode=ORDINARY_MODE, why="it cannot be read")


def new_file(repository: Repository, path: str) -> Difference:
    """A file on disk, as git would add it. A link is never followed."""
    file = repository.root / path
    status = file.lstat()
    found = Difference(old_path=path, path=path, old_mode=None, new_mode=ORDINARY_MODE)
    if stat.S_ISLNK(status.st_mode):
        found = replace(found, new_mode=_LINK)
        content = os.fsencode(file.readlink())
    elif not stat.S_ISREG(status.st_mode):
        return replace(found, why="a repository of its own, whose changes are not compared")
    elif status.st_size > limits.GIT_FILE_BYTES or b"\0" in (content := file.read_bytes()):
        return replace(found, why=_NO_TEXT)
    elif status.st_mode & stat.S_IXUSR:
        found = replace(found, new_mode=EXECUTABLE_MODE)
    if not content:
        return found
    ending = b"\n" if content.endswith(b"\n") else b"\n\\\n"
    return _with_lines(found, b"+" + content.removesuffix(b"\n").replace(b"\n", b"\n+") + ending)
