"""Where calls wrote: inside the workspace, outside it, or only in a folder for temporary files."""

import re

from toolrows.facts.executions import Execution
from toolrows.facts.record import Facts
from toolrows.model.file_events import Change, Copied, FileEvent, Touched
from toolrows.shell.commands import SimpleCommand
from toolrows.text import paths

_TEMPORARY = re.compile(
    r"(?:/private)?/(?:tmp|var/tmp|var/folders)(?:/|$)|.{0,200}[\\/]AppData[\\/]Local[\\/]Temp[\\/]"
)
_LEFTOVER = re.compile(r"\.log$|(?:^|/)(?:__pycache__|\.\w+_cache)(?:/|$)")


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


def changes_work(facts: Facts, artifacts: frozenset[str]) -> bool:
    """Whether a call may have changed a file that a check could depend on."""
    if facts.action.kind == "edit" or facts.call.measured:
        return any(_is_work(event, None, facts.workspace, artifacts) for event in facts.events)
    return any(changes_after(None, execution, facts.workspace, artifacts) for execution in facts.executions)


def changes_after(
    command: SimpleCommand | None, execution: Execution, workspace: str | None, artifacts: frozenset[str]
) -> bool:
    """Whether a line changed such a file after one of its commands, or with None, at all."""
    first = _end_of_pipeline(command, execution) + 1 if command else 0
    later = [event for index, event in execution.events if index >= first]
    return any(_is_work(event, execution.folder, workspace, artifacts) for event in later)


def is_stashed(command: SimpleCommand, execution: Execution) -> bool:
    """As in `git stash && pytest; git stash pop`."""
    later = execution.run.parsed.commands[command.index :]
    return any(other.arguments[:2] in (("stash", "pop"), ("stash", "apply")) for other in later)


def _end_of_pipeline(command: SimpleCommand, execution: Execution) -> int:
    while command.piped_to is not None:
        command = execution.run.parsed.commands[command.piped_to]
    return command.index


def _is_work(event: FileEvent, folder: str | None, workspace: str | None, artifacts: frozenset[str]) -> bool:
    """Plans and settings in the home folder are not, and nor are logs and caches."""
    if not isinstance(event, Change) or (isinstance(event, Touched) and event.cause == "mention"):
        return False
    place = placed(paths.join(folder, event.target if isinstance(event, Copied) else event.path), workspace)
    return not (is_temporary(place) or place.startswith("~/.") or _LEFTOVER.search(place) or place in artifacts)
