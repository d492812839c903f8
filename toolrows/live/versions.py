"""Numbers the states of a served session, so that a viewer can be sent just what it lacks.

Nothing is queued for a viewer: a slow one gets several changes as one.
"""

import re
import secrets

from msgspec import Struct
from msgspec.structs import replace

from toolrows.model.session import Item, Row, Session, Turn, walk
from toolrows.rows import folding
from toolrows.writers.html import batches
from toolrows.writers.html.options import Options

_POSITION = re.compile(r"(\w+)-(\d{1,12})-(\d{1,12})-(\d{1,12})", re.ASCII)


class Position(Struct, frozen=True, kw_only=True):
    """What a viewer has: the first `turns` turns as they were at `version`, and the surroundings of another."""

    epoch: str  # numbers from another epoch mean nothing
    version: int = 0
    turns: int = 0
    surroundings: int = 0

    def __str__(self) -> str:
        return f"{self.epoch}-{self.version}-{self.turns}-{self.surroundings}"


class _Node(Struct, frozen=True):
    look: object
    version: int  # since when it has looked so


class _Turn(Struct, frozen=True, kw_only=True):
    turn: Turn
    version: int
    items: dict[str, Item]
    nodes: dict[str, _Node] | None = None  # most turns never change, and need none


class Version(Struct, frozen=True, kw_only=True):
    """It never changes, so any thread may draw from it while the next is being made."""

    epoch: str
    number: int
    session: Session
    turns: tuple[_Turn, ...]

    @classmethod
    def empty(cls) -> "Version":
        return cls(epoch=secrets.token_hex(4), number=1, session=Session(turns=()), turns=())

    def next(self, session: Session) -> "Version":
        number = self.number + 1
        turns = [_advanced(known, turn, number) for known, turn in zip(self.turns, session.turns, strict=False)]
        turns += [_Turn(turn=turn, version=number, items=_items_of(turn)) for turn in session.turns[len(turns) :]]
        return Version(epoch=self.epoch, number=number, session=session, turns=tuple(turns))

    def item(self, key: str) -> Item | None:
        return next((turn.items[key] for turn in reversed(self.turns) if key in turn.items), None)

    def position_from(self, text: str) -> Position:
        """A viewer whose position is not from this epoch is taken to have nothing."""
        found = _POSITION.fullmatch(text)
        if not found or found[1] != self.epoch:
            return Position(epoch=self.epoch)
        return Position(epoch=self.epoch, version=int(found[2]), turns=int(found[3]), surroundings=int(found[4]))

    def is_ahead_of(self, position: Position) -> bool:
        return position.version != self.number or position.turns != len(self.turns)

    def update(self, position: Position) -> tuple[str, Position]:
        """The turns that have changed, with a stand-in for each node that has not, and the next batch of new turns."""
        had = min(position.turns, len(self.turns))
        html = []
        for known in self.turns[:had]:
            if known.version > position.version:
                kept = {key for key, node in (known.nodes or {}).items() if node.version <= position.version}
                html.append(batches.drawn([known.turn], Options(page=True, keep=kept)))
        lacked = self.session.turns[had:]
        batch = lacked[: max(batches.count_first_turns(lacked), 1)]
        html.append(batches.drawn(batch, Options(page=True)))
        return "".join(html), replace(position, version=self.number, turns=had + len(batch))


def _advanced(known: _Turn, turn: Turn, version: int) -> _Turn:
    if known.turn is turn:
        return known
    if known.turn == turn:  # the transcript was read again
        return replace(known, turn=turn, items=_items_of(turn))
    before = known.nodes or _nodes_of(known.turn, {}, known.version)
    return _Turn(turn=turn, version=version, items=_items_of(turn), nodes=_nodes_of(turn, before, version))


def _items_of(turn: Turn) -> dict[str, Item]:
    return {item.key: item for item in walk(turn.items)}


def _nodes_of(turn: Turn, before: dict[str, _Node], version: int) -> dict[str, _Node]:
    nodes: dict[str, _Node] = {}

    def add(node: folding.Node) -> object:
        look: object = node
        if isinstance(node, folding.Fold):
            look = node.label, node.hint, node.counts, [add(inner) for inner in node.nodes]
        elif isinstance(node, Row):
            for inner in node.items:
                add(inner)
        old = before.get(node.key)
        is_same = old is not None and (old.look is look or old.look == look)
        nodes[node.key] = _Node(look, old.version if old and is_same else version)
        return look

    for node in folding.layout(turn):
        add(node)
    return nodes
