"""Lets rich and Jupyter display the model. This is the only place that imports against the layers."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from rich.console import Console, ConsoleOptions
    from rich.segment import Segment

T = TypeVar("T")


class Displayable:
    __slots__ = ()

    def __rich_console__(self: Any, console: "Console", options: "ConsoleOptions") -> Iterator["Segment"]:
        from toolrows.writers.terminal.screen import renderable_segments

        return renderable_segments(self, console, options.max_width)

    def _repr_html_(self: Any) -> str:
        from toolrows.writers.html.fragments import self_contained

        return self_contained(self)


def plain_line(row: Any) -> str:
    from toolrows.writers.terminal.screen import row_text

    return row_text(row)


class SummaryRecord(dict[str, Any]):
    """The summary as a mapping, which displays as the summary that it was made from."""

    def __init__(self, summary: Any) -> None:
        super().__init__(summary.to_dict())
        self._summary = summary

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is the plain mapping, without the session behind it."""
        return dict, (dict(self),)

    def __rich_console__(self, console: "Console", options: "ConsoleOptions") -> Iterator["Segment"]:
        from toolrows.writers.terminal import screen, summary

        return screen.segments(line for line, _ in summary.lines(self._summary, options.max_width))

    def _repr_html_(self) -> str:
        from toolrows.writers.html.fragments import summary_html

        return summary_html(self._summary)


class Items(list[T]):
    """A list of rows or messages that Jupyter displays, as it does its slices."""

    _repr_html_ = Displayable._repr_html_

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        if isinstance(index, slice):
            return Items(found)
        return found
