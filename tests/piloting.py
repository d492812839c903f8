"""Drives `toolrows browse` with Textual's pilot, and reads its screen as text."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import wraps

from textual.widgets import Input

from toolrows.browse.bars import Bar
from toolrows.browse.pane import Pane
from toolrows.cli import arguments, browse

PATIENCE_SECONDS = 30


def piloted(test):
    """Runs a coroutine as a test. It gets a thread of its own, as Playwright may have a loop running in this one."""

    @wraps(test)
    def run(*given, **named):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, test(*given, **named)).result()

    return run


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    def strips(self, kind=Bar | Pane):
        widgets = [widget for widget in self.app.screen.query("*") if isinstance(widget, kind)]
        return [widget.render_line(y) for widget in widgets for y in range(widget.size.height)]

    @property
    def lines(self):
        """Without the cursor's bar and the scroll bar."""
        return [strip.text.strip(" ▏▕") for strip in self.strips()]

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def cursor(self):
        """The words of the first line that has the cursor's bar."""
        return next((" ".join(s.text.strip("▏▕").split()) for s in self.strips(Pane) if s.text.startswith("▏")), "")

    @property
    def typed(self):
        return self.app.screen.query_one(Input).value

    def line_of(self, text):
        return next(y for y, line in enumerate(self.lines) if text in line)

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def until(self, holds):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not holds():
            assert time.monotonic() < deadline, self.screen
            await self.pilot.pause(0.01)

    async def sees(self, text):
        await self.until(lambda: text in self.screen)

    async def click(self, text):
        y = self.line_of(text)
        await self.pilot.click(offset=(self.strips()[y].text.index(text), y))
        await self.pilot.pause()


@asynccontextmanager
async def browsing(*words, size=(80, 24), until="turn 1 of"):
    options = arguments.parse(["browse", "--color=always", "--theme=dark", *map(str, words)])
    async with browse.browser_for(options).run_test(size=size) as pilot:
        user = User(pilot)
        await user.sees(until)
        yield user
