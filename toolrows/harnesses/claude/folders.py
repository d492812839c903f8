"""Where the other files of a Claude Code session are. Reading and searching both look here."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from toolrows.data.content import flatten
from toolrows.data.values import dig, instant, obj, parsed, string
from toolrows.reading import files

_SAFE_NAME = re.compile(r"\w[\w-]{0,200}")
_BACKUP_NAME = re.compile(r"\w{1,200}@v\d{1,9}")
_INNER_FILES = ("subagents/*.jsonl", "subagents/workflows/*/agent-*.jsonl", "tool-results/*")


class Opening(Struct, frozen=True, kw_only=True):
    session: str
    task: str
    at: float


class SessionFolders:
    def __init__(self, path: Path | None, session: str) -> None:
        self._session = session
        self._folders: list[Path] = []
        if path is None:
            return
        own = path.with_suffix("")
        if path.parent.name == "subagents":
            own = path.absolute().parent.parent
        elif path.absolute().match("subagents/workflows/*/*"):
            own = path.absolute().parents[3]
        self._folders.append(own)
        # A copied transcript may have been renamed, so its folder is also looked for by the session's id.
        if session != own.name and _SAFE_NAME.fullmatch(session):
            self._folders.append(own.with_name(session))

    def agent_file(self, agent: str) -> Path | None:
        if not _SAFE_NAME.fullmatch(agent):
            return None
        for folder in self._folders:
            for place in (folder / "subagents", folder.parent):  # older releases keep it beside the session's
                if path := files.inside(folder.parent, place / f"agent-{agent}.jsonl"):
                    return path
        return None

    def backup(self, name: str) -> str | None:
        """The text of a file as Claude Code copied it. The copies are kept beside its folder of projects."""
        if not self._folders or not _SAFE_NAME.fullmatch(self._session) or not _BACKUP_NAME.fullmatch(name):
            return None
        folder = self._folders[0].absolute().parent.parent.parent / "file-history" / self._session
        return files.spilled(folder, folder / name)

    def workflow_agents(self, run: str, skipped: Container[str]) -> list[tuple[str, Path]]:
        """The id and file of each agent of a workflow's run, in the order in which they began."""
        found = []
        for folder in self._folders if _SAFE_NAME.fullmatch(run) else ():
            for path in folder.glob(f"subagents/workflows/{run}/agent-*.jsonl"):
                agent = path.stem.removeprefix("agent-")
                if agent not in skipped and files.inside(folder.parent, path):
                    began = string(dig(parsed(files.first_line(folder.parent, path)), "timestamp"))
                    found.append((began, agent, path))
        return [(agent, path) for _, agent, path in sorted(found)]

    def agent_openings(self, skipped: Container[str] = ()) -> Iterator[tuple[str, Opening]]:
        """The id of each sub-agent nearby, of this session or another, and how its file begins."""
        for folder in self._folders:
            for path in (*folder.glob("subagents/agent-*.jsonl"), *folder.parent.glob("agent-*.jsonl")):
                agent = path.stem.removeprefix("agent-")
                if agent not in skipped and (first := obj(parsed(files.first_line(folder.parent, path)))):
                    task = flatten(dig(first, "message", "content"))[0]
                    at = instant(first.get("timestamp")) or 0
                    yield agent, Opening(session=string(first.get("sessionId")), task=task, at=at)

    def agent_calls(self, skipped: dict[str, str]) -> Iterator[tuple[str, str]]:
        """The id of each sub-agent that has a meta file, and of the call that started it."""
        for folder in self._folders:
            for meta in folder.glob("subagents/agent-*.meta.json"):
                agent = meta.name.removeprefix("agent-").removesuffix(".meta.json")
                if agent not in skipped and (data := parsed(files.spilled(folder.parent, meta) or "")):
                    yield agent, string(dig(data, "toolUseId"))

    def spilled_output(self, name: str) -> str | None:
        for folder in self._folders:
            if text := files.spilled(folder.parent, folder / "tool-results" / name):
                return text
        return None

    def all_files(self) -> Iterator[Path]:
        for folder in self._folders:
            for pattern in _INNER_FILES if folder.is_dir() else ():
                yield from (path for path in folder.glob(pattern) if files.inside(folder.parent, path))
        for project in {folder.parent for folder in self._folders}:
            by_session = _agents_beside(project, files.signature(project))
            yield from by_session.get(self._session, ())
            yield from by_session.get("", ())  # not begun when the folder was listed, so they may be anyone's


@lru_cache(maxsize=256)
def _agents_beside(project: Path, version: object) -> dict[str, list[Path]]:
    """The sub-agents' files that older releases keep beside the sessions'. Listed once for all of those sessions."""
    by_session: dict[str, list[Path]] = {}
    for path in project.glob("agent-*.jsonl"):
        if files.inside(project, path):
            session = string(dig(parsed(files.first_line(project, path)), "sessionId"))
            by_session.setdefault(session, []).append(path)
    return by_session
