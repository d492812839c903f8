"""The widget that shows a document, and the keys and mouse that move through it."""

from collections.abc import Iterator
from typing import Any, ClassVar

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import BindingType
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from toolrows.browse.document import Document
from toolrows.browse.keys import key
from toolrows.browse.viewport import Spot, Viewport
from toolrows.text import matching
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.cards import Painter
from toolrows.writers.terminal.segments import Line, clip, hang, pad, paragraph, piece, text_of

_MARGIN_CELLS = 3  # the cursor's bar on the left; a blank and the scroll thumb on the right
_WHEEL_LINES = 3
_FOUND = theme.MATCH + Style(reverse=True, dim=False)


def strip(line: Line, width: int, painter: Painter) -> Strip:
    """A writer's line as Textual wants it: of an exact width, and with a style on every segment."""
    shown = line if painter.colours else Segment.remove_color(line)
    segments = [Segment(text, style or Style.null()) for text, style, _ in shown]
    return Strip(segments).adjust_cell_length(width, Style.null())


def label(text: str, style: Style | None = None) -> Segment:
    """Any text, as part of one line."""
    return piece(" ".join(text.split()), style)


class Pane(Widget, can_focus=True):
    DEFAULT_CSS = "Pane { height: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("j,down", "step(1)", "next row"),
        key("k,up", "step(-1)", "previous row"),
        key("J", "skip(1)", "past a long card"),
        key("K", "skip(-1)", "back past a long card"),
        key("l,right", "open", "open, or go in"),
        key("h,left", "close", "close, or go out"),
        key("space,pagedown,ctrl+f", "page(1)", "page down"),
        key("b,pageup,ctrl+b", "page(-1)", "page up"),
        key("ctrl+d", "page(0.5)"),
        key("ctrl+u", "page(-0.5)"),
        key("],}", "section(1)", "next turn or file"),
        key("[,{", "section(-1)", "previous turn or file"),
        key("g,home", "start", "start"),
        key("G,end", "end", "end, and follow it"),
    ]

    class Moved(Message):
        """The cursor is elsewhere, or what is under it has changed."""

    class Chosen(Message):
        """The first line of the entry under the cursor was clicked."""

        def __init__(self, again: bool) -> None:
            super().__init__()
            self.again = again  # the cursor was there already

    def __init__(self, document: Document[Any], painter: Painter, *, has_cursor: bool = True) -> None:
        super().__init__()
        self.viewport = Viewport(document)
        self.painter = painter
        self.has_cursor = has_cursor
        self.marked: str | None = None  # text to show as found
        self.follows = False  # stays at the end as the document grows
        self._strips: list[Strip] = []

    def show(self, viewport: Viewport[Any]) -> None:
        self.viewport = viewport
        self._fit()

    def on_resize(self) -> None:
        self._fit()

    def _fit(self) -> None:
        if self.size.area:
            self.viewport.resize(max(self.size.width - _MARGIN_CELLS, 16), self.size.height)
        self.redraw()

    def redraw(self) -> None:
        if self.follows:
            self.viewport.go_to_end()
        self._strips = []
        self.refresh()
        self.post_message(self.Moved())

    def moved(self) -> None:
        """The reader has gone somewhere, and so is no longer following the end."""
        self.follows = False
        self.redraw()

    def action_step(self, direction: int) -> None:
        if self.has_cursor:
            self.viewport.step(direction)
        else:
            self.viewport.scroll(direction)
        self.moved()

    def action_skip(self, direction: int) -> None:
        self.viewport.skip(direction)
        self.moved()

    def action_page(self, pages: float) -> None:
        self.viewport.scroll(round(pages * max(self.viewport.height - 2, 2)))
        self.moved()

    def action_section(self, direction: int) -> None:
        viewport = self.viewport
        position = viewport.document.outline.find(lambda entry: entry.starts_section, viewport.cursor, direction)
        if position is not None and (position - viewport.cursor) * direction > 0:
            viewport.go(position, at_top=True)
        self.moved()

    def action_start(self) -> None:
        self.viewport.go_to_start()
        self.moved()

    def action_end(self) -> None:
        self.follows = True
        self.redraw()

    def action_open(self) -> None:
        entry = self.viewport.entry
        if entry and self.viewport.document.is_open(entry) and entry.size > 1:
            self.viewport.go(self.viewport.cursor + 1)
        else:
            self.viewport.set_open(True)
        self.moved()

    def action_close(self) -> None:
        viewport = self.viewport
        entry = self.viewport.entry
        if entry and viewport.document.opens(entry) and viewport.document.is_open(entry):
            viewport.set_open(False)
        elif entry and entry.back:
            viewport.go(viewport.cursor - entry.back)
        self.moved()

    def on_mouse_scroll_down(self) -> None:
        self.viewport.scroll(_WHEEL_LINES)
        self.moved()

    def on_mouse_scroll_up(self) -> None:
        self.viewport.scroll(-_WHEEL_LINES)
        self.moved()

    def on_click(self, event: events.Click) -> None:
        viewport = self.viewport
        spots = self.viewport.spots()
        if not self.has_cursor or not spots:
            return
        if event.x == self.size.width - 1 and self._thumb(spots):
            position = (len(viewport.document.outline) - 1) * event.y // max(viewport.height - 1, 1)
            viewport.go(viewport.document.shown(position))
        elif event.y < len(spots):
            position, line = spots[event.y]
            drawn = viewport.drawn(position)
            again = position == viewport.cursor
            if line >= drawn.head:
                viewport.cursor = position
            if line == drawn.head or (drawn.pinned and not event.y):
                self.post_message(self.Chosen(again))
        self.moved()

    def render_line(self, y: int) -> Strip:
        self._strips = self._strips or [strip(line, self.size.width, self.painter) for line in self._lines()]
        if y < len(self._strips):
            return self._strips[y]
        return strip([], self.size.width, self.painter)

    def _lines(self) -> Iterator[Line]:
        viewport = self.viewport
        spots = self.viewport.spots()
        if not spots:
            yield []
            yield from hang([Segment("  ")], paragraph(viewport.document.empty, viewport.width, theme.DIM))
        thumb = self._thumb(spots)
        for y, spot in enumerate(spots):
            line = self._line(spot, is_first=not y)
            if y in thumb:
                yield [*line, Segment("▕", theme.DIM)]
            else:
                yield line

    def _line(self, spot: Spot, *, is_first: bool) -> Line:
        drawn = self.viewport.drawn(spot.position)
        width = self.viewport.width
        pinned = drawn.pinned if is_first and spot.line > drawn.head else None
        line = clip(pinned or drawn.lines[spot.line], width)
        line = pad(_with_marks(line, self.marked) if self.marked else line, width + 1)
        if not self.has_cursor or spot.position != self.viewport.cursor or spot.line < drawn.head:
            return [Segment(" "), *line]
        line = [Segment("▏", theme.ACCENT), *line]
        if spot.line > drawn.head and not pinned:
            return line
        return list(Segment.apply_style(line, theme.cursor(self.painter.theme, self.painter.colours)))

    def _thumb(self, spots: list[Spot]) -> range:
        """The lines of the scroll bar that are filled. It measures entries, since lines are never counted."""
        document = self.viewport.document
        height = self.viewport.height
        if len(spots) < height:
            return range(0)
        first = spots[0].position
        beyond = document.after(spots[-1].position) or len(document.outline)
        unseen = len(document.outline) - (beyond - first)
        if not unseen:
            return range(0)
        size = max(height * (beyond - first) // len(document.outline), 1)
        start = (height - size) * first // unseen
        return range(start, start + size)


def _with_marks(line: Line, query: str) -> Line:
    line = [Segment(matching.composed(segment.text), segment.style) for segment in line]
    text = text_of(line)
    found = {place for span in matching.spans(text, query) for place in range(*span)}
    if not found:
        return line
    styles = [segment.style for segment in line for _ in segment.text]
    marked = (
        Segment(character, _FOUND if place in found else style)
        for place, (character, style) in enumerate(zip(text, styles, strict=True))
    )
    return list(Segment.simplify(marked))
