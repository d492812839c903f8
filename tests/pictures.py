"""`make pictures`: the README's pictures, drawn from the demo session."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

import chromium
from piloting import browsing
from playwright.sync_api import sync_playwright
from rich.segment import Segment
from rich.style import Style
from support import DEMO

import toolrows
from toolrows.gallery.site import Screens
from toolrows.writers.terminal.cards import Painter
from toolrows.writers.terminal.conversation import Writer, turn_line

SIZE = {"width": 1120, "height": 840}
OPENED = "#verdict-checks, #t1 .tr-fold, #t1 [data-failed] > *"


def terminal(session):
    closed, opened = (Writer(Painter("truecolor"), opens, digits=1) for opens in ("none", "all"))
    lines = [*closed.header(session, 84), [], turn_line(1)]
    for item in session.turns[0].items:
        if isinstance(item, toolrows.Row):
            lines += (opened if item.failed or item.title == "Edit greet.py" else closed).row(item, 84)
        else:
            lines += [[]] * (item.kind == "reply") + [*closed.message(item, 84), []]
    return as_page(lines, "20px/1.3")


async def browse():
    """The real screen, with the failure open and the cursor on the edit that mended it."""
    os.environ["COLORTERM"] = "truecolor"
    async with browsing(DEMO, size=(96, 37)) as user:
        await user.press("n", "j", "enter")
        return as_page([map(muted, strip) for strip in user.strips()], "18px/1.16")


def muted(segment):
    """Dim text as a colour, so that it keeps its background."""
    text, style, _ = segment
    return Segment(text, style + Style(color="#9fa2ac", dim=False) if style.dim else style)


def as_page(lines, size):
    screens = Screens()
    drawn = screens.draw(lines, "dark")
    look = f"body{{margin:36px;background:#141518;color:#e8e8ec;--_muted:#9fa2ac}}pre{{font:{size} 'JetBrains Mono',monospace;font-variant-ligatures:none}}"
    return f"<style>{look}{screens.css}</style><div id=page><pre>{drawn}</pre></div>"


if __name__ == "__main__":
    demo, folder = toolrows.load(DEMO), Path(sys.argv[1])
    drawn = {"terminal": terminal(demo), "browse": asyncio.run(browse())}
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        page = chromium.launch(playwright).new_page(viewport=SIZE, device_scale_factor=1.5)
        (Path(scratch) / "page.html").write_text(toolrows.to_page(demo), encoding="utf-8")
        page.goto((Path(scratch) / "page.html").as_uri())
        page.locator(OPENED).evaluate_all("all => all.forEach(one => one.open = true)")
        page.locator("#t1").get_by_text("exit 1", exact=True).wait_for()
        page.screenshot(path=folder / "page.png")
        page.locator("#tabs").get_by_text("Changes").click()
        page.locator("#changes").get_by_text("test_empty_name").wait_for()
        page.mouse.move(0, 0)
        page.screenshot(path=folder / "changes.png", animations="disabled")
        page.goto("about:blank")
        for name, html in drawn.items():
            page.set_content(html)
            page.screenshot(path=folder / f"{name}.png")
