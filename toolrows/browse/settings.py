"""What the command line decides for the view."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from toolrows.finding.catalogue import Catalogue
from toolrows.model.session import Session
from toolrows.writers.terminal.cards import Painter


class Settings(Struct, frozen=True, kw_only=True):
    painter: Painter
    redact: bool
    catalogue: Callable[[bool], Catalogue]  # of every project, or only of this one
    export: Callable[[Session, Path], None]
