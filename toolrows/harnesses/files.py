"""Reads, edits and writes, which every harness has in some spelling."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec

from toolrows.data import results
from toolrows.data.values import integer, obj, string
from toolrows.diffs import compare
from toolrows.harnesses.table import Rule, argument
from toolrows.model.actions import Action, Changes, FileText
from toolrows.model.calls import Call, Json
from toolrows.model.changes import FileDiff
from toolrows.text import words

_CREATED = r"Created new file: |File created successfully at: |Created file successfully: "
_SAYS_CREATED = re.compile(_CREATED)
_SAYS_APPLIED = re.compile(
    rf"{_CREATED}|The file .{{1,4096}}? has been updated|Applied \d+ edits? to |Replaced \d+ occurrence"
    r"|Successfully replaced |Successfully wrote (?:\d+ bytes )?to |Edit applied successfully|Wrote file successfully"
    r"|Edited file successfully|Edited .{1,4096}? \(\d+ replacement|Success\. Updated the following files"
    r"|Applied patch sequentially|File change applied\.$",
    re.MULTILINE,
)


def _says(phrase: re.Pattern[str], text: str | None) -> bool:
    return bool(text and phrase.match(results.opened(text)[1].lstrip()))


def applied(call: Call, text: str | None = None) -> bool:
    """By the format's flag, or where there is none by a harness's words of success."""
    return call.is_error is False or _says(_SAYS_APPLIED, call.output if text is None else text)


def reading(*keys: str, numbered: bool = True) -> Rule:
    def rule(call: Call) -> Action | None:
        path = argument(call, *keys)
        first_line = integer(obj(call.arguments).get("offset")) or 1
        return Action("Read", path, "path", "read", "file", FileText(first_line, numbered)) if path else None

    return rule


def changing(verb: str, path: str, files: Iterable[FileDiff | None], confirmed: bool, **traits: Any) -> Action:
    kept = tuple(file for file in files if file and (file.hunks or file.change != "modified"))
    return Action(verb, path, "path", "edit", "edit", Changes(kept, confirmed), **traits)


def patching(files: list[FileDiff], confirmed: bool, **traits: Any) -> Action:
    paths = {file.path for file in files}
    action = changing("Edit", "", (), confirmed, **traits)
    action.content = Changes(tuple(files), confirmed)
    if len(paths) == 1:
        action.subject = files[0].path
    elif paths:
        action.subject, action.style = words.count(len(paths), "file"), "text"
    else:
        action.verb, action.style = "Apply patch", "text"
    return action


def replacing(path: str, edits: Iterable[Json], old: str, new: str, every: str = "") -> FileDiff:
    """The diff that an edit's arguments ask for. `old`, `new` and `every` name its keys."""
    usable = [edit for edit in edits if type(edit.get(old)) is str and type(edit.get(new)) is str]
    each_match = any(edit.get(every) is True for edit in usable)
    return compare.replacements(path, [(edit[old], edit[new]) for edit in usable], each_match)


def writing(
    call: Call, path: str, created: bool = False, confirmed: bool | None = None, key: str = "content"
) -> Action:
    content = obj(call.arguments).get(key)
    change = "added" if created or _says(_SAYS_CREATED, call.output) else "written"
    file = compare.whole(path, change, content) if type(content) is str else None  # type: ignore[arg-type]
    return changing("Write", path, [file], applied(call) if confirmed is None else confirmed)


def restored(call: Call, action: Action) -> Action:
    """A toolrows export holds finished diffs in place of the evidence that they came from."""
    if call.details and (saved := call.details.get("saved_changes")):
        changes = msgspec.convert(saved, Changes)
        if action.kind != "edit" or action.verb != "Write":
            return patching(list(changes.files), changes.confirmed, text=action.text) if changes.files else action
        action.content = changes
    return action


def detail(call: Call, key: str) -> str:
    return string(obj(call.details).get(key))
