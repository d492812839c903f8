"""What Gemini CLI's screen showed of a result."""

from typing import Any

from toolrows.data.values import objects, string
from toolrows.diffs import compare, patches
from toolrows.diffs.snapshots import Snapshots
from toolrows.model.calls import Evidence, Json
from toolrows.model.changes import FileDiff


class GeminiEvidence(Evidence, frozen=True, kw_only=True):
    printed: str = ""  # all of a command's output, without the report around it
    file: FileDiff | None = None  # an edit that was declined has one too


def read(tool: str, shown: Any, snapshots: Snapshots) -> GeminiEvidence | None:
    if tool == "run_shell_command":
        return GeminiEvidence(printed=_screen_text(shown))
    if type(shown) is dict and "fileDiff" in shown:
        return GeminiEvidence(file=_changed_file(shown, snapshots))
    return None


def _screen_text(shown: Any) -> str:
    """The terminal interface stores rows of styled cells, padded to its width."""
    if type(shown) is not list:
        return string(shown)
    rows = ("".join(string(cell.get("text")) for cell in objects(row)).rstrip() for row in shown)
    return "\n".join(rows).rstrip("\n")


def _changed_file(shown: Json, snapshots: Snapshots) -> FileDiff:
    """Its path is for the tool's arguments to give, as older releases have only the file's name here."""
    before = shown.get("originalContent")
    after = shown.get("newContent")
    if type(after) is str and shown.get("isNewFile"):
        return compare.with_basis(compare.whole("", "added", after), creates=True)
    if type(after) is not str or type(before) is not str:
        return compare.counted("", "modified", patches.hunks(string(shown["fileDiff"])))
    kept = snapshots.keep(string(shown.get("filePath") or shown.get("fileName")), before)
    file = compare.versions("", before, after)
    return compare.with_basis(file, before=kept, after=None)
