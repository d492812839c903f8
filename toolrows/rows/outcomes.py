"""How a call ended, from the best evidence that there is."""

from toolrows.data import results
from toolrows.harnesses import lookup
from toolrows.model.actions import Action, Command
from toolrows.model.calls import Call, Outcome


def judge(call: Call, action: Action, exit_code: int | None) -> Outcome:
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
