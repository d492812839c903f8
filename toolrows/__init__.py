"""Make coding agents' work readable: one quiet row per tool call, in HTML and in the terminal."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toolrows.api import load, row
    from toolrows.errors import Error
    from toolrows.finding.listing import sessions
    from toolrows.harnesses.custom import register
    from toolrows.model.calls import Message
    from toolrows.model.session import Row, Session, Turn
    from toolrows.stream import Stream
    from toolrows.writers.html.fragments import script, stylesheet, to_html
    from toolrows.writers.html.page import to_page
    from toolrows.writers.markdown.conversation import to_markdown

__version__ = "0.3.0"

__all__ = [
    "Error",
    "Message",
    "Row",
    "Session",
    "Stream",
    "Turn",
    "load",
    "register",
    "row",
    "script",
    "sessions",
    "stylesheet",
    "to_html",
    "to_markdown",
    "to_page",
]

# Each name is imported on first use, so that a program pays only for the writer it chooses.
_HOMES = {
    "api": ("load", "row"),
    "errors": ("Error",),
    "finding.listing": ("sessions",),
    "harnesses.custom": ("register",),
    "model.calls": ("Message",),
    "model.session": ("Row", "Session", "Turn"),
    "stream": ("Stream",),
    "writers.html.fragments": ("script", "stylesheet", "to_html"),
    "writers.html.page": ("to_page",),
    "writers.markdown.conversation": ("to_markdown",),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"toolrows.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'toolrows' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
