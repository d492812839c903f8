"""Takes each OpenCode record to its session. One stream or store mixes many, sub-agents' included."""

from toolrows.data.values import dig, number, obj, objects, string
from toolrows.harnesses.opencode.events import ThreadReader
from toolrows.harnesses.opencode.sessions import Family, Thread
from toolrows.model.calls import Json
from toolrows.reading import files
from toolrows.reading.reader import Reader

_CONVERSATION = ("message.", "session.")


class OpenCodeReader(Reader):
    harness = "opencode"

    def begin(self) -> None:
        self.family = Family(self.transcript, self.path)
        self.only = ""  # the one root session to read, if there is a choice
        self._threads: dict[str, ThreadReader] = {}
        self._parents: dict[str, str] = {}
        self._held: dict[str, list[Json]] = {}  # a child's records, until its call is known
        self._current = ""  # the session of messages that do not name theirs
        self._events: set[str] = set()
        self._reverted: dict[str, Thread] = {}

    def read(self, record: Json) -> None:
        record = obj(record.get("payload")) or record
        kind = string(record.get("type"))
        listed = record.get("messages", record.get("data"))
        if type(listed) is list:
            self._listing(obj(record.get("info")), objects(listed))
        elif "info" in record or "time" in record:
            session = string(dig(record, "info", "sessionID") or record.get("sessionID")) or self._current
            if reader := self._reader_of(session, record | {"sessionID": session}):
                reader.read_message(record)
        elif kind.startswith(_CONVERSATION) or "sessionID" in record:
            self._event(record, kind)
        elif not ("." in kind or kind == "sync"):
            self.transcript.warnings.unknown("record", kind)

    @staticmethod
    def splits_document(head: Json) -> bool:
        return list(head) == ["info", "messages"]

    def flush(self) -> None:
        for session in [session for session in self._held if session in self.family.children]:
            for record in self._held.pop(session):
                self.read(record)
        for thread in self._reverted.values():
            thread.revert()
        self._measure()
        self.family.collector.flush()

    def _measure(self) -> None:
        """Sub-agents work side by side, so each one's measures also have the others' changes."""
        for session in self.family.roots:
            self._threads[session].thread.disk.flush()

    def close(self) -> None:
        self._parents.clear()  # a child that no call claimed is still shown
        for records in [self._held.pop(session) for session in list(self._held)]:
            for record in records:
                self.read(record)
        self._measure()
        self.family.collector.close()
        for session, call in self.family.children.items():
            if session not in self._threads:
                self.transcript.report_missing(call, files.NO_SUB_AGENT)

    def withdraw_others(self, session: str, messages: list[Json]) -> None:
        """These are all the messages that a session now has."""
        if reader := self._threads.get(session):
            reader.thread.withdraw_others(
                {string(dig(message, "info", "id") or message.get("id")) for message in messages}
            )

    def _listing(self, info: Json, messages: list[Json]) -> None:
        if info:
            self._current = string(info.get("id"))
            self._session(self._current, info, stored=True)
        times = [number(dig(obj(m.get("info")) or m, "time", "created")) or 0 for m in messages[:1] + messages[-1:]]
        for message in reversed(messages) if times and times[0] > times[-1] else messages:
            self.read(message)

    def _session(self, session: str, info: Json, stored: bool = False) -> None:
        transcript = self.transcript
        parent = string(info.get("parentID"))
        if parent and (parent in self._threads or not stored):
            self._parents[session] = parent
        elif transcript.id in ("", session) and self.only in ("", session):
            title = title_of(info)
            folder = info.get("directory") or dig(info, "location", "directory")
            transcript.id = session
            transcript.title = title or transcript.title
            transcript.workspace = transcript.workspace or string(folder) or None
        self._undo(session, info)

    def _undo(self, session: str, info: Json) -> None:
        start = string(dig(info, "revert", "messageID"))
        if (start or session in self._reverted) and (reader := self._reader_of(session)):
            reader.thread.reverted_from = start
            self._reverted[session] = reader.thread

    def _event(self, event: Json, kind: str) -> None:
        data = obj(event.get("properties") or event.get("data")) or event
        info = obj(data.get("info"))
        event_id = string(event.get("id"))
        holder = data if "sessionID" in data else obj(data.get("part")) or info
        session = string(holder.get("sessionID") or holder.get("id"))
        self.transcript.must_end = True
        if event_id in self._events:
            return
        if kind in ("session.created", "session.updated", "session.renamed"):
            self._session(session, info or data)
        elif kind in ("session.revert.staged", "session.revert.cleared"):
            self._undo(session, data)
        elif reader := self._reader_of(session, event):
            at = number(event.get("created") or event.get("timestamp"))
            reader.read_event(kind, data, event_id=event_id, at=at)
        else:
            return
        if event_id:
            self._events.add(event_id)

    def _reader_of(self, session: str, record: Json | None = None) -> ThreadReader | None:
        """None if the record has to wait, or is another session's."""
        if session in self._held and record is not None:
            self._held[session].append(record)
        elif session in self._threads:
            return self._threads[session]
        elif session in self.family.children:
            return self._threads.setdefault(session, ThreadReader(Thread(self.family, self.family.children[session])))
        elif session in self._parents:
            if record is not None and (self._parents[session] in self._threads or not self.only):
                self._held[session] = [record]
        elif self.only in ("", session):
            self.family.roots.append(session)
            self.transcript.id = self.transcript.id or session
            return self._threads.setdefault(session, ThreadReader(Thread(self.family, None)))
        return None


def title_of(info: Json) -> str:
    """A session's title, unless it is only the stand-in that it was created with."""
    title = string(info.get("title"))
    if title.startswith(("New session - ", "Child session - ")):
        return ""
    return title
