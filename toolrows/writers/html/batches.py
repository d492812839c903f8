"""Cuts a page's turns and cards into batches, each of which is rendered on its own.

A batch needs only its turns or cards and the options. Packs of cards may stand anywhere among the turns.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from operator import attrgetter
from typing import TypeVar

from msgspec.structs import replace

from toolrows.model.session import Row, Turn, items_in
from toolrows.writers import syntax
from toolrows.writers.html import packs
from toolrows.writers.html.cards import Card, has_card
from toolrows.writers.html.options import Options
from toolrows.writers.parallel import Job

T = TypeVar("T")

# A weight is roughly the characters of HTML that something makes.
_CARD_PACK_WORK = 200_000  # about 15 ms, so that no core is left waiting long for another's last batch
_TURN_PACK_WEIGHT = 150_000
_FIRST_TURNS_WEIGHT = 150_000
_LINE_WEIGHT = 600
_SLOW_TEXT = 6  # how much more work a character is if it is Markdown, or gets colour

_path = attrgetter("path")


def turn_jobs(turns: Sequence[Turn], options: Options) -> list[Job[bytes]]:
    """Their results must stand in this order."""
    first = count_first_turns(turns) if options.packs else len(turns)
    later = _batches(turns[first:], _turn_weight, _TURN_PACK_WEIGHT)
    return [partial(plain_turns, turns[:first], options), *(partial(packed_turns, batch, options) for batch in later)]


def card_jobs(cards: Iterable[Card], options: Options) -> list[Job[bytes]]:
    return [_job(batch, options) for batch in _batches(cards, _work, _CARD_PACK_WORK)]


def file_jobs(cards: Sequence[Card], options: Options) -> list[Job[bytes]]:
    """The cards of one file show many of the same lines. Together, these are coloured once, and they pack smaller."""
    by_path = sorted(cards, key=_path)
    files = [list(same) for _, same in groupby((card for card in by_path if card.is_coloured), _path)]
    files.sort(key=_total_work, reverse=True)  # a batch that cannot be cut must not come last
    coloured = [_job(list(chain(*batch)), options) for batch in _batches(files, _total_work, _CARD_PACK_WORK)]
    return coloured + card_jobs((card for card in by_path if not card.is_coloured), options)


def _job(cards: Sequence[Card], options: Options) -> Job[bytes]:
    return partial(packed_cards, cards, replace(options, coloured=()))


def _work(card: Card) -> int:
    return card.weight * _SLOW_TEXT if card.is_coloured or card.is_prose else card.weight


def _total_work(cards: Iterable[Card]) -> int:
    return sum(map(_work, cards))


def packed_cards(cards: Sequence[Card], plain: Options) -> bytes:
    coloured = replace(plain, coloured=None, colour=syntax.Memory().colour)
    htmls = [card.drawn(coloured if card.is_coloured else plain) for card in cards]
    return packs.cards([card.key for card in cards], htmls, compress=plain.packs).encode()


def plain_turns(turns: Sequence[Turn], options: Options) -> bytes:
    return drawn(turns, options).encode()


def packed_turns(turns: Sequence[Turn], options: Options) -> bytes:
    return packs.markup(drawn(turns, options)).encode()


def drawn(turns: Sequence[Turn], options: Options) -> str:
    return "".join([options.render("turn.html", "turn", turn) for turn in turns])


def _turn_weight(turn: Turn) -> int:
    weight = 0
    for item in items_in([turn]):
        if isinstance(item, Row) or has_card(item):
            weight += _LINE_WEIGHT
        else:
            weight += 2 * len(item.text) + sum(len(image.data) for image in item.images)
    return weight


def count_first_turns(turns: Sequence[Turn]) -> int:
    """How many turns are plain markup, which shows before any script has run."""
    total = 0
    for count, turn in enumerate(turns):
        total += _turn_weight(turn)
        if total > _FIRST_TURNS_WEIGHT:
            return count
    return len(turns)


def _batches(things: Iterable[T], weigh: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    batch, total = [], 0
    for thing in things:
        batch.append(thing)
        total += weigh(thing)
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
