"""Reads, edits and writes, which every harness has in some spelling."""

from collections.abc import Iterable
from typing import Any

from toolrows.data.values import integer, obj
from toolrows.diffs import compare
from toolrows.model.actions import Action, Edits, FileText
from toolrows.model.calls import Call, Json
from toolrows.model.changes import FileDiff, Replacement
from toolrows.text import words
from toolrows.tools.table import Rule, argument


def flagged_ok(call: Call) -> bool:
    """Whether the format's own flag confirms an edit. Without a flag, a table's `says_applied` can."""
    return call.is_error is False


def reading(*keys: str, numbered: bool = True) -> Rule:
    def rule(call: Call) -> Action | None:
        path = argument(call, *keys)
        if not path:
            return None
        content = FileText(integer(obj(call.arguments).get("offset")) or 1, numbered)
        return Action("Read", path, style="path", kind="read", icon="file", content=content)

    return rule


def changing(verb: str, path: str, files: Iterable[FileDiff | None], *, confirmed: bool, **traits: Any) -> Action:
    kept = tuple(file for file in files if file and (file.hunks or file.change != "modified"))
    return Action(verb, path, style="path", kind="edit", icon="edit", content=Edits(kept, confirmed), **traits)


def patching(files: list[FileDiff], *, confirmed: bool, **traits: Any) -> Action:
    paths = {file.path for file in files}
    action = changing("Edit", "", (), confirmed=confirmed, **traits)
    action.content = Edits(tuple(files), confirmed)
    if len(paths) == 1:
        action.subject = files[0].path
    elif paths:
        action.subject = words.count(len(paths), "file")
        action.style = "text"
    else:
        action.verb = "Apply patch"
        action.style = "text"
    return action


def asked_for(edits: Iterable[Json], *, old: str, new: str, every: str = "") -> tuple[Replacement, ...]:
    """The replacements in an edit's arguments. `old`, `new` and `every` name their keys."""
    usable = [edit for edit in edits if type(edit.get(old)) is str and type(edit.get(new)) is str]
    return tuple([Replacement(edit[old], edit[new], every=edit.get(every) is True) for edit in usable])


def replacing(path: str, edits: Iterable[Json], *, old: str, new: str, every: str = "") -> FileDiff:
    """The diff that an edit's arguments ask for."""
    return compare.replacements(path, asked_for(edits, old=old, new=new, every=every))


def writing(call: Call, path: str, *, confirmed: bool, created: bool = False, key: str = "content") -> Action:
    content = obj(call.arguments).get(key)
    if type(content) is not str:
        return changing("Write", path, [], confirmed=confirmed)
    file = compare.with_basis(compare.whole(path, "added" if created else "written", content), creates=created)
    return changing("Write", path, [file], confirmed=confirmed)
