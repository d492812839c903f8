"""What the user typed: prompts, which start turns and can be rewound, and slash commands."""

from msgspec import Struct

from toolrows.data.values import string
from toolrows.model.calls import Call, Image, Json, Message
from toolrows.reading import notices
from toolrows.reading.transcript import Transcript


class _Command(Struct, kw_only=True):
    record: Json
    line: str
    at: float | None
    printed: str = ""


class Prompts:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self._turn_under: dict[str, int] = {}  # the turn of the latest prompt under each parent record
        self._root_session = ""
        self._command: _Command | None = None  # not yet known to be a prompt or a local command
        self._setup: list[_Command] = []  # local commands that came before there was a turn to hold them

    def add(
        self, record: Json, text: str, *, at: float | None, images: tuple[Image, ...] = (), owner: Call | None = None
    ) -> None:
        transcript = self.transcript
        if owner:
            if not self._has_task(owner, text):
                transcript.add_prompt(text, at=at, images=images, into=owner)
            return
        self.end_command()
        if "parentUuid" in record and not record.get("isSidechain"):
            self._follow_branch(record)
        if text == "Warmup" and not transcript.turns:  # Claude Code's own request, to fill the model's cache
            transcript.is_auxiliary = True
        if transcript.must_end and transcript.is_live:  # a stream's own records open and close its turns
            transcript.add(Message("prompt", text, at=at, images=images))
        else:
            transcript.add_prompt(text, at=at, images=images)
        self._show_setup(prefix="Before this prompt: ")

    def begin_command(self, record: Json, line: str, *, at: float | None) -> None:
        self.end_command()
        self._command = _Command(record=record, line=line, at=at)

    def end_command(self, printed: str = "") -> None:
        """The slash command, if there is one, ran without the model."""
        command = self._command
        self._command = None
        if command is None:
            notices.add_text(self.transcript, printed)
            return
        command.printed = printed.strip()
        self._setup.append(command)
        if self.transcript.turns:
            self._show_setup()

    def model_spoke(self) -> None:
        """A slash command is a prompt only if the model goes on to answer it."""
        command = self._command
        self._command = None
        if command is None and self._setup:
            command = self._setup.pop()
        if command:
            self.add(command.record, command.line, at=command.at)
            notices.add_text(self.transcript, command.printed)

    def close(self) -> None:
        self.end_command()
        if self._setup:  # nothing was ever asked
            self.transcript.is_auxiliary = True
            self._show_setup()

    def _show_setup(self, prefix: str = "") -> None:
        for command in self._setup:
            self.transcript.add_message("notice", prefix + command.line, at=command.at, detail=command.printed)
        self._setup.clear()

    def _has_task(self, owner: Call, text: str) -> bool:
        """A sub-agent's task opens both its progress records and its own file."""
        entries = self.transcript.children.get(owner.key, [])
        return any(isinstance(first, Message) and first.text == text for first in entries[:1])

    def _follow_branch(self, record: Json) -> None:
        """Of two prompts under one parent, the first was rewound, unless each is the start of its own session."""
        transcript = self.transcript
        parent = string(record["parentUuid"])
        session = string(record.get("sessionId"))
        is_same_session = bool(parent) or (bool(session) and session == self._root_session)
        if not is_same_session:
            notices.add_session_break(transcript)
        elif parent in self._turn_under:
            abandoned = transcript.turns[self._turn_under[parent] :]
            transcript.rewind([entry for turn in abandoned for entry in turn.entries])
        self._turn_under[parent] = len(transcript.turns)
        if not parent:
            self._root_session = session
