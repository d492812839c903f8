"""Claude Code: session files, their companions, and `claude -p --output-format stream-json`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from toolrows.data.values import string
from toolrows.harnesses.harness import Harness, folder_setting
from toolrows.model.calls import Json
from toolrows.tools.table import ToolTable

if TYPE_CHECKING:
    from toolrows.reading.reader import Reader


def _is_record(record: Json) -> bool:
    kind = string(record.get("type"))
    if kind in ("user", "assistant") and "message" in record:
        return True
    named = "sessionId" in record or "leafUuid" in record or ("session_id" in record and "subtype" in record)
    return bool(kind) and (named or kind.startswith("file-history"))


def _reader_for(record: Json) -> "type[Reader] | None":
    if not _is_record(record):
        return None
    from toolrows.harnesses.claude.reader import ClaudeReader

    return ClaudeReader


def _tools() -> ToolTable:
    from toolrows.harnesses.claude.tools import TABLE

    return TABLE


def _places() -> list[Path]:
    return [folder_setting("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "projects"]


def _is_companion(path: Path) -> bool:
    if path.name in ("subagents", "tool-results"):
        return True
    return path.name.startswith("agent-") and path.name.endswith((".jsonl", ".meta.json"))


def _related_files(path: Path, session: str) -> Iterable[Path]:
    from toolrows.harnesses.claude.folders import SessionFolders

    return SessionFolders(path, session).all_files()


HARNESS = Harness(
    name="claude",
    label="Claude Code",
    reader_for=_reader_for,
    tools=_tools,
    stream_command='claude -p "fix it" --output-format stream-json --verbose',
    places=_places,
    is_companion=_is_companion,
    related_files=_related_files,
    title_marks=(b'-title"',),
)
