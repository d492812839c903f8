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


class Items(list[T]):
    """A list of rows or messages that Jupyter displays, as it does its slices."""

    _repr_html_ = Displayable._repr_html_

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        if isinstance(index, slice):
            return Items(found)
        return found
