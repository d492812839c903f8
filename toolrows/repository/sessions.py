"""Some sessions, seen from a repository: which of their files is which of its own, and what their calls wrote there."""

import os
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from toolrows.data import values
from toolrows.files.net import origins
from toolrows.model.actions import Command
from toolrows.model.history import FileHistory, FileLine, FileStep, History, KnownText
from toolrows.model.session import Concealer, Session
from toolrows.repository.differences import Difference
from toolrows.repository.git import Repository
from toolrows.repository.writings import Author, Writings, squeezed
from toolrows.shell import files
from toolrows.text import paths

_LINES_OF_A_RENAME = 3


class _Followed(NamedTuple):
    """A file as one session knew it."""

    history: FileHistory
    paths: list[str]  # each that it had, from the repository's root if it was inside
    authors: dict[str, Author]  # of that session, by their rows' keys


class Sessions:
    def __init__(
        self,
        sessions: Sequence[Session],
        repository: Repository,
        concealers: Sequence[Concealer],
        names: Mapping[str, str] | None = None,
    ) -> None:
        """`names` has what to call each session, by its id, where a call's number alone is not enough."""
        self.authors: dict[str, Author] = {}
        self._repository = repository
        self._concealers = list(concealers)
        self._by_name: dict[str, list[_Followed]] = {}
        self._commands: list[tuple[Author, str]] = []
        for number, session in enumerate(sorted(sessions, key=lambda session: session.started or 0)):
            if names is None:
                self._add(session, key_prefix="", name="")
            else:
                self._add(session, key_prefix=f"{number}-", name=names[session.id])

    def _add(self, session: Session, *, key_prefix: str, name: str) -> None:
        authors = {}
        for key, origin in origins.of(session, {row.key for row in session.rows}).items():
            author = Author(key_prefix + key, session, replace(origin, session=name))
            authors[key] = self.authors[author.key] = author
            content = origin.row.action.content
            if isinstance(content, Command) and origin.row.outcome in ("ok", "error"):
                self._commands.append((author, content.line))
        for history in session.history.get().files:
            own = [history.path, *(step.moves_to for step in history.steps if step.moves_to)]
            placed = [self._from_root(path, session.workspace) for path in own]
            for file_name in {posixpath.basename(path) for path in placed}:
                self._by_name.setdefault(file_name, []).append(_Followed(history, placed, authors))

    def _from_root(self, path: str, workspace: str | None) -> str:
        return paths.relative(paths.join(workspace, path), str(self._repository.root)).replace("\\", "/")

    def writings(self, names: set[str]) -> Writings:
        """What the calls did to one file. `names` are the paths that it has had, from the repository's root."""
        found = Writings()
        file_names = {posixpath.basename(name) for name in names}
        namesakes = {id(file.history): file for name in sorted(file_names) for file in self._by_name.get(name, ())}
        for file in namesakes.values():
            if any(self._is_same(path, name) for path in file.paths for name in names):
                found.take(file.history, file.authors)
        for author, line in self._commands:
            for name in file_names:
                if name in line:
                    found.passages += [(author, squeezed(text) or "") for text in files.scripts_writing(line, name)]
        found.sort()
        return found

    def _is_same(self, path: str, name: str) -> bool:
        """A path in another checkout, or on another machine, stands for its longest end that is a file here."""
        if path == name or not path.endswith(f"/{name}"):
            return path == name
        if not paths.is_outside(path) and "worktrees/" not in path:
            return False
        folders = path.removesuffix(f"/{name}").strip("/").split("/")
        longer = ("/".join([*folders[start:], name]) for start in range(1, len(folders)))
        return not any(map(self._exists, longer))

    def _exists(self, path: str) -> bool:
        return os.path.lexists(self._repository.root / path)

    def under_another_name(self, lines: Sequence[FileLine]) -> Writings:
        """For a file that was renamed before git first saw it: those of a file that is gone, and mostly matches."""
        wanted = {text for text in map(squeezed, lines) if text and len(text) > 1}
        for written, found in self._of_gone_files:
            shared = len(wanted & written)
            if shared >= _LINES_OF_A_RENAME and shared * 2 > len(wanted):
                return found
        return Writings()

    @cached_property
    def _of_gone_files(self) -> list[tuple[set[str], Writings]]:
        gone = []
        for file in (each for namesakes in self._by_name.values() for each in namesakes):
            parts = file.paths[-1].strip("/").split("/")
            if not any(self._exists("/".join(parts[start:])) for start in range(len(parts))):
                found = Writings()
                found.take(file.history, file.authors)
                gone.append(({written.window.text for written in found.added}, found))
        return gone

    def learn_secrets(self, files: Iterable[Difference]) -> None:
        """As if a call had read the files: a name can give a secret away, and one file the copy in another."""
        if self._concealers:
            texts = ((file.path, "".join(lines)) for file in files for lines in (file.before, file.after))
            self._concealers[0] = self._concealers[0].having_read(texts)

    def masked(self, before: Sequence[str], after: Sequence[str]) -> tuple[Sequence[FileLine], Sequence[FileLine]]:
        """Two versions of a file, masked as the calls' own lines are, so that the two still match."""
        step = FileStep(turn=0, text=KnownText(tuple(after)))
        history = History((FileHistory(path="", existed=True, text=KnownText(tuple(before)), steps=(step,)),))
        for concealer in self._concealers:
            history = concealer.masked(history)
        file = history.files[0]
        return file.text.lines, (file.steps[0].text or KnownText()).lines

    def masked_path(self, path: str) -> str:
        path = values.encodable(path)
        for concealer in self._concealers:
            path = concealer.masked(path)
        return path
