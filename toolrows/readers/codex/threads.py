"""Finds a thread's other rollout files: the one that it continues, and its sub-agents'."""

import re
from pathlib import Path

from toolrows.reading import files

_THREAD = re.compile(r"[\w-]{1,100}")
_FOLDERS = ("sessions", "archived_sessions")


def rollouts(near: Path, thread: str) -> list[Path]:
    """The thread's files, oldest first, from the session folders that `near` is in, or else from its own folder."""
    if not _THREAD.fullmatch(thread):
        return []
    near = near.absolute()
    store = next((above for above in near.parents[:4] if above.name in _FOLDERS), None)
    pattern = f"rollout-*{thread}*.jsonl*"
    if store:
        roots = [store.with_name(name) for name in _FOLDERS]
        found = [(root, path) for root in roots for depth in ("", "*/*/*/") for path in root.glob(depth + pattern)]
    else:
        found = [(near.parent, path) for path in near.parent.glob(pattern)]
    return sorted(
        current([path for root, path in found if path.suffix in (".jsonl", ".zst") and files.inside(root, path)]),
        key=lambda path: path.name,
    )


def current(paths: list[Path]) -> list[Path]:
    """Where a rollout is there both plain and compressed, the plain one counts."""
    names = {path.name for path in paths}
    return [path for path in paths if not (path.name.endswith(".zst") and path.name[:-4] in names)]
