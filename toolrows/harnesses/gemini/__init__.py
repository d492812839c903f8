"""Gemini CLI: a session is one JSON document, or in newer releases a log of changes to that document."""

from collections.abc import Iterable
from pathlib import Path

from toolrows.errors import Error
from toolrows.harnesses.harness import Format, Harness, deferred, folder_setting
from toolrows.model.calls import Json


def _is_record(record: Json) -> bool:
    kind = record.get("type")
    if (kind == "init" and "session_id" in record and "model" in record) or (
        kind == "tool_use" and "tool_id" in record
    ):
        raise Error("is Gemini CLI's output stream, which toolrows does not read; open the session that it stored")
    if kind == "gemini":
        return "id" in record and "content" in record
    return "projectHash" in record and "sessionId" in record


def _places() -> list[Path]:
    """The second is used inside the macOS sandbox."""
    home = folder_setting("GEMINI_CLI_HOME", Path.home())
    return [home / ".gemini" / "tmp", home / ".cache" / ".gemini" / "tmp"]


def _is_companion(path: Path) -> bool:
    if path.name.startswith(("logs", "checkpoint", "tool-outputs")):
        return path.with_name("chats").is_dir()
    return path.name.startswith("session-") and _newer_file(path) is not None


def _related_files(path: Path, session: str) -> Iterable[Path]:
    from toolrows.harnesses.gemini import folders

    return folders.descendants(path.parent, session)


def _newer_file(path: Path, session: str = "") -> Path | None:
    """A newer release that resumes a document copies it to a log, and goes on there."""
    log = path.with_suffix(".jsonl")
    return log if path.suffix == ".json" and log.is_file() else None


def _title_offsets(data: bytes) -> Iterable[int]:
    from toolrows.reading.files import offsets

    return (offset for offset in offsets(data, b'"$set"') if b'"summary"' in data[offset : offset + 100])


HARNESS = Harness(
    name="gemini",
    label="Gemini CLI",
    formats=(Format(recognises=_is_record, reader=deferred("gemini.reader", "GeminiReader")),),
    tools=deferred("gemini.tools", "TABLE"),
    resume_command="gemini --resume",
    places=_places,
    is_companion=_is_companion,
    related_files=_related_files,
    newer_file=_newer_file,
    title_offsets=_title_offsets,
)
