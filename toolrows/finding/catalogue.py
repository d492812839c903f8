"""Lists sessions, newest first. Of a file, only the start and the lines that name and date it are decoded."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, pairwise
from pathlib import Path

from msgspec import Struct

from toolrows import api, redaction
from toolrows.errors import Error, reason_for
from toolrows.finding import damage, dates
from toolrows.finding.projects import Project
from toolrows.harnesses.registry import BY_NAME, HARNESSES
from toolrows.opening import open_source, open_store, reader_for
from toolrows.reading import files
from toolrows.reading.feed import Feed
from toolrows.reading.sources import Source, errors_named
from toolrows.reading.stores import Store, StoredSession
from toolrows.reading.transcript import Transcript
from toolrows.redaction import Redact, chosen
from toolrows.rows import titles
from toolrows.writers import parallel

_RUN_ENDINGS = (".jsonl", ".ndjson", ".sse")  # such a file is taken for a run's output, even if it holds no session
_TEXT_ENDINGS = (*_RUN_ENDINGS, ".json", ".log", *files.PACKED_ENDINGS)
_ENDINGS = (*_TEXT_ENDINGS, ".db")
_UNSEARCHED = ("node_modules", ".git")
_SHORTEST_ID = 8
_PEEK_BYTES = 8_192
_WORTH_WORKERS = 500  # sessions
_BATCH = 100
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

    def source(self) -> Source:
        """A transcript that records no id takes the one that it is listed by."""
        source = open_source(self.path, self.session)
        if not (self.in_store or self.recorded_id):
            source.transcript.id = self.id
        return source


class _Unusable(Struct):
    reason: str = ""  # none for a file that is only empty


class _Candidate(Struct):
    path: Path
    date: float
    read: Callable[[], Found | _Unusable | None]  # opens it, to learn its id, title and workspace


def usual_places() -> list[Path]:
    """The folders and stores where the harnesses keep sessions, whether or not they exist."""
    return list(dict.fromkeys(place for harness in HARNESSES for place in harness.places()))


class Catalogue:
    def __init__(
        self, roots: Iterable[Path], project: Project | None = None, redact: Redact = True, report: Report | None = None
    ) -> None:
        self.roots = list(roots)
        self.project = project
        self.redact = redact
        self.report = report  # told of each file that cannot be used
        self.since = 0.0  # in epoch seconds; a session that was last active earlier is left out
        self.finds_titles = True  # which takes a pass over each file; a caller that loads the sessions has them anyway
        self.uses_all_cores = False  # for a caller that wants every session, and has no threads of its own
        self.unreadable: list[str] = []  # a line for each folder or store that could not be looked in
        self._unusable: list[Path] = []  # the files that were read, and hold no conversation

    @property
    def gaps(self) -> list[str]:
        """A line for each place where the last listing may have missed a run."""
        return [*self.unreadable, *(f"{path} holds no session that can be read" for path in self.dead_runs)]

    @property
    def dead_runs(self) -> list[Path]:
        """The files of the last listing that look like a run's output, but have no record of a conversation."""
        return [path for path in self._unusable if _is_dead_run(path)]

    def sessions(self, prefix: str = "") -> Iterator[Found]:
        self.unreadable = []
        self._unusable = []
        candidates = [one for root in self.roots for one in self._candidates(root, prefix) if one.date >= self.since]
        seen = set()
        candidates.sort(key=lambda candidate: -candidate.date)
        for candidate, found in zip(candidates, self._read_all(candidates), strict=True):
            if isinstance(found, _Unusable):
                self._skip(candidate.path, found.reason)
                continue
            # A rewound thread goes on in a newer file, and an upgraded store holds a session twice.
            if found and found.id.startswith(prefix) and (mark := _identity(found)) not in seen:
                seen.add(mark)
                yield found

    def _read_all(self, candidates: list[_Candidate]) -> Iterator[Found | _Unusable | None]:
        if not self.uses_all_cores or len(candidates) < _WORTH_WORKERS:
            yield from map(_read, candidates)
            return
        batches = [candidates[start : start + _BATCH] for start in range(0, len(candidates), _BATCH)]
        with parallel.Workers(len(batches) - 1, self.report) as workers:
            tasks = [workers.start(partial(_read_batch, batch)) for batch in batches]
            for found in workers.results(tasks):
                yield from found

    def _candidates(self, root: Path, prefix: str) -> Iterator[_Candidate]:
        for path in self._walk(root):
            try:
                with errors_named(str(path)):
                    if not path.name.endswith(_TEXT_ENDINGS) and (store := open_store(path)):
                        yield from self._in_store(store)
                    elif self.since and path.stat().st_mtime < self.since:
                        continue  # it cannot hold a later record, so it is not opened
                    elif not prefix or prefix in path.name or not _ID_IN_NAME.search(path.name):
                        modified = dates.last_activity(path)
                        yield _Candidate(path, modified, partial(self._from_file, path, modified))
            except Error as error:
                self._skip(path, str(error))

    def _walk(self, root: Path) -> Iterator[Path]:
        """Files that may be sessions, and folders that are stores."""
        if os.path.isfile(root):
            yield root
            return
        for folder, inner, names in os.walk(root, onerror=self._note_unreadable):
            here = Path(folder)
            if inner and _is_store(here):
                inner.clear()
                yield here
                continue
            inner[:] = sorted(name for name in inner if name not in _UNSEARCHED and not _is_companion(here / name))
            paths = [here / name for name in sorted(names) if name.endswith(_ENDINGS)]
            paths = [path for path in paths if not _is_companion(path)]
            yield from files.without_packed_copies(list(filter(os.path.isfile, paths)))

    def _note_unreadable(self, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            self.unreadable.append(f"{error.filename} cannot be read: {reason_for(error)}")

    def _in_store(self, store: Store) -> Iterator[_Candidate]:
        try:
            sessions = store.sessions()
        except Error as error:  # such as a lock, which does not mean that there are none
            self.unreadable.append(f"{store.path} {error}")
            return
        for stored in sessions:
            if stored.is_listed and self._wanted(stored.workspace):
                yield _Candidate(store.path, stored.updated / 1000, partial(self._from_store, store, stored))

    def _from_store(self, store: Store, stored: StoredSession) -> Found:
        title = stored.title
        if not title and self.finds_titles:
            title = _headline_of(store.path, stored.id)
        return Found(
            id=stored.id,
            harness=store.harness,
            path=store.path,
            workspace=stored.workspace,
            title=self._title(title, store.path, stored.id),
            modified=stored.updated / 1000,
            in_store=True,
        )

    def _title(self, headline: str, path: Path, session: str | None = None) -> str:
        if not self.finds_titles:
            return ""
        if not self.redact:
            return titles.of_session(headline)
        masked = redaction.mask(headline, chosen.of(self.redact))[0]
        title = titles.of_session(masked)
        shown_words = masked.split()[: len(title.split())]  # whole, though the title may cut the last
        if any(map(redaction.may_be_copy, shown_words)):  # only the whole session can say
            with suppress(Error):
                return api.read_all(open_source(path, session), self.redact).title
        return title

    def _wanted(self, workspace: str | None) -> bool:
        return self.project is None or self.project.holds(workspace)

    def _from_file(self, path: Path, modified: float) -> Found | _Unusable | None:
        transcript = Transcript()
        feed = Feed(transcript, recognise=reader_for)  # without the path, no companion file is opened
        with errors_named(str(path)):
            for count, chunk in enumerate(files.chunks(path, _PEEK_BYTES), 1):
                feed.framer.feed(chunk)
                if transcript.is_auxiliary or (transcript.workspace and not self._wanted(transcript.workspace)):
                    return None
                # Only after chunks 1, 2, 4, 8 and so on, because the test looks at all that has been read.
                if count.bit_count() == 1 and _has_opening(feed):
                    if self.finds_titles:
                        _read_titles(path, feed)
                    break
            else:
                feed.close()
            if feed.reader:
                feed.reader.look_beside(path)
        if transcript.is_empty:
            return _Unusable()
        if transcript.is_auxiliary or not self._wanted(transcript.workspace):
            return None
        headline = transcript.headline()
        if transcript.lacks_start and not transcript.title and self.finds_titles:
            headline = _headline_of(path)
        return Found(
            # A fork's first records still carry the id of the session that it was copied from.
            id=path.stem if _ID_IN_NAME.fullmatch(path.stem) else transcript.id or path.stem,
            harness=transcript.harness,
            path=path,
            workspace=transcript.workspace,
            title=self._title(headline, path),
            modified=modified,
            recorded_id=transcript.id,
        )

    def _skip(self, path: Path, reason: str) -> None:
        self._unusable.append(path)
        if self.report and reason:
            self.report(reason)


def _read_batch(candidates: list[_Candidate]) -> list[Found | _Unusable | None]:
    return [_read(candidate) for candidate in candidates]


def _read(candidate: _Candidate) -> Found | _Unusable | None:
    try:
        return candidate.read()
    except Error as error:
        return _Unusable(str(error))


def _is_dead_run(path: Path) -> bool:
    """Of a file that gave no session."""
    name = files.unpacked_name(path)
    if name.endswith(".json"):
        return damage.may_be_damaged_session(path)
    return name.endswith((*_RUN_ENDINGS, ".db"))


def _identity(found: Found) -> object:
    harness = BY_NAME.get(found.harness)
    # A copy under another name, such as a saved stream, is listed for itself.
    continues = found.in_store or (harness and harness.newer_file and found.id in found.path.name)
    if continues:
        return (found.harness, found.id)
    return found.path


def _headline_of(path: Path, session: str | None = None) -> str:
    """By reading all of it, with its other files."""
    source = open_source(path, session)
    source.pump()
    return source.transcript.headline()


def _has_opening(feed: Feed) -> bool:
    # An event stream can rename its session anywhere, and is read to its end.
    return not feed.transcript.must_end and bool(feed.transcript.opening())


def _read_titles(path: Path, feed: Feed) -> None:
    """Hands the reader those later lines that can name the session."""
    harness = BY_NAME.get(feed.transcript.harness)
    if harness is None:
        return
    data = files.whole(path)
    for start in sorted({data.rfind(b"\n", 0, offset) + 1 for offset in harness.title_offsets(data)}):
        end = data.find(b"\n", start)
        feed.framer.record(data[start:end] if end >= 0 else data[start:])


def _is_store(folder: Path) -> bool:
    """Whether the folder itself is one, rather than having one inside it."""
    with suppress(OSError):
        store = open_store(folder)
        return store is not None and store.path == folder
    return False


def _is_companion(path: Path) -> bool:
    return any(harness.is_companion(path) for harness in HARNESSES)


def short_ids(ids: list[str]) -> dict[str, str]:
    """The start of each id, long enough to tell it from the others."""
    needed = dict.fromkeys(ids, _SHORTEST_ID)
    for one, following in pairwise(sorted(needed)):
        shared = next((at for at, (a, b) in enumerate(zip(one, following, strict=False)) if a != b), len(one))
        needed[one] = max(needed[one], shared + 2)
        needed[following] = max(_SHORTEST_ID, shared + 2)
    return {one: one[:size] for one, size in needed.items()}


def resolve(prefix: str, catalogue: Catalogue) -> Found:
    """The one session whose id starts with the prefix, without its title."""
    catalogue.finds_titles = False
    found = list(catalogue.sessions(prefix))
    exact = [one for one in found if one.id == prefix]
    if exact or len(found) == 1:
        return (exact or found)[0]
    if not found:
        raise Error(f"{prefix}: no such file or session")
    catalogue.finds_titles = True
    listing = "".join(f"\n  {one.id}  {one.harness}  {one.title}" for one in islice(catalogue.sessions(prefix), 20))
    raise Error(f"{prefix} is the start of {len(found)} session ids:{listing}")
