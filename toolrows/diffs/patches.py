"""Reads the patch texts that harnesses write.

unidiff reads whole, well-formed diffs. It rejects hunks without file headers, and silently loses lines after
a bare `@@` or a header whose counts are low, so those forms are read here.
"""

from toolrows import limits
from toolrows.diffs.compare import Comparer, counted, whole
from toolrows.model.changes import FileDiff, Hunk
from toolrows.text.patterns import lazy

BEGIN = "*** Begin Patch"
_HEADER = lazy(r"\n@@(?: -(\d{1,9})(?:,\d+)? \+(\d{1,9}))?[^\n]*")
_FILE_HEADERS = lazy(r"--- [^\n]*\n\+\+\+ [^\n]*\n?")
_SECTION = lazy(r"\n\*\*\* (Add|Delete|Update) File: ([^\n]*)")
_MOVE = lazy(r"\n\*\*\* Move to: ([^\n]*)")


def hunks(diff: str) -> list[Hunk]:
    """One file's unified diff. The counts in `@@` lines are ignored, and a bare one gives no line numbers."""
    lead, *rest = _HEADER.split("\n" + diff.removesuffix("\n"))
    if not rest:
        headers = _FILE_HEADERS.match(diff)
        body = lead[1 + (headers.end() if headers else 0) :]
        if body and not diff.startswith(("Index: ", "diff --git ")):
            return [Hunk(body)]
        return []
    return [
        Hunk(body[1:], int(old) if old else None, int(new) if new else None)
        for old, new, body in zip(rest[::3], rest[1::3], rest[2::3], strict=True)
        if body
    ]


def envelope(patch: str) -> list[FileDiff]:
    """The files of a `*** Begin Patch` text, which may sit inside a shell command."""
    start = patch.find(BEGIN)
    if start < 0:
        return []
    _, *parts = _SECTION.split(patch[start:].replace("\r\n", "\n").partition("\n*** End Patch")[0].removesuffix("\n"))
    comparer = Comparer(limits.ARGUMENT_DIFF_CELLS)
    sections = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    files = [section(verb.lower(), path.strip(), body, comparer) for verb, path, body in sections]
    return [file for file in files if file.hunks or file.change != "modified"]


def section(verb: str, path: str, body: str, comparer: Comparer) -> FileDiff:
    """`body` starts with a newline."""
    if verb == "add":
        return whole(path, "added", "".join(line[1:] + "\n" for line in body.split("\n") if line.startswith("+")))
    if verb == "delete":
        return FileDiff(path, "deleted", added=0)  # the patch does not hold the lines that went
    move = _MOVE.match(body)
    changed = []
    for text in _HEADER.split(body[move.end() if move else 0 :])[::3]:
        lines = [line for line in text.split("\n")[1:] if not line.startswith(("***", "\\"))]
        # A patch may remove a line and add it back, so its two sides are compared afresh.
        old, new = ([line[1:] for line in lines if not line.startswith(other)] for other in "+-")
        if old != new:
            changed.append(Hunk("\n".join(comparer.signed(old, new))))
    if move:
        return comparer.file(move[1].strip(), "renamed", changed, path)
    return comparer.file(path, "modified", changed)


def unified(diff: str) -> list[FileDiff]:
    """A well-formed diff of several files, such as git prints. Empty if the text is not one."""
    from unidiff.errors import UnidiffParseError
    from unidiff.patch import PatchSet

    try:
        patched = PatchSet.from_string(diff)
    except (UnidiffParseError, ValueError, AttributeError, UnboundLocalError):  # it raises each on damaged text
        return []
    files = []
    for file in patched:
        old, new = file.source_file.removeprefix("a/"), file.target_file.removeprefix("b/")
        parts = hunks("".join(map(str, file)))
        if old == "/dev/null":
            files.append(counted(file.path, "added", parts))
        elif new == "/dev/null":
            files.append(counted(file.path, "deleted", parts))
        elif file.is_rename:
            files.append(counted(file.path, "renamed", parts, source=old))
        else:
            files.append(counted(file.path, "modified", parts))
    return files
