"""Codex's patches, sent by their own tool or through the shell, and what its commands show of files."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from toolrows.data.values import dig, obj, objects, string
from toolrows.diffs import compare, patches
from toolrows.harnesses.codex import evidence, wrappers
from toolrows.harnesses.codex.evidence import CodexEvidence
from toolrows.model.actions import Action, Command
from toolrows.model.calls import Call
from toolrows.model.changes import FileDiff
from toolrows.model.file_events import FileEvent
from toolrows.shell import excerpts, parsing
from toolrows.text import paths
from toolrows.tools.edits import flagged_ok, patching
from toolrows.tools.table import argument

_OMITTED = re.compile(r"omitted \d+ of \d+ lines")


def apply_patch(call: Call) -> Action | None:
    if argument(call, "patchText", "path"):  # another harness's tool of the same name
        return None
    return patch(call, string(call.arguments) or argument(call, "input", "patch"))


def patch(call: Call, text: str, cwd: str = "") -> Action:
    result = wrappers.opened(call)
    action = patching(
        _files(call, text, cwd), confirmed=flagged_ok(call), text=result.text, duration_ms=result.duration_ms
    )
    if result.exit_code:
        action.outcome = "error"
    return action


def _files(call: Call, text: str, cwd: str) -> list[FileDiff]:
    if (stored := CodexEvidence.of(call).files) is not None:
        return [compare.with_basis(file, was_attempted=True) for file in stored]
    if listed := objects(dig(call.arguments, "changes")):
        return list(evidence.changed_files([(string(change.get("path")), change) for change in listed]))
    requested = patches.envelope(text) if patches.BEGIN in text else patches.unified(text)
    return [
        replace(file, path=paths.join(cwd, file.path), source=file.source and paths.join(cwd, file.source))
        for file in requested
    ]


def observed(call: Call, action: Action, text: str) -> Iterator[FileEvent]:
    """Codex has no tool for reading. It runs `cat` or `sed -n`, and passes on what they print as it is."""
    if not isinstance(action.content, Command) or action.defines or obj(call.arguments).get("tty"):
        return
    if CodexEvidence.of(call).is_partial:
        return
    header = wrappers.HEADER.match(call.output or "")
    if header and text == header.string[header.end() :]:
        text = header.string[header.string.index("Output:") + len("Output:\n") :]  # with its leading blank lines
    seen = excerpts.printed(parsing.line_of(action.content), text)
    if seen and not _is_cut(text):
        yield from seen


def _is_cut(text: str) -> bool:
    """Whether Codex cut the output. Three separate tests are ten times faster than one pattern."""
    return text.startswith("Total output lines: ") or "truncated" in text or bool(_OMITTED.search(text))
