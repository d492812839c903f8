"""What Claude Code measured on the disk: the changes that each command made, and its backups of edited files."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from toolrows.data.values import dig, instant, integer, obj, objects, string
from toolrows.diffs import compare
from toolrows.harnesses.claude import evidence
from toolrows.harnesses.claude.folders import SessionFolders
from toolrows.model.calls import Call, Json
from toolrows.model.changes import ChangeKind, FileDiff, Measurement, Version
from toolrows.model.deferred import Deferred
from toolrows.reading.transcript import Transcript
from toolrows.text import paths

_NOTHING_CHANGED = Measurement(is_complete=True)


class Disk:
    def __init__(self, transcript: Transcript, path: Path | None) -> None:
        self._transcript = transcript
        self._path = path
        self._last_call: Call | None = None
        self._originals: dict[str, Json] = {}  # by path, until the result of the file's first edit comes
        self._measures_commands = False
        self._mode = ""

    def read_mode(self, record: Json) -> None:
        """Commands are measured in some permission modes only."""
        mode = string(record.get("permissionMode"))
        if mode and mode != self._mode:
            self._mode = mode
            self._measures_commands = False

    def follow_result(self, call: Call, details: Json) -> None:
        self._last_call = call
        if diff := obj(details.get("bashEditDiff")):
            call.measured = _of_command(diff)
            self._measures_commands = True
        elif self._measures_commands and call.tool == "Bash" and _ran_to_its_end(details):
            call.measured = _NOTHING_CHANGED
        elif self._originals and call.tool != "Read":
            path = self._placed(string(dig(call.arguments, "file_path") or dig(call.arguments, "notebook_path")))
            if backup := self._originals.pop(path, None):
                call.measured = Measurement(before=self._versions({path: backup}))

    def read_first_backup(self, record: Json) -> None:
        self._originals[self._placed(string(record.get("trackingPath")))] = obj(record.get("backup"))

    def read_backups(self, record: Json) -> None:
        """Each prompt has a backup of every file that was edited before it."""
        snapshot = obj(record.get("snapshot"))
        backups = obj(snapshot.get("trackedFileBackups"))
        call = self._last_call
        if record.get("isSnapshotUpdate"):  # an older way to add a first backup, which is then the last one listed
            for path in list(backups)[-1:]:
                if integer(dig(backups, path, "version")) == 1:
                    self._originals[self._placed(path)] = obj(backups[path])
        elif backups and call and (call.ended or 0) <= (instant(snapshot.get("timestamp")) or 0):
            self._last_call = None
            self._originals.clear()
            call.measured = replace(call.measured or Measurement(), after=self._versions(backups), is_backup=True)
            self._transcript.mark_changed(call)

    def _placed(self, path: str) -> str:
        return paths.placed(path, None, self._transcript.workspace)

    def _versions(self, backups: Json) -> Deferred[list[Version]]:
        """Backups are read only for the net change."""
        session = self._transcript.id
        return Deferred(lambda: _read(backups, SessionFolders(self._path, session).backup))


def _read(backups: Json, text_of: Callable[[str], str | None]) -> list[Version]:
    texts = {path: text_of(string(dig(backup, "backupFileName"))) for path, backup in backups.items()}
    return [Version(path, text) for path, text in texts.items() if text is not None and "\ufffd" not in text]


def _ran_to_its_end(details: Json) -> bool:
    """A command that failed has no details, and so no measure."""
    return "stdout" in details and not details.get("backgroundTaskId") and not details.get("interrupted")


def _of_command(diff: Json) -> Measurement:
    stored = objects(diff.get("files"))
    # A diff that numbers an empty side from 0 was made in another way, which marks no missing final newline.
    lacks_marks = any(
        0 in (hunk.get("oldStart"), hunk.get("newStart")) for file in stored for hunk in objects(file.get("hunks"))
    )
    files = {file.path: file for file in (_with_lines(file, lacks_marks=lacks_marks) for file in stored)}
    named: list[tuple[str, ChangeKind]] = [
        ("createdFiles", "added"),
        ("deletedFiles", "deleted"),
        ("changedFiles", "modified"),
    ]
    for key, change in named:
        for path in map(string, diff[key] if type(diff.get(key)) is list else ()):
            files.setdefault(path, FileDiff(path, change))
    files.pop("", None)
    is_complete = len(files) >= len(stored) + (integer(diff.get("moreFiles")) or 0) and not diff.get("screened")
    return Measurement(changed=tuple(files[path] for path in sorted(files)), is_complete=is_complete and bool(files))


def _with_lines(stored: Json, *, lacks_marks: bool) -> FileDiff:
    path = string(stored.get("filePath"))
    hunks = evidence.hunks_of(stored.get("hunks"))
    if stored.get("deleted"):
        return compare.counted(path, "deleted", hunks)
    if stored.get("created"):
        return compare.with_basis(compare.counted(path, "added", hunks), creates=True)
    if not hunks:
        return FileDiff(path, "modified")
    changes_last_line = hunks[-1].text.rpartition("\n")[2].startswith(("+", "-"))
    return compare.with_basis(
        compare.counted(path, "modified", hunks), may_lack_newline=lacks_marks and changes_last_line
    )
