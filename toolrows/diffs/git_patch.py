"""Writes one file's change as `git apply` takes it."""

import re
from collections.abc import Sequence

from toolrows.diffs.compare import count
from toolrows.model.changes import ChangeKind, Hunk

_NEEDS_QUOTES = re.compile(r'["\\\x00-\x1f\x7f-\x9f]')


def text(path: str, change: ChangeKind, hunks: Sequence[Hunk], *, source: str | None = None) -> str:
    # A patch has no absolute paths. One for a file outside the workspace applies at the root.
    old_path, new_path = (source or path).lstrip("/"), path.lstrip("/")
    old, new = _quoted("a/" + old_path), _quoted("b/" + new_path)
    lines = [f"diff --git {old} {new}"]
    if change == "added":
        lines.append("new file mode 100644")
        old = "/dev/null"
    elif change == "deleted":
        lines.append("deleted file mode 100644")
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
