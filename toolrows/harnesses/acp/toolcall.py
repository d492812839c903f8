"""One tool call as the protocol has told it so far. Each update replaces the fields that it has."""

from typing import Any

from msgspec import Struct

from toolrows.data.values import dig, number, obj, objects, string
from toolrows.model.calls import Json, Outcome

_FINISHED = ("completed", "failed")


def find(record: Json, *places: str) -> Any:
    """The first value that there is at any of these dotted paths."""
    for place in places:
        if (value := dig(record, *place.split("."))) is not None:
            return value
    return None


class Terminal(Struct):
    """A command that the client runs for the agent."""

    command: str = ""
    output: str = ""
    exit_code: int | None = None
    signal: str = ""


class ToolCall:
    def __init__(self, call_id: str, replayed: bool) -> None:
        self.id = call_id
        self.replayed = replayed  # it is part of a loaded session's history
        self.fields: Json = {"_meta": {}}
        self.first_title = ""
        self.blocks: list[Json] = []  # the content blocks of its output
        self.diffs: list[Json] = []
        self.proposed_diffs: list[Json] = []  # from the request for permission
        self.written: dict[str, tuple[str | None, str]] = {}  # through the client: by path, the old text and the new
        self.printed: list[str] = []
        self.terminal_id = ""
        self.terminal: Terminal | None = None
        self.stopped: Outcome | None = None  # the client refused or cancelled it
        self.unapproved = False  # the client answered its request for permission by cancelling
        self.started: float | None = None
        self.ended: float | None = None

    @property
    def title(self) -> str:
        return string(self.fields.get("title"))

    @property
    def kind(self) -> str:
        return string(self.fields.get("kind"))

    @property
    def arguments(self) -> Json:
        return obj(self.fields.get("rawInput"))

    @property
    def finished(self) -> bool:
        return self.fields.get("status") in _FINISHED

    @property
    def failed(self) -> bool:
        return self.fields.get("status") == "failed"

    @property
    def signal(self) -> str:
        """The signal that ended its command, which an agent may still report as `completed`."""
        if self.terminal and self.terminal.signal:
            return self.terminal.signal
        for place in ("_meta.terminal_exit", "rawOutput"):
            status = obj(self.find(place))
            is_exit_status = "exit_code" in status or "exitCode" in status  # and not some tool's own data
            if is_exit_status and status.get("signal"):
                return str(status["signal"])
        return ""

    @property
    def paths(self) -> list[str]:
        named = (string(location.get("path")) for location in objects(self.fields.get("locations")))
        return list(dict.fromkeys(filter(None, named)))

    def find(self, *places: str) -> Any:
        return find(self.fields, *places)

    def update(self, update: Json) -> None:
        changes = {key: value for key, value in update.items() if value is not None}
        if self.finished and changes.get("status") not in _FINISHED:
            changes.pop("status", None)  # progress can overtake the result
        meta = obj(changes.pop("_meta", None))
        self._gather(meta)
        self.fields |= changes
        self.first_title = self.first_title or self.title
        if "content" in changes:
            self._take_content(objects(changes["content"]), announces=changes.get("status") == "pending")
        for key in ("terminal_output", "terminal_output_delta"):
            if piece := string(dig(meta, key, "data")):
                self.printed.append(piece)
        if update.get("sessionUpdate") == "tool_call":
            self.started = number(meta.get("timestamp"))
        elif changes.get("status") in _FINISHED:
            self.ended = number(meta.get("timestamp"))

    def ask(self, request: Json) -> None:
        """A request for permission is worded for a dialog, so it only fills in what the updates have not said."""
        asked = obj(request.get("rawInput"))
        if asked and (not self.arguments or ("command" in asked and "command" not in self.arguments)):
            self.fields["rawInput"] = asked
        for key in ("title", "name", "kind", "locations"):
            self.fields[key] = self.fields.get(key) or request.get(key)
        self.first_title = self.first_title or self.title
        self._gather(obj(request.get("_meta")))
        self.proposed_diffs = _of_type("diff", objects(request.get("content")))

    def _gather(self, meta: Json) -> None:
        gathered = self.fields["_meta"]
        for key, value in meta.items():
            gathered[key] = obj(gathered.get(key)) | value if type(value) is dict else value

    def _take_content(self, content: list[Json], announces: bool) -> None:
        """Until a call has run, its text only says what it is about to do."""
        self.diffs = _of_type("diff", content) or self.diffs
        for terminal in _of_type("terminal", content):
            self.terminal_id = string(terminal.get("terminalId"))
        blocks = [obj(item.get("content")) for item in _of_type("content", content)]
        if announces:
            blocks = []
        elif not self.finished:
            blocks = [block for block in blocks if "text" not in block or block["text"] not in self.arguments.values()]
        self.blocks = blocks


def _of_type(kind: str, content: list[Json]) -> list[Json]:
    return [item for item in content if item.get("type") == kind]
