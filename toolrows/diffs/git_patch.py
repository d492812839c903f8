"""Writes one file's change as `git apply` takes it."""

import re
from collections.abc import Sequence

from toolrows.diffs.compare import count
from toolrows.model.changes import ChangeKind, Hunk

ORDINARY_MODE = "100644"
EXECUTABLE_MODE = "100755"
_NEEDS_QUOTES = re.compile(r'["\\\x00-\x1f\x7f-\x9f]')


def text(
    path: str,
    change: ChangeKind,
    hunks: Sequence[Hunk],
    *,
    source: str | None = None,
    modes: tuple[str | None, str | None] = (None, None),
) -> str:
    """`modes` are git's, before and after. A file whose mode is not known is taken for an ordinary one."""
    old_mode, new_mode = (mode or ORDINARY_MODE for mode in modes)
    # A patch has no absolute paths. One for a file outside the workspace applies at the root.
    old_path, new_path = (source or path).lstrip("/"), path.lstrip("/")
    old, new = _quoted("a/" + old_path), _quoted("b/" + new_path)
    lines = [f"diff --git {old} {new}"]
    if change in ("modified", "renamed") and old_mode != new_mode:
        lines += [f"old mode {old_mode}", f"new mode {new_mode}"]
    if change == "added":
        lines.append(f"new file mode {new_mode}")
        old = "/dev/null"
    elif change == "deleted":
        lines.append(f"deleted file mode {old_mode}")
        new = "/dev/null"
    elif source:
        lines += [f"rename from {_quoted(old_path)}", f"rename to {_quoted(new_path)}"]
    if hunks:
        # As in git's own patches, a tab ends a name that has spaces.
        for sign, name in (("---", old), ("+++", new)):
            ending = "\t" if " " in name else ""
            lines.append(f"{sign} {name}{ending}")
    for hunk in hunks:
        lines += [header(hunk), hunk.text]
    return "\n".join(lines) + "\n"


def header(hunk: Hunk) -> str:
    added, removed = count([hunk])
    kept = hunk.text.count("\n ") + hunk.text.startswith(" ")
    return f"@@ -{_range(hunk.old_start or 1, kept + removed)} +{_range(hunk.new_start or 1, kept + added)} @@"


def _range(start: int, length: int) -> str:
    if length == 1:
        return str(start)
    return f"{start if length else start - 1},{length}"


def _quoted(path: str) -> str:
    if not _NEEDS_QUOTES.search(path):
        return path
    return '"' + _NEEDS_QUOTES.sub(lambda found: "".join(f"\\{byte:03o}" for byte in found[0].encode()), path) + '"'
