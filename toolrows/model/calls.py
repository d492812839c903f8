"""What a transcript says, in one shape for every format: calls and messages."""

from typing import Annotated, Any, Literal, Self

from msgspec import Struct

from toolrows.model.changes import Measurement
from toolrows.model.display import Displayable
from toolrows.model.identity import NAMELESS, Identity
from toolrows.model.verbatim import VERBATIM, Key

Json = dict[str, Any]
Outcome = Literal["ok", "error", "declined", "cancelled", "running", "turn_failed", "no_output"]
MessageKind = Literal["prompt", "reply", "reasoning", "notice", "error", "compaction"]


class Image(Struct, frozen=True):
    """A raster image, as base64."""

    media_type: Annotated[str, VERBATIM]
    data: Annotated[str, VERBATIM]


class Evidence(Struct, frozen=True):
    """What a format records about a call beside its result. A harness subclasses it, and only its table reads that."""

    @classmethod
    def of(cls, call: "Call") -> Self:
        """The call's evidence of this kind, or else an empty one."""
        return call.evidence if isinstance(call.evidence, cls) else cls()


class Result(Struct, frozen=True):
    """How a call ended, as a reader hands it to the transcript. The fields are those of `Call`."""

    text: str
    images: tuple[Image, ...] = ()
    is_error: bool | None = None
    state: Outcome | None = None
    exit_code: int | None = None
    ended: float | None = None
    duration_ms: float | None = None
    evidence: Evidence | None = None


class Entry(Struct, kw_only=True):
    """A place in a transcript."""

    key: Key = ""  # unique in its session, and the same each time the transcript is read
    turn: int = 0
    parent: Key | None = None  # the key of the enclosing script or sub-agent call
    at: float | None = None  # epoch milliseconds
    rewound: bool = False
    images: tuple[Image, ...] = ()
    identity: Annotated[Identity, VERBATIM] = NAMELESS  # its conversation's


class Message(Entry, Displayable):
    """Anything in a conversation that is not a call: a prompt, reply, reasoning, notice, error or compaction."""

    kind: MessageKind
    text: str
    detail: str = ""  # long text that stays folded, such as a compaction's summary
    growing: bool = False  # more of the text is on its way

    @property
    def withdrawn(self) -> bool:
        """Whether it only says that the item with its key is no longer there."""
        return isinstance(self, Withdrawal)


class Withdrawal(Message):
    """Takes the place of an item that `Stream.feed` returned earlier. It has no text, and shows as nothing."""


class Call(Entry):
    """One tool call, with all that the transcript says about how it went."""

    id: Key
    tool: str
    arguments: Any  # decoded, or the text itself if it is not JSON
    harness: Key = ""
    server: str | None = None  # set only on evidence other than the tool's name
    name: str | None = None  # the tool's name on that server
    cwd: str | None = None
    worktree: str | None = None  # the checkout that the session had moved into, if it had left its workspace
    output: str | None = None  # None until there is a result
    full_output: str | None = None  # a fuller or later copy of the output, kept elsewhere in the transcript
    is_error: bool | None = None  # None where the format has no such flag
    state: Outcome | None = None  # an outcome that the transcript states outright
    exit_code: int | None = None
    ended: float | None = None
    duration_ms: float | None = None  # the tool's own measure
    evidence: Evidence | None = None
    by_user: bool = False
    unapproved: bool = False  # it was cancelled while it waited for permission
    measured: Measurement | None = None
    changed_after: tuple[str, ...] = ()  # files that the harness next found changed, by whatever cause
    notes: tuple[str, ...] = ()  # our own remarks, such as what is absent
