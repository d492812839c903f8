"""What the command line decides for the view."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from toolrows.finding.catalogue import Catalogue
from toolrows.model.session import Session
from toolrows.writers.terminal.cards import Painter


class Scope(Struct, frozen=True):
    """Some sessions to choose from."""

    name: str
    catalogue: Callable[[], Catalogue]


class Settings(Struct, frozen=True, kw_only=True):
    painter: Painter
    redact: bool
    export: Callable[[Session, Path], None]
