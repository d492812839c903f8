"""Codex: rollout files and `codex exec --json`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from toolrows.data.values import string
from toolrows.harnesses.harness import Harness, folder_setting
from toolrows.model.calls import Json
from toolrows.tools.table import ToolTable

if TYPE_CHECKING:
    from toolrows.reading.reader import Reader

SESSION_FOLDERS = ("sessions", "archived_sessions")


def _reader_for(record: Json) -> "type[Reader] | None":
    kind = string(record.get("type"))
    enveloped = kind in ("session_meta", "response_item", "event_msg", "turn_context") and "payload" in record
    if enveloped or (not kind and record.keys() >= {"id", "timestamp", "instructions"}):
        from toolrows.harnesses.codex.rollout import RolloutReader

        return RolloutReader
    if kind in ("thread.started", "turn.started") or (kind.startswith("item.") and "item" in record):
        from toolrows.harnesses.codex.stream import StreamReader

        return StreamReader
    return None


def _tools() -> ToolTable:
    from toolrows.harnesses.codex.tools import TABLE

    return TABLE


def _places() -> list[Path]:
    home = folder_setting("CODEX_HOME", Path.home() / ".codex")
    return [home / name for name in SESSION_FOLDERS]


def _related_files(path: Path, session: str) -> Iterable[Path]:
    from toolrows.harnesses.codex import threads

    return threads.named_in(path)


def _newer_file(path: Path, session: str) -> Path | None:
    from toolrows.harnesses.codex import threads

    return threads.newer_rollout(path, session)


def _title_offsets(data: bytes) -> Iterable[int]:
    from toolrows.reading.files import offsets

    return offsets(data, b'"thread_name_updated"')


HARNESS = Harness(
    name="codex",
    label="Codex",
    reader_for=_reader_for,
    tools=_tools,
    stream_command='codex exec --json "fix it"',
    places=_places,
    related_files=_related_files,
    newer_file=_newer_file,
    title_offsets=_title_offsets,
)
