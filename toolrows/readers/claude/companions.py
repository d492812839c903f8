"""The files beside a Claude Code session: its sub-agents' transcripts and spilled outputs."""

import re
from pathlib import Path

from toolrows.data.content import flatten
from toolrows.data.values import dig, parsed, string
from toolrows.model.calls import Call, Json
from toolrows.reading import files
from toolrows.reading.reader import Reader
from toolrows.text import paths

_SAFE_NAME = re.compile(r"\w[\w-]{0,200}")
_AGENT_IN_TEXT = re.compile(r"^agentId: (\w{1,100}) \(", re.MULTILINE)
_SPILL_IN_TEXT = re.compile(r"<persisted-output>\n.{0,100}saved to: (.{1,4096})")


class Companions:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.links: dict[str, Call] = {}  # by agent id
        self._open: dict[str, files.Companion] = {}
        self._described: dict[str, str] = {}  # the call that each sub-agent's meta file names
        self._folder: Path | None = None  # the session's own, which a sub-agent's file lies inside
        if path := reader.path:
            self._folder = path.absolute().parent.parent if path.parent.name == "subagents" else path.with_suffix("")

    def noticed(self, call: Call, facts: Json) -> None:
        output = call.output or ""
        named = _AGENT_IN_TEXT.search(output) if not facts and dig(call.arguments, "prompt") else None
        if agent := string(facts.get("agentId")) or (named and named[1]):
            self.links.setdefault(agent, call)
        if output.startswith("<persisted-output>"):
            self._unspill(call, facts, output)

    def _unspill(self, call: Call, facts: Json, preview: str) -> None:
        named = _SPILL_IN_TEXT.match(preview)
        name = paths.split(string(facts.get("persistedOutputPath")) or (named[1] if named else ""))[1]
        for folder in self._folders():
            call.full_output = call.full_output or files.spilled(folder.parent, folder / "tool-results" / name)
        if call.full_output is None:
            call.full_output = string(facts.get("stdout")) or None
            self.reader.log.absent(call, files.NO_SPILL)

    def _folders(self) -> list[Path]:
        """A copied transcript may have been renamed, so its folder is also looked for by the session's id."""
        session = self.reader.log.id
        if self._folder is None:
            return []
        renamed = session != self._folder.name and _SAFE_NAME.fullmatch(session)
        return [self._folder, self._folder.with_name(session)] if renamed else [self._folder]

    def pump(self) -> None:
        if self.reader.parent is None:
            self._link_by_meta()
        for agent, call in list(self.links.items()):
            if agent not in self._open and (path := self._file_of(agent)) and self.reader.log.claim(agent):
                self._open[agent] = files.Companion(path, type(self.reader)(self.reader.log, path, call))
        for companion in self._open.values():
            companion.pump()

    def close(self, tasks: dict[str, list[Call]]) -> None:
        linked = {call.key for call in self.links.values()} | self.reader.log.children.keys()
        if unlinked := {prompt: call for prompt, calls in tasks.items() for call in calls if call.key not in linked}:
            self._link_by_prompt(unlinked)
            self.pump()
        for companion in self._open.values():
            companion.close()
        for agent, call in self.links.items():
            if agent not in self._open and call.key not in self.reader.log.children:
                self.reader.log.absent(call, files.NO_SUB_AGENT)

    def _link_by_meta(self) -> None:
        """Finds a sub-agent that has not returned yet."""
        for folder in self._folders():
            for meta in (folder / "subagents").glob("agent-*.meta.json"):
                agent = meta.name.removeprefix("agent-").removesuffix(".meta.json")
                if agent not in self._described and (data := parsed(files.spilled(folder.parent, meta) or "")):
                    self._described[agent] = string(dig(data, "toolUseId"))
        for agent, call_id in self._described.items():
            if agent not in self.links and (call := self.reader.log.find(call_id)) and call.parent is None:
                self.links[agent] = call

    def _link_by_prompt(self, tasks: dict[str, Call]) -> None:
        """An interrupted sub-agent never reports its id, but its file starts with the task that it was given."""
        for folder in self._folders():
            for path in (*(folder / "subagents").glob("agent-*.jsonl"), *folder.parent.glob("agent-*.jsonl")):
                first = parsed(files.first_line(folder.parent, path))
                prompt = flatten(dig(first, "message", "content"))[0]
                if prompt in tasks and dig(first, "sessionId") == self.reader.log.id:
                    self.links.setdefault(path.stem.removeprefix("agent-"), tasks.pop(prompt))

    def _file_of(self, agent: str) -> Path | None:
        if not _SAFE_NAME.fullmatch(agent):
            return None
        places = [(f.parent, place) for f in self._folders() for place in (f / "subagents", f.parent)]
        return next(filter(None, (files.inside(root, place / f"agent-{agent}.jsonl") for root, place in places)), None)
