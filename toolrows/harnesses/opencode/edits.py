"""OpenCode's tools that change files, and what its other tools show of them."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from toolrows.data.values import objects, string
from toolrows.diffs import compare, patches
from toolrows.harnesses.opencode import evidence
from toolrows.harnesses.opencode.evidence import OpenCodeEvidence
from toolrows.model.actions import Action, Command, FileText
from toolrows.model.calls import Call
from toolrows.model.changes import FileDiff, RecordedDiff, Replacement
from toolrows.model.file_events import FileEvent, Seen
from toolrows.shell import excerpts
from toolrows.tools import listings
from toolrows.tools.edits import asked_for, changing, flagged_ok, patching, writing
from toolrows.tools.table import argument

_LONGEST_LINE_READ = 2_000  # OpenCode's read tool cuts longer ones
_CLOSING_REMARK = re.compile(r"\n+(?:\(End of file|(\(Showing lines|\(File has more|[(\[]Output (?:capped|truncated)))")


def edit(call: Call) -> Action | None:
    path = argument(call, "filePath", "path")
    if not path:
        return None
    stored = next((file.diff for file in OpenCodeEvidence.of(call).files if file.diff), None)
    edits = objects(call.arguments.get("edits")) or [call.arguments]
    asked = asked_for(edits, old="oldString", new="newString", every="replaceAll")
    if stored is None:
        file = compare.replacements(path, asked)
    elif call.arguments.get("oldString") == "":  # the new text is the whole file
        change = "added" if stored.removed == 0 else stored.change
        after = string(call.arguments.get("newString"))
        file = compare.with_basis(replace(stored, path=path, change=change), after=after, replacements=asked)
    else:
        file = compare.with_basis(replace(stored, path=path), replacements=asked)
    return changing("Edit", path, [file], confirmed=flagged_ok(call))


def write(call: Call) -> Action | None:
    path = argument(call, "filePath", "path")
    if not path:
        return None
    return writing(call, path, created=OpenCodeEvidence.of(call).created, confirmed=flagged_ok(call))


def patch(call: Call) -> Action | None:
    text = argument(call, "patchText")
    if not text:
        return None
    stored = OpenCodeEvidence.of(call).files
    requested = patches.envelope(text)
    files = [_as_requested(_applied(file, requested), requested) for file in stored]
    return patching(files or requested, confirmed=flagged_ok(call))


def _applied(stored: evidence.StoredFile, requested: list[FileDiff]) -> FileDiff:
    file = stored.diff or FileDiff(stored.path, "modified")
    if stored.moved_to:
        return replace(file, path=stored.moved_to, change="renamed", source=stored.path)
    # 2.x calls a rename a modification of the new path, and only the arguments say otherwise.
    for asked in requested:
        if asked.source and asked.path.endswith(stored.path):
            return replace(file, change="renamed", source=asked.source)
    return file


def _as_requested(file: FileDiff, requested: list[FileDiff]) -> FileDiff:
    """The stored diff lacks the indentation that its lines share, and the patch that was sent has it."""
    for asked in requested:
        if asked.path.endswith(file.path) or file.path.endswith(asked.path.removeprefix("./")):
            if file.change == "added" and isinstance(asked, RecordedDiff):
                return compare.with_basis(file, after=asked.basis.after)
            return compare.with_basis(file, replacements=tuple(map(Replacement.of_hunk, asked.hunks)))
    return file


def observed(call: Call, action: Action, text: str) -> Iterator[FileEvent]:
    if isinstance(action.content, FileText):
        yield from _read(call, action.subject, text)
    elif isinstance(action.content, Command) and text == call.output and not OpenCodeEvidence.of(call).is_cut:
        yield from excerpts.printed(action.content.line, text)


def _read(call: Call, path: str, text: str) -> Iterator[Seen]:
    remark = _CLOSING_REMARK.search(text, max(text.rfind("\n") - 1, 0))
    if not (numbered := listings.numbered_lines(text[: remark.start()] if remark else text)):
        return
    lines, first_line = numbered
    reaches_end = not OpenCodeEvidence.of(call).is_cut and not (remark and remark[1])
    # Older releases list the nothing after a final newline as one more line, and start the listing on the tag's line.
    is_older = "<content>\n" not in (call.output or "")[:5_000] and not (call.output or "").startswith("Read file ")
    if not (is_older and lines.endswith("\n")):
        lines += "\n"
    yield Seen(
        path,
        lines,
        first_line,
        reaches_end=reaches_end,
        guesses_newline=True,
        longest_line=_LONGEST_LINE_READ,
    )
