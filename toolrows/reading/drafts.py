"""A turn while it is being read, and the places that an entry can be added to."""

from collections.abc import Hashable

from msgspec import Struct

from toolrows.model.calls import Call, Message
from toolrows.model.session import TurnState
from toolrows.model.usage import Tokens


class Draft(Struct, eq=False):
    """A turn that may still grow. Only the transcript changes its state."""

    number: int
    entries: list[Call | Message] = []
    state: TurnState = "live"
    model: str | None = None
    usage: dict[Hashable, tuple[str, Tokens]] = {}  # by model reply, since formats repeat a reply's figures
    waiting: dict[str, Call] = {}  # calls without a result, by key


Place = Draft | Call | None  # a turn, a script or sub-agent, or the latest turn
