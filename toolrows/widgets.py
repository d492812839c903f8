"""Widgets for your own Textual app. They need the `browse` extra."""

from collections.abc import Iterator
from typing import ClassVar

from rich.segment import Segment
from textual import events
from textual.actions import SkipAction
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from toolrows.browse.conversation import Conversation, outline_of
from toolrows.browse.keys import tab_line
from toolrows.browse.pane import strip
from toolrows.model.session import Row
from toolrows.rows import views
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.cards import Painter
from toolrows.writers.terminal.conversation import Writer
from toolrows.writers.terminal.segments import Line, pad

__all__ = ["RowWidget"]


class RowWidget(Widget, can_focus=True):
    """One call, drawn as `toolrows browse` draws it. Set `row` when the call changes, and what is open stays so."""

    DEFAULT_CSS = "RowWidget { height: auto; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,space", "toggle_open", "Open or close"),
        Binding("r", "toggle_raw", "Raw"),
        Binding("m", "toggle_more", "More"),
        Binding("down", "step(1)", show=False),
        Binding("up", "step(-1)", show=False),
    ]

    def __init__(
        self,
        row: Row,
        *,
        mark_failed: bool = False,
        name: str | None = None,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(name=name, id=id, classes=classes)
        self._painter = Painter("truecolor", shows_all="m")
        self._document = Conversation(Writer(self._painter, mark_failed=mark_failed))
        self._cursor = row.key  # the row itself, or one of the calls inside it
        self._drawings: dict[int, list[tuple[str, Line]]] = {}  # by width
        self.row = row

    @property
    def row(self) -> Row:
        return self._row

    @row.setter
    def row(self, row: Row) -> None:
        self._row = row
        self._document.outline = outline_of(row)
        if self._cursor not in self._document.outline.positions:
            self._cursor = row.key
        self._redraw()

    def action_toggle_open(self) -> None:
        position = self._document.outline.positions[self._cursor]
        self._document.set_open(position, not self._document.is_open(self._document.outline[position]))
        self._redraw()

    def action_toggle_raw(self) -> None:
        self._document.raw ^= {self._cursor}
        self._document.opened[self._cursor] = True
        self._redraw()

    def action_toggle_more(self) -> None:
        self._document.whole ^= {self._cursor}
        self._document.opened[self._cursor] = True
        self._redraw()

    def action_step(self, direction: int) -> None:
        """Through the calls of a sub-agent or a script. Past the last one, the key is the app's."""
        document = self._document
        position = document.outline.positions[self._cursor]
        neighbour = document.after(position) if direction > 0 else document.before(position)
        if neighbour is None:
            raise SkipAction
        self._cursor = document.outline[neighbour].key
        self.refresh()

    def on_mount(self) -> None:
        self.watch(self.app, "theme", self._redraw)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if (y := self._line_under(event)) is not None:
            self._cursor = self._drawn(self.size.width)[y][0]

    def on_click(self, event: events.Click) -> None:
        if (y := self._line_under(event)) is not None and self._is_cursor_line(y):
            self.action_toggle_open()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._drawn(width))

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        drawn = self._drawn(width)
        if y >= len(drawn):
            return Strip.blank(width, self.rich_style)
        line = drawn[y][1]
        if self.has_focus and self._is_cursor_line(y):
            line = list(Segment.apply_style(pad(line, width), theme.cursor(self._painter.theme, self._painter.colours)))
        return strip(line, width, self._painter).apply_style(self.rich_style)

    def _line_under(self, event: events.MouseEvent) -> int | None:
        offset = event.get_content_offset(self)
        if offset is None or offset.y >= len(self._drawn(self.size.width)):
            return None
        return offset.y

    def _is_cursor_line(self, y: int) -> bool:
        drawn = self._drawn(self.size.width)
        return drawn[y][0] == self._cursor and (y == 0 or drawn[y - 1][0] != self._cursor)

    def _redraw(self) -> None:
        self._drawings = {}
        self.refresh(layout=True)

    def _drawn(self, width: int) -> list[tuple[str, Line]]:
        """Each line, with the key of the entry that it is part of."""
        if width not in self._drawings:
            self._painter.theme = "dark" if self.app.current_theme.dark else "light"
            self._drawings = {width: list(self._draw(width))}
        return self._drawings[width]

    def _draw(self, width: int) -> Iterator[tuple[str, Line]]:
        document = self._document
        position: int | None = 0
        while position is not None:
            entry = document.outline[position]
            lines = document.draw(entry, width).lines
            if isinstance(entry.node, Row) and document.is_open(entry):
                names = [view.name or "Output" for view in views.card(entry.node)]
                current = len(names) - 1 if entry.key in document.raw else 0
                indent = Segment("  " * (entry.depth + 1))
                lines.insert(1, [indent, *tab_line([(name, "r") for name in names], current)])
            yield from ((entry.key, line) for line in lines)
            position = document.after(position)
