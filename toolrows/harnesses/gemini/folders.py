"""What lies around a Gemini CLI session's file: its project, and its sub-agents' files."""

import os
import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from toolrows.data.values import obj, parsed
from toolrows.harnesses.gemini import parts
from toolrows.reading import files
from toolrows.text import paths

_SAFE_NAME = re.compile(r"\w[\w-]{0,200}")
_LONGEST_PATH = 4_096
_OPENING_LINES = 4  # the header, the context and the task, with room to spare


def project_root(path: Path, project_hash: str) -> str | None:
    """The workspace of the session in this file. Older releases keep only its hash, which can confirm a guess."""
    chats = path.absolute().parent
    if chats.name == "chats" and (named := files.first_line(chats.parent, chats.parent / ".project_root").strip()):
        return named
    try:
        return folder_with_hash(os.getcwd(), project_hash)
    except OSError:
        return None


def folder_with_hash(path: str, project_hash: str) -> str | None:
    """The path itself, or the folder above it, that has this hash."""
    path = path[:_LONGEST_PATH]
    while path := path.rstrip("/\\"):
        if sha256(path.encode(errors="replace")).hexdigest() == project_hash:
            return path
        path = paths.split(path)[0]
    return None


def agent_files(chats: Path, session: str) -> dict[str, Path]:
    """The file of each of a session's sub-agents, by the agent's id."""
    if not _SAFE_NAME.fullmatch(session):
        return {}
    return {path.stem: path for path in sorted((chats / session).glob("*.jsonl")) if files.inside(chats, path)}


def descendants(chats: Path, session: str) -> Iterator[Path]:
    seen = {session}
    waiting = [session]
    while waiting:
        for agent, path in agent_files(chats, waiting.pop()).items():
            if agent not in seen:
                seen.add(agent)
                waiting.append(agent)
                yield path


def task_in(path: Path) -> str:
    """The first prompt in a sub-agent's file. Empty if that has not been written yet."""
    try:
        with path.open("rb") as file:
            lines = [file.readline(files.CHUNK) for _ in range(_OPENING_LINES)]
    except OSError:
        return ""
    for line in lines:
        record = obj(parsed(line.decode(errors="replace")))
        text = parts.text_of(record.get("content"))
        if record.get("type") == "user" and not text.startswith(parts.SESSION_CONTEXT):
            return text
    return ""
