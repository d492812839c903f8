"""The single lines around a pane."""

from collections.abc import Callable

from rich.segment import Segment
from textual.strip import Strip
from textual.widget import Widget

from toolrows.browse.pane import strip
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.cards import Painter
from toolrows.writers.terminal.segments import Line, clip, width_of


class Bar(Widget):
    """One line, which is asked for whenever it has to be drawn."""

    DEFAULT_CSS = "Bar { height: 1; }"

    def __init__(self, line: Callable[[int], Line], painter: Painter) -> None:
        super().__init__()
        self._line = line
        self._painter = painter
        self.auto_links = False  # what can be clicked keeps its own style

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        return strip(clip(self._line(width), width), width, self._painter)


def divider(painter: Painter) -> Bar:
    return Bar(lambda width: rule([], [], width), painter)


def rule(left: Line, right: Line, width: int) -> Line:
    """A line across the screen, with some words set into each end."""
    if right:
        right = [Segment(" "), *clip(right, width - width_of(left) - 5), Segment(" ")]
    else:
        right = []
    gap = max(width - width_of(left) - width_of(right) - 1, 1)
    return [*left, Segment("─" * gap, theme.DIM), *right, Segment("─", theme.DIM)]
