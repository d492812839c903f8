"""What the sessions in one OpenCode stream or store share."""

from pathlib import Path

from toolrows.data.values import string
from toolrows.harnesses.opencode import config
from toolrows.model.calls import Call, Json
from toolrows.reading.collector import Collector
from toolrows.reading.transcript import Transcript

_BUILT_IN = ("apply_patch", "plan_enter", "plan_exit")  # a server may be called `apply` or `plan`


class Family:
    def __init__(self, transcript: Transcript, path: Path | None) -> None:
        self.transcript = transcript
        self.path = path
        self.collector = Collector(transcript)
        self.roots: list[str] = []
        self.children: dict[str, Call] = {}  # the call that started each child session
        self._servers: set[str] | None = None

    def learn_from(self, call: Call, facts: Json) -> None:
        """Takes up the child session and the MCP server that a call names."""
        child = string(facts.get("sessionId") or facts.get("sessionID"))
        if child and child not in self.roots:
            self.children.setdefault(child, call)
        if "_" in call.tool and call.server is None and call.tool not in _BUILT_IN:
            if self._servers is None:
                self._servers = config.servers(self.transcript.workspace)
            call.server, call.name = config.split(call.tool, self._servers)
