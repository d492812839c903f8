"""From a call to what it shows of files, and does to them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from toolrows.data.values import obj
from toolrows.diffs import edit_events
from toolrows.facts import measurements
from toolrows.model.actions import Command, Edits
from toolrows.model.file_events import Change, Copied, FileEvent, Moved, Touched
from toolrows.shell import files
from toolrows.text import paths, words

if TYPE_CHECKING:
    from toolrows.facts.record import Facts

# A tool that no table knows, such as an MCP server's, can change files too. Only its name and arguments say so.
_CHANGING_VERBS = frozenset(
    "append apply create delete edit format insert move patch remove rename replace update write".split()
)
_PATH_NOUNS = frozenset("destination file filename filepath path source".split())


def of(facts: "Facts") -> tuple[FileEvent, ...]:
    was_undone = facts.call.rewound and facts.table.rewind_restores_files
    if was_undone or facts.outcome == "running":
        return ()
    if facts.action.kind == "edit":
        found = list(_edited(facts))
    else:
        found = [*_commanded(facts), *_observed(facts), *_of_unknown_tool(facts)]
    if facts.call.measured:
        found = measurements.combined(found, facts)
    explained = {event.path for event in found if facts.executions and isinstance(event, Change)}
    for path in facts.call.changed_after:
        path = paths.placed(path, None, facts.workspace)
        if path not in explained:
            found.append(Touched(path, "also changed by the user, a hook or a command", sure=False, cause="stranger"))
    return tuple(found)


def placed(event: FileEvent, folder: str | None, workspace: str | None) -> FileEvent:
    path = paths.placed(event.path, folder, workspace)
    if isinstance(event, Moved | Copied):
        return replace(event, path=path, target=paths.placed(event.target, folder, workspace))
    return replace(event, path=path)


def _edited(facts: "Facts") -> Iterator[FileEvent]:
    edits = facts.action.content
    if not isinstance(edits, Edits):
        if facts.outcome == "ok" and facts.path:
            yield Touched(facts.path, "edited by a tool whose changes are not recorded")
        return
    for file in edits.files:
        path = file.source or file.path
        if edits.confirmed:
            yield from edit_events.of(file)
        elif facts.outcome == "error" and edit_events.basis_of(file).was_attempted:
            yield Touched(path, "a patch failed part of the way through", may_create=True)
        elif facts.outcome in ("ok", "no_output", "cancelled") and facts.started:
            yield Touched(path, "an edit may or may not have been applied", sure=False)


def _commanded(facts: "Facts") -> Iterator[FileEvent]:
    for execution in facts.executions:
        run = execution.run
        has_exit_code = run.exit_code is not None and not run.may_be_refusal
        # A script's source does not say that the command in it ran.
        surely_began = facts.action.kind == "shell" and (facts.outcome == "ok" or has_exit_code)
        for mention in files.mentions(run):
            yield placed(mention, execution.folder, facts.workspace)
        for _, event in execution.events:
            if surely_began:
                yield placed(event, execution.folder, facts.workspace)
            elif isinstance(event, Touched):
                cause = "command" if event.cause in ("unstaged", "uncommitted") else event.cause
                yield placed(replace(event, sure=False, cause=cause), execution.folder, facts.workspace)


def _observed(facts: "Facts") -> Iterator[FileEvent]:
    if facts.outcome != "ok":
        return
    folder = facts.call.cwd
    content = facts.action.content
    if isinstance(content, Command) and content.cwd:
        folder = paths.join(folder, content.cwd)
    for event in facts.table.observed(facts.call, facts.action, facts.text):
        yield placed(event, folder, facts.workspace)


def _of_unknown_tool(facts: "Facts") -> Iterator[FileEvent]:
    """The files may also be another machine's, so none is listed for this alone."""
    if facts.action.kind != "other" or facts.outcome != "ok":
        return
    if _CHANGING_VERBS.isdisjoint(words.split(facts.call.tool[-100:])):
        return
    why = f"may have been changed by {words.one_line(facts.name, 60)}"
    for key, value in obj(facts.call.arguments).items():
        if type(value) is str and value and not _PATH_NOUNS.isdisjoint(words.split(key[:100])[-1:]):
            yield Touched(facts.placed(value), why, sure=False)
