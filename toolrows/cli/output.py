"""Where results and messages go."""

import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from toolrows import system
from toolrows.data import values
from toolrows.errors import Error, reason_for
from toolrows.model.session import Session
from toolrows.reading import files
from toolrows.reading.warnings import as_warning
from toolrows.text import escapes

_PROGRESS_AFTER_SECONDS = 0.5
_PROGRESS_EVERY_SECONDS = 0.1


def tell(message: str) -> None:
    with suppress(OSError):  # there is nowhere left to say that stderr failed
        print("toolrows:", escapes.visible(values.encodable(message)), file=sys.stderr, flush=True)


class Progress:
    """A line that a terminal shows while a command keeps its user waiting."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _PROGRESS_AFTER_SECONDS
        self._shown = ""

    def show(self, text: str) -> None:
        if time.monotonic() > self._due and sys.stderr.isatty():
            self._due = time.monotonic() + _PROGRESS_EVERY_SECONDS
            self._write(text)

    def clear(self) -> None:
        if self._shown:
            self._write("")

    def _write(self, text: str) -> None:
        print(f"\r{text.ljust(len(self._shown))}\r", end="", file=sys.stderr, flush=True)
        self._shown = text


def remarks(session: Session, *, absences: bool = False) -> None:
    for remark in remarks_on(session, absences=absences):
        tell(remark)


def remarks_on(session: Session, *, absences: bool) -> list[str]:
    """Damage is always told. An absent file is noted on its call, and matters elsewhere only to a conclusion."""
    absent = {as_warning(files.NO_SPILL), as_warning(files.NO_SUB_AGENT)}
    return [warning for warning in session.warnings if absences or warning not in absent]


def stream(pieces: Iterable[bytes]) -> None:
    sys.stdout.buffer.writelines(pieces)


def save(path: Path, pieces: Iterable[bytes]) -> None:
    """The file appears whole or not at all."""
    if path.exists() and not path.is_file() and not path.is_dir():  # a device or a pipe is not replaced
        with path.open("wb") as device:
            device.writelines(pieces)
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name[:100]}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.writelines(pieces)
        if path.is_file() and not system.IS_WINDOWS:  # there a mode is only "read-only", which would strand the draft
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    except OSError as error:
        reason = reason_for(error)
        if system.IS_WINDOWS and isinstance(error, PermissionError) and path.is_file():
            reason += " (it may be open in another program)"
        raise Error(f"{path} cannot be written: {reason}") from None
    finally:
        if draft.is_file():
            draft.unlink()


def browse(address: str) -> None:
    import webbrowser

    if not webbrowser.open(address):
        tell("found no browser to open")
