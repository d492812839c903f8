"""`run_shell_command`. A command that fails is stored as a success, and only the report after its output says so."""

import re

from msgspec import Struct

from toolrows.harnesses.gemini.evidence import GeminiEvidence
from toolrows.model.actions import Action, ProcessNews
from toolrows.model.calls import Call
from toolrows.text.patterns import lazy
from toolrows.tools.table import argument, command

_OPENING_TAG = "<untrusted_context>\n"
_CLOSING_TAG = "\n</untrusted_context>"
_LAST_LABEL = "Process Group PGID"
_EARLIER_LABELS = ("Background PIDs", "Signal", "Exit Code", "Error")  # from the end; any may be absent
_NOTHING = (None, "(none)", "0")
_COMPARED_CHARS = 400

_TOO_LARGE = "Output too large. "
_HEAD = lazy(r"(?:Command: (?s:.*?)\nDirectory: .*\n)?Output: ")
_CANCELLED = lazy(r"Command was cancelled by user")
_TIMED_OUT = lazy(r"Command was automatically cancelled because it exceeded the timeout")


class _Report(Struct, frozen=True):
    text: str
    fields: dict[str, str]


def unwrapped(text: str) -> str:
    """Without the tags that mark a result as untrusted."""
    if text.startswith(_OPENING_TAG) and text.endswith(_CLOSING_TAG):
        return text[len(_OPENING_TAG) : -len(_CLOSING_TAG)]
    return text


def _report(call: Call) -> _Report | None:
    text, _, last_line = (call.output or "").removesuffix(_CLOSING_TAG).rpartition("\n")
    if call.by_user or not last_line.startswith(f"{_LAST_LABEL}: "):
        return None
    readings = [_Report(text, {})]
    for label in _EARLIER_LABELS:
        before, _, line = readings[-1].text.rpartition("\n")
        if line.startswith(f"{label}: "):
            readings.append(_Report(before, readings[-1].fields | {label: line.removeprefix(f"{label}: ")}))
    # A command can print such lines itself. What the screen showed tells where its own text ends.
    if printed := _without_spaces(GeminiEvidence.of(call).printed[-_COMPARED_CHARS:]):
        for reading in reversed(readings):
            if _without_spaces(reading.text[-4 * _COMPARED_CHARS :]).endswith(printed):
                return reading
    if readings[-1].fields.get("Error") not in _NOTHING:  # more often the command's last line than the report's
        return readings[-2]
    return readings[-1]


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def run(call: Call) -> Action | None:
    line = argument(call, "command")
    if not line:
        return None
    output = unwrapped(call.output or "")
    printed = GeminiEvidence.of(call).printed
    action = command(line, argument(call, "dir_path", "directory"), timed_out=bool(_TIMED_OUT.match(output)))
    if description := argument(call, "description"):
        action.subject = description
        action.style = "text"
    if report := _report(call):
        action.text = printed if printed and output.startswith(_TOO_LARGE) else _own_text(report)
        code = report.fields.get("Exit Code", "")
        if re.fullmatch(r"-?\d{1,10}", code):
            action.exit_code = int(code)
        if (signal := report.fields.get("Signal")) not in _NOTHING:
            action.outcome = "error"
            action.exit_code = action.exit_code or None
            action.note = f"Ended by signal {signal}."
        elif report.fields.get("Error") not in _NOTHING:
            action.outcome = "error"
            action.note = report.fields["Error"]
    elif _CANCELLED.match(output):
        action.outcome = "cancelled"
    elif call.state == "cancelled" and printed:
        action.text = printed
    return action


def _own_text(report: _Report) -> str:
    text = report.text.removeprefix(_OPENING_TAG)
    if head := _HEAD.match(text):
        text = text[head.end() :]
    return "" if text == "(empty)" else text


def process_news(call: Call) -> ProcessNews | None:
    """A report names every exit code but 0."""
    if call.tool != "run_shell_command" or call.is_error:
        return None
    report = _report(call)
    if report is None:
        goes_on = call.arguments.get("is_background") or (call.output or "").startswith("Command moved to background")
        return ProcessNews(goes_on=bool(goes_on))
    if all(report.fields.get(label) in _NOTHING for label in ("Signal", "Error")) and "Exit Code" not in report.fields:
        return ProcessNews(exit_code=0)
    return None
