"""GitHub Copilot CLI: a folder for each session, with its log of events."""

from collections.abc import Iterable
from pathlib import Path

from toolrows.data.values import string
from toolrows.harnesses.harness import Format, Harness, deferred, folder_setting
from toolrows.model.calls import Json

_OWN_EVENTS = ("user.message", "assistant.message", "tool.execution_start", "tool.execution_complete")
_BESIDE_EVENTS = ("session.db", "checkpoints", "files", "rewind-file-snapshots")


def _is_event(record: Json) -> bool:
    data = record.get("data")
    if type(data) is not dict:
        return False
    if record.get("type") == "session.start":
        return "copilotVersion" in data or string(data.get("producer")).startswith("copilot")
    return record.get("type") in _OWN_EVENTS and "parentId" in record


def _places() -> list[Path]:
    return [folder_setting("COPILOT_HOME", Path.home() / ".copilot") / "session-state"]


def _is_companion(path: Path) -> bool:
    return path.name in _BESIDE_EVENTS and path.with_name("events.jsonl").is_file()


def _title_offsets(data: bytes) -> Iterable[int]:
    from toolrows.reading.files import offsets

    return offsets(data, b'"session.title_changed"')


HARNESS = Harness(
    name="copilot",
    label="Copilot CLI",
    formats=(Format(recognises=_is_event, reader=deferred("copilot.reader", "CopilotReader")),),
    tools=deferred("copilot.tools", "TABLE"),
    resume_command="copilot --resume",
    places=_places,
    is_companion=_is_companion,
    title_offsets=_title_offsets,
)
