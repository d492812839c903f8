"""Prompts and replies. A rollout has each twice, as an event and as the model's item, and the words may differ."""

import re
from collections import Counter
from typing import Literal

from msgspec import Struct

from toolrows.data.content import flatten
from toolrows.data.values import dig, objects, string
from toolrows.harnesses.codex import markup
from toolrows.model.calls import Call, Image, Json, Message
from toolrows.reading import notices
from toolrows.reading.transcript import Transcript
from toolrows.tools.table import between

Copy = Literal["event", "item"]

_INJECTED = re.compile(r"\s*(?:<[a-z_ ]+[ >]|# AGENTS\.md|Warning: )")
_ENVELOPE = re.compile(r"Message Type: \w+\nTask name: .*\nSender: .*\nPayload:\n*")
_PICTURE_MARK = re.compile(r"<image(?: name=[^>]{0,500})?>|</image>")


class Position(Struct, kw_only=True):
    """Where the reading of one rollout file has got to."""

    transcript: Transcript
    parent: Call | None  # the call that started this thread, if it is a sub-agent's
    at: float | None = None
    cwd: str | None = None
    model: str = ""

    def add_notice(self, label: str, detail: str = "") -> None:
        self.transcript.add_message("notice", label, at=self.at, into=self.parent, detail=detail)


class _Copies:
    """Pairs the two copies of a text by id, or else by their order since the last result."""

    def __init__(self) -> None:
        self._unpaired: dict[Copy, Counter[str]] = {"event": Counter(), "item": Counter()}  # by id, which may be ""

    def is_second(self, copy: Copy, text_id: str = "") -> bool:
        others = self._unpaired["item" if copy == "event" else "event"]
        # A copy that has no id pairs with any other.
        for other_id in (text_id, "") if text_id else others:
            if other_id in others:
                others[other_id] -= 1
                if not others[other_id]:
                    del others[other_id]
                return True
        self._unpaired[copy][text_id] += 1
        return False

    def forget(self) -> None:
        for ids in self._unpaired.values():
            ids.clear()


class Conversation:
    def __init__(self, here: Position) -> None:
        self.here = here
        self.transcript = here.transcript
        self.is_working = False  # between the events that start and end a turn
        self._replies = _Copies()
        self._plans = _Copies()
        self._images: tuple[Image, ...] = ()  # of the user's item, for the event that follows it
        self._has_prompt_events = False
        self._unconfirmed = ""  # a user's item, in a file that may turn out to have no events
        self._goal = ""

    def end_step(self) -> None:
        """No copy of what came before is still to come."""
        self._replies.forget()
        self._plans.forget()

    def confirm_prompt(self) -> None:
        if self._unconfirmed:
            self._add_prompt(self._unconfirmed)

    def read_prompt_event(self, event: Json) -> None:
        self._has_prompt_events = True
        blocks = [block for block in objects(event.get("content")) if "text" in block]
        self._add_prompt(string(event.get("message")) or flatten(blocks)[0])

    def read_user_item(self, text: str, images: tuple[Image, ...]) -> None:
        last = None
        if images and self.transcript.turns:
            last = self.transcript.last_entry(self.here.parent)
        if not text and isinstance(last, Call) and dig(last.arguments, "path"):
            last.images = images  # the picture that it asked for
            self.transcript.mark_changed(last)
        elif text.startswith("<skill>"):
            skill = (between(text, "<skill>", "</skill>") or "").strip()
            name = skill.partition("<name>")[2].partition("</name>")[0]
            self.here.add_notice(f"Skill: {name}", skill.partition("</path>")[2].strip() or skill)
        elif text.startswith("<hook_prompt"):
            self.here.add_notice("Message from a hook", between(text, ">", "</hook_prompt>") or text)
        elif images or not _INJECTED.match(text):
            if not self._has_prompt_events:
                self.confirm_prompt()
                self._unconfirmed = _PICTURE_MARK.sub("", text).strip()
            self._images = images

    def read_reply(self, record: Json, copy: Copy) -> None:
        self.confirm_prompt()
        text, plan = markup.split_reply(string(record.get("message")) or flatten(record.get("content"))[0])
        if text.strip() and not self._replies.is_second(copy, string(record.get("id"))):
            self._add_reply(text)
        self.read_plan(plan, copy)
        if record.get("phase") == "commentary":  # said along the way, and not the answer
            self.transcript.expect_more(True, self.here.parent)

    def read_plan(self, plan: str, copy: Copy) -> None:
        if plan and not self._plans.is_second(copy):
            self._add_reply(plan)

    def read_agent_message(self, item: Json) -> None:
        text = flatten(item.get("content"))[0]
        if envelope := _ENVELOPE.match(text):
            text = text[envelope.end() :]
        if not text:
            return
        label = f"Message from {string(item.get('author')) or 'an agent'}"
        if text == "[encrypted]":
            self.here.add_notice(f"{label} (encrypted)")
        else:
            self.here.add_notice(label, text)

    def read_goal(self, objective: str) -> None:
        """Codex repeats a goal whenever its status changes. A new one that is set between turns is a prompt."""
        if not objective or objective == self._goal:
            return
        self._goal = objective
        self._has_prompt_events = True
        if self.is_working and self.transcript.is_live:
            notices.add_text(self.transcript, f"Goal: {objective}", at=self.here.at, into=self.here.parent)
        else:
            self._add_prompt(objective)

    def read_compaction(self, summary: str) -> None:
        """Some releases first store the summary as if it were a reply."""
        transcript = self.transcript
        parent = self.here.parent
        last = transcript.last_entry(parent)
        if isinstance(last, Message) and last.kind == "reply" and summary.rstrip().endswith("\n" + last.text):
            last.text = ""
            transcript.mark_changed(last)
        transcript.add_compaction(summary, at=self.here.at, into=parent)
        self.end_step()

    def _add_prompt(self, text: str) -> None:
        request, context = markup.split_prompt(text)
        self.transcript.add_prompt(request, at=self.here.at, images=self._images, into=self.here.parent)
        if context:
            self.here.add_notice(notices.CONTEXT, context)
        self._images = ()
        self._unconfirmed = ""
        self.end_step()

    def _add_reply(self, text: str) -> None:
        self.transcript.add_message("reply", text, at=self.here.at, into=self.here.parent)
