"""Lists sessions, newest first, reading no more of a file than its first prompt and its last title."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from msgspec import Struct

from toolrows.data.values import string
from toolrows.errors import Error
from toolrows.finding.places import Project
from toolrows.model.calls import Json
from toolrows.readers.codex.threads import current
from toolrows.readers.feed import Feed
from toolrows.readers.opencode.stores import Store, last_change, open_store
from toolrows.readers.sources import named
from toolrows.reading import files
from toolrows.reading.transcript import Transcript
from toolrows.rows.assembly import session_title

_ENDINGS = (".jsonl", ".jsonl.zst", ".json", ".sse", ".db")
_COMPANION_FOLDERS = ("subagents", "tool-results", "node_modules", ".git")
_PEEK_BYTES = 8_192
_TAIL_BYTES = 32_768
_TITLE_MARKS = (b'-title"', b'"session_info"', b'"thread_name_updated"')
_ID_IN_NAME = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}")

Report = Callable[[str], None]


class Found(Struct):
    id: str
    harness: str
    path: Path
    workspace: str | None
    title: str
    modified: float  # epoch seconds
    in_store: bool = False

    @property
    def session(self) -> str | None:
        """What to ask a store for."""
        return self.id if self.in_store else None


class Catalogue:
    def __init__(
        self, roots: Iterable[Path], project: Project | None = None, redact: bool = True, report: Report | None = None
    ) -> None:
        self.roots = list(roots)
        self.project = project
        self.redact = redact
        self.report = report  # told of each file that cannot be used

    def sessions(self, prefix: str = "") -> Iterator[Found]:
        candidates = [candidate for root in self.roots for candidate in self._candidates(root, prefix)]
        seen = set()
        for _, read in sorted(candidates, key=lambda candidate: -candidate[0]):
            found = read()
            # A rewound thread goes on in a newer file, and an upgraded store holds a session twice.
            if found and found.id.startswith(prefix) and (mark := _identity(found)) not in seen:
                seen.add(mark)
                yield found

    def _candidates(self, root: Path, prefix: str) -> Iterator[tuple[float, Callable[[], Found | None]]]:
        for path in _walk(root):
            try:
                with named(str(path)):
                    store = open_store(path) if not path.name.endswith(_ENDINGS[:-1]) else None
                    if store:
                        yield from self._in_store(store)
                    elif not prefix or prefix in path.name or not _ID_IN_NAME.search(path.name):
                        modified = path.stat().st_mtime
                        yield modified, partial(self._peek, path, modified)
            except Error as error:
                self._skip(error)

    def _in_store(self, store: Store) -> Iterator[tuple[float, Callable[[], Found | None]]]:
        for info in store.sessions():
            if not info.get("parentID") and not info.get("empty") and self._wanted(string(info.get("directory"))):
                modified = last_change(info) / 1000
                yield modified, partial(self._from_info, store, info, modified)

    def _from_info(self, store: Store, info: Json, modified: float) -> Found:
        title = session_title(string(info.get("title")), self.redact)
        return Found(info["id"], "opencode", store.path, string(info.get("directory")) or None, title, modified, True)

    def _wanted(self, workspace: str | None) -> bool:
        return self.project is None or self.project.holds(workspace)

    def _peek(self, path: Path, modified: float) -> Found | None:
        log = Transcript()
        feed = Feed(log)  # without the path, no companion file is opened
        try:
            with named(str(path)):
                for chunk in files.chunks(path, _PEEK_BYTES):
                    feed.framer.feed(chunk)
                    if log.is_sub_agent or (log.workspace and not self._wanted(log.workspace)):
                        return None
                    if log.entries and (log.opening() is not None or len(log.entries) > 20):
                        _read_last_title(path, feed)
                        break
                else:
                    feed.close()
        except Error as error:
            self._skip(error)
            return None
        if not log.entries or log.is_sub_agent or log.opening() == "Warmup" or not self._wanted(log.workspace):
            return None
        # A fork's first records still carry the id of the session that it was copied from.
        own_id = path.stem if _ID_IN_NAME.fullmatch(path.stem) else log.id or path.stem
        title = session_title(log.headline(), self.redact)
        return Found(own_id, log.harness, path, log.workspace, title, modified)

    def _skip(self, error: Error) -> None:
        if self.report:
            self.report(str(error))


def _identity(found: Found) -> object:
    continues = found.in_store or found.path.name.startswith("rollout-")
    return (found.harness, found.id) if continues else found.path


def _read_last_title(path: Path, feed: Feed) -> None:
    if path.suffix != ".jsonl":
        return
    with path.open("rb") as file:
        file.seek(max(os.fstat(file.fileno()).st_size - _TAIL_BYTES, 0))
        tail = file.read()
    for at in sorted(at for mark in _TITLE_MARKS if (at := tail.rfind(mark)) >= 0):
        line = tail[tail.rfind(b"\n", 0, at) + 1 :].partition(b"\n")[0]
        feed.framer.record(line, complaint="")


def _walk(root: Path) -> Iterator[Path]:
    """Files that may be sessions, and storage folders."""
    if not root.is_dir():
        yield from [root] if root.exists() else []
        return
    for folder, inner, names in os.walk(root):
        here = Path(folder)
        if "session" in inner and "message" in inner:
            inner.clear()
            yield here
            continue
        inner[:] = [name for name in inner if name not in _COMPANION_FOLDERS]
        paths = [here / name for name in names if name.endswith(_ENDINGS) and not name.startswith("agent-")]
        yield from current([path for path in paths if path.is_file()])


def resolve(prefix: str, catalogue: Catalogue) -> Found:
    """The one session whose id starts with the prefix."""
    found = list(catalogue.sessions(prefix))
    exact = [one for one in found if one.id == prefix]
    if exact or len(found) == 1:
        return (exact or found)[0]
    if not found:
        raise Error(f"{prefix}: no such file or session")
    listing = "".join(f"\n  {one.id}  {one.harness}  {one.title}" for one in found[:20])
    raise Error(f"{prefix} is the start of {len(found)} session ids:{listing}")
