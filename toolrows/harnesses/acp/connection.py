"""What all the sessions of one connection share: the agent, its MCP servers and terminals, and their calls."""

from toolrows.data.values import string
from toolrows.harnesses.acp import agents, calls
from toolrows.harnesses.acp.toolcall import Terminal, ToolCall
from toolrows.model.calls import Call, Json
from toolrows.reading.collector import Collector
from toolrows.reading.transcript import Transcript


class Connection:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.collector = Collector(transcript)
        self.agent = agents.UNKNOWN
        self.servers: set[str] = set()
        self.terminals: dict[str, Terminal] = {}
        self.hears_prompts = False  # the log has the client's requests
        self.hears_results = False  # it has the agent's answers to them, and so marks the end of each turn
        self.calls: dict[ToolCall, Call] = {}
        self._is_introduced = False
        self._stale: dict[ToolCall, None] = {}
        self._by_terminal: dict[str, ToolCall] = {}

    def introduce(self, info: Json) -> None:
        if name := string(info.get("name")):
            self.agent = agents.by_name(name, string(info.get("version")))
            self._is_introduced = self.agent is not agents.UNKNOWN

    def recognise(self, told: ToolCall) -> None:
        """An agent that has not named itself, or is a renamed copy of one that we know, shows in its calls."""
        if not self._is_introduced and (agent := agents.by_habits(told)):
            self.agent = agent
            self._is_introduced = True
            self._stale |= dict.fromkeys(self.calls)

    def mark_changed(self, told: ToolCall) -> None:
        self._stale[told] = None
        if told.terminal_id:
            self._by_terminal[told.terminal_id] = told

    def terminal(self, terminal_id: str) -> Terminal:
        """A terminal that is about to change."""
        if told := self._by_terminal.get(terminal_id):
            self.mark_changed(told)
        return self.terminals.setdefault(terminal_id, Terminal())

    def flush(self) -> None:
        """A call is described here, once, however many updates it had."""
        self.collector.flush()
        stale = self._stale
        self._stale = {}
        for told in stale:
            told.terminal = self.terminals.get(told.terminal_id)
            calls.refresh(self.transcript, self.calls[told], told, self.agent, self.servers)
