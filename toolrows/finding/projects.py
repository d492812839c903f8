"""Which sessions belong to the folder that the user is in."""

import os
from contextlib import suppress
from pathlib import Path


class Project:
    """The current folder, which inside a git repository stands for the whole repository and all its worktrees."""

    def __init__(self) -> None:
        here = Path.cwd()
        above = [folder for folder in here.parents if not Path.home().is_relative_to(folder)]
        repository = next((folder for folder in (here, *above) if os.path.exists(folder / ".git")), None)
        self.root = repository or here
        trees = [repository, *_worktrees(repository)] if repository else []
        self._trees = tuple(os.path.join(_comparable(tree), "") for tree in trees)
        self._folders = {_comparable(folder) for folder in trees or [here, *above]}

    def holds(self, workspace: str | None) -> bool:
        if not workspace or "\0" in workspace:
            return False
        folder = _comparable(workspace)
        return folder in self._folders or folder.startswith(self._trees)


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
