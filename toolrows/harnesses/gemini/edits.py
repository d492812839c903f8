"""Gemini CLI's tools that change files, and the one that shows them."""

from collections.abc import Iterator

from msgspec.structs import replace

from toolrows.data.values import integer, string
from toolrows.diffs import compare
from toolrows.harnesses.gemini.evidence import GeminiEvidence
from toolrows.model.actions import Action, FileText
from toolrows.model.calls import Call
from toolrows.model.changes import FileDiff
from toolrows.model.file_events import FileEvent, Seen
from toolrows.text.patterns import lazy
from toolrows.tools.edits import changing, flagged_ok, replacing, writing
from toolrows.tools.table import argument

SAYS_CREATED = lazy(r"Successfully created and wrote to new file: |Created new file: ")
_EXCERPT = lazy(
    r"\s*IMPORTANT: The file content has been truncated\.\nStatus: Showing lines (\d{1,9})-(?:.*\n){1,4}?"
    r"--- FILE CONTENT \(truncated\) ---\n"
)
_NOT_THE_TEXT = ("Binary content ", "Cannot display content of ", "Output too large. ", "<tool_output_masked>")
_RANGE_KEYS = ("start_line", "end_line", "offset", "limit")


def _stored(call: Call, path: str) -> FileDiff | None:
    """Older releases show a new file as a change to an empty one, and only their words say otherwise."""
    file = GeminiEvidence.of(call).file
    if file is None or (file.change != "added" and SAYS_CREATED.match(call.output or "")):
        return None
    return replace(file, path=path)


def edit(call: Call) -> Action | None:
    path = argument(call, "file_path")
    if not path or "old_string" not in call.arguments:
        return None
    file = _stored(call, path)
    if file is None and call.arguments["old_string"] == "":  # it fails if there is such a file
        file = compare.with_basis(compare.whole(path, "added", string(call.arguments.get("new_string"))), creates=True)
    elif file is None:
        every = call.arguments.get("allow_multiple") or (integer(call.arguments.get("expected_replacements")) or 1) > 1
        file = replacing(path, [call.arguments | {"every": every}], old="old_string", new="new_string", every="every")
    return changing("Edit", path, [file], confirmed=flagged_ok(call))


def write(call: Call) -> Action | None:
    path = argument(call, "file_path")
    if not path:
        return None
    if file := _stored(call, path):
        return changing("Write", path, [file], confirmed=flagged_ok(call))
    return writing(call, path, confirmed=flagged_ok(call))


def read(call: Call) -> Action | None:
    path = argument(call, "file_path", "absolute_path")
    if not path:
        return None
    action = Action("Read", path, style="path", kind="read", icon="file", text=call.output)
    output = call.output or ""
    if excerpt := _EXCERPT.match(output):
        action.content = FileText(int(excerpt[1]), numbered=False)
        action.text = output[excerpt.end() :]
    elif not output.startswith(_NOT_THE_TEXT):
        action.content = FileText(integer(call.arguments.get("start_line")) or 1, numbered=False)
    return action


def observed(call: Call, action: Action, text: str) -> Iterator[FileEvent]:
    """Only a whole file counts: in an excerpt, long lines may have been cut."""
    if not isinstance(action.content, FileText) or call.images or text != call.output:
        return
    if not any(call.arguments.get(key) for key in _RANGE_KEYS):
        yield Seen(action.subject, text, reaches_end=True)
