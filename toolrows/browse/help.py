"""The list of keys."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import ClassVar

from rich.segment import Segment
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen

from toolrows.browse import keys
from toolrows.browse.bars import Bar, rule
from toolrows.browse.document import Document, Drawn, Entry, Outline
from toolrows.browse.pane import Pane
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.cards import Painter
from toolrows.writers.terminal.segments import Line, pad, paragraph

_COLUMN_CELLS = 36
_MOUSE = "A click opens a row or a tab, and the wheel scrolls. Hold Shift to select text."


class _Keys(Document[tuple[list[Line], list[Line]]]):
    def draw(self, entry: Entry[tuple[list[Line], list[Line]]], width: int) -> Drawn:
        left, right = entry.node
        if width < 2 * _COLUMN_CELLS:
            lines = [*left, [], *right]
        else:
            lines = [[*pad(one or [], _COLUMN_CELLS), *(other or [])] for one, other in zip_longest(left, right)]
        return Drawn([*lines, [], *paragraph(_MOUSE, width, theme.DIM)])


class Help(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [keys.key("escape,q,?,enter", "app.pop_screen")]

    def __init__(self, moving: Iterable[BindingType], acting: Iterable[BindingType], painter: Painter) -> None:
        super().__init__()
        self._painter = painter
        self._keys = _Keys()
        self._keys.outline = Outline([Entry("keys", (keys.listing(moving), keys.listing(acting)))])

    def compose(self) -> ComposeResult:
        yield Bar(lambda width: rule([Segment(" Keys ", theme.BOLD)], [], width), self._painter)
        yield Pane(self._keys, self._painter, has_cursor=False)
        yield Bar(lambda width: keys.hint_line([], [("escape", "back")], width), self._painter)
