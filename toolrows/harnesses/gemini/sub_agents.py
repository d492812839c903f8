"""Links calls to their sub-agents' files, and reads those."""

from collections.abc import Callable
from pathlib import Path

from toolrows.harnesses.gemini import folders, tools
from toolrows.model.calls import Call
from toolrows.reading import files
from toolrows.reading.reader import Reader
from toolrows.reading.transcript import Transcript


class SubAgents:
    def __init__(self, transcript: Transcript, reader_for: Callable[[Path, Call], Reader]) -> None:
        self.transcript = transcript
        self._reader_for = reader_for
        self._calls: dict[str, Call] = {}  # all that delegate, by key
        self._links: dict[str, Call] = {}  # by agent id
        self._open: dict[str, files.Companion] = {}
        self._tasks: dict[str, str] = {}  # by agent id

    def note(self, call: Call, agent: str) -> None:
        """`agent` is the id that the call's result names, if it has one."""
        if agent:
            self._links.setdefault(agent, call)
        if agent or call.tool == "invoke_agent" or tools.AGENT_REPORT.match(call.output or ""):
            self._calls[call.key] = call

    def pump(self, chats: Path, session: str) -> None:
        if len(self._open) < len(self._calls):
            for agent, path in folders.agent_files(chats, session).items():
                call = self._links.get(agent) or self._call_with_task(agent, path)
                if call and self.transcript.claim(agent):
                    self._links[agent] = call
                    self._open[agent] = files.Companion(path, self._reader_for(path, call))
        for companion in self._open.values():
            companion.pump()

    def close(self) -> None:
        for companion in self._open.values():
            companion.close()
        linked = {call.key for call in self._links.values()}
        for call in self._calls.values():
            has_run = call.key in linked or tools.AGENT_REPORT.match(call.output or "")
            if has_run and call.key not in self.transcript.children:
                self.transcript.report_missing(call, files.NO_SUB_AGENT)

    def _call_with_task(self, agent: str, path: Path) -> Call | None:
        """A sub-agent's id is stored only once it returns, but its file starts with the task that it was given."""
        task = self._tasks[agent] = self._tasks.get(agent) or folders.task_in(path)
        linked = {call.key for call in self._links.values()}
        matches = [call for call in self._calls.values() if call.key not in linked and tools.task_of(call) == task]
        return matches[0] if task and len(matches) == 1 else None
