"""Renders a page's cards on other cores while its session is still being read.

A card that was sent ahead may turn out wrong: a result comes late, or a secret is learned whose copy it holds. Its
whole pack is then thrown away, so nothing of it reaches the page.
"""

from collections.abc import Iterable
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from toolrows.model.session import Item, Row
from toolrows.writers import prose, syntax
from toolrows.writers.html import batches
from toolrows.writers.html.engine import environment
from toolrows.writers.html.options import Options
from toolrows.writers.parallel import Task, Workers


class _Pack(Struct):
    items: list[Item]
    options: Options
    task: Task


class CardsAhead:
    def __init__(self, workers: Workers) -> None:
        self.workers = workers
        self._budget = syntax.RunningBudget()
        self._seen: set[str] = set()
        self._batch: list[Item] = []
        self._coloured: set[str] = set()
        self._work = 0
        self._packs: list[_Pack] = []
        for _ in range(workers.count):
            workers.start(_warm_up)

    def offer(self, items: Iterable[Item]) -> None:
        """Takes items that are new or different."""
        for item in items:
            if item.key in self._seen or not batches.has_card(item) or not _is_settled(item):
                continue
            self._seen.add(item.key)
            coloured = self._budget.claim(item)
            if coloured is None:
                continue
            self._batch.append(item)
            if coloured:
                self._coloured.add(item.key)
            self._work += batches.card_work(item, coloured)
            if self._work >= batches.CARD_PACK_WORK:
                self._send()

    def _send(self) -> None:
        options = Options(page=True, packs=True, coloured=self._coloured)
        task = self.workers.start(partial(batches.packed_cards, self._batch, options))
        self._packs.append(_Pack(self._batch, options, task))
        self._batch, self._coloured, self._work = [], set(), 0

    def keep(self, cards: list[Item], options: Options) -> tuple[list[Task], list[Item]]:
        """Given the page's final cards: the packs that are right, and the cards that none of them holds."""
        missing, tasks = {item.key: item for item in cards}, []
        for pack in self._packs:
            if options.packs and all(
                _is_same(item, missing.get(item.key), pack.options, options) for item in pack.items
            ):
                tasks.append(pack.task)
                for item in pack.items:
                    del missing[item.key]
            else:
                self.workers.drop(pack.task)
        return tasks, list(missing.values())


def _is_settled(item: Item) -> bool:
    """Whether it is unlikely to change. A sub-agent, a script and a command that runs on often do."""
    if not isinstance(item, Row):
        return not item.growing
    action = item.action
    return item.outcome != "running" and action.kind not in ("agent", "script") and not (action.defines or item.origin)


def _is_same(sent: Item, final: Item | None, sent_options: Options, options: Options) -> bool:
    if isinstance(sent, Row) and isinstance(final, Row) and final.number != sent.number:
        final = replace(final, number=sent.number)  # a card does not show it
    return final == sent and sent_options.colours(sent.key) == options.colours(sent.key)


def _warm_up() -> bytes:
    """Loads what every page needs, while there is nothing to render yet."""
    environment(None).get_template("card.html").make_module()
    prose.parser()
    syntax.load_languages()
    return b""
