"""Claude Code's records, read in file order. Following the parent chain instead would lose parallel calls."""

from collections import Counter
from collections.abc import Callable
from typing import Any, ClassVar, TypedDict

from toolrows.data.content import flatten
from toolrows.data.values import dig, instant, number, obj, objects, string
from toolrows.harnesses.apis import messages
from toolrows.harnesses.apis.usage import tokens_of
from toolrows.harnesses.claude import evidence
from toolrows.harnesses.claude.companions import Companions
from toolrows.harnesses.claude.user import UserText
from toolrows.model.calls import Call, Json, Outcome, Result
from toolrows.reading.collector import Collector, Reply, TextKind
from toolrows.reading.reader import Reader

_KEYS = (
    "type subtype uuid parentUuid timestamp sessionId session_id cwd isSidechain isMeta isCompactSummary"
    " agentId message isApiErrorMessage toolUseResult tool_use_result tool_result_meta toolDenialKind"
    " toolCallEnded toolUseId content parentToolUseID parent_tool_use_id attachment summary leafUuid aiTitle"
    " customTitle event is_error result errors model task_id tool_use_id status usage permission_denials"
    " total_cost_usd totalCostUSD startTime"
).split()


# A progress record repeats its sub-agent's whole history under another key.
class _Progress(TypedDict, total=False):
    type: Any
    message: Any


_BOOKKEEPING = frozenset(
    (
        "mode permission-mode last-prompt tools-used declined-call atis-latch bridge-session pr-link"
        " tag agent-name agent-color agent-setting worktree-state content-replacement attribution-snapshot"
        " speculation-accept rate_limit_event tool_progress tool_use_summary auth_status keep_alive"
        " control_request control_response"
    ).split()
)
_TEXT_BLOCKS: dict[str, tuple[TextKind, str]] = {"text": ("reply", "text"), "thinking": ("reasoning", "thinking")}


class ClaudeReader(Reader):
    harness = "claude"
    shape = TypedDict("shape", {**dict.fromkeys(_KEYS, Any), "data": _Progress}, total=False)  # type: ignore

    def begin(self) -> None:
        self._user = UserText(self.transcript)
        self._companions = Companions(self)
        self._collector = Collector(self.transcript)
        self._partial: dict[str, Reply] = {}  # the reply that is streaming, by the call it belongs to
        self._blocks_seen: Counter[tuple[str, str]] = Counter()
        self._seen: set[str] = set()
        self._launches = 0
        self._starts: dict[str, float | None] = {}
        self._sidechains: dict[str, Call] = {}
        self._by_prompt: dict[str, list[Call]] = {}

    def read(self, record: Json) -> None:
        kind = string(record.get("type"))
        handle = self._HANDLERS.get(kind)
        if handle is None:
            if kind not in _BOOKKEEPING and not kind.startswith(("api-request", "file-history")):
                self.transcript.warnings.unknown("record", record.get("type"))
            return
        transcript, uuid = self.transcript, string(record.get("uuid"))
        if uuid in self._seen and kind != "user" and kind != "assistant":
            return
        if transcript.workspace is None and (cwd := string(record.get("cwd"))):
            transcript.workspace = cwd
        if self.parent is None and not transcript.turns:
            transcript.is_auxiliary = record.get("isSidechain") is True
        if self.parent is None and not transcript.id:
            transcript.id = string(record.get("sessionId") or record.get("session_id"))
        handle(self, record, self._owner(record))
        if uuid:
            self._seen.add(uuid)
            self._user.reached(uuid)

    def flush(self) -> None:
        self._collector.flush()
        self._companions.pump()

    def close(self) -> None:
        self._collector.close()
        self._user.flush_command()
        self._companions.close(self._by_prompt)

    def _owner(self, record: Json) -> Call | None:
        """The sub-agent call that a record belongs under."""
        if call_id := record.get("parent_tool_use_id"):
            return self.transcript.find_call(string(call_id)) or self.parent
        if self.parent or not record.get("isSidechain"):
            return self.parent
        owner = self._sidechains.get(string(record.get("parentUuid")))
        if owner is None and (waiting := self._by_prompt.get(flatten(dig(record, "message", "content"))[0])):
            owner = waiting.pop(0)
        if owner := owner or self._companions.links.get(string(record.get("agentId"))):
            self._sidechains[string(record.get("uuid"))] = owner
        return owner

    def _is_repeat(self, record: Json) -> bool:
        return string(record.get("uuid")) in self._seen

    def _assistant(self, record: Json, owner: Call | None) -> None:
        transcript, message, at = self.transcript, obj(record.get("message")), instant(record.get("timestamp"))
        content, model, repeat = message.get("content"), string(message.get("model")), self._is_repeat(record)
        if model == "<synthetic>" or record.get("isApiErrorMessage"):
            text = flatten(content)[0]
            if text != "No response requested." and not repeat:
                transcript.fail_turn(text, at=at, into=owner)
            return
        if owner is None:
            self._user.answered()
        streamed = self._collector.replies.get(string(message.get("id")))
        for block in [{"type": "text", "text": content}] if type(content) is str else objects(content):
            kind = string(block.get("type"))
            if kind.endswith("tool_use"):
                self._call(record, block, at, owner, streamed)
            elif kind.endswith("tool_result"):
                self._result(record, block, at)
            elif kind not in _TEXT_BLOCKS:
                if kind != "redacted_thinking":
                    transcript.warnings.unknown("block", kind)
            elif not repeat:
                self._text(message, block, at, owner, streamed)
        transcript.record_usage(
            string(message.get("id")) or at, model=model, tokens=tokens_of(message.get("usage")), into=owner
        )
        if message.get("stop_reason") == "end_turn" and owner is None and not transcript.must_end:
            transcript.finish_turn()

    def _text(self, message: Json, block: Json, at: float | None, owner: Call | None, streamed: Reply | None) -> None:
        kind, key = _TEXT_BLOCKS[block["type"]]
        text = string(block.get(key))
        if streamed:
            nth = self._blocks_seen[message["id"], kind]
            self._blocks_seen[message["id"], kind] += 1
            keys = [key for key, part in streamed.parts.items() if part.kind == kind]
            streamed.whole_text(keys[nth] if nth < len(keys) else (kind, nth), kind, text, at)
        elif text.strip() and text != "(no content)":
            self.transcript.add_message(kind, text, at=at, into=owner)

    def _call(self, record: Json, block: Json, at: float | None, owner: Call | None, streamed: Reply | None) -> None:
        arguments = block.get("input")
        call = Call(string(block.get("id")), string(block.get("name")), {} if arguments is None else arguments)
        known = self.transcript.find_call(call.id)
        if streamed:
            call = streamed.call(call.id, call)
            streamed.arguments(call.id, arguments, closed=True)
        elif known and known.tool == call.tool and known.arguments == call.arguments:
            return  # a copy, as progress records and resumed sessions hold
        else:
            call.server = string(block.get("server_name")) or None
            self.transcript.add(call, into=owner)
        call.at, call.cwd = self._starts.pop(call.id, None) or at, string(record.get("cwd")) or None
        if (prompt := string(dig(arguments, "prompt"))) and "url" not in obj(
            arguments
        ):  # a task, not a page's question
            self._by_prompt.setdefault(prompt, []).append(call)

    def _user_record(self, record: Json, owner: Call | None) -> None:
        content, at = dig(record, "message", "content"), instant(record.get("timestamp"))
        blocks = objects(content)
        others = [block for block in blocks if block.get("type") != "tool_result"]
        for block in blocks:
            if block.get("type") == "tool_result":
                self._result(record, block, at)
        if (others or type(content) is str) and not record.get("isMeta") and not self._is_repeat(record):
            self._user.read(record, others or content, at, owner)

    def _result(self, record: Json, block: Json, at: float | None) -> None:
        call_id = string(block.get("tool_use_id"))
        facts = obj(record.get("toolUseResult") or record.get("tool_use_result"))
        known = self.transcript.find_call(call_id)
        if known and known.output is not None and (not facts or self._is_repeat(record)):
            return
        text, images = flatten(block.get("content"))
        failed = block.get("is_error") is True
        result = Result(
            text,
            images=images,
            is_error=failed,
            state=_stopped(record) if failed else None,
            ended=at,
            duration_ms=number(facts.get("totalDurationMs") or facts.get("durationMs")),
            evidence=evidence.read(facts) if facts else None,
        )
        if call := self.transcript.add_result(call_id, result):
            self._user.started(call, facts)
            self._companions.follow_result(call, facts)

    def _system(self, record: Json, owner: Call | None) -> None:
        transcript, subtype = self.transcript, record.get("subtype")
        if subtype == "compact_boundary":
            transcript.add_compaction("", at=instant(record.get("timestamp")), into=owner)
        elif subtype == "task_notification":
            self._user.finished(record)
        elif subtype == "turn_duration" and owner is None:
            transcript.finish_turn()
        elif subtype == "init" and owner is None:
            if transcript.turns and not transcript.is_live:
                transcript.start_turn()
            transcript.must_end = True
            self._launches += 1
            transcript.record_usage("", model=string(record.get("model")))

    def _ended(self, record: Json, _: Call | None) -> None:
        """The stream's last record says `success` even after a failure, so only its flag counts."""
        for denial in objects(record.get("permission_denials total_cost_usd totalCostUSD startTime")):
            if (
                (call := self.transcript.find_call(string(denial.get("tool_use_id"))))
                and call.is_error
                and call.state is None
            ):
                call.state = "declined"
                self.transcript.mark_changed(call)
        if tokens := tokens_of(record.get("usage")):
            self.transcript.turn_of().usage.clear()
            self.transcript.record_usage("turn", tokens=tokens)
        self.transcript.record_cost(self._launches, number(record.get("total_cost_usd")))  # a running total
        if record.get("is_error") is True or string(record.get("subtype")).startswith("error"):
            if self.transcript.turn_of().state == "live":
                self.transcript.fail_turn(
                    string(record.get("result")) or flatten(record.get("errors"))[0] or string(record.get("subtype"))
                )
        else:
            self.transcript.finish_turn()

    def _stream_event(self, record: Json, owner: Call | None) -> None:
        event, thread = obj(record.get("event")), owner.key if owner else ""
        if event.get("type") == "message_start":
            self._partial[thread] = self._collector.begin(string(dig(event, "message", "id")), owner)
        elif event.get("type") == "message_stop" and thread in self._partial:
            self._partial.pop(thread).end(normally=True)
        elif thread in self._partial:
            messages.content_event(self._partial[thread], event)

    def _progress(self, record: Json, _: Call | None) -> None:
        inner = obj(dig(record, "data", "message"))
        owner = self.transcript.find_call(string(record.get("parentToolUseID")))
        if inner.get("type") in ("user", "assistant") and dig(record, "data", "type") == "agent_progress":
            self.read(inner | {"parent_tool_use_id": owner and owner.id, "isMeta": owner is None})

    def _started(self, record: Json, _: Call | None) -> None:
        call_id, at = string(record.get("toolUseId")), instant(record.get("timestamp"))
        if call := self.transcript.find_call(call_id):
            call.at = at or call.at
        else:
            self._starts[call_id] = at

    def _priced(self, record: Json, _: Call | None) -> None:
        self.transcript.record_cost(number(record.get("startTime")), number(record.get("totalCostUSD")))

    def _queued(self, record: Json, owner: Call | None) -> None:
        self._user.queued(record, owner)

    def _titled(self, record: Json, _: Call | None) -> None:
        leaf = string(record.get("leafUuid"))
        if leaf and leaf not in self._seen:
            self._user.summaries[leaf] = string(record.get("summary"))
        elif self.parent is None:
            self._user.titled(record)

    _HANDLERS: ClassVar[dict[str, Callable[["ClaudeReader", Json, Call | None], None]]] = {
        "assistant": _assistant,
        "user": _user_record,
        "system": _system,
        "result": _ended,
        "stream_event": _stream_event,
        "progress": _progress,
        "call-started": _started,
        "attachment": _queued,
        "queue-operation": _queued,
        "cost-state": _priced,
        "summary": _titled,
        "ai-title": _titled,
        "custom-title": _titled,
    }


def _stopped(record: Json) -> Outcome | None:
    """An interrupted call is also marked as rejected, so how it ended is tested first."""
    meta = next(iter(objects(record.get("tool_result_meta"))), {})
    ended = string(record.get("toolCallEnded") or meta.get("call_ended"))
    denial = string(record.get("toolDenialKind") or meta.get("non_execution_kind"))
    if ended.startswith(("stopped", "end_unknown")) or denial in ("cancelled", "interrupted"):
        return "cancelled"
    return "declined" if denial else None
