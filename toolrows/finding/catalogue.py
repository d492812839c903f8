"""Lists sessions, newest first, reading no more of a file than its first prompt and its last title."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct

from toolrows.errors import Error
from toolrows.finding.places import Project
from toolrows.harnesses.registry import BY_NAME, HARNESSES
from toolrows.opening import open_store, reader_for
from toolrows.reading import files
from toolrows.reading.feed import Feed
from toolrows.reading.sources import errors_named
from toolrows.reading.stores import Store, StoredSession
from toolrows.reading.transcript import Transcript
from toolrows.rows.assembly import session_title

_ENDINGS = (".jsonl", ".jsonl.zst", ".json", ".sse", ".db")
_UNSEARCHED = ("node_modules", ".git")
_PEEK_BYTES = 8_192
_TAIL_BYTES = 32_768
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
    recorded_id: str = ""  # the id in its records, by which its other files are found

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
                with errors_named(str(path)):
                    store = open_store(path) if not path.name.endswith(_ENDINGS[:-1]) else None
                    if store:
                        yield from self._in_store(store)
                    elif not prefix or prefix in path.name or not _ID_IN_NAME.search(path.name):
                        modified = path.stat().st_mtime
                        yield modified, partial(self._peek, path, modified)
            except Error as error:
                self._skip(error)

    def _in_store(self, store: Store) -> Iterator[tuple[float, Callable[[], Found | None]]]:
        for stored in store.sessions():
            if stored.is_listed and self._wanted(stored.workspace):
                yield stored.updated / 1000, partial(self._from_store, store, stored)

    def _from_store(self, store: Store, stored: StoredSession) -> Found:
        return Found(
            id=stored.id,
            harness=store.harness,
            path=store.path,
            workspace=stored.workspace,
            title=session_title(stored.title, self.redact),
            modified=stored.updated / 1000,
            in_store=True,
        )

    def _wanted(self, workspace: str | None) -> bool:
        return self.project is None or self.project.holds(workspace)

    def _peek(self, path: Path, modified: float) -> Found | None:
        transcript = Transcript()
        feed = Feed(transcript, recognise=reader_for)  # without the path, no companion file is opened
        try:
            with errors_named(str(path)):
                for chunk in files.chunks(path, _PEEK_BYTES):
                    feed.framer.feed(chunk)
                    if transcript.is_auxiliary or (transcript.workspace and not self._wanted(transcript.workspace)):
                        return None
                    if transcript.entries and (transcript.opening() is not None or len(transcript.entries) > 20):
                        _read_last_title(path, feed)
                        break
                else:
                    feed.close()
        except Error as error:
            self._skip(error)
            return None
        if transcript.is_empty or transcript.is_auxiliary or not self._wanted(transcript.workspace):
            return None
        # A fork's first records still carry the id of the session that it was copied from.
        own_id = path.stem if _ID_IN_NAME.fullmatch(path.stem) else transcript.id or path.stem
        title = session_title(transcript.headline(), self.redact)
        return Found(own_id, transcript.harness, path, transcript.workspace, title, modified, recorded_id=transcript.id)

    def _skip(self, error: Error) -> None:
        if self.report:
            self.report(str(error))


def _identity(found: Found) -> object:
    harness = BY_NAME.get(found.harness)
    # A copy under another name, such as a saved stream, is listed for itself.
    continues = found.in_store or (harness and harness.spans_files and found.id in found.path.name)
    return (found.harness, found.id) if continues else found.path


def _read_last_title(path: Path, feed: Feed) -> None:
    harness = BY_NAME.get(feed.transcript.harness)
    if path.suffix != ".jsonl" or harness is None:
        return
    with path.open("rb") as file:
        file.seek(max(os.fstat(file.fileno()).st_size - _TAIL_BYTES, 0))
        tail = file.read()
    for at in sorted(at for mark in harness.title_marks if (at := tail.rfind(mark)) >= 0):
        line = tail[tail.rfind(b"\n", 0, at) + 1 :].partition(b"\n")[0]
        feed.framer.record(line, complaint="")


def _walk(root: Path) -> Iterator[Path]:
    """Files that may be sessions, and storage folders."""
    if not root.is_dir():
        yield from [root] if root.exists() else []
        return
    for folder, inner, names in os.walk(root):
        here = Path(folder)
        if inner and _is_store(here):
            inner.clear()
            yield here
            continue
        inner[:] = [name for name in inner if name not in _UNSEARCHED and not _is_companion(here / name)]
        paths = [here / name for name in names if name.endswith(_ENDINGS)]
        yield from files.without_packed_copies([path for path in paths if path.is_file() and not _is_companion(path)])


def _is_store(folder: Path) -> bool:
    """Whether the folder itself is one, rather than having one inside it."""
    with suppress(OSError):
        store = open_store(folder)
        return store is not None and store.path == folder
    return False


def _is_companion(path: Path) -> bool:
    return any(harness.is_companion(path) for harness in HARNESSES)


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
