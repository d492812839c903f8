"""What the command line decides for the view."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from toolrows.model.session import Session
from toolrows.opening import SourceOpener
from toolrows.redaction import Redact
from toolrows.writers.terminal.cards import Painter

if TYPE_CHECKING:
    from toolrows.finding.catalogue import Catalogue


class Scope(Struct, frozen=True):
    """Some sessions to choose from."""

    name: str
    catalogue: Callable[[], "Catalogue"]


class Settings(Struct, frozen=True, kw_only=True):
    painter: Painter
    redact: Redact
    open_source: SourceOpener
    export: Callable[[Session, Path], None]
    mark_failed: bool = False
