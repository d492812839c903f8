"""Codex's rollout files: takes each record to the part that reads it, and follows a thread back to earlier files."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from toolrows.data import results
from toolrows.data.content import flatten
from toolrows.data.values import dig, instant, integer, number, obj, string
from toolrows.harnesses.apis import items
from toolrows.harnesses.apis.usage import tokens_of
from toolrows.harnesses.codex import events, scripts, sub_agents, thread_files
from toolrows.harnesses.codex.calls import Calls
from toolrows.harnesses.codex.conversation import Conversation, Position
from toolrows.model.calls import Call, Json
from toolrows.reading import files, notices
from toolrows.reading.reader import Reader
from toolrows.reading.transcript import Transcript

_TYPED = re.compile(r"<user_shell_command>\n<command>\n(.*?)\n</command>\n<result>\n", re.DOTALL)

# What Codex writes that adds nothing to the conversation. Any other record is worth a warning.
_QUIET_RECORDS = frozenset(
    "inter_agent_communication_metadata realtime_item retained_context security_risk_score world_state".split()
)
_QUIET_ITEMS = frozenset(
    (
        "additional_tools compaction compaction_summary compaction_trigger configuration_update context_compaction"
        " ghost_snapshot"
    ).split()
)
# Events that have a `text` or a `message` which another record holds too, or which is only about the connection.
_QUIET_EVENTS = frozenset(
    "agent_reasoning agent_reasoning_raw_content background_event stream_error undo_completed undo_started".split()
)


class RolloutReader(Reader):
    harness = "codex"

    def begin(self) -> None:
        self._here = Position(transcript=self.transcript, parent=self.parent)
        self._calls = Calls(self._here)
        self._conversation = Conversation(self._here)
        self._agents = sub_agents.SubAgents(self._here, self.path, self._reader_of_child)
        self._threads: set[str] = set()  # this file's, and those that it was forked from
        self._is_bare = False  # the oldest files have items alone, with no envelope and no events
        # A sub-agent's file may start with a copy of its parent's history.
        self._first_ordinal = 0
        self._turn_ids: set[str] = set()
        self._parents_turn_ids: set[str] = set()
        self._is_in_copy = False
        self._has_usage_records = False
        self._last_total: Json | None = None

    def read(self, record: Json) -> None:
        kind = string(record.get("type"))
        payload = obj(record.get("payload"))
        if self._first_ordinal and (integer(record.get("ordinal")) or 0) < self._first_ordinal:
            return
        if payload.get("type") == "task_started" and (turn_id := string(payload.get("turn_id"))):
            self._turn_ids.add(turn_id)
            self._is_in_copy = turn_id in self._parents_turn_ids
        if self._is_in_copy:
            return
        if handle := self._RECORDS.get(kind):
            self._here.at = instant(record.get("timestamp"))
            handle(self, payload)
        elif not kind and "instructions" in record:
            self._is_bare = True
            self._read_header(record)
        elif self._is_bare and kind:
            self._read_item(record)
        elif kind not in _QUIET_RECORDS and "record_type" not in record:
            self.transcript.warnings.unknown("record", record.get("type"))

    def look_beside(self, path: Path) -> None:
        if self.parent is None and (name := thread_files.given_name(path, self.transcript.id)):
            self.transcript.title = name

    def flush(self) -> None:
        self._agents.pump()

    def close(self) -> None:
        self._conversation.confirm_prompt()
        self._agents.close()

    def _reader_of_child(self, path: Path, call: Call) -> Reader:
        child = RolloutReader(self.transcript, path, call)
        child._parents_turn_ids = self._turn_ids
        return child

    def _read_header(self, meta: Json) -> None:
        transcript = self.transcript
        thread = string(meta.get("id"))
        is_first = not self._threads
        is_known = thread in self._threads
        self._threads.update((thread, string(meta.get("forked_from_id"))))
        if not is_first:  # a resumed thread repeats its header, and a fork copies its origin's
            if not is_known and self.parent is None and transcript.turns:
                notices.add_session_break(transcript)
                self._here.cwd = string(meta.get("cwd")) or None
                self._last_total = None
            return
        self._here.cwd = string(meta.get("cwd")) or None
        transcript.is_auxiliary |= not transcript.id and "subagent" in obj(meta.get("source"))
        transcript.id = transcript.id or thread
        transcript.workspace = transcript.workspace or self._here.cwd
        transcript.commit = transcript.commit or string(obj(meta.get("git")).get("commit_hash"))
        self._first_ordinal = integer(meta.get("subagent_history_start_ordinal")) or 0
        if (base := obj(meta.get("history_base"))) and self.parent is None and not self._first_ordinal:
            self._read_history(base, rewound=base.get("thread_id") == thread or "forked_from_id" not in meta)

    def _read_history(self, base: Json, *, rewound: bool) -> None:
        earlier = []
        if self.path:
            earlier = thread_files.rollouts(self.path, string(base.get("thread_id")))
        own = self.path.name.removesuffix(".zst") if self.path else ""
        others = [path for path in earlier if path.name.removesuffix(".zst") != own]
        candidates = [path for path in others if path.name < own] or others
        if not candidates or not self.transcript.claim(candidates[-1].name):
            self.transcript.lacks_start = True
            self.transcript.warnings.add(
                "the start of this conversation is in an earlier file that is not beside this one", where=""
            )
            return
        end = integer(base.get("end_ordinal_exclusive")) or 0
        reader = _History(self.transcript, candidates[-1], end=end, rewound=rewound)
        history = files.Companion(candidates[-1], reader)
        history.pump()
        history.close()
        self._turn_ids |= reader._turn_ids

    def _read_context(self, context: Json) -> None:
        self._here.cwd = string(context.get("cwd")) or self._here.cwd
        self._here.model = string(context.get("model")) or self._here.model

    def _read_item(self, item: Json) -> None:
        kind = string(item.get("type"))
        if kind == "message":
            self._read_message(item)
            return
        self._conversation.confirm_prompt()
        if kind == "reasoning":
            if text := items.reasoning_of(item):
                self.transcript.add_message("reasoning", text, at=self._here.at, into=self.parent)
        elif kind == "agent_message":
            self._conversation.read_agent_message(item)
        elif kind.endswith("_output") and (result := items.result_of(item)):
            self._conversation.end_step()
            name = string(item.get("name"))
            if name == "goal_objective":
                self._conversation.read_goal(result.text)
            elif name and not item.get("call_id"):  # input from the app, in the shape of a result
                self._here.add_notice(f"Message from {name}", result.text)
            elif call := self._calls.add_output(item, result):
                self._agents.note_result(call)
        elif call := items.whole_call(item):
            self._calls.add_item(item, call)
        elif kind not in _QUIET_ITEMS:
            self.transcript.warnings.unknown("record", kind)

    def _read_message(self, item: Json) -> None:
        if item.get("role") == "assistant":
            self._conversation.read_reply(item, "item")
        elif item.get("role") == "user":
            text, images = flatten(item.get("content"))
            if typed := _TYPED.match(text):
                self._calls.add_typed(typed[1], text[typed.end() :].rpartition("\n</result>")[0])
            elif text.startswith(sub_agents.NOTIFICATION):
                self._agents.read_notification(text)
            else:
                self._conversation.read_user_item(text, images)

    def _read_event(self, outer: Json) -> None:
        if outer.get("type") == "item_completed":
            event = obj(outer.get("item"))
        else:
            event = outer
        kind = string(event.get("type"))
        if handle := self._EVENTS.get(kind):
            handle(self, event)
        elif kind in events.CALLS:
            self._calls.add_event(events.call_of(event), started=number(outer.get("started_at_ms")))
        elif kind in events.IN_SCRIPTS:
            told = events.other(event, events.IN_SCRIPTS[kind])
            if told.id.startswith(scripts.INNER_ID):
                self._calls.add_event(told, started=number(outer.get("started_at_ms")))
        elif kind not in _QUIET_EVENTS and string(event.get("message") or event.get("text")):
            self.transcript.warnings.unknown("record", kind)

    def _start_turn(self, _: Json) -> None:
        self._conversation.is_working = True
        self._conversation.end_step()

    def _end_turn(self, event: Json) -> None:
        self._conversation.is_working = False
        if event.get("type") == "turn_aborted":
            self.transcript.interrupt_turn(at=self._here.at, into=self.parent)
        elif error := event.get("error"):
            self._fail_turn(error)
        elif self.parent is None:
            self.transcript.finish_turn()

    def _fail_turn(self, error: Json) -> None:
        self.transcript.fail_turn(results.error_message(error), at=self._here.at, into=self.parent)

    def _roll_back(self, event: Json) -> None:
        standing = [turn for turn in self.transcript.turns if turn.entries and not turn.entries[0].rewound]
        if self.parent is None and (count := integer(event.get("num_turns"))):
            self.transcript.rewind([entry for turn in standing[-count:] for entry in turn.entries])

    def _read_usage_record(self, record: Json) -> None:
        """Newer releases write one for each request, with its model, and ahead of the running count."""
        self._has_usage_records = True
        model = string(record.get("model")) or self._here.model
        request = string(record.get("response_id")) or object()
        self.transcript.record_usage(request, model=model, tokens=tokens_of(record.get("usage")), into=self.parent)

    def _read_count(self, event: Json) -> None:
        """The same figures are sent again and again. The running total tells one reply from the next."""
        info = obj(event.get("info"))
        total = obj(info.get("total_token_usage")) or info
        if not info or total == self._last_total:
            return
        self._last_total = total
        if self.transcript.turns and not self._has_usage_records:
            tokens = tokens_of(info.get("last_token_usage"))
            self.transcript.record_usage(object(), model=self._here.model, tokens=tokens, into=self.parent)

    def _read_activity(self, event: Json) -> None:
        call_id = string(event.get("event_id") or event.get("id"))
        call = self.transcript.find_call(call_id) or self._calls.script_at(None)
        if call and event.get("kind") == "started":
            self._agents.note_start(string(event.get("agent_thread_id")), call)

    def _read_warning(self, event: Json) -> None:
        if self.transcript.turns:  # before that, it is a remark about starting up
            notices.add_text(self.transcript, string(event.get("message")), at=self._here.at, into=self.parent)

    def _rename(self, event: Json) -> None:
        if self.parent is None:
            self.transcript.title = string(event.get("thread_name"))

    _RECORDS: ClassVar[dict[str, Callable[["RolloutReader", Json], None]]] = {
        "event_msg": _read_event,
        "response_item": _read_item,
        "session_meta": _read_header,
        "turn_context": _read_context,
        "token_usage_record": _read_usage_record,
        "compacted": lambda self, record: self._conversation.read_compaction(string(record.get("message"))),
        "inter_agent_communication": lambda self, record: self._conversation.read_agent_message(record),
    }
    _EVENTS: ClassVar[dict[str, Callable[["RolloutReader", Json], None]]] = {
        "user_message": lambda self, event: self._conversation.read_prompt_event(event),
        "UserMessage": lambda self, event: self._conversation.read_prompt_event(event),
        "agent_message": lambda self, event: self._conversation.read_reply(event, "event"),
        "AgentMessage": lambda self, event: self._conversation.read_reply(event, "event"),
        "Plan": lambda self, event: self._conversation.read_plan(string(event.get("text")), "event"),
        "thread_goal_updated": lambda self, event: self._conversation.read_goal(
            string(dig(event, "goal", "objective"))
        ),
        "task_started": _start_turn,
        "task_complete": _end_turn,
        "turn_aborted": _end_turn,
        "error": _fail_turn,
        "warning": _read_warning,
        "guardian_warning": _read_warning,
        "thread_rolled_back": _roll_back,
        "token_count": _read_count,
        "sub_agent_activity": _read_activity,
        "SubAgentActivity": _read_activity,
        "thread_name_updated": _rename,
    }


class _History(RolloutReader):
    """An earlier file, up to where the later one goes on. After a rewind the rest is the abandoned branch."""

    def __init__(self, transcript: Transcript, path: Path, *, end: int, rewound: bool) -> None:
        super().__init__(transcript, path)
        self._end = end
        self._rewound = rewound
        self._kept: int | None = None

    def read(self, record: Json) -> None:
        is_beyond = (integer(record.get("ordinal")) or 0) >= self._end
        if is_beyond and self._kept is None:
            self._kept = len(self.transcript.entries)
        if self._rewound or not is_beyond:
            super().read(record)

    def close(self) -> None:
        super().close()
        if self._kept is not None:
            abandoned = self.transcript.entries_since(self._kept)
            self.transcript.rewind([entry for entry in abandoned if entry.parent is None])
