"""A thread's sub-agents: the calls that started them, their files and their reports."""

from collections.abc import Callable
from pathlib import Path

from toolrows.data.values import dig, obj, parsed, string
from toolrows.harnesses.codex import thread_files
from toolrows.harnesses.codex.conversation import Position
from toolrows.model.calls import Call
from toolrows.reading import files, notices
from toolrows.reading.pace import Pace
from toolrows.reading.reader import Reader
from toolrows.tools.table import between

NOTIFICATION = "<subagent_notification>"


class SubAgents:
    def __init__(self, here: Position, path: Path | None, reader_for: Callable[[Path, Call], Reader]) -> None:
        self.here = here
        self.transcript = here.transcript
        self._path = path
        self._reader_for = reader_for
        self._spawns: dict[str, Call] = {}  # by thread id
        self._children: dict[str, files.Companion] = {}
        self._searches = Pace()

    def note_start(self, thread: str, call: Call) -> None:
        self._spawns.setdefault(thread, call)

    def note_result(self, call: Call) -> None:
        output = call.output or ""
        if output.startswith('{"agent_id"') and (thread := string(dig(parsed(output), "agent_id"))):
            self.note_start(thread, call)

    def read_notification(self, text: str) -> None:
        """The first report goes on the card of the call. Any other is a message of its own."""
        body = (between(text, NOTIFICATION, "</subagent_notification>") or "").strip()
        news = obj(parsed(body))
        call = self._spawns.get(string(news.get("agent_path") or news.get("agent_id")))
        report = string(dig(news, "status", "completed"))
        error = string(dig(news, "status", "errored"))
        if call and (report or error) and not call.full_output:
            call.full_output = report or error
            call.state = "error" if error else None
            self.transcript.mark_changed(call)
        elif report or error or not news:
            self.here.add_notice("A sub-agent failed" if error else notices.REPORT, report or error or body)

    def pump(self) -> None:
        if self._searches.is_due:
            with self._searches.timed():
                self._open_new_files()
        for child in self._children.values():
            child.pump()

    def _open_new_files(self) -> None:
        for thread, call in self._spawns.items():
            if self._path is None or thread in self._children:
                continue
            found = thread_files.rollouts(self._path, thread)
            if found and self.transcript.claim(thread):
                self._children[thread] = files.Companion(found[-1], self._reader_for(found[-1], call))

    def close(self) -> None:
        self._open_new_files()
        self.pump()
        for thread, call in self._spawns.items():
            if thread in self._children:
                self._children[thread].close()
            else:
                self.transcript.report_missing(call, files.NO_SUB_AGENT)
