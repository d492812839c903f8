"""The MCP servers in the user's OpenCode configuration: the only way to split a name like `my_db_run_query`."""

import os
import re
from contextlib import suppress
from pathlib import Path

from toolrows.data.values import dig, obj, parsed

_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+")|,(?=\s*[}\]])')


def servers(workspace: str | None) -> set[str]:
    folders = [Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"]
    folders += [Path(folder) for folder in [os.environ.get("OPENCODE_CONFIG_DIR")] if folder]
    # A transcript never chooses what is read, so the project's file counts only when the user is in that folder.
    with suppress(FileNotFoundError):  # the current folder may have been deleted
        if workspace == os.getcwd():
            folders.append(Path.cwd())
    paths = [folder / name for folder in folders for name in ("opencode.json", "opencode.jsonc", "config.json")]
    paths += [Path(path) for path in [os.environ.get("OPENCODE_CONFIG")] if path]
    return {name for path in paths for name in _servers_in(path)}


def _servers_in(path: Path) -> list[str]:
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return []
    listed = obj(dig(parsed(_TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)).strip()), "mcp"))
    return list(obj(listed.get("servers")) or listed)
