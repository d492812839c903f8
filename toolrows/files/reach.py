"""Which files a folder or a glob covers, in time that does not grow with all the files of a session."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache

from toolrows.model.file_events import Touched
from toolrows.text import paths

_WILDCARD = re.compile(r"[*?[]")
_EVERYWHERE = ""
_ANY_SUFFIX = ""


class Activity:
    """The paths that events were about, in order, listed under each folder that holds them, and by suffix."""

    def __init__(self, *, knows_workspace: bool) -> None:
        self._knows_workspace = knows_workspace
        self._listed: defaultdict[tuple[str, str], list[str]] = defaultdict(list)  # by folder and suffix
        self._read_to: dict[Touched, int] = {}

    def note(self, path: str) -> None:
        for listing in _listings_of(path):
            self._listed[listing].append(path)

    def inside(self, folder: str) -> list[str]:
        listed = self._listed.get((_EVERYWHERE if folder == "." else folder, _ANY_SUFFIX), [])
        return [path for path in dict.fromkeys(listed) if is_inside(path, folder)]

    def newly_reached(self, event: Touched) -> list[str]:
        """The paths that it covers, without those to which nothing has happened since it last did."""
        suffix = _suffix(event.path) if is_glob(event.path) else _ANY_SUFFIX
        listed = self._listed.get((fixed_folder(event.path), suffix), [])
        recent = listed[self._read_to.get(event, 0) :]
        self._read_to[event] = len(listed)
        return [path for path in dict.fromkeys(recent) if self.covers(event, path)]

    def covers(self, event: Touched, path: str) -> bool:
        if event.suffixes and not path.endswith(event.suffixes):
            return False
        if event.path == "." and not self._knows_workspace:
            return True
        return is_inside(path, event.path) or fnmatchcase(path, event.path.replace("**/", "*"))


@lru_cache(maxsize=4096)
def _listings_of(path: str) -> list[tuple[str, str]]:
    return [(folder, suffix) for folder in (_EVERYWHERE, *parents(path)) for suffix in {_ANY_SUFFIX, _suffix(path)}]


def _suffix(path: str) -> str:
    ending = path.rpartition(".")[2]
    return ending if "." in path and ending.isalnum() else _ANY_SUFFIX


def is_glob(path: str) -> bool:
    return bool(_WILDCARD.search(path))


def fixed_folder(pattern: str) -> str:
    """The deepest folder that holds all that a folder or a glob covers."""
    if wildcard := _WILDCARD.search(pattern):
        return posixpath.dirname(pattern[: wildcard.start()]).rstrip("/")
    return _EVERYWHERE if pattern == "." else pattern


def parents(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def is_inside(path: str, folder: str) -> bool:
    if folder == ".":
        return not paths.is_outside(path)
    return path.startswith(folder + "/")
