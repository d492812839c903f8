"""Takes each OpenCode record to its session. One stream or store mixes many, sub-agents' included."""

from toolrows.data.values import dig, number, obj, objects, string
from toolrows.model.calls import Call, Json
from toolrows.readers.opencode import config, events
from toolrows.readers.opencode.sessions import Thread
from toolrows.reading import files
from toolrows.reading.collector import Collector
from toolrows.reading.reader import Reader

_BUILT_IN = ("apply_patch", "plan_enter", "plan_exit")  # a server may be called `apply` or `plan`
_CONVERSATION = ("message.", "session.")


class OpenCodeReader(Reader):
    harness = "opencode"

    def begin(self) -> None:
        self.collector = Collector(self.log)
        self.children: dict[str, Call] = {}  # the call that started each child session
        self.roots: list[str] = []
        self.only = ""  # the one root session to read, if there is a choice
        self.servers: set[str] | None = None
        self._threads: dict[str, Thread] = {}
        self._parents: dict[str, str] = {}
        self._held: dict[str, list[Json]] = {}  # a child's records, until its call is known
        self._current = ""  # the session of messages that do not name theirs
        self._events: set[str] = set()
        self._reverted: dict[str, Thread] = {}

    def read(self, record: Json) -> None:
        record = obj(record.get("payload")) or record
        kind, listed = string(record.get("type")), record.get("messages", record.get("data"))
        if type(listed) is list:
            self._listing(obj(record.get("info")), objects(listed))
        elif "info" in record or "time" in record:
            session = string(dig(record, "info", "sessionID") or record.get("sessionID")) or self._current
            if thread := self._thread(session, record | {"sessionID": session}):
                thread.message(record)
        elif kind.startswith(_CONVERSATION) or "sessionID" in record:
            self._event(record, kind)
        elif not ("." in kind or kind == "sync"):
            self.log.warnings.unknown("record", kind)

    def flush(self) -> None:
        for session in [session for session in self._held if session in self.children]:
            for record in self._held.pop(session):
                self.read(record)
        for thread in self._reverted.values():
            thread.revert()
        self.collector.flush()

    def close(self) -> None:
        self._parents.clear()  # a child that no call claimed is still shown
        for records in [self._held.pop(session) for session in list(self._held)]:
            for record in records:
                self.read(record)
        self.collector.close()
        for session, call in self.children.items():
            if session not in self._threads:
                self.log.absent(call, files.NO_SUB_AGENT)

    def noticed(self, call: Call, facts: Json) -> None:
        """Learns what a call says about child sessions and servers."""
        child = string(facts.get("sessionId") or facts.get("sessionID"))
        if child and child not in self.roots:
            self.children.setdefault(child, call)
        if "_" in call.tool and call.server is None and call.tool not in _BUILT_IN:
            self.servers = config.servers(self.log.workspace) if self.servers is None else self.servers
            call.server, call.name = config.split(call.tool, self.servers)

    def _listing(self, info: Json, messages: list[Json]) -> None:
        if info:
            self._current = string(info.get("id"))
            self._session(self._current, info, stored=True)
        times = [number(dig(obj(m.get("info")) or m, "time", "created")) or 0 for m in messages[:1] + messages[-1:]]
        for message in reversed(messages) if times and times[0] > times[-1] else messages:
            self.read(message)

    def _session(self, session: str, info: Json, stored: bool = False) -> None:
        log, parent = self.log, string(info.get("parentID"))
        if parent and (parent in self._threads or not stored):
            self._parents[session] = parent
        elif log.id in ("", session) and self.only in ("", session):
            title, folder = string(info.get("title")), info.get("directory") or dig(info, "location", "directory")
            log.id, log.title = session, log.title if title.startswith("New session - ") else title or log.title
            log.workspace = log.workspace or string(folder) or None
        start = string(dig(info, "revert", "messageID"))
        if (start or session in self._reverted) and (thread := self._thread(session)):
            thread.reverted_from, self._reverted[session] = start, thread

    def _event(self, event: Json, kind: str) -> None:
        data = obj(event.get("properties") or event.get("data")) or event
        info, event_id = obj(data.get("info")), string(event.get("id"))
        holder = data if "sessionID" in data else obj(data.get("part")) or info
        session = string(holder.get("sessionID") or holder.get("id"))
        self.log.must_end = True
        if event_id in self._events:
            return
        if kind in ("session.created", "session.updated", "session.renamed"):
            self._session(session, info or data)
        elif thread := self._thread(session, event):
            events.apply(thread, kind, data, number(event.get("created") or event.get("timestamp")))
        else:
            return
        if event_id:
            self._events.add(event_id)

    def _thread(self, session: str, record: Json | None = None) -> Thread | None:
        """None if the record has to wait, or is another session's."""
        if session in self._held and record is not None:
            self._held[session].append(record)
        elif session in self._threads:
            return self._threads[session]
        elif session in self.children:
            return self._threads.setdefault(session, Thread(self, self.children[session]))
        elif session in self._parents:
            if record is not None and (self._parents[session] in self._threads or not self.only):
                self._held[session] = [record]
        elif self.only in ("", session):
            self.roots.append(session)
            self.log.id = self.log.id or session
            return self._threads.setdefault(session, Thread(self, None))
        return None
