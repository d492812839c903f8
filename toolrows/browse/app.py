"""The application: a list of sessions, or one session."""

import asyncio
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.app import App
from textual.binding import BindingType
from textual.screen import Screen

from toolrows.browse.keys import key
from toolrows.browse.prompt import Prompt
from toolrows.browse.session_screen import SessionScreen
from toolrows.browse.settings import Scope, Settings
from toolrows.browse.snapshots import Opener

_SWITCH_SECONDS = 0.0005
_TERMINAL_CHECK_SECONDS = 0.25
_ENDING_SECONDS = 5


class Browser(App[str]):
    """Its result is the problem that ended it, if one did."""

    ALLOW_SELECT = False
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [key("ctrl+c", "quit"), key("ctrl+z", "suspend_process")]
    CSS = """
    Input, Input:focus { background: ansi_default; color: ansi_default; }
    Input > .input--cursor { background: ansi_default; color: ansi_default; text-style: reverse; }
    """

    def __init__(self, start: Opener | Sequence[Scope], settings: Settings) -> None:
        super().__init__()
        self.theme = f"ansi-{settings.painter.theme}"  # the terminal's own colours, as in every other command
        self._start = start
        self._settings = settings

    def get_default_screen(self) -> Screen[None]:
        if isinstance(self._start, Sequence):
            from toolrows.browse.picker import Picker

            return Picker(self._start, self._settings)
        return SessionScreen(self._start, self._settings, listed=False)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded:
            for prompt in self.screen.query(Prompt):
                prompt.show_message("")
        await super().on_event(event)


def run(browser: Browser) -> str | None:
    """Runs in the terminal, and restores it even if the process is told to end."""
    # A key press passes through three threads. Each can be held up for one switch interval by the reading thread.
    sys.setswitchinterval(_SWITCH_SECONDS)

    async def guarded() -> str | None:
        if sys.platform != "win32":
            for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
                asyncio.get_running_loop().add_signal_handler(number, browser.exit, None, 128 + number)
            threading.Thread(target=_end_with_the_terminal, args=[signal.SIGHUP], daemon=True).start()
        return await browser.run_async()

    return asyncio.run(guarded())


def _end_with_the_terminal(hang_up: int) -> None:
    """A terminal can vanish with no signal, and Textual would go on asking it for keys without a pause."""
    while os.isatty(0):
        time.sleep(_TERMINAL_CHECK_SECONDS)
    os.kill(os.getpid(), hang_up)
    time.sleep(_ENDING_SECONDS)
    os._exit(128 + hang_up)  # once a write has failed, Textual can wait for ever to make the next ones
