"""Pi: session files, whose entries form a tree, and `pi --mode json`."""

from toolrows.data.values import dig, instant, obj, string
from toolrows.harnesses.pi import events
from toolrows.harnesses.pi.messages import Messages
from toolrows.model.calls import Call, Json, Message
from toolrows.reading import notices
from toolrows.reading.reader import Reader
from toolrows.reading.transcript import Transcript

# Entries that are messages under another name.
_ROLES = {"compaction": "compactionSummary", "branch_summary": "branchSummary", "custom_message": "custom"}
_QUIET = frozenset(
    (
        "context_edit custom label model_change thinking_level_change"
        " agent_settled bash_execution_update extension_ui_request queue_update response thinking_level_changed"
        " tool_execution_end tool_execution_start turn_end turn_start"
    ).split()
)
_QUIET_PREFIXES = ("auto_", "compaction_", "summarization_retry_")


class _Tree:
    """Keeps entries marked as rewound unless they lie between the root and the newest entry."""

    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.nodes: dict[str, tuple[str, list[Call | Message]]] = {}
        self.path: dict[str, None] = {}

    def grow(self, node: str, parent: str, entries: list[Call | Message]) -> None:
        if parent in self.nodes or not parent:  # a parent that is missing was lost, not abandoned
            regained: dict[str, None] = {}
            fork = parent
            while fork in self.nodes and fork not in self.path and fork not in regained:
                regained[fork] = None
                fork = self.nodes[fork][0]
            while self.path and next(reversed(self.path)) != fork:
                self.transcript.rewind(self.nodes[self.path.popitem()[0]][1])
            for again in reversed(regained):
                self.path[again] = None
                self.transcript.rewind(self.nodes[again][1], rewound=False)
        else:
            parent = next(reversed(self.path), "")
        self.nodes[node] = parent, entries
        self.path[node] = None


class PiReader(Reader):
    harness = "pi"

    def begin(self) -> None:
        self._tree = _Tree(self.transcript)
        self._messages = Messages(self.transcript)
        self._events = events.Events(self.transcript, self._messages)
        self._session = ""

    def read(self, record: Json) -> None:
        node = string(record.get("id")) if "parentId" in record else ""
        parent = string(record.get("parentId"))
        if node in self._tree.nodes and self._tree.nodes[node][0] == parent:  # a copy
            return
        before = len(self.transcript.entries)
        self._read_entry(record)
        if node and node not in self._tree.nodes:
            self._tree.grow(node, parent, self.transcript.entries_since(before))

    def flush(self) -> None:
        self._events.collector.flush()

    def close(self) -> None:
        self._events.collector.close()

    def _read_entry(self, record: Json) -> None:
        kind = string(record.get("type"))
        at = instant(record.get("timestamp"))
        if kind == "message":
            self._messages.add(obj(record.get("message")), at=at, entry_id=string(record.get("id")))
        elif kind in events.KINDS:
            self._events.read(record, kind)
        elif kind in _ROLES:
            self._messages.add(record | {"role": _ROLES[kind]}, at=at)
        elif kind.endswith("compaction_end") and (result := obj(record.get("result"))):
            self._messages.add(result | {"role": "compactionSummary"}, at=at)
        elif kind == "session":
            self._read_header(record)
        elif kind in ("session_info", "session_info_changed"):
            self.transcript.title = string(record.get("name"))
        elif kind == "title":  # a fork of Pi keeps it before the header
            self.transcript.title = string(record.get("title"))
        elif kind == "usage":
            self._messages.record_side_usage(record)
        elif kind == "entry_appended":  # any other entry has an event of its own
            if dig(record, "entry", "type") == "usage":
                self._messages.record_side_usage(record["entry"])
        elif kind not in _QUIET and not kind.startswith(_QUIET_PREFIXES):
            self.transcript.warnings.unknown("record", kind)

    def _read_header(self, header: Json) -> None:
        transcript = self.transcript
        session = string(header.get("id"))
        if self._session and session != self._session and "parentSession" not in header:  # a fork shares its tree
            notices.add_session_break(transcript)
            self._tree = _Tree(transcript)
        self._session = session
        transcript.id = transcript.id or session
        transcript.workspace = transcript.workspace or string(header.get("cwd")) or None
