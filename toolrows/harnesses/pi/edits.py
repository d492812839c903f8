"""Pi's tools that change files, and what its other tools show of them."""

import re
from collections.abc import Iterator

from toolrows.data.values import arguments_of, integer, objects
from toolrows.diffs import compare
from toolrows.harnesses.pi.evidence import PiEvidence
from toolrows.model.actions import Action, Command, FileText
from toolrows.model.calls import Call
from toolrows.model.file_events import FileEvent, Seen
from toolrows.shell import excerpts, parsing
from toolrows.tools.edits import changing, flagged_ok, replacing, writing
from toolrows.tools.table import argument

_LONGEST_LINE_READ = 2_000  # in older releases, which then say so
_CUT = re.compile(r"\[(?:Showing (?:lines|last)|\d+ more lines|Line \d+ is )|\.\.\. \(.{0,100}(?:more lines|truncated)")


def edit(call: Call) -> Action | None:
    path = argument(call, "path")
    if not path or "oldString" in call.arguments:
        return None
    if hunks := PiEvidence.of(call).hunks:
        file = compare.counted(path, "modified", hunks)
    else:
        batch = arguments_of(call.arguments.get("edits"))
        edits = objects(batch if type(batch) is list else [batch])
        file = replacing(path, [*edits, call.arguments], old="oldText", new="newText")
    return changing("Edit", path, [file], confirmed=flagged_ok(call))


def write(call: Call) -> Action | None:
    path = argument(call, "path")
    if not path:
        return None
    return writing(call, path, confirmed=flagged_ok(call))


def observed(call: Call, action: Action, text: str) -> Iterator[FileEvent]:
    shown, _, last_paragraph = text.rpartition("\n\n")
    is_cut = bool(_CUT.match(last_paragraph))
    if isinstance(action.content, FileText) and not call.images:
        first_line = action.content.first_line
        limit = integer(call.arguments.get("limit"))
        if is_cut and shown:
            yield Seen(action.subject, shown + "\n", first_line, longest_line=_LONGEST_LINE_READ)
        elif not is_cut and (limit is None or text.count("\n") < limit):  # more would be a remark that is new to us
            yield Seen(action.subject, text, first_line, reaches_end=True)
    elif isinstance(action.content, Command) and not is_cut:
        yield from excerpts.printed(parsing.line_of(action.content), text)
