"""Which commit each line of a file comes from, by `git blame`."""

import math

from msgspec import Struct
from msgspec.structs import replace

from toolrows.repository.git import Refusal, Repository, unquoted


class Commit(Struct, frozen=True):
    hash: str | None  # None for what is not committed yet
    seconds: float  # when it was committed; an author's date would not do, as a squash keeps the first
    previous: str | None = None  # the file as it was before, as `git cat-file` takes it


UNCOMMITTED = Commit(None, math.inf)


class LineCommits(Struct, frozen=True):
    commits: dict[int, Commit]  # by the index of each line that has one
    names: set[str]  # every path that the file has had


def of(repository: Repository, path: str, tip: str | None = None, *, since: str | None = None) -> LineCommits:
    """Without a `tip`, of the working tree. git stops at `since`, and gives the older lines to that commit."""
    revisions = [*filter(None, [tip]), *([f"^{since}"] if since else [])]
    try:
        output = repository.run(
            "blame", "--incremental", "--no-textconv", "--ignore-revs-file=", *revisions, "--", path
        )
    except Refusal:  # git does not track the file yet
        return LineCommits({}, {path})
    found = LineCommits({}, {path})
    times: dict[str, int] = {}
    previous: dict[str, str] = {}
    header: list[str] = []
    for line in output.split(b"\n")[:-1]:
        key, _, value = line.partition(b" ")
        if not header:
            header = line.decode().split()
        elif key == b"committer-time":
            times[header[0]] = int(value)
        elif key == b"previous":
            parent, _, name = value.partition(b" ")
            found.names.add(unquoted(name))
            previous[header[0]] = f"{parent.decode()}:{unquoted(name)}"
        elif key == b"filename":  # it ends each entry
            found.names.add(unquoted(value))
            commit, _, first, count = header
            known = Commit(commit, times[commit]) if commit.strip("0") else UNCOMMITTED
            indexes = range(int(first) - 1, int(first) - 1 + int(count))
            found.commits.update(dict.fromkeys(indexes, replace(known, previous=previous.get(commit))))
            header = []
    return found
