"""Short names for the places in a title: a folder that a command goes to, and a file in another checkout."""

import re
from collections.abc import Sequence

from toolrows.facts.record import Facts
from toolrows.model.actions import Command
from toolrows.shell import options, parsing
from toolrows.text import paths

_FOLDER_CHARS = 40
# Tools keep worktrees in a hidden folder of the project, or in one beside it or under their own home.
_IN_WORKTREES = re.compile(r"(?:^|/)[^/]*worktrees/([^/]+)(?:/(.+))?$")


def in_checkout(path: str, workspace: str | None, worktrees: Sequence[str]) -> tuple[str, str]:
    """The name of the other checkout that a path is in, if it is, and the path from there.

    The path is as `paths.relative` gives it.
    """
    if not worktrees and "worktrees" not in path:
        return "", path
    for worktree in worktrees:
        inner = paths.relative(paths.join(workspace, path), worktree)
        if not paths.is_outside(inner):
            return paths.split(worktree)[1], inner
    found = _IN_WORKTREES.search(path.replace("\\", "/"))
    if found and (paths.is_outside(path) or path.startswith(".")):
        return found[1], found[2] or "."
    return "", path


def without_cd(line: str, workspace: str | None, worktrees: Sequence[str] = ()) -> tuple[str, str]:
    """A command without the `cd /long/path &&` that would crowd it out, and a name for that folder if it needs one."""
    folder, rest = parsing.leading_cd(line)
    if not paths.is_absolute(folder):
        return line, ""
    folder = paths.relative(folder.rstrip("/\\") or folder, workspace)
    checkout, inner = in_checkout(folder, workspace, worktrees)
    name = "/".join(part for part in (checkout, paths.from_home(inner)) if part not in ("", "."))
    if len(name) > _FOLDER_CHARS:
        name = "…/" + paths.split(name)[1]
    return rest, name


def added_worktrees(facts: Facts) -> list[str]:
    """The folders that a command makes with `git worktree add`."""
    command = facts.action.content
    if facts.outcome != "ok" or not isinstance(command, Command) or "worktree add" not in command.line:
        return []
    start = paths.join(facts.call.cwd or facts.workspace, command.cwd or ".")
    folders = []
    for simple in parsing.read(parsing.line_of(command)).commands:
        if simple.program == "git" and simple.arguments[:2] == ("worktree", "add"):
            operands = options.operands(simple.words[3:], valued="-b -B --reason")
            if operands and (folder := simple.path(operands[0])):
                folders.append(paths.join(start, folder))
    return [folder for folder in folders if paths.is_absolute(folder) and folder != facts.workspace]
