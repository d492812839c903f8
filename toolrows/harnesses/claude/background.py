"""Commands, sub-agents and workflows that outlive their calls. News of them comes later, and more than once."""

import re

from msgspec import Struct

from toolrows.data.values import dig, number, string
from toolrows.harnesses.claude import tags
from toolrows.harnesses.claude.evidence import ClaudeEvidence
from toolrows.model.calls import Call, Json, Outcome
from toolrows.reading.transcript import Transcript
from toolrows.tools.table import between

_EXIT_CODE = re.compile(r"exit code (-?\d{1,9})\)?\Z")
_ENDINGS: dict[str, Outcome] = {"failed": "error", "killed": "cancelled", "stopped": "cancelled"}
_NOTIFICATION = "<task-notification>"


class News(Struct, frozen=True, kw_only=True):
    task: str
    status: str
    summary: str
    report: str = ""
    duration_ms: float | None = None


def news_in_text(text: str) -> list[News]:
    """Notifications that were waiting together share one record."""
    if not tags.opens_with(text, "task-notification"):
        return []
    return [_news_in_tags(piece) for piece in text.split("\n" + _NOTIFICATION + "\n")]


def _news_in_tags(text: str) -> News:
    duration = tags.inside(text, "duration_ms")
    return News(
        task=tags.inside(text, "task-id"),
        status=tags.inside(text, "status"),
        summary=tags.inside(text, "summary"),
        report=(between(text, "<result>", "</result>") or tags.inside(text, "event")).strip(),
        duration_ms=int(duration[:15]) if duration.isdecimal() else None,
    )


def news_in_record(record: Json) -> News:
    """The stream's form, in which a sub-agent's report is the summary."""
    return News(
        task=string(record.get("task_id")),
        status=string(record.get("status")),
        summary=string(record.get("summary")),
        duration_ms=number(dig(record, "usage", "duration_ms")),
    )


class Background:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self._calls: dict[str, Call] = {}  # by task id
        self._reported: set[str] = set()

    def note_start(self, call: Call, details: Json) -> None:
        if task := string(details.get("backgroundTaskId")):
            self._calls[task] = call
        elif details.get("status") in ("async_launched", "remote_launched"):
            self._calls[string(details.get("agentId") or details.get("taskId"))] = call
            call.ended = None

    def apply(self, news: News) -> str:
        """Puts the news on its call, and returns what that card has no room for: a later report, or a stray one."""
        call = self._calls.get(news.task) if news.task else None
        if call is None:
            return news.report
        self.transcript.mark_changed(call)
        if ClaudeEvidence.of(call).background_task:
            self._end(call, news)
            if code := _EXIT_CODE.search(news.summary):
                call.exit_code = int(code[1])
            return news.report
        if news.task not in self._reported:
            self._end(call, news)
            if news.report or not call.full_output:
                call.full_output = news.report or news.summary or None
            if news.report:
                self._reported.add(news.task)
        if news.report == call.full_output:
            return ""
        return news.report

    def has_card_for(self, news: News) -> bool:
        """Whether a summary is on its call's card, or only repeats how a command ended."""
        call = self._calls.get(news.task)
        return call is None or bool(ClaudeEvidence.of(call).background_task) or call.full_output == news.summary

    def _end(self, call: Call, news: News) -> None:
        call.state = _ENDINGS.get(news.status, call.state)
        call.duration_ms = news.duration_ms or call.duration_ms
