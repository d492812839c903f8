"""The record that each harness's folder offers."""

import os
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from toolrows.model.calls import Json
from toolrows.tools.table import ToolTable

if TYPE_CHECKING:  # `toolrows.row` reads nothing, and should not pay for these
    from toolrows.reading.reader import Reader
    from toolrows.reading.sources import Source
    from toolrows.reading.stores import Store

Tell = Callable[[str], None]


def deferred(module: str, name: str) -> Callable[[], Any]:
    """A function that imports a module of `harnesses/`, and returns what it has under that name."""
    return cache(lambda: getattr(import_module(f"toolrows.harnesses.{module}"), name))


class Format(Struct, frozen=True, kw_only=True):
    """One of the ways in which a harness writes records."""

    recognises: Callable[[Json], bool]
    reader: "Callable[[], type[Reader]]"


class Sdk(Struct, frozen=True, kw_only=True):
    """How a Python package's own objects are read. The package itself is never imported."""

    reader: "type[Reader]"
    records_of: Callable[[Any], list[Json] | None]  # None if the object is not part of a conversation


class Harness(Struct, frozen=True, kw_only=True, eq=False):
    """Every record is imported at start-up, so it names the rest of its folder with `deferred`, or imports late."""

    name: str
    label: str
    formats: tuple[Format, ...] = ()
    tools: Callable[[], ToolTable] = lambda: ToolTable(rules={})
    borrows_tools: bool = False  # it records other harnesses' calls as they are
    own_server: str = ""  # an MCP server whose tools read as built-in ones, and which may carry another's

    # Its Python objects: the top-level packages that define their classes, and how to read them.
    packages: tuple[str, ...] = ()
    sdk: Callable[[], Sdk] | None = None

    # Where its sessions are.
    stream_command: str = ""  # an example of a run that can be piped to toolrows
    resume_command: str = ""  # goes on with the session whose id follows it
    places: Callable[[], list[Path]] = list  # folders and stores, whether or not they exist
    open_store: "Callable[[Path], Store | None]" = lambda path: None
    attach: "Callable[[str, str | None, Tell], Source] | None" = None  # to a server: its address, and a session

    # How its files belong together.
    is_companion: Callable[[Path], bool] = lambda path: False  # a file or folder that is never a session of its own
    related_files: Callable[[Path, str], Iterable[Path]] = lambda path, session: ()  # all that its reader may open
    newer_file: Callable[[Path, str], Path | None] | None = None  # where a session, by its id, has gone on
    title_offsets: Callable[[bytes], Iterable[int]] = lambda data: ()  # one in each line that the title depends on


def folder_setting(variable: str, default: Path) -> Path:
    """The folder that an environment variable names."""
    value = os.environ.get(variable)
    if value:
        return Path(value).expanduser()
    return default
