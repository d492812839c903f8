"""Where calls wrote: inside the workspace, outside it, or only in a folder for temporary files."""

import re

from toolrows.model.file_events import Appended, Copied, FileEvent, Moved, Removed, Touched, Written
from toolrows.model.session import Row
from toolrows.shell import files
from toolrows.shell.commands import SimpleCommand
from toolrows.text import paths
from toolrows.verdict.executions import Execution

_TEMPORARY = re.compile(
    r"(?:/private)?/(?:tmp|var/tmp|var/folders)(?:/|$)|.{0,200}[\\/]AppData[\\/]Local[\\/]Temp[\\/]"
)
_LEFTOVER = re.compile(r"\.log$|(?:^|/)(?:__pycache__|\.\w+_cache)(?:/|$)")
_COMMANDS_AFTER = 20


def placed(path: str, workspace: str | None) -> str:
    """From the workspace if it is inside, and otherwise whole, with `~` for the home folder."""
    whole = paths.join(workspace, path)
    inside = paths.relative(whole, workspace)
    if not workspace or not paths.is_absolute(inside):
        return inside
    return paths.relative(paths.from_home(whole), paths.from_home(workspace))


def is_temporary(place: str) -> bool:
    return bool(_TEMPORARY.match(place))


def is_outside(place: str, workspace: str | None) -> bool:
    """With no workspace, nothing is known to be outside it."""
    return bool(workspace and paths.is_absolute(workspace)) and paths.is_absolute(place)


def written_by(execution: Execution) -> list[str]:
    """The files that a command line surely wrote."""
    written = []
    failed = bool(execution.exit_code)
    for event in _events(execution.command.line, execution):
        if isinstance(event, Moved | Copied):
            written.append(event.target)
        elif isinstance(event, Written | Appended) or (isinstance(event, Touched) and event.sure and not failed):
            written.append(event.path)
    return [paths.join(execution.folder, path) for path in written]


def changes_work(row: Row, execution: Execution | None, workspace: str | None) -> bool:
    """Whether a call changed a file that a check could depend on."""
    if row.action.kind == "edit" and row.outcome == "ok":
        changed = [file.path for file in row.files] or [row.path or "."]
    elif execution:
        changed = _changed(execution.command.line, execution)
    else:
        return False
    return any(_is_work(placed(path, workspace)) for path in changed)


def changes_after(command: SimpleCommand, execution: Execution) -> bool:
    """Whether the rest of a line changed files, as in `git stash && pytest; git stash pop`."""
    for later in execution.parsed.commands[command.index + 1 :][:_COMMANDS_AFTER]:
        if later.piped_from is None and (later.arguments[:1] == ("stash",) or _changed(later.text, execution)):
            return True
    return False


def _is_work(place: str) -> bool:
    """Plans and settings in the home folder are not, and nor are logs and caches."""
    return not (is_temporary(place) or place.startswith("~/.") or _LEFTOVER.search(place))


def _changed(line: str, execution: Execution) -> list[str]:
    changes = (Written, Appended, Removed, Moved, Copied, Touched)
    events = [event for event in _events(line, execution) if isinstance(event, changes)]
    return [paths.join(execution.folder, event.target if isinstance(event, Copied) else event.path) for event in events]


def _events(line: str, execution: Execution) -> list[FileEvent]:
    start = execution.printed[0] if execution.printed else ""
    return files.events(line, exited_zero=execution.exit_code == 0, finished=execution.finished, output=start)
