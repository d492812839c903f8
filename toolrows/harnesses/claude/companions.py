"""Links a Claude Code session's calls to its sub-agents' transcripts and spilled outputs, and reads those."""

import re
from pathlib import Path

from toolrows.data.values import dig, string
from toolrows.harnesses.claude.folders import Opening, SessionFolders
from toolrows.model.calls import Call, Json
from toolrows.reading import files
from toolrows.reading.pace import Pace
from toolrows.reading.reader import Reader
from toolrows.text import paths

_AGENT_IN_TEXT = re.compile(r"^agentId: (\w{1,100}) \(", re.MULTILINE)
_SPILL_IN_TEXT = re.compile(r"<persisted-output>\n.{0,100}saved to: (.{1,4096})")


class Companions:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.transcript = reader.transcript
        self.links: dict[str, Call] = {}  # by agent id
        self._workflows: dict[str, Call] = {}  # by run id
        self._open: dict[str, files.Companion] = {}
        self._described: dict[str, str] = {}  # the call that each sub-agent's meta file names
        self._openings: dict[str, Opening] = {}
        self._guesses: dict[str, str] = {}  # the agent that only its task links to a call, by the call's key
        self._searches = Pace(share=0.01)

    @property
    def _folders(self) -> SessionFolders:
        return SessionFolders(self.reader.path, self.transcript.id)

    def follow_result(self, call: Call, details: Json) -> None:
        """Takes up the sub-agent or the spilled output that a result names."""
        output = call.output or ""
        agent = string(details.get("agentId"))
        if not details and dig(call.arguments, "prompt") and (named := _AGENT_IN_TEXT.search(output)):
            agent = named[1]
        if agent:
            self._confirm(agent, call)
        elif details.get("status") == "async_launched" and (run := string(details.get("runId"))):
            self._workflows.setdefault(run, call)
        if output.startswith("<persisted-output>"):
            self._read_spill(call, details, output)

    def _confirm(self, agent: str, call: Call) -> None:
        """Two sub-agents may have been given the same task, and taken for each other while they ran."""
        if self._guesses.pop(call.key, agent) != agent or agent in self._guesses.values():
            raise files.Replaced
        self.links.setdefault(agent, call)

    def _read_spill(self, call: Call, details: Json, preview: str) -> None:
        named = _SPILL_IN_TEXT.match(preview)
        name = paths.split(string(details.get("persistedOutputPath")) or (named[1] if named else ""))[1]
        call.full_output = call.full_output or self._folders.spilled_output(name)
        if call.full_output is None:
            call.full_output = string(details.get("stdout")) or None
            self.transcript.report_missing(call, files.NO_SPILL)

    def pump(self, tasks: dict[str, list[Call]], *, is_last: bool = False) -> None:
        """`tasks` has the calls that may have started a sub-agent, by their prompt."""
        if self.reader.path is None:
            return
        if is_last or self._searches.is_due:
            with self._searches.timed():
                self._open_new_files(tasks)
        for companion in self._open.values():
            companion.pump()

    def _open_new_files(self, tasks: dict[str, list[Call]]) -> None:
        if self.reader.parent is None:
            self._link_by_meta()
        self._link_by_prompt(tasks)
        for agent, call in list(self.links.items()):
            if agent not in self._open and (path := self._folders.agent_file(agent)):
                self._take_up(agent, path, call)
        for run, call in self._workflows.items():
            for agent, path in self._folders.workflow_agents(run, skipped=self._open):
                self._take_up(agent, path, call)

    def _take_up(self, agent: str, path: Path, call: Call) -> None:
        if self.transcript.claim(agent):
            self._open[agent] = files.Companion(path, type(self.reader)(self.transcript, path, call))

    def close(self, tasks: dict[str, list[Call]]) -> None:
        self.pump(tasks, is_last=True)
        for companion in self._open.values():
            companion.close()
        unopened = [call for agent, call in self.links.items() if agent not in self._open]
        for call in (*unopened, *self._workflows.values()):
            if call.key not in self.transcript.children:
                self.transcript.report_missing(call, files.NO_SUB_AGENT)

    def _link_by_meta(self) -> None:
        """Finds a sub-agent that has not returned yet."""
        self._described.update(self._folders.agent_calls(skipped=self._described))
        for agent, call_id in self._described.items():
            if agent not in self.links and (call := self.transcript.find_call(call_id)) and call.parent is None:
                self.links[agent] = call

    def _link_by_prompt(self, tasks: dict[str, list[Call]]) -> None:
        """A sub-agent's id is reported only if it returns, but its file starts with the task that it was given."""
        linked = {call.key for call in self.links.values()}
        if all(call.key in linked for calls in tasks.values() for call in calls):
            return
        self._openings.update(self._folders.agent_openings(skipped=self._openings))
        unlinked = [(agent, opening) for agent, opening in self._openings.items() if agent not in self.links]
        for agent, opening in sorted(unlinked, key=lambda pair: pair[1].at):
            if opening.session != self.transcript.id:
                continue
            for call in tasks.get(opening.task, []):
                had_ended = call.ended is not None and call.ended < opening.at
                if call.key not in linked and not had_ended:
                    self.links[agent] = call
                    self._guesses[call.key] = agent
                    linked.add(call.key)
                    break
