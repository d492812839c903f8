"""Cuts a page's turns and cards into batches, each of which is rendered on its own.

A batch needs only its turns or items and the options. Packs of cards may stand anywhere among the turns.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from markupsafe import Markup
from msgspec.structs import replace

from toolrows import limits
from toolrows.model.actions import Action
from toolrows.model.calls import Call
from toolrows.model.net import NetFile, Origin
from toolrows.model.session import Item, Row, Turn, items_in, walk
from toolrows.rows import polls
from toolrows.writers.html import changes, packs
from toolrows.writers.html.narrowed import Narrowed
from toolrows.writers.html.options import Options
from toolrows.writers.parallel import Job

T = TypeVar("T")
Cards = dict[str, Callable[[], Markup]]  # what draws each, by its key

# A weight is roughly the characters of HTML that something makes.
_CARD_PACK_WORK = 200_000  # about 15 ms, so that no core is left waiting long for another's last batch
_TURN_PACK_WEIGHT = 150_000
_FIRST_TURNS_WEIGHT = 150_000
_CARD_WEIGHT = 1_000
_LINE_WEIGHT = 600
_SLOW_TEXT = 8  # how much more work a character is if it is Markdown, or gets colour
_NO_ACTION = Action()


def turn_jobs(turns: Sequence[Turn], options: Options) -> list[Job[bytes]]:
    """Their results must stand in this order."""
    first = count_first_turns(turns) if options.packs else len(turns)
    later = _batches(turns[first:], _turn_weight, _TURN_PACK_WEIGHT)
    return [partial(plain_turns, turns[:first], options), *(partial(packed_turns, batch, options) for batch in later)]


def card_jobs(items: Iterable[Item], options: Options) -> list[Job[bytes]]:
    batches = _batches(items, lambda item: _card_work(item, options.colours(item.key)), _CARD_PACK_WORK)
    return [partial(packed_cards, batch, options) for batch in batches]


def change_jobs(files: Sequence[NetFile], options: Options) -> list[Job[bytes]]:
    """The diffs of the Changes view, which travel as cards."""
    batches = _batches(_lightened(files, options), _diff_work, _CARD_PACK_WORK)
    return [partial(packed_diffs, batch, options) for batch in batches]


def narrowed_jobs(views: Sequence[Narrowed], options: Options) -> list[Job[bytes]]:
    """Together they have one more budget for colour, which is spent in their order."""
    budget = limits.HIGHLIGHT_CHANGES_CHARS
    coloured = set()
    for view in views:
        if (weight := sum(map(changes.weight, view.own_files))) <= budget:
            budget -= weight
            coloured.add(view.id)
    views = [replace(view, files=view.files.only(_lightened(view.files, options))) for view in views]
    batches = _batches(views, lambda view: _CARD_WEIGHT + sum(map(_diff_work, view.own_files)), _CARD_PACK_WORK)
    return [partial(packed_views, batch, coloured, options) for batch in batches]


def _lightened(files: Sequence[NetFile], options: Options) -> Sequence[NetFile]:
    """A diff only names the calls that wrote it, so a worker is not sent their arguments and results."""
    if options.templates:  # a host's own may show more
        return files
    return [replace(file, origins={key: _named(origin) for key, origin in file.origins.items()}) for file in files]


def _named(origin: Origin) -> Origin:
    row = origin.row
    call = Call(row.id, row.tool, None, key=row.key, turn=row.turn)
    return replace(origin, row=replace(row, call=call, action=_NO_ACTION, items=()))


def _diff_work(change: NetFile) -> int:
    return _SLOW_TEXT * changes.weight(change)


def packed_diffs(files: Sequence[NetFile], options: Options) -> bytes:
    return _packed(diff_cards(files, options), options)


def packed_views(views: Sequence[Narrowed], coloured: Container[str], options: Options) -> bytes:
    cards: Cards = {}
    for view in views:
        cards |= view_cards(view, replace(options, coloured=None if view.id in coloured else ()))
    return _packed(cards, options)


def _packed(cards: Cards, options: Options) -> bytes:
    return packs.cards(cards, [draw() for draw in cards.values()], compress=options.packs).encode()


def diff_cards(files: Iterable[NetFile], options: Options, view: str = "") -> Cards:
    """Each file's diff, and its patch."""
    cards: Cards = {}
    for change in files:
        key = changes.anchor(change, view)
        cards[key] = partial(options.render, "net.html", "diff", change)
        if change.patch:
            cards[f"{key}-patch"] = partial(options.render, "changes.html", "patch", change)
    return cards


def view_cards(view: Narrowed, options: Options) -> Cards:
    lists = partial(options.render, "changes.html", "narrowed", view)
    return {view.id: lists} | diff_cards(view.own_files, options, view.id)


def plain_turns(turns: Sequence[Turn], options: Options) -> bytes:
    return drawn(turns, options).encode()


def packed_turns(turns: Sequence[Turn], options: Options) -> bytes:
    return packs.markup(drawn(turns, options)).encode()


def packed_cards(items: Sequence[Item], options: Options) -> bytes:
    htmls = [card(item, options) for item in items]
    return packs.cards([item.key for item in items], htmls, compress=options.packs).encode()


def carded_items(turns: Iterable[Turn]) -> Iterator[Item]:
    """The items that have cards, as they are drawn: a command then has the output that its polls brought."""
    for turn in turns:
        yield from filter(has_card, walk(polls.gathered(turn.items)))


def card(item: Item, options: Options) -> Markup:
    return options.render("card.html", "inside", item)


def has_card(item: Item) -> bool:
    return isinstance(item, Row) or item.kind == "reasoning" or bool(item.detail)


def card_weight(item: Item) -> int:
    if not isinstance(item, Row):
        return _CARD_WEIGHT + len(item.text) + len(item.detail)
    diffs = sum(len(hunk.text) for file in item.files for hunk in file.hunks)
    return _CARD_WEIGHT + len(item.output or "") + 4 * diffs + sum(len(image.data) for image in item.call.images)


def _card_work(item: Item, coloured: bool) -> int:
    """Roughly how long a card takes to render, in the same unit as its weight."""
    if isinstance(item, Row) and not coloured:
        return card_weight(item)
    return _CARD_WEIGHT + _SLOW_TEXT * (card_weight(item) - _CARD_WEIGHT)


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
