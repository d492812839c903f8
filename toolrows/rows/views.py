"""What a row opens into: its main view, then Raw. Built only when a writer asks."""

from collections.abc import Iterator
from typing import NamedTuple

from toolrows.data import results
from toolrows.data.values import indented, obj, pretty, pruned
from toolrows.diffs import compare, patches
from toolrows.model import actions
from toolrows.model.blocks import (
    Block,
    Checklist,
    Code,
    Diff,
    Failure,
    Heading,
    Note,
    Prose,
    Record,
    Records,
    Terminal,
    Text,
    Tone,
    Value,
    View,
)
from toolrows.model.calls import Outcome
from toolrows.model.changes import FileDiff
from toolrows.model.session import Row
from toolrows.rows import fields, previews
from toolrows.text import escapes, paths
from toolrows.tools import listings


class _State(NamedTuple):
    note: str  # what a card says in place of a result
    footer: str  # of a shell panel
    tone: Tone = "plain"


_STATES: dict[Outcome, _State] = {
    "running": _State(note="Waiting for output", footer="running", tone="busy"),
    "cancelled": _State(note="Cancelled before any output came.", footer="cancelled"),
    "turn_failed": _State(note="The response failed before any output came.", footer="failed", tone="bad"),
    "no_output": _State(note="No output was recorded.", footer="no output recorded"),
    "declined": _State(note="Declined.", footer="declined", tone="bad"),
    "error": _State(note="The call failed without a message.", footer="failed", tone="bad"),
}
_REMARKS = {"added": "(new file)", "deleted": "(deleted)", "written": "(whole file written)"}
_STOPPED = {"error": "Error", "declined": "Declined", "cancelled": "Cancelled"}


def card(row: Row) -> tuple[View, ...]:
    try:
        return main(row), raw(row)
    except Exception:  # one call that cannot be understood must not take the page with it
        return (raw(row),)


def first(row: Row) -> View:
    """The same as `card(row)[0]`, without the cost of Raw."""
    try:
        return main(row)
    except Exception:
        return raw(row)


def main(row: Row) -> View:
    content = row.action.content
    notes = [Note(text) for text in (row.action.note, *row.call.notes) if text]
    match content:
        case actions.Command():
            folder = paths.from_home(content.cwd or row.call.cwd or "")
            diffs = map(_panel, content.files)
            return View("", (_terminal(row, content), *row.call.images, *diffs, *notes), caption=folder)
        case actions.Edits():
            return View("Diff", (*_changes(row, content), *notes))
        case actions.UnifiedDiff() if files := patches.unified(row.result_text):
            return View("Diff", (*map(_panel, files), *notes))
        case actions.FileText() if row.outcome == "ok":
            return View("Fields", (*_file(row, content), *notes), caption=row.path or "", path=row.path)
        case actions.Routing():
            return View("Fields", (*_routing(row, content), *notes), caption=content.caption)
        case actions.Plan():
            return View("Fields", (*_plan(row, content), *notes))
        case actions.Script():
            return View("Fields", (Code(content.source.strip("\n"), content.language), *_result(row), *notes))
        case actions.Shown():
            if type(content.value) is str:
                shown: Block = Prose(content.value)
            else:
                shown = fields.block(content.value)
            if content.covers_result and row.outcome == "ok":
                return View("Fields", (shown, *row.call.images, *notes))
            return View("Fields", (shown, *_result(row), *notes))
    return View("Fields", (*_input(row), *_result(row), *notes), caption=row.path or "", path=row.path)


def raw(row: Row) -> View:
    call = row.call
    if type(call.arguments) is str:
        arguments = call.arguments
    else:
        arguments = pretty(call.arguments)
    blocks: list[Block] = [Heading("Input"), Text(arguments, exact=True), Heading("Result")]
    if call.output is None:
        blocks.append(_no_result(row))
    else:
        text = indented(call.output)
        blocks.append(Text(text, exact=True) if text else Note("No output"))
    if call.full_output:
        blocks += [Heading("Full output"), Text(call.full_output, exact=True)]
    return View("Raw", tuple(blocks))


def _no_result(row: Row) -> Note:
    return Note(_STATES.get(row.outcome, _STATES["no_output"]).note)


def _input(row: Row) -> Iterator[Block]:
    arguments = row.arguments
    content = row.action.content
    if arguments not in ({}, None, ""):
        yield Heading("Input")
        prose_keys = content.keys if isinstance(content, actions.Brief) else ()
        if type(arguments) is str:
            yield Text(arguments)
        else:
            yield fields.block(arguments, prose_keys)


def _result(row: Row, headed: bool = True) -> Iterator[Block]:
    if headed:
        yield Heading("Result")
    data, text = results.opened(row.result_text)
    if row.outcome in _STOPPED and (text.strip() or row.outcome != "cancelled"):
        yield Failure(results.record_failure(data) or text.strip() or _STATES[row.outcome].note, _STOPPED[row.outcome])
        if rest := _beside_failure(data):
            yield fields.block(rest)
    elif data is not None:
        written = pretty(pruned(data))
        if data and previews.fits(written):
            yield fields.block(data)
        else:
            yield Text(written)
    elif text.strip():
        if isinstance(row.action.content, actions.Brief):
            yield Prose(text)
        else:
            yield Text(text)
    elif not row.call.images:
        yield Note("No output" if row.outcome == "ok" else _STATES[row.outcome].note)
    if row.call.output is None and text.strip():
        yield _no_result(row)
    yield from row.call.images


def _beside_failure(data: object) -> dict[str, object]:
    record = obj(data)
    if results.record_failure(record) is None:
        return {}
    error = record.get("error")
    said = ["isError", "is_error", "content"]
    if error:
        said = ["error", "message"] if error is True else ["error"]
    rest = {key: value for key, value in obj(error).items() if key != "message"}
    return rest | {key: value for key, value in record.items() if key not in said}


def _terminal(row: Row, command: actions.Command) -> Terminal:
    footer: str = ""
    tone: Tone = "plain"
    if command.timed_out:
        footer, tone = "timed out", "bad"
    elif row.exit_code is not None:
        footer = f"exit {row.exit_code}"
        tone = "bad" if row.exit_code else "good"
    elif row.outcome != "ok":
        _, footer, tone = _STATES[row.outcome]
    output = escapes.line_ends(row.result_text).strip("\n")
    if not output and row.call.output is not None and not row.call.images:
        output = "(no output)"
    return Terminal(prompt=command.prompt, command=command.line.strip("\n"), output=output, footer=footer, tone=tone)


def _changes(row: Row, changes: actions.Edits) -> Iterator[Block]:
    if not changes.files:
        yield Note("The arguments give no diff.")
        yield from _input(row)
        yield from _result(row)
        return
    if not changes.confirmed:
        yield from _result(row, headed=False)
        yield Note("Requested change, not applied" if row.outcome in _STOPPED else "Requested change, not confirmed")
    yield from map(_panel, changes.files)


def _panel(file: FileDiff) -> Diff:
    if file.source:
        remark = f"renamed to {file.path}"
    elif file.each_match:
        remark = "(each match)"
    else:
        remark = _REMARKS.get(file.change, "")
    counts = compare.count(file.hunks)
    if file.added is not None and file.removed is not None:
        if file.change in ("added", "written"):
            empty = "empty file"
        else:
            empty = "no line changes"
    else:
        empty = {"written": "empty file", "renamed": "no line changes"}.get(file.change, "the lines were not recorded")
    # The removed lines can show a value to be secret where the new text alone does not.
    is_masked = any(hunk.masked for hunk in file.hunks)
    return Diff(
        path=file.path,
        name=file.source or file.path,
        remark=remark,
        counts=counts if any(counts) and file.exact else None,
        hunks=file.hunks,
        empty=empty,
        change=file.change,
        new_text=None if is_masked else file.new_text,
        lacks_final_newline=file.lacks_final_newline,
    )


def _file(row: Row, content: actions.FileText) -> Iterator[Block]:
    if row.call.images:
        yield from row.call.images
        return
    text, first_line, remark = listings.source(row.result_text, content)
    if text:
        yield Code(text.removesuffix("\n"), row.path or "", first_line)
    else:
        yield Note("No output")
    if remark:
        yield Note(remark)


def _plan(row: Row, plan: actions.Plan) -> Iterator[Block]:
    if plan.explanation:
        yield Prose(plan.explanation)
    yield Checklist(tuple((step.text, fields.badge(step.status).tone) for step in plan.steps))
    if row.outcome != "ok":
        yield from _result(row, headed=False)


def _routing(row: Row, routing: actions.Routing) -> Iterator[Block]:
    if routing.advice:
        yield Records(tuple(map(_advice, routing.advice)))
    else:
        yield from _result(row, headed=False)


def _advice(advice: actions.Advice) -> Record:
    title = advice.task
    if advice.agent:
        title += f" → {advice.agent}"
    return Record(marker="", title=title, badge=Value(advice.model, "badge"), detail=advice.rationale)
