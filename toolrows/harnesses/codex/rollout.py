"""Codex's rollout files. Most things are in them twice, as the model's item and as an event, and are merged."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from msgspec.structs import replace

from toolrows.data import results
from toolrows.data.content import flatten
from toolrows.data.values import dig, instant, integer, number, obj, objects, parsed, string
from toolrows.harnesses.apis import items
from toolrows.harnesses.apis.usage import tokens_of
from toolrows.harnesses.codex import events, evidence, threads
from toolrows.model.calls import Call, Image, Json, Result
from toolrows.reading import files
from toolrows.reading.reader import Reader
from toolrows.reading.transcript import Transcript

_SCRIPT_TOOL = "exec"
_SCRIPTS_KEPT = 200
_QUIET_RECORDS = ("token_usage_record", "world_state", "inter_agent_communication_metadata")
_QUIET_ITEMS = ("additional_tools", "ghost_snapshot", "compaction", "compaction_summary")
_TYPED = re.compile(r"<user_shell_command>\n<command>\n(.*?)\n</command>\n<result>\n", re.DOTALL)
_TYPED_RESULT = re.compile(r"Exit code: (-?\d{1,9})\nDuration: (\d{1,9}(?:\.\d+)?) seconds\nOutput:\n")
_INJECTED = re.compile(r"<[a-z_ ]+>|# AGENTS\.md|Warning: apply_patch")


class RolloutReader(Reader):
    harness = "codex"

    def begin(self) -> None:
        self._meta: Json | None = None
        self._first_ordinal = 0  # a sub-agent's file starts with a copy of its parent's history
        self._cwd: str | None = None
        self._at: float | None = None
        self._bare = False  # the oldest files have items alone, with no envelope and no events
        self._images: tuple[Image, ...] = ()
        self._reply: tuple[bool, str] | None = None
        self._scripts: list[Call] = []
        self._spawns: dict[str, Call] = {}  # by thread id
        self._children: dict[str, files.Companion] = {}
        self._looked = 0
        self._model = ""
        self._last_counted: object = None

    def read(self, record: Json) -> None:
        kind, payload = record.get("type"), record.get("payload")
        if self._first_ordinal and (integer(record.get("ordinal")) or 0) < self._first_ordinal:
            return
        if kind == "event_msg" or kind == "response_item":
            self._at = instant(record.get("timestamp"))
            (self._event if kind == "event_msg" else self._item)(obj(payload))
        elif kind == "session_meta" or (kind is None and "instructions" in record):
            self._bare = kind is None
            self._session(obj(payload) or record)
        elif kind == "turn_context":
            self._cwd = string(dig(payload, "cwd")) or self._cwd
            self._model = string(dig(payload, "model"))
        elif kind == "compacted":
            self.transcript.add_compaction(
                string(dig(payload, "message")), at=instant(record.get("timestamp")), into=self.parent
            )
        elif self._bare and kind is not None:
            self._item(record)
        elif kind not in _QUIET_RECORDS and "record_type" not in record:
            self.transcript.warnings.unknown("record", kind)

    def flush(self) -> None:
        # Looking through the folders is slow, so it waits until the transcript has moved on.
        if self.path and self._looked != len(self.transcript.entries):
            self._looked = len(self.transcript.entries)
            for thread, call in self._spawns.items():
                if (
                    thread not in self._children
                    and (found := threads.rollouts(self.path, thread))
                    and self.transcript.claim(thread)
                ):
                    self._children[thread] = files.Companion(found[-1], RolloutReader(self.transcript, found[-1], call))
        for child in self._children.values():
            child.pump()

    def close(self) -> None:
        for thread, call in self._spawns.items():
            if thread in self._children:
                self._children[thread].close()
            else:
                self.transcript.report_missing(call, files.NO_SUB_AGENT)

    def _session(self, meta: Json) -> None:
        if self._meta is not None:  # a second header is another file's
            return
        self._meta, self._cwd = meta, string(meta.get("cwd")) or None
        self.transcript.is_auxiliary |= not self.transcript.id and "subagent" in obj(meta.get("source"))
        self.transcript.id = self.transcript.id or string(meta.get("id"))
        self.transcript.workspace = self.transcript.workspace or self._cwd
        self._first_ordinal = integer(meta.get("subagent_history_start_ordinal")) or 0
        if (base := obj(meta.get("history_base"))) and self.parent is None and not self._first_ordinal:
            self._continue(base, rewound=base.get("thread_id") == meta.get("id") or "forked_from_id" not in meta)

    def _continue(self, base: Json, rewound: bool) -> None:
        earlier = threads.rollouts(self.path, string(base.get("thread_id"))) if self.path else []
        own = self.path.name.removesuffix(".zst") if self.path else ""
        others = [path for path in earlier if path.name.removesuffix(".zst") != own]
        path = next(reversed([path for path in others if path.name < own] or others), None)
        if path is None or not self.transcript.claim(path.name):
            self.transcript.warnings.add(
                "the start of this conversation is in an earlier file that is not beside this one", ""
            )
            return
        reader = _History(self.transcript, path, integer(base.get("end_ordinal_exclusive")) or 0, rewound)
        history = files.Companion(path, reader)
        history.pump()
        history.close()

    def _item(self, item: Json) -> None:
        transcript, kind = self.transcript, string(item.get("type"))
        if kind == "message":
            self._message(item)
        elif kind == "reasoning":
            if text := items.reasoning_of(item):
                transcript.add_message("reasoning", text, at=self._at, into=self.parent)
        elif kind == "agent_message":
            text = flatten(item.get("content"))[0]
            transcript.add_message(
                "notice",
                f"Message from {string(item.get('author')) or 'an agent'}",
                at=self._at,
                into=self.parent,
                detail=text,
            )
        elif kind.endswith("_output") and (result := items.result_of(item)):
            self._output(item, result)
        elif call := items.whole_call(item):
            self._call(item, call)
        elif kind not in _QUIET_ITEMS:
            transcript.warnings.unknown("record", kind)

    def _message(self, item: Json) -> None:
        role = item.get("role")
        if role == "assistant":
            self._add_reply(flatten(item.get("content"))[0], from_event=False)
        elif role == "user":
            text, self._images = flatten(item.get("content"))
            if typed := _TYPED.match(text):
                self._typed(typed[1], text[typed.end() :].rpartition("\n</result>")[0])
            elif (
                self._images
                and not text
                and isinstance(call := self.transcript.last_entry(self.parent), Call)
                and dig(call.arguments, "path")
            ):
                call.images, self._images = self._images, ()  # the picture that it asked for
                self.transcript.mark_changed(call)
            elif self._bare and not _INJECTED.match(text):
                self._prompt({"message": text})

    def _typed(self, command: str, result: str) -> None:
        last = self.transcript.last_entry(self.parent)
        argv = dig(last.arguments, "cmd") if isinstance(last, Call) and last.by_user else None
        if type(argv) is list and argv[-1:] == [command]:
            return  # its event came first
        call = Call("", "exec_command", {"cmd": command}, at=self._at, by_user=True, output=result, is_error=False)
        if status := _TYPED_RESULT.match(result):
            call.output, call.exit_code, call.duration_ms = (
                result[status.end() :],
                int(status[1]),
                float(status[2]) * 1000,
            )
        self.transcript.add(call, into=self.parent)

    def _add_reply(self, text: str, from_event: bool) -> None:
        if self._reply == (not from_event, text):
            self._reply = None
        elif text:
            self._reply = from_event, text
            self.transcript.add_message("reply", text, at=self._at, into=self.parent)

    def _call(self, item: Json, call: Call) -> None:
        namespace = string(item.get("namespace"))
        known = self.transcript.find_call(call.id)
        if known and (known.tool, known.arguments) == (call.tool, call.arguments):
            return
        if known and evidence.of(known).from_event and known.parent == (self.parent and self.parent.key):
            known.tool, known.arguments = call.tool, call.arguments  # its event came first
            self.transcript.mark_changed(known)
            return
        if namespace.startswith("mcp__"):
            call.server, call.name = namespace[5:].strip("_").rpartition("__")[2], call.tool
        call.at, call.cwd = self._at, self._cwd
        self.transcript.add(call, into=self.parent)
        if result := items.own_result(item):
            self.transcript.answer(call, result)
        if call.tool == _SCRIPT_TOOL:
            self._scripts = [*self._scripts[-_SCRIPTS_KEPT:], call]

    def _output(self, item: Json, result: Result) -> None:
        call = self.transcript.find_call(items.answered_id(item))
        if call is None:
            self.transcript.add_result(items.answered_id(item), Result(result.text, images=result.images))
        elif "name" in item and call.tool == _SCRIPT_TOOL:  # a script's notify(), not its result
            self.transcript.add_message("notice", "Message from a script", at=self._at, into=call, detail=result.text)
        elif call.output is None:
            self.transcript.answer(call, Result(result.text, images=result.images, ended=self._end_of(call)))
            self._note_spawn(call)
        elif evidence.of(call).from_event:  # its event came first, and all else that it said stands
            from_event, call.output = call.output, result.text
            call.images, call.ended = result.images or call.images, self._end_of(call)
            call.evidence = replace(evidence.of(call), from_event=False)
            self._keep_fuller(call, from_event)
            self.transcript.mark_changed(call)

    def _end_of(self, call: Call) -> float | None:
        """Some releases write a call and its output together afterwards, so that their times say nothing."""
        return self._at if self._at and call.at and self._at - call.at > 2 else None

    def _note_spawn(self, call: Call) -> None:
        output = call.output or ""
        if output.startswith('{"agent_id"') and (thread := string(dig(parsed(output), "agent_id"))):
            self._spawns.setdefault(thread, call)

    def _keep_fuller(self, call: Call, from_event: str | None) -> None:
        """A command's event has the output that its result cut, or that came after the result."""
        if (
            from_event
            and call.server is None
            and not evidence.of(call).is_patch
            and not (call.output or "").endswith(from_event)
        ):
            call.full_output = from_event

    def _event(self, event: Json) -> None:
        inner = obj(event.get("item")) if event.get("type") == "item_completed" else event
        kind = string(inner.get("type"))
        if kind in events.CALLS:
            self._merge(events.call_of(inner), number(event.get("started_at_ms")))
        elif kind in events.IN_SCRIPTS and string(inner.get("call_id") or inner.get("id")).startswith("exec-"):
            self._merge(events.other(inner, events.IN_SCRIPTS[kind]), number(event.get("started_at_ms")))
        elif handle := self._EVENTS.get(kind):
            handle(self, inner)

    def _merge(self, told: Call, started: float | None) -> None:
        call = self.transcript.find_call(told.id)
        if call is None:
            told.at = started or (self._at and self._at - (told.duration_ms or 0))
            told.ended, told.cwd = self._at, self._cwd
            self.transcript.add(told, into=self._script_at(told.at) if told.id.startswith("exec-") else self.parent)
            return
        answered = call.output is not None and not evidence.of(call).from_event
        if not answered:
            self.transcript.answer(call, Result(told.output or "", images=told.images, ended=self._at))
        call.evidence = replace(evidence.of(told), from_event=not answered)
        call.server, call.name = told.server or call.server, told.name or call.name
        call.exit_code, call.state, call.duration_ms = told.exit_code, told.state, told.duration_ms
        # An interrupted command can still end well later, and the call's own words must then count.
        call.is_error = told.is_error or (None if told.exit_code is not None else False)
        self._keep_fuller(call, told.output if answered else None)
        self.transcript.mark_changed(call)

    def _script_at(self, moment: float | None) -> Call | None:
        """Only time and position link a call to the script that made it."""
        begun = (script for script in reversed(self._scripts) if not moment or (script.at or 0) <= moment + 5)
        return next(begun, self._scripts[-1] if self._scripts else self.parent)

    def _prompt(self, event: Json) -> None:
        text = string(event.get("message")) or flatten([b for b in objects(event.get("content")) if "text" in b])[0]
        self.transcript.add_prompt(text, at=self._at, images=self._images, into=self.parent)
        self._images, self._reply = (), None

    def _replied(self, event: Json) -> None:
        self._add_reply(string(event.get("message")) or flatten(event.get("content"))[0], from_event=True)

    def _completed(self, event: Json) -> None:
        if error := event.get("error"):
            self.transcript.fail_turn(results.error_message(error), at=self._at, into=self.parent)
        elif self.parent is None:
            self.transcript.finish_turn()

    def _failed(self, event: Json) -> None:
        self.transcript.fail_turn(results.error_message(event), at=self._at, into=self.parent)

    def _aborted(self, _: Json) -> None:
        self.transcript.interrupt_turn(at=self._at, into=self.parent)

    def _rolled_back(self, event: Json) -> None:
        standing = [turn for turn in self.transcript.turns if turn.entries and not turn.entries[0].rewound]
        if self.parent is None and (count := integer(event.get("num_turns"))):
            self.transcript.rewind([entry for turn in standing[-count:] for entry in turn.entries])

    def _counted(self, event: Json) -> None:
        if (info := obj(event.get("info"))) and self.transcript.turns:
            # The same figures are sent again and again. The running total tells one reply from the next.
            reply = id(self), integer(dig(info, "total_token_usage", "total_tokens"))
            if reply != self._last_counted:
                self.transcript.record_usage(
                    reply, model=self._model, tokens=tokens_of(info.get("last_token_usage")), into=self.parent
                )
            self._last_counted = reply

    def _spawned(self, event: Json) -> None:
        call = self.transcript.find_call(string(event.get("event_id") or event.get("id"))) or self._script_at(None)
        if call and event.get("kind") == "started":
            self._spawns.setdefault(string(event.get("agent_thread_id")), call)

    def _renamed(self, event: Json) -> None:
        if self.parent is None:
            self.transcript.title = string(event.get("thread_name"))

    _EVENTS: ClassVar[dict[str, Callable[["RolloutReader", Json], None]]] = {
        "user_message": _prompt,
        "UserMessage": _prompt,
        "agent_message": _replied,
        "AgentMessage": _replied,
        "task_complete": _completed,
        "error": _failed,
        "turn_aborted": _aborted,
        "thread_rolled_back": _rolled_back,
        "token_count": _counted,
        "sub_agent_activity": _spawned,
        "SubAgentActivity": _spawned,
        "thread_name_updated": _renamed,
    }


class _History(RolloutReader):
    """An earlier file, up to where the later one goes on. After a rewind the rest is the abandoned branch."""

    def __init__(self, transcript: Transcript, path: Path, end: int, rewound: bool) -> None:
        super().__init__(transcript, path)
        self._end, self._rewound = end, rewound
        self._kept: int | None = None

    def read(self, record: Json) -> None:
        beyond = (integer(record.get("ordinal")) or 0) >= self._end
        if beyond and self._kept is None:
            self._kept = len(self.transcript.entries)
        if self._rewound or not beyond:
            super().read(record)

    def close(self) -> None:
        super().close()
        if self._kept is not None:
            self.transcript.rewind(
                [entry for entry in self.transcript.entries_since(self._kept) if entry.parent is None]
            )
