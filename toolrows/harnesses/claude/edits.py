"""Claude Code's tools that change files, and what its other tools show of them."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from toolrows.data.values import integer, obj, objects, string
from toolrows.diffs import compare
from toolrows.harnesses.claude.evidence import ClaudeEvidence
from toolrows.model.actions import Action, Command, FileText
from toolrows.model.calls import Call
from toolrows.model.changes import Replacement
from toolrows.model.file_events import FileEvent, Seen, Touched
from toolrows.shell import excerpts, parsing
from toolrows.tools import listings
from toolrows.tools.edits import asked_for, changing, flagged_ok
from toolrows.tools.table import argument

# Where Claude Code's Read tool cuts a file.
_MOST_LINES_READ = 2_000
_LONGEST_LINE_READ = 2_000
_CHANGED_BY_COMMAND = re.compile(r"\[This command modified \d+ files? you've previously read: (.+?)\. Call Read")


def _took_effect(call: Call) -> bool:
    return flagged_ok(call) and not ClaudeEvidence.of(call).staged


def edit(call: Call) -> Action | None:
    path = argument(call, "file_path")
    stored = ClaudeEvidence.of(call)
    if not path:
        return None
    edits = objects(call.arguments.get("edits")) or [call.arguments]
    asked = asked_for(edits, old="old_string", new="new_string", every="replace_all")
    is_new = edits[0].get("old_string") == "" and flagged_ok(call) and not compare.count(stored.hunks).removed
    if is_new and len(edits) == 1:
        content = string(edits[0].get("new_string"))
        if stored.hunks:
            shown = compare.counted(path, "added", stored.hunks)
        else:
            shown = compare.whole(path, "added", content)
        file = compare.with_basis(shown, after=content, creates=True)
    else:
        if stored.hunks:
            shown = compare.counted(path, "added" if is_new else "modified", stored.hunks)
        else:
            shown = compare.replacements(path, asked)
        if call.harness == "claude":
            asked = tuple([replace(one, takes_newline=not one.new and not one.old.endswith("\n")) for one in asked])
        file = compare.with_basis(shown, before=stored.before, replacements=asked, indentation="tabs_as_spaces")
    return changing("Edit", path, [file], confirmed=_took_effect(call))


def write(call: Call) -> Action | None:
    path = argument(call, "file_path")
    stored = ClaudeEvidence.of(call)
    if not path:
        return None
    content = call.arguments.get("content") if stored.users_text is None else stored.users_text
    after = content if type(content) is str else None
    if stored.hunks and not stored.created:
        shown = compare.counted(path, "modified", stored.hunks)
    elif after is None:
        return changing("Write", path, [], confirmed=_took_effect(call))
    else:
        shown = compare.whole(path, "added" if stored.created else "written", after)
    file = compare.with_basis(
        shown,
        before=stored.before,
        after=after,
        replacements=(Replacement("", after or ""),),
        indentation="tabs_as_spaces",
        creates=stored.created,
    )
    return changing("Write", path, [file], confirmed=_took_effect(call))


def notebook_edit(call: Call) -> Action | None:
    path = argument(call, "notebook_path")
    before, after = ClaudeEvidence.of(call).notebook
    if not path:
        return None
    if not before or not after or before == after:  # some releases record the changed file twice
        return Action("Edit", path, style="path", kind="edit", icon="edit")
    return changing("Edit", path, [compare.versions(path, before, after)], confirmed=_took_effect(call))


def observed(call: Call, action: Action, text: str) -> Iterator[FileEvent]:
    if isinstance(action.content, FileText):
        yield from _read(call, action.subject, text)
    elif found := _CHANGED_BY_COMMAND.match(text, max(text.rfind("[This command modified "), 0)):
        # These paths may be relative to the workspace or to the shell's folder, so which file is meant is not sure.
        for path in found[1].split(", "):
            yield Touched(path, "also changed by a command", sure=False)
    elif isinstance(action.content, Command) and "\r\n" in text:
        # Edits are recorded without carriage returns. The output is trimmed, so only its inner lines are the file's.
        for seen in excerpts.printed(parsing.line_of(action.content), text):
            inner = text[text.find("\n") + 1 : text.rfind("\n") + 1]
            yield Seen(seen.path, inner, seen.first_line + 1)


def _read(call: Call, path: str, listing: str) -> Iterator[Seen]:
    """A file's text is split at its newlines, so one that ends in a newline is listed with an empty last line."""
    if not (numbered := listings.numbered_lines(listing)):
        return
    text, first_line = numbered
    limit = integer(obj(call.arguments).get("limit")) or _MOST_LINES_READ
    reaches_end = text.count("\n") + 1 < limit
    if not reaches_end and not text.endswith("\n"):
        text = text[: text.rfind("\n") + 1]  # the last line may be the file's last, with no newline
    if first_line >= 1:  # some releases number from 0 when the offset is 0
        yield Seen(path, text, first_line, reaches_end=reaches_end, longest_line=_LONGEST_LINE_READ)
