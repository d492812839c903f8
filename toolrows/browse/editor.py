"""The command that opens a call's file. It is a list of words, and no shell ever sees it."""

import os
import shlex
from pathlib import Path

from toolrows.errors import Error
from toolrows.rows.excerpts import Place

# Editors that take `path:line`, with the options that they need for it. The others take `+line path`.
_COLON_STYLE = {
    **dict.fromkeys(("code", "code-insiders", "codium", "cursor", "windsurf"), ("--goto",)),
    **dict.fromkeys(("subl", "zed", "hx"), ()),
}


def command(place: Place, workspace: str | None) -> list[str]:
    try:
        editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "")
    except ValueError:
        editor = []
    if not editor:
        raise Error("set $EDITOR to open files")
    # An absolute path cannot be taken for an option.
    file = os.path.abspath(os.path.join(workspace or "", os.path.expanduser(place.path)))
    if not os.path.isfile(file):
        raise Error(f"there is no file {file}")
    options = _COLON_STYLE.get(Path(editor[0]).stem)
    if options is None:
        return [*editor, f"+{place.line}", file]
    return [*editor, *options, f"{file}:{place.line}"]
