"""From a call, and its harness's table, to its `Facts`."""

import re

from msgspec.structs import replace

from toolrows import limits
from toolrows.data import results
from toolrows.data.values import pruned, too_deep
from toolrows.facts.record import Facts
from toolrows.harnesses import lookup, names
from toolrows.model.actions import Action, Command, Edits, FileText
from toolrows.model.calls import Call, Image, Outcome
from toolrows.shell import parsing
from toolrows.text import paths

_IMAGE_TYPES = {"iVBORw0KGgo": "image/png", "/9j/": "image/jpeg", "R0lGOD": "image/gif", "UklGR": "image/webp"}
_ENCODED_IMAGE = re.compile(rf'"(?:data:image/\w+;base64,)?(({"|".join(_IMAGE_TYPES)})[A-Za-z0-9+/]{{40,}}+=*)(\\*")')


def interpret(call: Call, workspace: str | None) -> Facts:
    """The facts share nothing that a reader may change later."""
    call = replace(call)
    if too_deep(call.arguments):
        call.arguments = pruned(call.arguments)
        call.notes += (f"Arguments nested more than {limits.NESTING_LEVELS} levels deep are left out.",)
    action = _action(call)
    exit_code = action.exit_code if call.exit_code is None else call.exit_code
    outcome = _outcome(call, action, exit_code)
    if call.output and action.kind in ("other", "script") and "image/" in call.output:
        _lift_images(call)
        action = _action(call)
    if isinstance(action.content, Edits):
        action.content = _placed_edits(action.content, call, workspace, applied=outcome == "ok")
    return with_action(call, action, workspace, outcome=outcome, exit_code=exit_code)


def with_action(call: Call, action: Action, workspace: str | None, *, outcome: Outcome, exit_code: int | None) -> Facts:
    """The facts of a call that is already described. `action` is completed in place."""
    server, name = names.identify(call)
    if action.text is None and call.output and (text := lookup.unwrapped(call, call.output)) != call.output:
        action.text = text
    table = lookup.own_table(call)
    if isinstance(action.content, Command):
        action.content = table.with_shell(action.content, call.cwd or workspace)
    content = action.content
    if isinstance(content, FileText) and lookup.ends_in_remark(call, action.result_text(call)):
        action.content = replace(content, has_remark=True)
    if isinstance(content, Command) and parsing.is_too_long(parsing.line_of(content)):
        action.unread = True
        action.note = "This command is too long to read, so its checks and changes are not known."
    never_started = outcome in ("declined", "turn_failed") or (outcome != "ok" and lookup.never_started(call))
    return Facts(
        call=call,
        action=action,
        table=table,
        workspace=workspace,
        server=server and names.tag(server),
        name=name,
        outcome=outcome,
        exit_code=exit_code,
        started=not never_started,
        path=paths.placed(action.subject, call.cwd, workspace) if action.style == "path" and action.subject else None,
    )


def _action(call: Call) -> Action:
    server, name = names.identify(call)
    try:
        action = lookup.describe(call, server, name)
    except Exception:  # one call that cannot be understood must not take the session with it
        action = Action(note="This call could not be interpreted. Raw has all of it.")
    return action or Action(icon="plug" if server else "wrench")


def _outcome(call: Call, action: Action, exit_code: int | None) -> Outcome:
    """How the call ended, from the best evidence that there is."""
    if call.state:
        return call.state
    if call.output is None:
        return "error" if call.is_error else "no_output"
    # Where the result says how a command exited, the words before that are the command's and not the harness's.
    if call.is_error is not False and action.exit_code is None and (ending := lookup.ending(call)):
        return ending
    if action.outcome:
        return action.outcome
    if call.is_error or exit_code or (isinstance(action.content, Command) and action.content.timed_out):
        return "error"
    # What a command or a file holds says nothing about the call, once there is better evidence.
    verbatim = action.kind in ("shell", "read", "listing")
    if exit_code == 0 or (verbatim and call.is_error is False):
        return "ok"
    if "rror" in call.output and results.holds_failure_record(lookup.unwrapped(call, call.output)):
        return "error"
    if call.is_error is None:
        marked = action.kind == "edit" and call.output.lstrip().startswith("[error]")
        if marked or results.reads_as_failure(call.output):
            return "error"
    return "ok"


def _placed_edits(edits: Edits, call: Call, workspace: str | None, *, applied: bool) -> Edits:
    files = []
    for file in edits.files:
        source = file.source and paths.placed(file.source, call.cwd, workspace)
        files.append(replace(file, path=paths.placed(file.path, call.cwd, workspace), source=source))
    return Edits(tuple(files), confirmed=edits.confirmed and applied)


def _lift_images(call: Call) -> None:
    """Some formats keep an MCP result as JSON text, its images included."""

    def lift(found: re.Match[str]) -> str:
        call.images += (Image(_IMAGE_TYPES[found[2]], found[1]),)
        return '"[image]' + found[3]

    call.output = _ENCODED_IMAGE.sub(lift, call.output or "")
