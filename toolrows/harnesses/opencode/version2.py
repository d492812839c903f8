"""The messages of OpenCode 2.x, each of which is one record."""

from collections import Counter

from toolrows.data.content import flatten
from toolrows.data.values import dig, integer, number, obj, objects, string
from toolrows.harnesses.opencode.sessions import TEXTS, Thread
from toolrows.model.calls import Call, Json, Result

_REPEATS_COMMAND = "The following shell command was executed by the user"


class WholeMessages:
    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self.transcript = thread.transcript
        self._shells: dict[str, str] = {}  # the message of each command that the user typed, by its shell's id

    def read(self, message: Json) -> None:
        thread = self.thread
        kind = string(message.get("type"))
        message_id = string(message.get("id"))
        at = number(dig(message, "time", "created"))
        text = string(message.get("text"))
        if kind == "user":
            images = flatten([{"type": "file", **file} for file in objects(message.get("files"))])[1]
            thread.set_prompt(message_id, text, at=at, images=images)
        elif kind == "assistant":
            self._read_content(message_id, objects(message.get("content")), at=at)
            thread.set_reply_state(message_id, message, stored=True)
        elif kind == "idle":
            thread.end()
        elif kind == "shell":
            self._shells[string(message.get("shellID"))] = message_id
            self._read_command(message_id, message, at=at)
        elif kind == "compaction":
            divider = thread.divider(message_id, at=at)
            divider.detail = string(message.get("summary"))
            self.transcript.mark_changed(divider)
            thread.record_usage(message_id, message, model=string(dig(message, "model", "id")))
        elif kind == "synthetic":
            self.read_injected(message_id, text, at=at)
        elif kind != "system" and not kind.endswith("-switched"):
            self.transcript.warnings.unknown("message", message.get("type"))

    def read_injected(self, message_id: str, text: str, *, at: float | None) -> None:
        if text and not text.startswith(_REPEATS_COMMAND) and self.thread.place:
            self.thread.set_injected(message_id, [text], at=at)

    def read_command_event(self, message_id: str, shell: Json, *, at: float | None) -> None:
        """An event about a command that the user typed. Only the first has the id of its message."""
        message_id = self._shells.setdefault(string(shell.get("id")), message_id)
        self._read_command(message_id, shell | {"time": {"completed": at}}, at=at)

    def _read_content(self, message_id: str, items: list[Json], *, at: float | None) -> None:
        seen: Counter[str] = Counter()
        for item in items:
            kind = string(item.get("type"))
            item_id = string(item.get("id"))
            if kind == "tool":
                seen[item_id] += 1  # some providers give every call one id
                call = Call(
                    item_id if seen[item_id] == 1 else f"{item_id}/{seen[item_id]}", string(item.get("name")), ""
                )
                self.thread.set_call(message_id, call, state=obj(item.get("state")), times=obj(item.get("time")))
            elif kind in TEXTS:
                key = kind, item_id or seen[kind]
                self.thread.reply(message_id).whole_text(key, TEXTS[kind], string(item.get("text")), at)
                seen[kind] += 1
            else:
                self.transcript.warnings.unknown("part", kind)

    def _read_command(self, message_id: str, message: Json, *, at: float | None) -> None:
        call = self.thread.entry(message_id)
        if not isinstance(call, Call):
            call = Call(message_id, "shell", {"command": string(message.get("command"))}, at=at, by_user=True)
            self.thread.keep(message_id, self.transcript.add(call, into=self.thread.here()))
        if message.get("status") != "running":
            result = Result(
                string(dig(message, "output", "output") or message.get("output")),
                is_error=False,
                exit_code=integer(message.get("exit")),
                ended=number(dig(message, "time", "completed")),
            )
            self.transcript.answer(call, result)
