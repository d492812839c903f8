"""Claude Code: session files, their companions, `claude -p --output-format stream-json` and the Agent SDK."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from toolrows.data.values import string
from toolrows.harnesses.harness import Harness, Sdk, folder_setting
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


def _sdk() -> Sdk:
    from toolrows.harnesses.claude.sdk import SDK

    return SDK


def _places() -> list[Path]:
    return [folder_setting("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "projects"]


def _is_companion_folder(path: Path) -> bool:
    return path.name in ("subagents", "tool-results")


def _related_files(path: Path, session: str) -> Iterable[Path]:
    from toolrows.harnesses.claude.folders import SessionFolders

    return SessionFolders(path, session).all_files()


def _title_offsets(data: bytes) -> Iterable[int]:
    from toolrows.reading.files import offsets

    yield from offsets(data, b'"custom-title"')
    yield from offsets(data, b'"ai-title"')
    # A summary is the title only if the record that it names is in this file.
    for offset in offsets(data, b'"leafUuid"'):
        line_start = data.rfind(b"\n", 0, offset) + 1
        if data.find(b'"summary"', line_start, offset + 200) >= 0:
            leaf = data[offset + 10 : offset + 200].lstrip(b': "').partition(b'"')[0]
            yield offset
            yield from offsets(data, b'"' + leaf + b'"')


HARNESS = Harness(
    name="claude",
    label="Claude Code",
    reader_for=_reader_for,
    tools=_tools,
    packages=("claude_agent_sdk",),
    sdk=_sdk,
    stream_command='claude -p "fix it" --output-format stream-json --verbose',
    places=_places,
    is_companion_folder=_is_companion_folder,
    related_files=_related_files,
    title_offsets=_title_offsets,
)
