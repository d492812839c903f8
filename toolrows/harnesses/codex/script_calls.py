"""Finds the calls of a script that no event recorded, from its source and from what it printed."""

import re
from collections import Counter

from toolrows.data.values import integer, number, obj, parsed, string
from toolrows.harnesses.codex import javascript, plans, wrappers
from toolrows.harnesses.codex.evidence import CodexEvidence
from toolrows.harnesses.codex.scripts import family_of
from toolrows.model.calls import Call, Json

_SOURCE_NOTE = "Read from the script's source, as Codex recorded no event for it."
_NO_EXIT_CODE = "The script did not print the exit code."
# An error that a tool threw, and not the script's own, by the family of that tool.
_THROWN = {
    "patch": re.compile(r"apply_patch verification failed|patch rejected"),
    "shell": re.compile(
        r"Exit code: -?\d+\n|(?:exec_command|shell_command|unified_exec) failed|exec command rejected|execution error:"
    ),
    "write_stdin": re.compile(r"write_stdin failed"),
}


def lifted_calls(script: Call, printed: list[str], *, completed: bool, recorded: list[Call]) -> list[Call]:
    """`recorded` are the script's calls that have events. A script that reaches a limit is marked as unread."""
    error = ""
    if not completed and printed and printed[-1].startswith(wrappers.SCRIPT_ERROR):
        printed, error = printed[:-1], printed[-1].removeprefix(wrappers.SCRIPT_ERROR).lstrip()
    plan = javascript.plan_of(string(script.arguments))
    if plan.reached_limit:
        script.evidence = CodexEvidence(is_unread=True)
    values = plans.returned_values(plan, printed, completed=completed)
    calls = []
    in_doubt = []
    for position in _unrecorded(plan, recorded):
        planned = plan.calls[position]
        call = Call(f"{script.id}/{position + 1}", planned.tool, planned.arguments, cwd=script.cwd, at=script.at)
        call.notes = (_SOURCE_NOTE,)
        before = planned.prints_before
        if completed or (before is not None and before < len(printed)):  # the script got past it
            _settle(call, values.get(position, {}))
            calls.append(call)
        elif before == len(printed) and _may_have_thrown(call, error):
            in_doubt.append(call)
    if len(in_doubt) == 1 and not plan.may_call_more:
        in_doubt[0].output = error
        in_doubt[0].is_error = True
        calls += in_doubt
    return calls


def _may_have_thrown(call: Call, error: str) -> bool:
    thrown = _THROWN.get(family_of(call.tool))
    return bool(re.match(wrappers.BLOCKED_BY_HOOK, error) or (thrown and thrown.match(error)))


def _unrecorded(plan: plans.Plan, recorded: list[Call]) -> list[int]:
    """A release has events for all calls of a family or for none, except for a patch that did not match."""
    events = Counter(family_of(call.tool) for call in recorded)
    positions = []
    for position, planned in enumerate(plan.calls):
        family = family_of(planned.tool)
        if not events[family]:
            positions.append(position)
        elif family == "patch":
            events[family] -= 1
    return positions


def _settle(call: Call, fields: Json) -> None:
    family = family_of(call.tool)
    whole = string(fields.get(plans.WHOLE))
    if family == "patch":  # one that fails throws
        call.output = ""
        call.is_error = False
    elif not fields or not (whole or family in ("shell", "write_stdin")):
        call.state = "no_output"
    elif family in ("shell", "write_stdin") and not wrappers.HEADER.match(whole):
        _settle_command(call, (obj(parsed(whole)) or {"output": whole}) | fields if whole else fields)
    else:
        call.output = whole


def _settle_command(call: Call, record: Json) -> None:
    process = integer(record.get("session_id"))
    output = record.get("output", record.get(plans.TRIMMED))
    call.output = string(output)
    call.is_error = False
    call.exit_code = wrappers.known_exit_code(integer(record.get("exit_code")))
    call.duration_ms = wrappers.measured((number(record.get("wall_time_seconds")) or 0) * 1000)
    call.evidence = CodexEvidence(
        from_event=True, process=None if process is None else str(process), is_partial="output" not in record
    )
    if output is None:
        call.notes += ("The script did not print the output.",)
    if call.exit_code is None and process is None:
        call.notes += (_NO_EXIT_CODE,)
