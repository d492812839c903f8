"""Finds a thread's other rollout files: the one that it continues, and its sub-agents'."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from toolrows.data.values import dig, parsed, string
from toolrows.reading import files

SESSION_FOLDERS = ("sessions", "archived_sessions")
_THREAD = re.compile(r"[\w-]{1,100}")
# How a rollout names a sub-agent's thread, or the one that it continues.
_REFERENCE = rb'(?:"agent_thread_id|"agent_id\\|"history_base":\{"thread_id)": ?\\?"([\w-]+)'


def rollouts(near: Path, thread: str) -> list[Path]:
    """The thread's files, oldest first, from the session folders that `near` is in, or else from its own folder."""
    if not _THREAD.fullmatch(thread):
        return []
    near = near.absolute()
    store = _store_of(near)
    pattern = f"rollout-*{thread}*.jsonl*"
    if store:
        roots = [store.with_name(name) for name in SESSION_FOLDERS]
        found = [(root, path) for root in roots for depth in ("", "*/*/*/") for path in root.glob(depth + pattern)]
    else:
        found = [(near.parent, path) for path in near.parent.glob(pattern)]
    usable = [path for root, path in found if path.suffix in (".jsonl", ".zst") and files.inside(root, path)]
    return sorted(files.without_packed_copies(usable), key=lambda path: path.name)


def newer_rollout(path: Path, thread: str) -> Path | None:
    """A rewind starts another file, and archiving or compressing a thread moves its own."""
    if not path.name.startswith("rollout-") or thread not in path.name:
        return None  # a copy under another name stands for itself
    newest = next(reversed(rollouts(path, thread)), None)
    if newest is None or (newest.name <= path.name and path.exists()):
        return None
    is_begun = newest.suffix != ".jsonl" or files.first_line(newest.parent, newest).endswith("\n")
    return newest if is_begun else None


def _store_of(path: Path) -> Path | None:
    return next((above for above in path.absolute().parents[:4] if above.name in SESSION_FOLDERS), None)


def given_name(near: Path, thread: str) -> str:
    """The thread's latest name in the index beside the session folders."""
    store = _store_of(near)
    index = store and files.inside(store.parent, store.with_name("session_index.jsonl"))
    if not index:
        return ""
    status = index.stat()
    return _names(index, (status.st_size, status.st_mtime_ns)).get(thread, "")


@lru_cache(maxsize=4)
def _names(index: Path, version: object) -> dict[str, str]:
    entries = map(parsed, (files.spilled(index.parent, index) or "").split("\n"))
    return {string(dig(entry, "id")): string(dig(entry, "thread_name")) for entry in entries}


def named_in(path: Path) -> Iterator[Path]:
    """The files of every thread that a rollout names, and of those that they name, found without decoding them."""
    import re2

    reference = re2.compile(_REFERENCE)
    paths = [path]
    threads = set[str]()
    for current in paths:
        for chunk in files.overlapping_chunks(current):
            for thread in {found[1].decode() for found in reference.finditer(chunk)} - threads:
                threads.add(thread)
                fresh = [other for other in rollouts(current, thread) if other not in paths]
                paths += fresh
                yield from fresh
