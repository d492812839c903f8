"""Takes each JSON-RPC message to its session. A log may hold either direction, or both."""

import shlex
from collections.abc import Callable
from typing import Any, ClassVar

from msgspec import Struct

from toolrows.data import results
from toolrows.data.values import dig, integer, obj, objects, string
from toolrows.errors import Error
from toolrows.harnesses.acp.connection import Connection
from toolrows.harnesses.acp.conversation import Conversation
from toolrows.harnesses.acp.toolcall import ToolCall
from toolrows.model.calls import Json
from toolrows.reading.reader import Reader

_VERSION = 1
_LATER_UPDATES = frozenset(
    "state_update user_message agent_message agent_thought tool_call_content_chunk terminal_update".split()
)
_METHOD_NOT_FOUND = -32601
_OPENINGS = ("session/new", "session/load", "session/resume", "session/fork")
_BODIES = {
    "update": "session/update",
    "toolCall": "session/request_permission",
    "prompt": "session/prompt",
    "cwd": "session/new",
}


class _Request(Struct):
    method: str
    params: Json
    call: ToolCall | None = None


class AcpReader(Reader):
    harness = "acp"

    def begin(self) -> None:
        self._connection = Connection(self.transcript)
        self._conversations: dict[str, Conversation] = {}
        self._latest: Conversation | None = None
        # Each side numbers its own requests, so an id can be waiting in both.
        self._from_client: dict[str, _Request] = {}
        self._from_agent: dict[str, _Request] = {}
        self._hears_client = False

    def read(self, record: Json) -> None:
        message = as_message(record) or {}
        request_id = repr(message.get("id"))
        if "method" in message:
            request = _Request(string(message["method"]), obj(message.get("params")))
            if handle := self._HANDLERS.get(request.method):
                handle(self, request)
            is_clients = _is_clients(request.method)
            self._hears_client = self._hears_client or is_clients
            if "id" in message and request.method != "session/update":
                (self._from_client if is_clients else self._from_agent)[request_id] = request
        elif "result" in message:
            self._result(request_id, obj(message["result"]))
        elif "error" in message:
            self._error(request_id, message["error"])
        else:
            self.transcript.warnings.unknown("record", record.get("type"))

    def flush(self) -> None:
        self._connection.flush()

    def close(self) -> None:
        self._connection.collector.close()

    def _conversation(self, params: Json) -> Conversation:
        """The session that a message names, or else the one last heard of."""
        session_id = string(params.get("sessionId"))
        if self._latest and not session_id:
            return self._latest
        if session_id not in self._conversations:
            self._conversations[session_id] = Conversation(self._connection, session_id)
            self.transcript.id = self.transcript.id or session_id
        self._latest = self._conversations[session_id]
        return self._latest

    # Requests and notifications

    def _open(self, request: _Request) -> None:
        self.transcript.workspace = self.transcript.workspace or string(request.params.get("cwd")) or None
        self._connection.servers |= {string(server.get("name")) for server in objects(request.params.get("mcpServers"))}
        if request.method == "session/load":
            conversation = self._conversation(request.params)
            conversation.is_repeating = conversation.turn is not None

    def _prompt(self, request: _Request) -> None:
        self._connection.hears_prompts = True
        conversation = self._conversation(request.params)
        conversation.loaded()
        conversation.prompt(objects(request.params.get("prompt")))

    def _cancel(self, request: _Request) -> None:
        self._conversation(request.params).cancel()

    def _update(self, request: _Request) -> None:
        update = obj(request.params.get("update"))
        if string(update.get("sessionUpdate")) in _LATER_UPDATES:
            raise _unknown_version(_VERSION + 1)
        self._conversation(request.params).update(update)

    def _ask(self, request: _Request) -> None:
        request.call = self._conversation(request.params).ask(obj(request.params.get("toolCall")))

    _HANDLERS: ClassVar[dict[str, Callable[["AcpReader", _Request], None]]] = {
        **dict.fromkeys(_OPENINGS, _open),
        "session/prompt": _prompt,
        "session/cancel": _cancel,
        "session/update": _update,
        "session/request_permission": _ask,
    }

    # Responses

    def _result(self, request_id: str, result: Json) -> None:
        if "protocolVersion" in result:
            self._from_client.pop(request_id, None)
            self._introduction(result)
        elif "stopReason" in result:
            self._connection.hears_results = True
            request = self._from_client.pop(request_id, None)
            self._conversation(request.params if request else {}).stop(result)
        elif request := self._from_agent.pop(request_id, None):
            if request.call:
                self._decision(request.call, request.params, obj(result.get("outcome")))
            elif request.method.startswith("terminal/"):
                self._terminal(request, result)
            elif request.method.startswith("fs/"):
                self._file(request, result)
        elif (request := self._from_client.get(request_id)) and request.method == "session/load":
            self._conversation(request.params).loaded()

    def _introduction(self, result: Json) -> None:
        version = integer(result["protocolVersion"]) or _VERSION
        if version > _VERSION:
            raise _unknown_version(version)
        self._connection.hears_results = True
        self._connection.introduce(obj(result.get("agentInfo")))

    def _decision(self, call: ToolCall, asked: Json, outcome: Json) -> None:
        options = [
            option for option in objects(asked.get("options")) if option.get("optionId") == outcome.get("optionId")
        ]
        if outcome.get("outcome") == "cancelled":
            call.stopped = "cancelled"
            call.unapproved = True
        elif any(string(option.get("kind")).startswith("reject") for option in options):
            call.stopped = call.stopped or "declined"
        self._connection.mark_changed(call)

    def _file(self, request: _Request, result: Json) -> None:
        """The client has read or written a file for the agent."""
        params = request.params
        path = string(params.get("path"))
        conversation = self._conversation(params)
        if request.method == "fs/write_text_file":
            conversation.note_write(path, string(params.get("content")))
        elif params.get("line") is None and params.get("limit") is None and type(result.get("content")) is str:
            conversation.note_read(path, result["content"])

    def _terminal(self, request: _Request, result: Json) -> None:
        terminal = self._connection.terminal(string(result.get("terminalId") or request.params.get("terminalId")))
        if request.method == "terminal/create":
            arguments = request.params.get("args") or []
            terminal.command = f"{string(request.params.get('command'))} {shlex.join(map(string, arguments))}".strip()
        terminal.output = string(result.get("output")) or terminal.output
        status = obj(result.get("exitStatus")) or result
        terminal.signal = string(status.get("signal")) or terminal.signal
        if (exit_code := integer(status.get("exitCode"))) is not None:
            terminal.exit_code = exit_code

    def _error(self, request_id: str, error: Any) -> None:
        """Only the agent's refusal of a session or a prompt is part of the conversation."""
        if self._hears_client and request_id in self._from_agent:
            del self._from_agent[request_id]
            return
        if dig(error, "code") == _METHOD_NOT_FOUND or not (self._connection.hears_results or self._has_work()):
            return
        request = self._from_client.pop(request_id, None)
        if not self._hears_client or (request and request.method in ("session/prompt", *_OPENINGS)):
            detail = string(dig(error, "data", "details") or dig(error, "data", "message"))
            words = ": ".join(dict.fromkeys(filter(None, (results.error_message(error), detail))))
            self._conversation(request.params if request else {}).fail(words)

    def _has_work(self) -> bool:
        """Whether the log has any of the agent's lines."""
        return len(self.transcript.entries) > len(self.transcript.turns)


def _is_clients(method: str) -> bool:
    if method in ("session/update", "session/request_permission"):
        return False
    return method.startswith("session/") or method in ("initialize", "authenticate")


def as_message(record: Json) -> Json | None:
    """An SDK hands over a message's body without its envelope."""
    if record.keys() & {"method", "result", "error"} and "sessionUpdate" not in record:
        return record
    if "sessionUpdate" in record:
        return {"method": "session/update", "params": {"update": record}}
    if record.keys() & {"stopReason", "outcome", "protocolVersion"}:
        return {"id": None, "result": record}
    for key, method in _BODIES.items():
        if key in record:
            return {"id": None, "method": method, "params": record}
    return None


def _unknown_version(version: int) -> Error:
    return Error(f"is in version {version} of the Agent Client Protocol; toolrows reads only version {_VERSION}")
