"""Paths as a transcript spells them. They may be another system's, so the local disk is never asked."""

import posixpath
import re
from functools import lru_cache

_WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_HOME = re.compile(r"(?:/home/|/Users/|[A-Za-z]:\\Users\\)[^/\\]+|/root(?=/|$)")


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "~")) or bool(_WINDOWS.match(path))


def join(folder: str | None, path: str) -> str:
    if not folder or is_absolute(path):
        return path
    return posixpath.normpath(posixpath.join(folder.replace("\\", "/"), path))


def relative(path: str, workspace: str | None) -> str:
    """The path below the workspace, compared by whole segments. Any other path stays as given."""
    if not workspace:
        return path
    inner = path
    root = workspace
    if _WINDOWS.match(workspace):
        inner = path.replace("\\", "/")
        root = workspace.replace("\\", "/")
        if inner[: len(root)].lower() == root.lower():
            root = inner[: len(root)]
    root = root.rstrip("/") + "/"
    if inner.startswith(root) and "/../" not in inner:
        return inner[len(root) :] or "."
    if inner + "/" == root:
        return "."
    return path.removeprefix("./") or path


@lru_cache(maxsize=1024)
def placed(path: str, folder: str | None, workspace: str | None) -> str:
    """The one spelling of a file that a call named in `folder`: from the workspace if it is inside, and else whole."""
    if "://" in path:
        return path
    is_whole = is_absolute(path) or path.startswith(f"{workspace}/")  # a redacted workspace may not look absolute
    if not is_whole:
        if workspace and _WINDOWS.match(workspace):
            path = path.replace("\\", "/")
        path = join(workspace, join(folder and relative(folder, workspace), path))
    return relative(posixpath.normpath(path), workspace)


def split(path: str) -> tuple[str, str]:
    """The folder with its last separator, and the file's name."""
    cut = max(path.rfind("/", 0, -1), path.rfind("\\", 0, -1)) + 1
    return path[:cut], path[cut:]


def from_home(path: str) -> str:
    home = _HOME.match(path)
    return "~" + path[home.end() :] if home else path


def is_outside(path: str) -> bool:
    """Whether a path that `relative` gave is not below the workspace."""
    return is_absolute(path) or path.startswith("../")
