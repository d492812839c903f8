"""Which sessions belong to the folder that the user is in."""

import os
from contextlib import suppress
from pathlib import Path

from toolrows import system


class Project:
    """A folder, by default the current one. Inside a git repository it stands for all of it, and its worktrees."""

    def __init__(self, folder: Path | None = None) -> None:
        here = folder.expanduser().resolve() if folder else Path.cwd()
        above = _above(here)
        repository = _repository(here)
        self.root = repository or here
        trees = [repository, *_worktrees(repository)] if repository else []
        self._trees = tuple(os.path.join(_comparable(tree), "") for tree in trees)
        self._folders = {_comparable(folder) for folder in trees or [here, *above]}

    def holds(self, workspace: str | None) -> bool:
        if not workspace or "\0" in workspace:
            return False
        folder = _comparable(workspace)
        return folder in self._folders or folder.startswith(self._trees)


def main_folder(workspace: str) -> str:
    """The same for all of a repository's folders and worktrees, as far as this machine has them."""
    repository = _repository(Path(workspace)) if system.is_local_path(workspace) else None
    if repository is None:
        return workspace
    return str(next(iter(_worktrees(repository)), repository))


def _above(folder: Path) -> list[Path]:
    return [parent for parent in folder.parents if not Path.home().is_relative_to(parent)]


def _repository(folder: Path) -> Path | None:
    return next((one for one in (folder, *_above(folder)) if os.path.exists(one / ".git")), None)


def _comparable(folder: Path | str) -> str:
    return os.path.normcase(os.path.normpath(folder))


def _worktrees(repository: Path) -> list[Path]:
    """The main worktree and the linked ones, from git's own files."""
    git = repository / ".git"
    found = []
    with suppress(OSError, ValueError):
        if git.is_file():
            git = _named_in(_named_in(git) / "commondir").resolve()
        if git.name == ".git":
            found.append(git.parent)
        for link in git.glob("worktrees/*/gitdir"):
            found.append(_named_in(link).parent)
    return found


def _named_in(file: Path) -> Path:
    return file.parent / os.fsdecode(file.read_bytes()).strip().removeprefix("gitdir: ")
