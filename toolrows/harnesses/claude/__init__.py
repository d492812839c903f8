"""Claude Code: session files, their companions, `claude -p --output-format stream-json` and the Agent SDK."""

from collections.abc import Iterable
from pathlib import Path

from toolrows.data.values import obj, string
from toolrows.harnesses.harness import Format, Harness, deferred, folder_setting
from toolrows.model.calls import Json

# A session that has not been asked anything yet holds only such records.
_SESSION_RECORDS = (
    "queue-operation", "permission-mode", "mode", "progress", "attachment", "last-prompt", "custom-title", "ai-title",
    "agent-name", "agent-setting",
)  # fmt: skip


def _is_record(record: Json) -> bool:
    kind = string(record.get("type"))
    if kind in ("user", "assistant"):
        return "content" in obj(record.get("message"))
    if kind in ("system", "result"):
        return "subtype" in record and ("session_id" in record or "sessionId" in record)
    if kind == "summary":
        return "leafUuid" in record
    return kind.startswith("file-history") or (kind in _SESSION_RECORDS and "sessionId" in record)


def _places() -> list[Path]:
    return [folder_setting("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "projects"]


def _is_companion(path: Path) -> bool:
    return path.name in ("subagents", "tool-results")


def _related_files(path: Path, session: str) -> Iterable[Path]:
    from toolrows.harnesses.claude.folders import SessionFolders

    return SessionFolders(path, session).all_files()


def _title_offsets(data: bytes) -> Iterable[int]:
    """RE2 leaps from one place of a pattern's first byte to the next, so each mark is sought by an end that is rare."""
    import re2

    from toolrows.reading.files import offsets

    for found in re2.finditer(b'-title"', data):
        if data.endswith((b'"custom', b'"ai'), 0, found.start()):
            yield found.start()
    # A summary is the title only if the record that it names is in this file.
    for found in re2.finditer(b'fUuid"', data):
        offset = found.end()
        line_start = data.rfind(b"\n", 0, offset) + 1
        if data.endswith(b'"leafUuid"', 0, offset) and data.find(b'"summary"', line_start, offset + 200) >= 0:
            leaf = data[offset : offset + 200].lstrip(b': "').partition(b'"')[0]
            yield offset
            yield from offsets(data, b'"' + leaf + b'"')


HARNESS = Harness(
    name="claude",
    label="Claude Code",
    formats=(Format(recognises=_is_record, reader=deferred("claude.reader", "ClaudeReader")),),
    tools=deferred("claude.tools", "TABLE"),
    packages=("claude_agent_sdk",),
    sdk=deferred("claude.sdk", "SDK"),
    stream_command='claude -p "fix it" --output-format stream-json --verbose',
    resume_command="claude --resume",
    places=_places,
    is_companion=_is_companion,
    related_files=_related_files,
    title_offsets=_title_offsets,
)
