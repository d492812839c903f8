"""A session as it happens. What is finished goes to the scrollback, and what is not is redrawn below it."""

import time
from collections.abc import Iterable, Iterator

from rich.segment import Segment

from toolrows.model.calls import Message
from toolrows.model.session import Item, Row
from toolrows.rows.folding import LIVE_ROWS
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.conversation import Writer, is_speech
from toolrows.writers.terminal.lines import Line, hang

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_SLOW_SECONDS = 1.0
_GROWING_LINES = 6


class Follower:
    def __init__(self, writer: Writer, redraws: bool) -> None:
        self.writer = writer
        self.redraws = redraws
        self._waiting: dict[str, Item] = {}
        self._first_seen: dict[str, float] = {}
        self._depths: dict[str, int] = {}
        self._shown: dict[str, object] = {}  # how each printed item looked
        self._after_speech = False

    def take(self, items: Iterable[Item]) -> None:
        for item in items:
            parent = item.call.parent if isinstance(item, Row) else item.parent
            self._depths[item.key] = 0 if parent is None else self._depths.get(parent, 0) + 1
            if parent is None or isinstance(item, Row):
                self._waiting[item.key] = item
                self._first_seen.setdefault(item.key, time.time())

    def finished(self, width: int, live: bool) -> Iterator[Line]:
        """The lines that will not change any more. While the turn is `live`, its last rows are held back."""
        items = list(self._waiting.values())
        recent = [item.key for item in items[-LIVE_ROWS:] if isinstance(item, Row)] if live and self.redraws else []
        for item in items:
            if isinstance(item, Row) and item.children and item.key not in self._shown and not _all_wait(item, recent):
                yield from self._print(item, width)  # as the heading of the calls that follow
            if _is_settled(item) and (item.key not in recent or is_speech(items[-1])):
                del self._waiting[item.key]
                if self._is_news(item):
                    yield from self._print(item, width)
            elif isinstance(item, Row) and not self.redraws and self._is_slow(item):
                yield from self._print(item, width)

    def unfinished(self, width: int) -> Iterator[Line]:
        now = time.time()
        for item in self._waiting.values():
            indent = self._indent(item)
            if isinstance(item, Message):
                yield from list(self.writer.message(item, width))[-_GROWING_LINES:]
            elif item.outcome == "running":
                began = min((item.call.at or now * 1000) / 1000, self._first_seen[item.key])
                spinner = _SPINNER[int(now * 10) % len(_SPINNER)]
                yield [
                    *indent,
                    *self.writer.line(item, width - len(indent[0].text), spinner, int((now - began) * 1000)),
                ]
            elif self._is_news(item):
                yield [*indent, *self.writer.line(item, width - len(indent[0].text))]

    def _is_slow(self, row: Row) -> bool:
        """A log says that a call has begun only if it is not over at once."""
        return row.key not in self._shown and time.time() - self._first_seen[row.key] > _SLOW_SECONDS

    def _is_news(self, item: Item) -> bool:
        if item.key not in self._shown:
            return True
        return self._shown[item.key] != _look(item) and not (
            isinstance(item, Row) and item.children and not item.failed
        )

    def _indent(self, item: Item) -> Line:
        return [Segment("  " * min(self._depths[item.key], 4))]

    def _print(self, item: Item, width: int) -> Iterator[Line]:
        self._shown[item.key] = _look(item)
        if len(self._shown) > 1 and (is_speech(item) or self._after_speech):
            yield []
        self._after_speech, indent = is_speech(item), self._indent(item)
        room = width - len(indent[0].text)
        if isinstance(item, Message):
            yield from self.writer.message(item, width)
        elif item.outcome == "running":
            yield [*indent, *self.writer.line(item, room - 10), Segment(" (running)", theme.DIM)]
        else:
            yield from hang(indent, self.writer.row(item, room, nested=False))


def _is_settled(item: Item) -> bool:
    return item.outcome != "running" if isinstance(item, Row) else not item.growing


def _all_wait(parent: Row, recent: list[str]) -> bool:
    return all(child.key in recent or not _is_settled(child) for child in parent.children)


def _look(item: Item) -> object:
    return (item.outcome, item.counts) if isinstance(item, Row) else hash(item.text)
