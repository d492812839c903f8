"""The finished reading of a transcript: a session of turns, each a list of messages and rows."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Protocol, TypeVar

from msgspec import Struct

from toolrows.model.actions import Action, Command, Edits
from toolrows.model.calls import Call, Json, Message, Outcome
from toolrows.model.changes import Counts, FileDiff
from toolrows.model.deferred import Deferred, ready
from toolrows.model.display import Displayable, Items, plain_line
from toolrows.model.findings import Findings
from toolrows.model.history import History
from toolrows.model.identity import Identity
from toolrows.model.usage import Tokens, Usage, by_model, in_all
from toolrows.model.verbatim import VERBATIM, Key

if TYPE_CHECKING:
    from toolrows.model.net import NetChange, Stage

    StageChanges = Callable[["Session", list[Stage]], Iterator[NetChange]]

T = TypeVar("T")
TurnState = Literal["live", "done", "cancelled", "failed", "cut"]
CallKind = Literal["shell", "read", "edit", "search", "agent", "mcp", "other"]


_NO_HISTORY = ready(History())
_NO_FINDINGS: Deferred[tuple[Findings, ...]] = ready(())
_CALL_KINDS: dict[str, CallKind] = {
    "shell": "shell",
    "read": "read",
    "edit": "edit",
    "search": "search",
    "listing": "search",
    "agent": "agent",
}


def iso_time(moment: float | None) -> str | None:
    """Epoch milliseconds as an ISO time in UTC."""
    if moment is None:
        return None
    try:
        return datetime.fromtimestamp(moment / 1000, UTC).isoformat(timespec="milliseconds")
    except (ValueError, OverflowError, OSError):
        return None


class TitlePart(NamedTuple):
    role: Literal["verb", "text", "code", "dim", "path"]
    text: str


class Row(Struct, Displayable, frozen=True):
    """One tool call, ready to show. A field that is added here is masked and saved with no other edit."""

    call: Call
    action: Action
    title_parts: tuple[TitlePart, ...]
    server: str | None
    outcome: Outcome
    exit_code: int | None = None
    duration_ms: int | None = None
    counts: Counts | None = None
    name: str = ""  # the tool's own, without its server's
    path: str | None = None  # the one file that the row is about
    parent_id: Key | None = None
    items: "tuple[Item, ...]" = ()  # what a script or sub-agent did
    number: int = 1  # its place among all the calls of its session
    origin: Key | None = None  # the key of the call that started what this one checks on

    @property
    def id(self) -> str:
        """The call's id in the transcript, or a stable stand-in."""
        return self.call.id

    @property
    def key(self) -> str:
        """Unique in the session, even where ids repeat."""
        return self.call.key

    @property
    def identity(self) -> Identity:
        """Its conversation's."""
        return self.call.identity

    @property
    def withdrawn(self) -> bool:
        """Never: a withdrawn row comes as a message."""
        return False

    @property
    def turn(self) -> int:
        """The number of its turn."""
        return self.call.turn

    @property
    def at(self) -> str | None:
        """When the call began, as an ISO time."""
        return iso_time(self.call.at)

    @property
    def kind(self) -> CallKind:
        """What sort of call it is, in the same words for every harness."""
        if self.server:
            return "mcp"
        return _CALL_KINDS.get(self.action.kind, "other")

    @property
    def tool(self) -> str:
        """The tool's name as recorded."""
        return self.call.tool

    @property
    def title(self) -> str:
        """Plain text, without counts, tag or duration."""
        return "".join([text for _, text in self.title_parts])

    @property
    def arguments(self) -> Any:
        """The decoded arguments, or their text if it is not JSON."""
        return self.call.arguments

    @property
    def output(self) -> str | None:
        """The result's text, in the fullest form that the transcript has."""
        return self.call.full_output or self.call.output

    @property
    def result_text(self) -> str:
        """The result without the harness's wrappers."""
        return self.action.result_text(self.call)

    @property
    def files(self) -> tuple[FileDiff, ...]:
        """One diff for each file that it edited."""
        content = self.action.content
        return content.files if isinstance(content, Edits | Command) else ()

    @property
    def rewound(self) -> bool:
        """Whether the call is on an abandoned branch."""
        return self.call.rewound

    @property
    def failed(self) -> bool:
        """Whether the call went wrong. A declined or cancelled call did not."""
        return self.outcome in ("error", "turn_failed")

    @property
    def children(self) -> "list[Row]":
        """The calls that this script or sub-agent made itself."""
        return Items([item for item in self.items if isinstance(item, Row)])

    def to_dict(self) -> Json:
        """The call record, as `toolrows calls --json` prints it."""
        call = self.call
        counts = self.counts
        return {
            "id": call.id,
            "session": call.identity.session or None,
            "parent_id": self.parent_id,
            "number": self.number,
            "turn": call.turn,
            "at": self.at,
            "kind": self.kind,
            "tool": call.tool,
            "title": self.title,
            "server": self.server,
            "outcome": self.outcome,
            "exit_code": self.exit_code,
            "duration_ms": self.duration_ms,
            "counts": counts and {"added": counts.added, "removed": counts.removed},
            "files": [
                {"path": f.path, "from": f.source, "change": f.change, "added": f.added, "removed": f.removed}
                for f in self.files
            ],
            "rewound": call.rewound,
            "arguments": call.arguments,
            "output": self.output,
        }

    def __str__(self) -> str:
        return plain_line(self)

    def __repr__(self) -> str:
        return f"<Row {self.title!r} {self.outcome}>"


Item = Row | Message


def walk(items: Iterable[Item]) -> Iterator[Item]:
    """Each item, followed by those nested in it."""
    for item in items:
        yield item
        if isinstance(item, Row) and item.items:
            yield from walk(item.items)


def rows_in(items: Iterable[Item]) -> list[Row]:
    return Items([item for item in walk(items) if isinstance(item, Row)])


class Turn(Struct, Displayable, frozen=True):
    """A prompt and all that followed it. `items` starts with the prompt, where the transcript has one."""

    number: int
    items: tuple[Item, ...]
    state: TurnState = "done"
    duration_ms: int | None = None
    model: str | None = None
    models: dict[str, Tokens] = {}  # what each model spent, those of sub-agents included
    cost_rise_usd: float = 0  # in the session's recorded cost. A harness may record several turns' cost at once

    @property
    def usage(self) -> Usage | None:
        """The tokens of all its models."""
        return in_all(self.models)

    @property
    def prompt(self) -> Message | None:
        """What the user asked."""
        first = self.items[0] if self.items else None
        if isinstance(first, Message) and first.kind == "prompt":
            return first
        return None

    @property
    def rows(self) -> list[Row]:
        """Every call of the turn in transcript order, nested ones after their parent."""
        return rows_in(self.items)

    def __repr__(self) -> str:
        return f"<Turn {self.number} {self.state}>"


def items_in(turns: Iterable[Turn]) -> Iterator[Item]:
    """Every item of some turns, nested ones included."""
    return walk(item for turn in turns for item in turn.items)


class Reviewer(Struct, frozen=True):
    """The rules that a session's own methods apply. They are far above the model, so its maker hands them in."""

    net_change: "Callable[[Session], NetChange]"
    summary: "Callable[[Session], Json]"
    stage_changes: "StageChanges | None" = None  # None if its net change knows no turns or calls


class Concealer(Protocol):
    """What a session was masked with."""

    def masked(self, value: T) -> T:
        """Any text or value of the model, such as a `History`, masked as if it had been a part of the session."""

    def having_read(self, files: Iterable[tuple[str, str]]) -> "Concealer":
        """One that also masks the secrets that some files give away. Each is a path and a text."""


class Session(Struct, Displayable, frozen=True, dict=True):
    """A whole transcript. `warnings` say what was skipped or absent, and `masked` counts hidden secrets."""

    turns: tuple[Turn, ...]
    reviewer: Annotated[Reviewer, VERBATIM]
    id: str = ""
    harness: Key = ""
    harness_label: str = ""
    title: str = ""
    workspace: str | None = None
    commit: Key | None = None  # the one that was checked out when it began, if the harness records that
    warnings: tuple[str, ...] = ()
    masked: int = 0
    cost_usd: float | None = None  # as the harness recorded it
    path: str | None = None  # the file or store that it was loaded from
    left_out: Literal["turns", "calls"] | None = None  # by a filter: whole turns, or calls of the turns that remain
    concealer: Annotated[Concealer | None, VERBATIM] = None  # None if it was read without masking
    home: Annotated[str | None, VERBATIM] = None  # the folder that `~` has taken the place of, for sharing
    # These two are masked when they are worked out.
    history: Annotated[Deferred[History], VERBATIM] = _NO_HISTORY
    findings: Annotated[Deferred[tuple[Findings, ...]], VERBATIM] = _NO_FINDINGS

    @cached_property
    def changes(self) -> "NetChange":
        """The net change: one item for each file that is different at the end."""
        return self.reviewer.net_change(self)

    def summary(self) -> Json:
        """The summary record: how it ended, its checks, changes, failures and effects, and what it spent."""
        return self.reviewer.summary(self)

    @property
    def filtered(self) -> bool:
        """Whether a filter has left something out."""
        return self.left_out is not None

    @property
    def duration_ms(self) -> int | None:
        """How long its turns took together, without the pauses between them."""
        return sum(turn.duration_ms or 0 for turn in self.turns) or None

    @property
    def models(self) -> dict[str, Tokens]:
        """What each model spent."""
        return by_model(spent for turn in self.turns for spent in turn.models.items())

    @property
    def started(self) -> float | None:
        """The first time in the transcript, in epoch milliseconds."""
        for item in items_in(self.turns):
            entry = item.call if isinstance(item, Row) else item
            if entry.at:
                return entry.at
        return None

    @property
    def rows(self) -> list[Row]:
        """Every call in transcript order, nested ones after their parent."""
        return rows_in(item for turn in self.turns for item in turn.items)

    @property
    def complete(self) -> bool:
        """False while a turn is still going on, or if a stream stopped before its end."""
        return bool(self.turns) and all(turn.state not in ("live", "cut") for turn in self.turns)

    def __repr__(self) -> str:
        return f"<Session {self.title!r}, {len(self.turns)} turns>"


Showable = Session | Turn | Item | Iterable[Item]
