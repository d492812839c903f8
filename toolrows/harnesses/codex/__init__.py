"""Codex: rollout files and `codex exec --json`."""

from collections.abc import Iterable
from pathlib import Path

from toolrows.data.values import string
from toolrows.harnesses.harness import Format, Harness, deferred, folder_setting
from toolrows.model.calls import Json


def _is_rollout(record: Json) -> bool:
    kind = string(record.get("type"))
    if not kind:
        return record.keys() >= {"id", "timestamp", "instructions"}
    return kind in ("session_meta", "response_item", "event_msg", "turn_context") and "payload" in record


def _is_event(record: Json) -> bool:
    kind = string(record.get("type"))
    return kind in ("thread.started", "turn.started") or (kind.startswith("item.") and "item" in record)


def _places() -> list[Path]:
    from toolrows.harnesses.codex.thread_files import SESSION_FOLDERS

    home = folder_setting("CODEX_HOME", Path.home() / ".codex")
    return [home / name for name in SESSION_FOLDERS]


def _related_files(path: Path, session: str) -> Iterable[Path]:
    from toolrows.harnesses.codex import thread_files

    return thread_files.named_in(path)


def _newer_file(path: Path, session: str) -> Path | None:
    from toolrows.harnesses.codex import thread_files

    return thread_files.newer_rollout(path, session)


def _title_offsets(data: bytes) -> Iterable[int]:
    from toolrows.reading.files import offsets

    return offsets(data, b'"thread_name_updated"')


HARNESS = Harness(
    name="codex",
    label="Codex",
    formats=(
        Format(recognises=_is_rollout, reader=deferred("codex.rollout", "RolloutReader")),
        Format(recognises=_is_event, reader=deferred("codex.stream", "StreamReader")),
    ),
    tools=deferred("codex.tools", "TABLE"),
    stream_command='codex exec --json "fix it"',
    resume_command="codex resume",
    places=_places,
    related_files=_related_files,
    newer_file=_newer_file,
    title_offsets=_title_offsets,
)
