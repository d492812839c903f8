"""Numbers the states of a served session, so that a viewer can be sent just what it lacks.

Nothing is queued for a viewer: a slow one gets several changes as one.
"""

import re
import secrets
from collections.abc import Iterable, Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from toolrows import updates
from toolrows.model.deferred import Deferred
from toolrows.model.session import Item, Session, Turn, walk
from toolrows.rows import captions, folding, polls, texts
from toolrows.text import matching
from toolrows.verdict import stages
from toolrows.verdict.reviewer import REVIEWER
from toolrows.verdict.summary import summarise
from toolrows.writers.html import batches, cards, narrowed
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


class _VersionedTurn(Struct, frozen=True, kw_only=True):
    turn: Turn
    version: int  # when it last changed
    items: dict[str, Item]  # as they are drawn: a command has the output that its polls brought
    card_words: Deferred[dict[str, tuple[str, ...]]]  # of each card's views, folded for search
    node_versions: dict[str, int]  # when each row, message or fold last changed; empty until the turn changes


class Version(Struct, frozen=True, kw_only=True):
    """It never changes, so any thread may draw from it while the next is being made."""

    epoch: str
    number: int
    session: Session
    turns: tuple[_VersionedTurn, ...]
    _cards_by_view: dict[str, dict[str, cards.Card]] = {}  # a page asks for one card after another
    loss: str = ""  # the latest, in words
    lost_in: int = 0  # the number of the version that it came with

    @classmethod
    def empty(cls) -> "Version":
        return cls(epoch=secrets.token_hex(4), number=1, session=Session(turns=(), reviewer=REVIEWER), turns=())

    def next(self, update: updates.Update) -> "Version":
        number = self.number + 1
        turns = dict(enumerate(self.turns[: len(update.session.turns)], start=1))
        for turn in update.turns:
            items = {item.key: item for item in walk(polls.gathered(turn.items))}
            known = turns.get(turn.number)
            nodes = _node_versions(known, turn, number) if known else {}
            turns[turn.number] = _VersionedTurn(
                turn=turn,
                version=number,
                items=items,
                card_words=Deferred(partial(_card_words, items)),
                node_versions=nodes,
            )
        following = Version(epoch=self.epoch, number=number, session=update.session, turns=tuple(turns.values()))
        if update.lost:
            return replace(following, loss=captions.loss(update.lost), lost_in=number)
        return replace(following, loss=self.loss, lost_in=self.lost_in)

    def loss_since(self, position: Position) -> str:
        """Only a viewer that had what was lost is told, however much later it asks."""
        return self.loss if 0 < position.version < self.lost_in else ""

    def item(self, key: str) -> Item | None:
        return next((turn.items[key] for turn in reversed(self.turns) if key in turn.items), None)

    def change_cards(self, key: str) -> dict[str, cards.Card]:
        """Those of the Changes view that has this key: the whole session's, or a narrowed one."""
        view = narrowed.view_of(key)
        if view not in self._cards_by_view and (found := self._cards_of(view)):
            self._cards_by_view[view] = {card.key: card for card in found}
        return self._cards_by_view.get(view, {})

    def _cards_of(self, view: str) -> list[cards.Card]:
        options = Options(page=True)
        if not view:
            return list(cards.of_files(self.session.changes, options))
        chosen = [one for one in stages.of(summarise(self.session)) if narrowed.anchor(one) == view]
        return [card for one in narrowed.views(self.session, chosen) for card in cards.of_view(one, options)]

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
                kept = {key for key, version in known.node_versions.items() if version <= position.version}
                html.append(batches.drawn([known.turn], Options(page=True, keep=kept)))
        lacked = self.session.turns[had:]
        batch = lacked[: max(batches.count_first_turns(lacked), 1)]
        html.append(batches.drawn(batch, Options(page=True)))
        return "".join(html), replace(position, version=self.number, turns=had + len(batch))


def _card_words(items: dict[str, Item]) -> dict[str, tuple[str, ...]]:
    carded = filter(cards.has_card, items.values())
    return {item.key: tuple(map(matching.folded, texts.of_card(item))) for item in carded}


def _node_versions(known: _VersionedTurn, turn: Turn, version: int) -> dict[str, int]:
    """A page is made of the turn's layout, which has folds and gathered rows that are no items of the turn."""
    nodes = list(_with_inner(folding.layout(turn)))
    versions = {node.key: known.node_versions.get(node.key, known.version) for node in nodes}
    for node in updates.compare(_with_inner(folding.layout(known.turn)), nodes).changed:
        versions[node.key] = version
    return versions


def _with_inner(nodes: Iterable[folding.Node]) -> Iterator[folding.Node]:
    for node in nodes:
        if isinstance(node, folding.Fold):
            yield node
            yield from _with_inner(node.nodes)
        else:
            yield from walk([node])
