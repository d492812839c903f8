"""Keeps the cost of one more delta, or one more call of a sub-agent, from growing with what came before it."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from toolrows.model.calls import Call, Message
from toolrows.model.session import Item
from toolrows.reading import markup
from toolrows.reading.collector import GROWTH_WORTH_SHOWING

_WINDOW_CHARS = 600  # more than masking or the search for call markup ever holds back
_MANY_INNER_ENTRIES = 1_000


class _Shown(Struct):
    source: str
    end: int | None = None  # how much of the source is shown, where that is known


class GrowingTexts:
    """Only the end of a long text is looked at again, so long as it has no secret and no call markup in it."""

    def __init__(self, build: Callable[[Message], list[Item]]) -> None:
        self._build = build
        self._shown: dict[str, _Shown] = {}

    def extended(self, message: Message, items: Sequence[Item]) -> list[Item] | None:
        """The message's items, given what they last were. None if all of it has to be built anew."""
        shown = self._shown.pop(message.key, None)
        if not message.growing or len(message.text) < 2 * _WINDOW_CHARS:
            return None
        self._shown[message.key] = now = _Shown(message.text)
        last = items[-1] if items else None
        if shown is None or not isinstance(last, Message) or last.rewound != message.rewound:
            return None
        if len(message.text) <= len(shown.source) or not message.text.startswith(shown.source):
            return None
        if shown.end is None and markup.unclosed(shown.source) is not None:
            return None
        start = len(shown.source) - _WINDOW_CHARS
        old_end = shown.end or self._end_of(replace(message, text=shown.source), start)
        new_end = self._end_of(message, start)
        if not old_end or not new_end or old_end <= start or not last.text.endswith(message.text[start:old_end]):
            return None
        now.end = new_end
        if new_end >= old_end:
            text = last.text + message.text[old_end:new_end]
        else:
            text = last.text[: new_end - old_end]
        return [*items[:-1], replace(last, text=text)]

    def _end_of(self, message: Message, start: int) -> int | None:
        """Where the shown text ends, if from `start` on it is shown just as it was written."""
        window = message.text[start:].lstrip("\n")
        if markup.may_hold_calls(window):
            return None
        match self._build(replace(message, text=window)):
            case [Message(text=text)] if window.startswith(text):
                return len(message.text) - len(window) + len(text)
        return None


class InnerItems:
    """What a sub-agent or script has done. It is kept up to the first entry that has changed."""

    def __init__(self) -> None:
        self._items: list[Item] = []
        self._starts: dict[str, int] = {}  # where each entry's items begin, in the entries' order

    def forget_from(self, key: str) -> None:
        while key in self._starts:
            del self._items[self._starts.popitem()[1] :]

    def of(self, entries: Sequence[Call | Message], build: Callable[..., list[Item]]) -> tuple[Item, ...]:
        if entries[0].key not in self._starts:  # one has been put in front
            self._items = []
            self._starts = {}
        for entry in entries[len(self._starts) :]:
            self._starts[entry.key] = len(self._items)
            self._items += build(entry)
        return tuple(self._items)


class BusyParents:
    """Sub-agents and scripts with very many calls, each built again only once it has grown by a share of its size."""

    def __init__(self) -> None:
        self._postponed: dict[str, Call | Message] = {}
        self._sizes: dict[str, int] = {}  # when each was last built

    def postpones(self, parent: Call | Message, size: int) -> bool:
        built = self._sizes.get(parent.key, 0)
        if size > _MANY_INNER_ENTRIES and size < built * (1 + GROWTH_WORTH_SHOWING):
            self._postponed[parent.key] = parent
            return True
        self._sizes[parent.key] = size
        return False

    def release(self) -> dict[str, Call | Message]:
        postponed = self._postponed
        self._postponed = {}
        return postponed
