"""Changed files by folder."""

from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct

from toolrows.model.net import NetFile

_DEEPEST = 8


class Entry(Struct, frozen=True):
    """A file, or a folder with its entries. A folder that holds only another is one entry with it."""

    name: str
    change: NetFile | None = None
    entries: "tuple[Entry, ...]" = ()


def tree(changes: Sequence[NetFile], start: int = 0, depth: int = 0) -> tuple[Entry, ...]:
    """The files are in the order of their paths, and share the first `start` characters of them."""
    entries: list[Entry] = []
    for folder, members in groupby(
        changes, key=lambda change: change.path[start : change.path.find("/", start + 1) + 1]
    ):
        if not folder or depth == _DEEPEST:
            entries += [Entry(change.path[start:], change) for change in members]
        else:
            entries.append(_folder(list(members), start, depth))
    return tuple(entries)


def _folder(members: list[NetFile], start: int, depth: int) -> Entry:
    first = members[0].path
    last = members[-1].path
    end = start
    while (further := first.find("/", end + 1) + 1) and last.startswith(first[:further]):
        end = further
    return Entry(first[start : end - 1], entries=tree(members, end, depth + 1))
