"""The command that opens a call's file. It is a list of words, and no file's name is ever taken for a command."""

import os
import shutil
from pathlib import Path

from toolrows import system
from toolrows.errors import Error
from toolrows.rows.excerpts import Place

# Editors that take `path:line`, with the options that they need for it. The others take `+line path`.
_COLON_STYLE = {
    **dict.fromkeys(("code", "code-insiders", "codium", "cursor", "windsurf"), ("--goto",)),
    **dict.fromkeys(("subl", "zed", "hx"), ()),
}
_SPECIAL_TO_CMD = "&^%!"  # of those that a file's name can hold


def command(place: Place, workspace: str | None) -> list[str]:
    editor = system.command_words(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "")
    if not editor:
        raise Error("set $EDITOR to open files")
    # An absolute path cannot be taken for an option.
    file = os.path.abspath(os.path.join(workspace or "", os.path.expanduser(place.path)))
    if not os.path.isfile(file):
        raise Error(f"there is no file {file}")
    name = Path(editor[0]).stem.lower()
    if system.IS_WINDOWS:
        editor[0] = _windows_program(editor[0], file)
    if name == "notepad":  # it cannot be given a line
        return [*editor, file]
    options = _COLON_STYLE.get(name)
    if options is None:
        return [*editor, f"+{place.line}", file]
    return [*editor, *options, f"{file}:{place.line}"]


def _windows_program(name: str, file: str) -> str:
    """`code` is a batch file there. It starts only by its whole name, and cmd.exe then reads its arguments."""
    found = shutil.which(name)
    program = found if found and os.path.isabs(found) else name  # `which` also looks in the current folder
    if program.lower().endswith((".bat", ".cmd")) and any(sign in file for sign in _SPECIAL_TO_CMD):
        raise Error(f"{name} is a batch file, which cannot safely be given {file}")
    return program
