"""Where each harness keeps its sessions. The home folder is the same place on Linux, macOS and Windows."""

import os
from pathlib import Path


def _setting(name: str, default: Path) -> Path:
    value = os.environ.get(name)
    return Path(value).expanduser() if value else default


def roots() -> list[Path]:
    """Folders to walk and stores to open, whether or not they exist."""
    home = Path.home()
    codex = _setting("CODEX_HOME", home / ".codex")
    pi = _setting("PI_CODING_AGENT_DIR", home / ".pi" / "agent")
    opencode = _setting("XDG_DATA_HOME", home / ".local" / "share") / "opencode"
    named = os.environ.get("OPENCODE_DB")
    databases = [opencode / named] if named else [opencode / "opencode.db", *sorted(opencode.glob("opencode-*.db"))]
    return [
        _setting("CLAUDE_CONFIG_DIR", home / ".claude") / "projects",
        codex / "sessions",
        codex / "archived_sessions",
        _setting("PI_CODING_AGENT_SESSION_DIR", pi / "sessions"),
        *databases,
        opencode / "storage",
    ]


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
