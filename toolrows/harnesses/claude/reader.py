"""Claude Code's records, read in file order. Following the parent chain instead would lose parallel calls."""

from collections.abc import Callable
from typing import Any, ClassVar, TypedDict

from toolrows.data.content import flatten
from toolrows.data.values import dig, instant, obj, objects, pretty, string
from toolrows.harnesses.apis import items
from toolrows.harnesses.claude import background, results
from toolrows.harnesses.claude.companions import Companions
from toolrows.harnesses.claude.disk import Disk
from toolrows.harnesses.claude.prompts import Prompts
from toolrows.harnesses.claude.replies import TEXT_BLOCKS, Replies
from toolrows.harnesses.claude.spending import Spending
from toolrows.harnesses.claude.user import UserText
from toolrows.model.calls import Call, Json
from toolrows.reading import notices
from toolrows.reading.reader import Reader

_KEYS = (
    "type subtype uuid parentUuid timestamp sessionId session_id cwd isSidechain isMeta isSynthetic isCompactSummary"
    " origin sourceToolUseID agentId message isApiErrorMessage error toolUseResult tool_use_result tool_result_meta"
    " toolDenialKind toolCallEnded toolUseId content operation reason parentToolUseID parent_tool_use_id attachment"
    " summary leafUuid aiTitle customTitle event is_error result structured_output errors model task_id status value"
    " snapshot isSnapshotUpdate trackingPath backup permissionMode"
    " relocatedCwd usage modelUsage permission_denials total_cost_usd totalCostUSD startTime"
).split()
_TITLE_KEYS = ("summary", "aiTitle", "customTitle")  # each outranks those before it


# A progress record repeats its sub-agent's whole history under another key.

# The records that hold no conversation. Any other unknown one is worth a warning.
_QUIET_RECORDS = frozenset(
    (
        # Session files
        "agent-color agent-name agent-setting atis-latch attribution-snapshot bridge-session content-replacement"
        " data-flow-incomplete declined-call ended-by-model fork-context-ref host-row last-prompt memory-mode mode"
        " pr-link speculation-accept tag tools-used worktree-state"
        # The stream
        " auth_status control_cancel_request control_request control_response conversation_reset keep_alive"
        " prompt_suggestion rate_limit_event tool_progress tool_use_summary"
    ).split()
)
_QUIET_PREFIXES = ("api-request", "auto-mode-classifier", "file-history", "marble-origami")

# Subtypes of `system` whose `content` the user was shown, and those whose `content` adds nothing.
_SHOWN_SUBTYPES = frozenset(
    (
        "away_summary informational local_command_output model_refusal_fallback model_refusal_no_fallback"
        " scheduled_task_fire"
    ).split()
)
_QUIET_SUBTYPES = frozenset(
    "api_error bridge_status file_snapshot microcompact_boundary permission_retry stop_hook_summary thinking".split()
)


class _Progress(TypedDict, total=False):
    type: Any
    message: Any


class ClaudeReader(Reader):
    harness = "claude"
    shape = TypedDict("shape", {**dict.fromkeys(_KEYS, Any), "data": _Progress}, total=False)  # type: ignore

    def begin(self) -> None:
        self._background = background.Background(self.transcript)
        self._prompts = Prompts(self.transcript)
        self._user = UserText(self.transcript, self._prompts, self._background)
        self._replies = Replies(self.transcript)
        self._spending = Spending(self.transcript)
        self._title_rank = -1
        # A summary names the last record that it covers. It is the title only once that record is seen in this file.
        self._summaries: dict[str, Json] = {}
        self._companions = Companions(self)
        self._disk = Disk(self.transcript, self.path)
        self._seen: set[str] = set()
        self._sidechains: dict[str, Call] = {}  # the sub-agent call of each record that is inline
        self._by_prompt: dict[str, list[Call]] = {}
        self._has_replies = False
        self._goal = ""
        self._last_session: object = None
        self._moved_to: str | None = None

    def read(self, record: Json) -> None:
        kind = string(record.get("type"))
        handle = self._HANDLERS.get(kind)
        if handle is None:
            if kind not in _QUIET_RECORDS and not kind.startswith(_QUIET_PREFIXES):
                self.transcript.warnings.unknown("record", record.get("type"))
            return
        transcript = self.transcript
        uuid = string(record.get("uuid"))
        if uuid in self._seen and kind != "user" and kind != "assistant":
            return
        if transcript.workspace is None and (cwd := string(record.get("cwd"))):
            transcript.workspace = cwd
        if self.parent is None and not transcript.turns:
            transcript.is_auxiliary = record.get("isSidechain") is True
        if self.parent is None and not transcript.id:
            transcript.id = string(record.get("sessionId") or record.get("session_id"))
        handle(self, record, self._owner(record))
        self._last_session = record.get("sessionId") or self._last_session
        if uuid:
            self._seen.add(uuid)
            if uuid in self._summaries:
                self._take_title(self._summaries.pop(uuid))

    def flush(self) -> None:
        self._replies.collector.flush()
        self._companions.pump(self._by_prompt)
        self._spending.drop_covered()

    def close(self) -> None:
        self._replies.collector.close()
        self._prompts.close()
        self._user.close()
        self._companions.close(self._by_prompt)
        self._spending.drop_covered()
        self._spending.close()
        # A fork's first records may carry the id of the session that they were copied from.
        if self.parent is None and self.path and self.path.stem == self._last_session:
            self.transcript.id = self.path.stem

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

    def _is_said_twice(self, record: Json, owner: Call | None) -> bool:
        """A sub-agent's words can be both in its own file and in its parent's stream."""
        uuid = string(record.get("uuid"))
        if owner is None or not uuid:
            return self._is_repeat(record)
        return not self.transcript.claim(f"{owner.key}/{uuid}") or self._is_repeat(record)

    def _read_assistant(self, record: Json, owner: Call | None) -> None:
        transcript = self.transcript
        message = obj(record.get("message"))
        at = instant(record.get("timestamp"))
        model = string(message.get("model"))
        is_repeat = self._is_said_twice(record, owner)
        is_new = "uuid" in record and not is_repeat and owner is None  # a sub-agent's records come from two places
        self._has_replies = True
        if model == "<synthetic>" or record.get("isApiErrorMessage"):
            if not is_repeat:
                self._replies.add_synthetic(record, at=at, owner=owner)
            return
        if owner is None:
            self._prompts.model_spoke()
        content = message.get("content")
        for block in [{"type": "text", "text": content}] if type(content) is str else objects(content):
            kind = string(block.get("type"))
            if kind.endswith("tool_use"):
                if call := self._replies.add_call(message, block, at=at, owner=owner, is_new=is_new):
                    self._place_call(call, record)
            elif kind.endswith("tool_result"):
                self._add_result(record, block, at)
            elif kind in TEXT_BLOCKS:
                if not is_repeat:
                    self._replies.add_text(message, block, at=at, owner=owner)
            elif kind not in items.QUIET:
                transcript.warnings.unknown("block", kind)
        if is_repeat and owner is None:  # a copy from an earlier turn, which was counted there
            return
        self._spending.read_reply(message, at=at, owner=owner)
        stop = message.get("stop_reason")
        if stop in items.EARLY_STOPS:
            notices.add_early_stop(transcript, stop, at=at, into=owner)
        elif stop == "tool_use":
            transcript.expect_more(True, owner)
        elif stop == "end_turn" and owner is None and not transcript.must_end:
            transcript.finish_turn()

    def _place_call(self, call: Call, record: Json) -> None:
        call.cwd = string(record.get("cwd")) or None
        call.worktree = self._moved_to
        arguments = obj(call.arguments)
        if (prompt := string(arguments.get("prompt"))) and "url" not in arguments:  # a task, not a page's question
            self._by_prompt.setdefault(prompt, []).append(call)

    def _read_user(self, record: Json, owner: Call | None) -> None:
        content = dig(record, "message", "content")
        self._disk.read_mode(record)
        others = []
        for block in objects(content):
            if block.get("type") == "tool_result":
                self._add_result(record, block, instant(record.get("timestamp")))
            else:
                others.append(block)
        if (others or type(content) is str) and not self._is_said_twice(record, owner) and "orphaned" not in record:
            self._user.read(record, others or content, owner)

    def _add_result(self, record: Json, block: Json, at: float | None) -> None:
        call_id = string(block.get("tool_use_id"))
        details = results.details_of(record)
        known = self.transcript.find_call(call_id)
        if known and known.output is not None and (not details or self._is_repeat(record)):
            return
        if call := self.transcript.add_result(call_id, results.result_of(self.transcript, record, block, at=at)):
            self._background.note_start(call, details)
            self._companions.follow_result(call, details)
            self._disk.follow_result(call, details)

    def _read_system(self, record: Json, owner: Call | None) -> None:
        transcript = self.transcript
        subtype = string(record.get("subtype"))
        content = string(record.get("content"))
        if subtype == "compact_boundary":
            transcript.add_compaction("", at=instant(record.get("timestamp")), into=owner)
        elif subtype == "task_notification":
            news = background.news_in_record(record)
            self._background.apply(news)
            if not self._background.has_card_for(news):
                notices.add_text(transcript, news.summary, into=owner)
        elif subtype == "turn_duration" and owner is None:
            transcript.finish_turn()
        elif subtype == "init" and owner is None:
            if transcript.turns and not transcript.is_live:
                transcript.start_turn()
            transcript.must_end = True
            transcript.record_usage("", model=string(record.get("model")))
        elif subtype == "local_command":
            self._user.read_local_command(record, content, owner)
        elif subtype in _SHOWN_SUBTYPES:
            if transcript.turns:  # before that, it is a remark about starting up
                text = f"Recap: {content}" if subtype == "away_summary" else content
                notices.add_text(transcript, text, at=instant(record.get("timestamp")), into=owner)
        elif subtype and content and subtype not in _QUIET_SUBTYPES:
            transcript.warnings.unknown("record", subtype)

    def _read_ending(self, record: Json, _: Call | None) -> None:
        """The stream's last record says `success` even after a failure, so only its flag counts."""
        transcript = self.transcript
        subtype = string(record.get("subtype"))
        text = string(record.get("result"))
        is_whole_run = not self._has_replies and not transcript.must_end  # `--output-format json`
        if is_whole_run and not transcript.is_live:
            transcript.start_turn()
        results.apply_denials(transcript, record)
        self._spending.read_result(record)
        if record.get("is_error") is True or subtype.startswith("error"):
            if transcript.turn_of().state == "live":
                transcript.fail_turn(text or flatten(record.get("errors"))[0] or subtype)
            return
        if not self._has_replies and text:
            transcript.add_message("reply", text)
        if is_whole_run and (structured := record.get("structured_output")) is not None:
            transcript.add_message("reply", f"```json\n{pretty(structured)}\n```")
        transcript.finish_turn()

    def _read_progress(self, record: Json, _: Call | None) -> None:
        inner = obj(dig(record, "data", "message"))
        if inner.get("type") in ("user", "assistant") and dig(record, "data", "type") == "agent_progress":
            owner = self.transcript.find_call(string(record.get("parentToolUseID")))
            self.read(inner | ({"parent_tool_use_id": owner.id} if owner else {"orphaned": True}))

    def _read_name(self, record: Json, _: Call | None) -> None:
        leaf = string(record.get("leafUuid"))
        if self.parent:
            return
        if leaf and leaf not in self._seen:
            self._summaries[leaf] = record
        else:
            self._take_title(record)

    def _take_title(self, record: Json) -> None:
        for rank, key in enumerate(_TITLE_KEYS):
            if string(record.get(key)) and rank >= self._title_rank:
                self.transcript.title = record[key]
                self._title_rank = rank

    def _read_goal(self, record: Json, _: Call | None) -> None:
        goal = string(dig(record, "value", "condition"))
        if goal and goal != self._goal:
            notices.add_text(self.transcript, f"Goal: {goal}")
        self._goal = goal

    def _read_move(self, record: Json, _: Call | None) -> None:
        self._moved_to = string(record.get("relocatedCwd")) or None

    _HANDLERS: ClassVar[dict[str, Callable[["ClaudeReader", Json, Call | None], None]]] = {
        "assistant": _read_assistant,
        "user": _read_user,
        "system": _read_system,
        "result": _read_ending,
        "progress": _read_progress,
        "summary": _read_name,
        "ai-title": _read_name,
        "custom-title": _read_name,
        "active_goal": _read_goal,
        "permission-mode": lambda self, record, _: self._disk.read_mode(record),
        "file-history-snapshot": lambda self, record, _: self._disk.read_backups(record),
        "file-history-delta": lambda self, record, _: self._disk.read_first_backup(record),
        "relocated": _read_move,
        "stream_event": lambda self, record, owner: self._replies.read_event(record, owner),
        "attachment": lambda self, record, owner: self._user.read_attachment(record, owner),
        "queue-operation": lambda self, record, owner: self._user.read_queue_operation(record, owner),
        "cost-state": lambda self, record, _: self._spending.read_cost_state(record),
        "call-started": lambda self, record, _: self._replies.note_start(
            string(record.get("toolUseId")), instant(record.get("timestamp"))
        ),
    }
