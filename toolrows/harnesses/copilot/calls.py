"""A call's events: the request, its start, the question of permission and the result."""

from toolrows.data import content
from toolrows.data.values import arguments_of, dig, first_string, integer, obj, objects, string
from toolrows.harnesses.copilot import evidence, tools
from toolrows.model.calls import Call, Image, Json, Outcome, Result
from toolrows.reading import files
from toolrows.reading.transcript import Transcript

STOPPED: dict[str, Outcome] = {"denied": "declined", "rejected": "declined", "interrupted": "cancelled"}  # by code


def images_in(blobs: object) -> tuple[Image, ...]:
    found = (content.image(string(blob.get("mimeType")), string(blob.get("data"))) for blob in objects(blobs))
    return tuple(filter(None, found))


def result_of(event: Json, tool: str, *, at: float | None) -> Result:
    result = obj(event.get("result"))
    error = obj(event.get("error"))
    state = STOPPED.get(string(error.get("code")))
    return Result(
        first_string(error.get("message"), result.get("content")),
        images=images_in(result.get("binaryResultsForLlm")),
        is_error=event.get("success") is False,
        state=state,
        exit_code=integer(dig(event, "shellExecution", "exitCode")),
        ended=None if state else at,  # an interruption is written down only when the session resumes
        evidence=evidence.read(result, is_view=tool == "view"),
    )


class Calls:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.cwd: str | None = None
        self._in_background: dict[str, Call] = {}  # by the id of its shell

    def add(self, data: Json, *, at: float | None, into: Call | None, by_user: bool = False) -> Call:
        tool = first_string(data.get("name"), data.get("toolName"))
        arguments = arguments_of(data.get("arguments"))
        call = Call(string(data.get("toolCallId")), tool, arguments, at=at, cwd=self.cwd, by_user=by_user)
        _name_server(call, data)
        return self.transcript.add(call, into=into)

    def start(self, data: Json, *, at: float | None, into: Call | None) -> None:
        call = self._unanswered(data) or self.add(data, at=at, into=into)
        call.at = at
        _name_server(call, data)
        self.transcript.mark_changed(call)
        if call.tool.startswith("stop_"):  # a command that was stopped is later reported to have ended well
            self._in_background.pop(string(dig(call.arguments, "shellId")), None)

    def ask_permission(self, data: Json) -> None:
        if call := self._unanswered(obj(data.get("permissionRequest"))):
            call.unapproved = True
            self.transcript.mark_changed(call)

    def settle_permission(self, data: Json, *, at: float | None) -> None:
        if call := self._unanswered(data):
            call.unapproved = not string(dig(data, "result", "kind")).startswith("approved")
            call.at = at  # the wait for the answer is no part of its duration
            self.transcript.mark_changed(call)

    def complete(self, data: Json, *, at: float | None) -> None:
        call_id = string(data.get("toolCallId"))
        call = self.transcript.find_call(call_id)
        answer = result_of(data, call.tool if call else "", at=at)
        self.transcript.add_result(call_id, answer)
        if call is None:
            return
        call.unapproved &= answer.state is not None
        if "command" in obj(call.arguments) and (shell := tools.shell_left_running(call)):
            self._in_background[shell] = call
        if answer.text.startswith("Output too large to read at once"):
            self.transcript.report_missing(call, files.NO_SPILL)

    def end_in_background(self, news: Json) -> None:
        if call := self._in_background.pop(string(news.get("shellId")), None):
            call.evidence = evidence.CopilotEvidence(later_exit_code=integer(news.get("exitCode")))
            self.transcript.mark_changed(call)

    def _unanswered(self, data: Json) -> Call | None:
        call = self.transcript.find_call(string(data.get("toolCallId")))
        return call if call and call.output is None else None


def _name_server(call: Call, data: Json) -> None:
    """The tool's name is `server-tool`, and either part may have hyphens of its own."""
    if server := string(data.get("mcpServerName")):
        call.server = server
        call.name = string(data.get("mcpToolName")) or call.tool.removeprefix(f"{server}-")
