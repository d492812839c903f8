"""Where sessions are looked for, and which of them belong to the folder that the user is in."""

import os
from pathlib import Path

from toolrows.harnesses.registry import HARNESSES


def roots() -> list[Path]:
    """Folders to walk and stores to open, whether or not they exist."""
    return [place for harness in HARNESSES for place in harness.places()]


class Project:
    """The folder that the user is in, which inside a git repository stands for the whole repository."""

    def __init__(self) -> None:
        here, home = Path.cwd(), Path.home()
        above = [folder for folder in here.parents if not home.is_relative_to(folder)]
        repository = next((folder for folder in (here, *above) if (folder / ".git").exists()), None)
        self.root = repository or here
        self._below = os.path.normcase(os.path.join(repository, "")) if repository else None
        self._folders = {os.path.normcase(folder) for folder in (self.root, *([] if repository else above))}
        self._known: dict[str, bool] = {}

    def holds(self, workspace: str | None) -> bool:
        if not workspace or "\0" in workspace:
            return False
        if workspace not in self._known:
            folder = os.path.normcase(os.path.normpath(workspace))
            self._known[workspace] = folder in self._folders or bool(self._below and folder.startswith(self._below))
        return self._known[workspace]
