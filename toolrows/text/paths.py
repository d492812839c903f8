"""Paths as a transcript spells them. They may be another system's, so the local disk is never asked."""

import posixpath
import re
from functools import lru_cache

_WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\")
# As Windows, Git Bash, Cygwin and WSL write it.
_DRIVE = re.compile(r"(?://\?/)?([A-Za-z]):(?:/|$)|(?:/cygdrive|/mnt)?/([A-Za-z])(?:/|$)")
_HOME = re.compile(r"(?:/home/|/Users/|[A-Za-z]:[\\/]Users[\\/])[^/\\]+|/root(?=/|$)")


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "~")) or bool(_WINDOWS.match(path))


def is_windows(folder: str | None) -> bool:
    return bool(folder and _WINDOWS.match(folder))


def _in_one_spelling(path: str) -> str:
    """Of a path on Windows: `c:\\src` and `/c/src` are both `C:/src`."""
    path = path.replace("\\", "/")
    if drive := _DRIVE.match(path):
        return f"{(drive[1] or drive[2]).upper()}:/{path[drive.end() :]}"
    return path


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
    if is_windows(workspace):
        inner = _in_one_spelling(path)
        root = _in_one_spelling(workspace)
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
    if is_windows(workspace):
        path = _in_one_spelling(path)
        folder = folder and _in_one_spelling(folder)
    is_whole = is_absolute(path) or path.startswith(f"{workspace}/")  # a redacted workspace may not look absolute
    if not is_whole:
        path = join(workspace, join(folder and relative(folder, workspace), path))
        if is_windows(workspace):
            path = _in_one_spelling(path)
    return relative(posixpath.normpath(path), workspace)


def comparable(path: str, workspace: str | None) -> str:
    """For matching what a user typed: either slash parts folders, and case does not count in a session from Windows."""
    path = relative(path.replace("\\", "/"), workspace)
    return path.lower() if is_windows(workspace) else path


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
